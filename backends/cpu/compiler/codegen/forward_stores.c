/*
 * forward_stores.c: in a[k] = a[k - 1] + b[k], carry the stored value to the next turn instead of loading it.
 *
 * The store is then all that touches the row, so it can be a walk.
 *
 * Needs: flatten_addresses.
 */
#include "addresses.h"
#include "passes.h"
#include "places.h"

#define MAX_LOOP_INSTRUCTIONS 400u

typedef struct loop {
    unit *u;
    const flow *f;
    uint32_t header;
    uint32_t begin, end; /* Its values. */
    LLVMBasicBlockRef before, latch;
} loop;

/* The only instruction of the loop that can write the array, or NULL. */
static LLVMValueRef only_writer(const loop *l, LLVMValueRef address)
{
    LLVMValueRef writer = NULL;
    for (uint32_t i = l->begin; i < l->end; i++) {
        if (!may_write_memory(l->f->values[i]) || !may_touch(l->u, l->f->values[i], address))
            continue;
        if (writer)
            return NULL;
        writer = l->f->values[i];
    }
    return writer;
}

/* The store that put there, one turn earlier, what the load reads; or NULL. */
static LLVMValueRef find_source(const loop *l, LLVMValueRef load)
{
    place read, written;
    if (!LLVMIsALoadInst(load) || !locate(l->u, load, &read))
        return NULL;
    const advance moves = advance_per_turn(l->u, l->f, address_of(load), l->header);
    if (moves.kind != ADVANCE_FIXED || (int64_t)magnitude(moves.step) < read.bytes)
        return NULL;
    LLVMValueRef store = only_writer(l, address_of(load));
    if (!store || !locate(l->u, store, &written) || !is_beside(&read, &written) ||
        written.offset - read.offset != moves.step || accessed_type(store) != LLVMTypeOf(load))
        return NULL;
    LLVMBasicBlockRef block = LLVMGetInstructionParent(store);
    return block == l->latch || block == l->f->nodes[l->header].block ? store : NULL;
}

/* For an address with a fixed advance, which has nothing in it but arithmetic and the header's phis. */
static LLVMValueRef in_first_turn(const loop *l, LLVMValueRef value)
{
    const uint32_t index = value_index(l->f, value);
    if (index < l->begin || index >= l->end)
        return value;
    if (LLVMIsAPHINode(value))
        return LLVMGetIncomingValue(value, incoming_edge(value, l->before));
    LLVMValueRef copy = LLVMInstructionClone(value);
    for (uint32_t i = 0; i < operand_count(value); i++)
        LLVMSetOperand(copy, i, in_first_turn(l, LLVMGetOperand(value, i)));
    LLVMInsertIntoBuilder(l->u->builder, copy);
    return copy;
}

static void carry(const loop *l, LLVMValueRef load, LLVMValueRef store)
{
    unit *u = l->u;
    LLVMPositionBuilderBefore(u->builder, LLVMGetBasicBlockTerminator(l->before));
    LLVMValueRef first = build_load(u, LLVMTypeOf(load), in_first_turn(l, address_of(load)), LLVMGetAlignment(load));
    LLVMPositionBuilderBefore(u->builder, l->f->values[l->begin]);
    LLVMValueRef carried = LLVMBuildPhi(u->builder, LLVMTypeOf(load), "");
    LLVMAddIncoming(carried, (LLVMValueRef[]){first, LLVMGetOperand(store, 0)},
                    (LLVMBasicBlockRef[]){l->before, l->latch}, 2);
    LLVMReplaceAllUsesWith(load, carried);
}

static void forward_in_loop(unit *u, const flow *f, uint32_t header)
{
    loop l = {u, f, header, f->nodes[header].first_value, f->nodes[loop_end(f, header)].first_value, NULL, NULL};
    LLVMValueRef phi = f->values[l.begin];
    if (!LLVMIsAPHINode(phi) || LLVMCountIncoming(phi) != 2 || l.end - l.begin > MAX_LOOP_INSTRUCTIONS)
        return;
    const uint32_t back = back_edge(f, phi);
    l.latch = LLVMGetIncomingBlock(phi, back);
    l.before = LLVMGetIncomingBlock(phi, 1 - back);
    /* All are found first, since a new phi is not in the flow and would pass for a value that stands still. */
    const uint32_t count = f->nodes[header + 1].first_value - l.begin;
    LLVMValueRef *sources = ARENA_NEW(&u->memory, LLVMValueRef, count);
    for (uint32_t i = 0; i < count; i++)
        sources[i] = find_source(&l, f->values[l.begin + i]);
    for (uint32_t i = 0; i < count; i++)
        if (sources[i])
            carry(&l, f->values[l.begin + i], sources[i]);
}

void forward_stores(unit *u, kernel *k)
{
    const flow *f = analyze_flow(u, k->function);
    for (uint32_t node = 0; node < f->node_count; node++)
        if (f->nodes[node].loop == node)
            forward_in_loop(u, f, node);
    run_passes(u, "function(adce)");
}
