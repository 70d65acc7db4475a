/* report.c: puts each fault into words: where, which work-item, what it touched, and the fix. */
#include "cells.h"
#include "run.h"

#include <inttypes.h>

#define SAY(...) krt_text_printf(&run->message, __VA_ARGS__)

void stop_run(check_run *run, krt_status status, const char *message)
{
    krt_text_add(&run->message, message);
    run->status = status;
    longjmp(run->stop, 1);
}

[[noreturn]] static void conclude(check_run *run, const char *fix)
{
    SAY("; ");
    stop_run(run, KRT_ERROR_CHECK, fix);
}

static void say_place(check_run *run, uint32_t site)
{
    SAY("%s:%" PRIu32, (const char *)run->table + run->sites[site].file, run->sites[site].line);
}

/* By its global id. */
static void say_item(check_run *run, uint64_t group, uint64_t item)
{
    const krt_cpu_launch *range = &run->range;
    const uint64_t *extent = run->group_starts ? range->local : range->global;
    SAY("work-item %s", range->dimensions > 1 ? "(" : "");
    for (uint64_t axis = 0; axis < range->dimensions; axis++) {
        SAY("%s%" PRIu64, axis ? ", " : "",
            range->offset[axis] + group % range->groups[axis] * extent[axis] + item % extent[axis]);
        group /= range->groups[axis];
        item /= extent[axis];
    }
    SAY("%s", range->dimensions > 1 ? ")" : "");
}

static const char *verb(uint32_t kinds)
{
    return kinds & CHECK_WRITE ? "writes" : kinds & CHECK_ATOMIC ? "atomically changes" : "reads";
}

static void say_action(check_run *run, const char *fault, uint32_t site, uint64_t item)
{
    say_place(run, site);
    SAY(": %s: ", fault);
    say_item(run, run->group, item);
    SAY(" %s ", verb(run->sites[site].kind));
}

static void say_object(check_run *run, uint32_t object)
{
    static const char *const spaces[] = {"global", "local", "constant", "private"};
    const object_facts *facts = &run->facts[object];
    if (facts->param)
        SAY("%sargument '%s'", facts->space == CHECK_LOCAL ? "local " : "", facts->name);
    else
        SAY("%s %s '%s'", spaces[facts->space],
            run->objects[object].readable_bytes > facts->element_bytes ? "array" : "variable", facts->name);
}

static void say_element(check_run *run, uint32_t object, uint64_t offset)
{
    const int64_t element = (int64_t)run->facts[object].element_bytes, at = (int64_t)offset;
    SAY("index %" PRId64 " of ", at / element - (at % element < 0));
    say_object(run, object);
    SAY(" (size %" PRIu64 ")", run->objects[object].readable_bytes / (uint64_t)element);
}

void report_early_read(check_run *run)
{
    const memory_access read = run->early_read;
    const bool is_local = run->facts[read.object].space == CHECK_LOCAL;
    say_action(run, is_local ? "unwritten local memory" : "krt_out array read first", read.site, read.item);
    say_element(run, read.object, read.offset);
    SAY(" before anything has written it");
    conclude(run, is_local ? "local memory starts with leftovers, so write it first, and then wait at a barrier"
                           : "a krt_out array is not copied in, so pass it with krt_array");
}

/* A value that was never written may be what led to the later fault. */
static check_run *with_no_earlier_fault(void *context)
{
    check_run *run = context;
    if (run->has_early_read)
        report_early_read(run);
    return run;
}

void report_access(void *context, uint32_t site, uint64_t item, uint32_t object, uint64_t offset, uint64_t bytes)
{
    check_run *run = with_no_earlier_fault(context);
    const uint64_t size = run->objects[object].readable_bytes;
    if (object == 0 || (run->facts[object].param && run->facts[object].param->space == KRT_SPACE_VALUE)) {
        say_action(run, "bad pointer", site, item);
        SAY("through a pointer that is null or points into no array");
        conclude(run, "set the pointer first, and keep indices, not pointers, in buffers");
    }
    if (offset > size || bytes > size - offset) {
        say_action(run, "out of bounds", site, item);
        say_element(run, object, offset > size ? offset : size);
        conclude(run, "test the index first, or make the array larger");
    }
    if (offset % run->sites[site].alignment) {
        say_action(run, "misaligned access", site, item);
        SAY("%" PRIu64 " bytes at ", bytes);
        say_element(run, object, offset);
        SAY(", through a type that needs a multiple of %" PRIu32 " bytes", run->sites[site].alignment);
        conclude(run, "use vload or vstore");
    }
    say_action(run, "store to const memory", site, item);
    say_element(run, object, offset);
    const krt_param *param = run->facts[object].param;
    conclude(run, param && !param->is_const ? "the host passed a const array, so pass one that is not const"
                                            : "it is declared const, so drop the const, or write elsewhere");
}

void report_subscript(void *context, uint32_t site, uint64_t item, uint32_t object, int64_t index, uint64_t length)
{
    check_run *run = with_no_earlier_fault(context);
    say_action(run, "out of bounds", site, item);
    SAY("index %" PRId64 " of a row or member (size %" PRIu64 ") of ", index, length);
    say_object(run, object);
    conclude(run, "keep each subscript within its own dimension");
}

void report_stop(void *context, uint32_t site, uint64_t item)
{
    check_run *run = with_no_earlier_fault(context);
    const uint32_t first_site = run->state->first_stop;
    const uint64_t first_item = run->state->first_stopped_item;
    const uint32_t other_site = first_site ? site : 0;
    say_place(run, first_site ? first_site : site);
    SAY(": divergent barrier: ");
    say_item(run, run->group, first_site ? first_item : item);
    SAY(" waits here, but ");
    say_item(run, run->group, first_site ? item : first_item);
    SAY(" of the same group %s", other_site ? "waits at another barrier, at " : "returns instead");
    if (other_site)
        say_place(run, other_site);
    conclude(run, "every work-item of a group must reach each barrier, so move it out of the branch, and return only "
                  "after the last one");
}

static uint64_t group_at(const check_run *run, uint64_t stamp)
{
    uint64_t group = run->group;
    while (run->group_starts[group] > stamp)
        group--;
    return group;
}

/* The cell names one earlier access, which need not be the one that conflicts. */
static void say_other_access(check_run *run, memory_access current, uint64_t cell, uint32_t conflicts)
{
    const check_clock *clock = &run->state->clocks[run->sites[current.site].space];
    const uint64_t stamp = cell >> CELL_STAMP_SHIFT;
    const uint32_t site = cell_site(cell);
    if (site == CELL_UNKNOWN_SITE || !(run->sites[site].kind & conflicts) || stamp == clock->phase + current.item) {
        SAY("another work-item %s", verb(conflicts));
        return;
    }
    if (stamp >= clock->phase) {
        say_item(run, run->group, stamp - clock->phase);
    } else {
        const uint64_t group = group_at(run, stamp);
        say_item(run, group, (stamp - run->group_starts[group]) % run->state->group_items);
    }
    SAY(" %s at ", verb(run->sites[site].kind));
    say_place(run, site);
}

static uint32_t find_alias(const check_run *run, uint32_t object)
{
    for (uint32_t id = 1; id < run->object_count; id++)
        if (id != object && run->facts[id].owner == run->facts[object].owner)
            return id;
    return 0;
}

void report_race(check_run *run, memory_access current, uint64_t cell, uint32_t conflicts)
{
    const check_site *site = &run->sites[current.site];
    const bool is_local = site->space == CHECK_LOCAL;
    say_action(run, is_local ? "race on local memory" : "race on global memory", current.site, current.item);
    say_element(run, current.object, current.offset);
    SAY(", which ");
    say_other_access(run, current, cell, conflicts);
    if (site->kind == CHECK_WRITE && conflicts == CHECK_WRITE)
        SAY(", with a different value");

    const uint32_t alias = find_alias(run, current.object);
    if (alias) {
        SAY("; the same array is also ");
        say_object(run, alias);
        conclude(run, "pass a separate array for the results");
    }
    if (is_local)
        conclude(run, "put barrier(CLK_LOCAL_MEM_FENCE) between the two, or make both atomic");
    const bool same_group = cell >> CELL_STAMP_SHIFT >= run->state->clocks[CHECK_GLOBAL].group;
    conclude(run, run->table->has_barriers && same_group
                      ? "put barrier(CLK_GLOBAL_MEM_FENCE) between the two, or make both atomic"
                      : "give each work-item its own elements to write, make both atomic, or use two runs");
}

void report_unwritten(check_run *run, uint32_t object, uint64_t first, uint64_t count)
{
    SAY("krt_out array left unwritten: no work-item writes %s", run->facts[object].param->lanes > 1 ? "all of " : "");
    say_element(run, object, first);
    if (count > 1)
        SAY(", nor %" PRIu64 " more", count - 1);
    conclude(run, "write every element, or pass the array with krt_array, which keeps its old values");
}
