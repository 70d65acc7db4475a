/*
 * history.c: the accesses that the guards do not settle by themselves.
 *
 * An object's granule is the largest that every access so far has covered whole. So an array of floats costs one cell
 * for each float, and bytes that different work-items own are still told apart.
 */
#include "cells.h"
#include "run.h"

#define MAX_GRANULE 128u

static uint64_t cell_count(const check_object *object, uint32_t granule)
{
    return (object->readable_bytes + granule - 1) / granule;
}

static void refine(check_run *run, uint32_t owner, uint32_t granule)
{
    const check_object old = run->objects[owner];
    const uint64_t count = cell_count(&old, granule);
    void *created = NULL;
    if (cpu_create_buffer(NULL, count * sizeof *old.cells, NULL, &created) != KRT_OK)
        stop_run(run, KRT_ERROR_OUT_OF_MEMORY,
                 "out of memory for the checker, which keeps 8 bytes for each element that the kernel can write; "
                 "check a smaller run");
    cpu_buffer *history = created;
    uint64_t *cells = (uint64_t *)history->data;
    if (old.cells) {
        const int shift = __builtin_ctz(old.granule / granule);
        for (uint64_t i = 0; i < count; i++)
            if (old.cells[i >> shift])
                cells[i] = old.cells[i >> shift];
        cpu_release_buffer(NULL, run->facts[owner].history);
    }
    run->facts[owner].history = history;
    for (uint32_t id = owner; id < run->object_count; id++) {
        if (run->facts[id].owner == owner) {
            run->objects[id].cells = cells;
            run->objects[id].granule = granule;
        }
    }
}

void track_access(void *context, uint32_t site, uint64_t item, uint32_t object, uint64_t offset, uint64_t bytes,
                  bool same)
{
    check_run *run = context;
    const check_site *at = &run->sites[site];
    const check_object *target = &run->objects[object];
    if (target->granule == 0)
        return;
    const uint32_t granule = 1u << __builtin_ctzll(offset | bytes | MAX_GRANULE);
    if (granule < target->granule)
        refine(run, run->facts[object].owner, granule);

    const int shift = __builtin_ctz(target->granule);
    const uint64_t first = offset >> shift, end = (offset + bytes) >> shift;
    uint64_t unwritten = 0, first_unwritten = 0;
    for (uint64_t i = first; i < end; i++) {
        const cell_change change = change_cell(target->cells[i], &run->state->clocks[at->space], item, at->kind, site,
                                               at->space == CHECK_LOCAL);
        /* Work-items may all write the same value, as to a flag. */
        const uint32_t conflicts = change.conflicts & (same ? ~(uint32_t)CHECK_WRITE : ~0u);
        if (conflicts)
            report_race(run, (memory_access){site, item, object, i << shift}, target->cells[i], conflicts);
        if (!change.was_written && unwritten++ == 0)
            first_unwritten = i;
        target->cells[i] = change.next;
    }
    if (at->uses_old_value && target->starts_unwritten && unwritten && !run->has_early_read &&
        (!at->copies_struct || unwritten == end - first)) {
        run->has_early_read = true;
        run->early_read = (memory_access){site, item, object, first_unwritten << shift};
    }
}

/* A struct's padding is never written, so it counts as written if any of it is. */
static bool is_element_written(const check_object *object, const krt_param *param, uint64_t start, uint64_t bytes)
{
    if (!object->cells)
        return false;
    const int shift = __builtin_ctz(object->granule);
    const bool any_part = param->type == KRT_TYPE_STRUCT;
    const uint64_t last = (start + (param->lanes == 3 ? bytes / 4 * 3 : bytes) - 1) >> shift;
    for (uint64_t i = start >> shift; i <= last; i++)
        if (((object->cells[i] & CHECK_MODIFIES) != 0) == any_part)
            return any_part;
    return !any_part;
}

void require_outputs_written(check_run *run)
{
    for (uint32_t id = 1; id < run->object_count; id++) {
        const check_object *object = &run->objects[id];
        const object_facts *facts = &run->facts[id];
        if (facts->space != CHECK_GLOBAL || facts->owner != id || !object->starts_unwritten)
            continue;
        uint64_t first = 0, count = 0;
        for (uint64_t start = 0; start + facts->element_bytes <= object->readable_bytes; start += facts->element_bytes)
            if (!is_element_written(object, facts->param, start, facts->element_bytes) && count++ == 0)
                first = start;
        if (count)
            report_unwritten(run, id, first, count);
    }
}
