/*
 * combine_accesses.c: join a work-item's loads or stores of neighbouring elements into one of a vector.
 *
 * The fields of a struct, or p[3 * i] to p[3 * i + 2], then cost one pass over the memory instead of one each.
 *
 * Needs: flatten_addresses.
 */
#include "components.h"
#include "places.h"
#include "plan.h"

#define MAX_RUN 16u
#define MAX_RUN_BYTES 64u
#define MAX_MEMBERS 64u
#define MAX_SCANNED 1024u

typedef struct group {
    place members[MAX_MEMBERS]; /* In the order that they run. */
    uint32_t count;
} group;

static bool overlaps_any(const group *g, const place *other)
{
    for (const place *p = g->members; p < g->members + g->count; p++)
        if (p->offset < other->offset + other->bytes && other->offset < p->offset + p->bytes)
            return true;
    return false;
}

/* Loads will move up to the first of them, and stores down to the last. */
static void gather_members(unit *u, group *g)
{
    const place first = g->members[0];
    const bool loads = LLVMIsALoadInst(first.access);
    group stored = {};
    LLVMValueRef at = LLVMGetNextInstruction(first.access);
    for (uint32_t i = 0; at && i < MAX_SCANNED && g->count < MAX_MEMBERS && stored.count < MAX_MEMBERS;
         i++, at = LLVMGetNextInstruction(at)) {
        place other;
        if (!locate(u, at, &other) || !is_beside(&first, &other)) {
            if ((!loads || may_write_memory(at)) && may_touch(u, at, address_of(first.access)))
                return;
        } else if (!loads && overlaps_any(g, &other)) {
            return;
        } else if (opcode_of(at) == opcode_of(first.access) && accessed_type(at) == accessed_type(first.access) &&
                   !overlaps_any(&stored, &other)) {
            g->members[g->count++] = other;
        } else if (LLVMIsAStoreInst(at)) {
            stored.members[stored.count++] = other;
        }
    }
}

static const place *member_at(const group *g, int64_t offset)
{
    for (const place *p = g->members; p < g->members + g->count; p++)
        if (p->offset == offset)
            return p;
    return NULL;
}

/* The members that lie next to the first, from the lowest up. */
static uint32_t find_run(const group *g, uint32_t most, const place **run)
{
    const place *first = g->members;
    int64_t lowest = first->offset;
    uint32_t count = 1;
    for (; count < most && member_at(g, lowest - first->bytes); count++)
        lowest -= first->bytes;
    for (count = 0; count < most && member_at(g, lowest + count * first->bytes); count++)
        run[count] = member_at(g, lowest + count * first->bytes);
    return count;
}

static void join(unit *u, const place *const *run, uint32_t count, pointer_map *gone)
{
    const bool loads = LLVMIsALoadInst(run[0]->access);
    const place *anchor = run[0];
    for (uint32_t i = 1; i < count; i++)
        anchor = (run[i] < anchor) == loads ? run[i] : anchor;
    LLVMPositionBuilderBefore(u->builder, anchor->access);
    LLVMValueRef old = address_of(anchor->access);
    LLVMValueRef index = LLVMGetOperand(old, 1);
    LLVMValueRef base = build_byte_offset(u, LLVMGetOperand(old, 0), integer(u->i64, run[0]->offset - anchor->offset));
    LLVMValueRef address = LLVMBuildGEP2(u->builder, LLVMGetGEPSourceElementType(old), base, &index, 1, "");
    LLVMTypeRef type = LLVMVectorType(accessed_type(anchor->access), count);

    LLVMValueRef values[MAX_RUN] = {};
    LLVMValueRef loaded = loads ? build_load(u, type, address, 1) : NULL;
    for (uint32_t i = 0; i < count; i++)
        values[i] = loads ? extract_component(u, loaded, i) : LLVMGetOperand(run[i]->access, 0);
    if (!loads)
        build_store(u, assemble_components(u, type, values), address, 1);
    for (uint32_t i = 0; i < count; i++) {
        map_put(&u->memory, gone, run[i]->access, run[i]->access);
        if (loads)
            LLVMReplaceAllUsesWith(run[i]->access, values[i]);
        LLVMInstructionRemoveFromParent(run[i]->access);
    }
}

/* A run stays within one work-item's share of the array, so that a stencil's neighbours are left alone. */
static uint32_t longest_run(const unit *u, shape address, LLVMTypeRef type)
{
    if (!has_plain_elements(u, type) || type != element_type(type))
        return 0;
    const uint64_t share = address.kind == SHAPE_VARYING ? MAX_RUN_BYTES : magnitude(address.stride);
    const uint64_t count = (share < MAX_RUN_BYTES ? share : MAX_RUN_BYTES) / size_of(u, type);
    return count < MAX_RUN ? (uint32_t)count : MAX_RUN;
}

void combine_accesses(unit *u, kernel *k)
{
    const shapes *s = analyze_along_axis(u, analyze_flow(u, k->function), 0);
    pointer_map gone = {};
    pointer_list removed = {};
    uint32_t *limits = ARENA_NEW(&u->memory, uint32_t, s->flow->value_count);
    for (uint32_t i = 0; i < s->flow->value_count; i++) {
        LLVMValueRef access = s->flow->values[i];
        if ((LLVMIsALoadInst(access) || LLVMIsAStoreInst(access)) && space_of(address_of(access)) != SPACE_PRIVATE)
            limits[i] = longest_run(u, shape_of(s, address_of(access)), accessed_type(access));
    }
    for (uint32_t i = 0; i < s->flow->value_count; i++) {
        group g = {.count = 1};
        const place *run[MAX_RUN] = {};
        if (limits[i] > 1 && !map_get(&gone, s->flow->values[i]) && locate(u, s->flow->values[i], g.members)) {
            gather_members(u, &g);
            const uint32_t count = find_run(&g, limits[i], run);
            if (count > 1)
                join(u, run, count, &gone);
        }
        if (map_get(&gone, s->flow->values[i]))
            list_push(&u->memory, &removed, s->flow->values[i]);
    }
    /* Only now, or a new instruction could take the address of one that the maps still name. */
    for (uint32_t i = 0; i < removed.count; i++)
        LLVMDeleteInstruction(removed.items[i]);
    run_passes(u, "function(adce)");
}
