/*
 * scattered_updates.c: join the load, operation and store of counts[data[i]] += 1 into one update.
 *
 * Each lane then makes it in turn, which is quicker than a gather and a scatter.
 *
 * Needs:  k->regions.
 * Leaves: single-thread atomics, for unlock_atomics.
 */
#include "atomics.h"
#include "plan.h"

#define MAX_SEARCH_DEPTH 6u

/* Ids alone could make it regular along another axis. */
static bool comes_from_data(const shapes *s, LLVMValueRef value, uint32_t depth)
{
    if (shape_of(s, value).kind != SHAPE_VARYING || depth == MAX_SEARCH_DEPTH)
        return false;
    for (uint32_t i = 0; is_pure(value) && i < operand_count(value); i++)
        if (comes_from_data(s, LLVMGetOperand(value, i), depth + 1))
            return true;
    return LLVMIsALoadInst(value) != NULL;
}

static bool find_kind(LLVMValueRef operation, LLVMAtomicRMWBinOp *kind)
{
    static const struct {
        LLVMOpcode opcode;
        LLVMAtomicRMWBinOp kind;
    } kinds[] = {{LLVMAdd, LLVMAtomicRMWBinOpAdd},
                 {LLVMOr, LLVMAtomicRMWBinOpOr},
                 {LLVMXor, LLVMAtomicRMWBinOpXor},
                 {LLVMFAdd, LLVMAtomicRMWBinOpFAdd}};
    for (uint32_t i = 0; i < COUNT_OF(kinds); i++) {
        *kind = kinds[i].kind;
        if (kinds[i].opcode == opcode_of(operation))
            return true;
    }
    return false;
}

static bool reads_old_value(LLVMValueRef load, LLVMValueRef store)
{
    if (!LLVMIsALoadInst(load) || address_of(load) != address_of(store) || LLVMGetVolatile(load) || !has_one_use(load))
        return false;
    while (load && !may_write_memory(load))
        load = LLVMGetNextInstruction(load);
    return load == store;
}

static bool is_update(unit *u, const shapes *s, LLVMValueRef store)
{
    if (!LLVMIsAStoreInst(store) || LLVMGetVolatile(store))
        return false;
    LLVMValueRef operation = LLVMGetOperand(store, 0);
    LLVMTypeRef type = LLVMTypeOf(operation);
    return find_kind(operation, &(LLVMAtomicRMWBinOp){}) && has_one_use(operation) && has_plain_elements(u, type) &&
           type == element_type(type) &&
           (reads_old_value(LLVMGetOperand(operation, 0), store) ||
            reads_old_value(LLVMGetOperand(operation, 1), store)) &&
           comes_from_data(s, address_of(store), 0) && !find_walk(u, s, store, usual_lanes(&u->target)).array;
}

static void join(unit *u, LLVMValueRef store)
{
    LLVMValueRef operation = LLVMGetOperand(store, 0);
    const uint32_t old = reads_old_value(LLVMGetOperand(operation, 1), store);
    LLVMValueRef load = LLVMGetOperand(operation, old);
    LLVMAtomicRMWBinOp kind = LLVMAtomicRMWBinOpAdd;
    find_kind(operation, &kind);
    LLVMPositionBuilderBefore(u->builder, store);
    LLVMBuildAtomicRMW(u->builder, kind, address_of(store), LLVMGetOperand(operation, 1 - old),
                       LLVMAtomicOrderingMonotonic, true);
    LLVMInstructionEraseFromParent(store);
    LLVMInstructionEraseFromParent(operation);
    LLVMInstructionEraseFromParent(load);
}

void join_scattered_updates(unit *u, kernel *k)
{
    for (uint32_t r = 0; r < k->regions.count; r++) {
        const shapes *s = analyze_along_axis(u, analyze_flow(u, k->regions.items[r]), 0);
        pointer_list stores = {};
        for (uint32_t i = s->flow->nodes[0].first_value; i < s->flow->value_count; i++)
            if (is_update(u, s, s->flow->values[i]))
                list_push(&u->memory, &stores, s->flow->values[i]);
        for (uint32_t i = 0; i < stores.count; i++)
            join(u, stores.items[i]);
    }
}
