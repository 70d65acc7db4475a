/*
 * merge_stores.c: where several branches store to one element, store once, after they have met again.
 *
 * That store usually needs no mask. AVX2 has none for bytes and shorts, and a slow one for the rest.
 *
 * Needs: flatten_addresses.
 */
#include "addresses.h"
#include "passes.h"
#include "places.h"

#define MAX_INSTRUCTIONS 1500u
#define MAX_MERGES 16u
#define MAX_ADDRESS_DEPTH 6u

typedef struct merger {
    unit *u;
    const flow *f;
    place first;
    pointer_list stores;
    uint32_t top, end; /* The nodes around the stores. The first leads to all the others. */
    uint32_t join;     /* Where every way out of them goes. */
} merger;

static bool is_computed_alike(LLVMValueRef a, LLVMValueRef b, uint32_t depth)
{
    if (a == b)
        return true;
    if (depth == MAX_ADDRESS_DEPTH || opcode_of(a) != opcode_of(b) || LLVMTypeOf(a) != LLVMTypeOf(b) ||
        !(LLVMIsABinaryOperator(a) || LLVMIsACastInst(a)))
        return false;
    for (uint32_t i = 0; i < operand_count(a); i++)
        if (!is_computed_alike(LLVMGetOperand(a, i), LLVMGetOperand(b, i), depth + 1))
            return false;
    return true;
}

/* Whether the access lies a fixed distance from the first store. */
static bool locate_nearby(const merger *m, LLVMValueRef access, place *found)
{
    return locate(m->u, access, found) && found->base == m->first.base && found->scale == m->first.scale &&
           is_computed_alike(found->index, m->first.index, 0);
}

static bool is_merged(const merger *m, LLVMValueRef value)
{
    place at;
    return LLVMIsAStoreInst(value) && locate_nearby(m, value, &at) && at.offset == m->first.offset &&
           accessed_type(value) == accessed_type(m->first.access) &&
           value_index(m->f, value) >= value_index(m->f, m->first.access);
}

static uint32_t node_of(const merger *m, LLVMValueRef instruction)
{
    return node_index(m->f, LLVMGetInstructionParent(instruction));
}

static bool find_stores(merger *m, uint32_t first)
{
    const flow *f = m->f;
    if (!LLVMIsAStoreInst(f->values[first]) || !locate(m->u, f->values[first], &m->first) ||
        space_of(m->first.base) == SPACE_PRIVATE)
        return false;
    m->top = node_of(m, f->values[first]);
    for (uint32_t i = first; i < f->value_count; i++) {
        if (!is_merged(m, f->values[i]))
            continue;
        list_push(&m->u->memory, &m->stores, f->values[i]);
        m->end = node_of(m, f->values[i]) + 1;
        while (f->nodes[m->top].subtree_end < m->end)
            m->top = f->nodes[m->top].parent;
    }
    return m->end > m->top + 1 && m->stores.count > 1;
}

static bool find_join(merger *m)
{
    const flow_node *nodes = m->f->nodes;
    for (; m->end <= nodes[m->top].subtree_end; m->end++) {
        bool has_one = true;
        m->join = NO_NODE;
        for (uint32_t node = m->top; node < m->end; node++) {
            for (uint32_t i = 0; i < nodes[node].successor_count; i++) {
                if (nodes[node].successors[i] >= m->end) {
                    has_one &= m->join == NO_NODE || m->join == nodes[node].successors[i];
                    m->join = nodes[node].successors[i];
                }
            }
        }
        if (has_one && m->join != NO_NODE && nodes[m->join].block && nodes[m->join].loop == nodes[m->top].loop)
            return true;
    }
    return false;
}

static bool is_known_at_top(const merger *m, LLVMValueRef value)
{
    const uint32_t index = value_index(m->f, value);
    return index == NO_NODE || index < m->f->nodes[m->top + 1].first_value;
}

static bool can_compute_at_join(const merger *m, LLVMValueRef value, uint32_t depth)
{
    if (is_known_at_top(m, value))
        return true;
    if (depth > MAX_ADDRESS_DEPTH || !is_pure(value) || LLVMIsAPHINode(value))
        return false;
    for (uint32_t i = 0; i < operand_count(value); i++)
        if (!can_compute_at_join(m, LLVMGetOperand(value, i), depth + 1))
            return false;
    return true;
}

static bool must_follow_stores(const merger *m, LLVMValueRef value)
{
    place at;
    if (locate_nearby(m, value, &at))
        return !is_merged(m, value) && at.offset < m->first.offset + m->first.bytes &&
               m->first.offset < at.offset + at.bytes;
    /* A barrier or an atomic may tell other work-items that the store has happened. */
    if (!LLVMIsALoadInst(value) && !LLVMIsAStoreInst(value))
        return may_read_memory(value) || may_write_memory(value);
    return LLVMGetVolatile(value) || may_touch(m->u, value, address_of(m->first.access));
}

static bool can_delay(const merger *m)
{
    const flow *f = m->f;
    const bool may_repeat = loop_around(f, m->first.access) != f->nodes[m->top].loop;
    for (uint32_t i = may_repeat ? f->nodes[m->top].first_value : value_index(f, m->first.access);
         i < f->nodes[m->end].first_value; i++)
        if (must_follow_stores(m, f->values[i]))
            return false;
    return can_compute_at_join(m, address_of(m->first.access), 0);
}

/* The stores' own promises, such as nsw, may differ. */
static LLVMValueRef compute_again(const merger *m, LLVMValueRef value)
{
    if (is_known_at_top(m, value))
        return value;
    LLVMValueRef copy = LLVMInstructionClone(value);
    for (uint32_t i = 0; i < operand_count(value); i++)
        LLVMSetOperand(copy, i, compute_again(m, LLVMGetOperand(value, i)));
    drop_promises(copy, false);
    LLVMInsertIntoBuilder(m->u->builder, copy);
    return copy;
}

static bool is_among_nodes(const merger *m, LLVMBasicBlockRef block)
{
    return node_index(m->f, block) >= m->top && node_index(m->f, block) < m->end;
}

/* Sends the ways out of the nodes to `first`, and has the join expect them from `last`. */
static void divert(const merger *m, LLVMBasicBlockRef first, LLVMBasicBlockRef last)
{
    LLVMBuilderRef b = m->u->builder;
    const flow *f = m->f;
    for (uint32_t i = f->nodes[m->join].first_value; LLVMIsAPHINode(f->values[i]); i++) {
        LLVMValueRef old = f->values[i];
        LLVMPositionBuilder(b, first, LLVMGetFirstInstruction(first));
        LLVMValueRef inner = LLVMBuildPhi(b, LLVMTypeOf(old), "");
        LLVMPositionBuilderBefore(b, old);
        LLVMValueRef outer = LLVMBuildPhi(b, LLVMTypeOf(old), "");
        LLVMAddIncoming(outer, &inner, &last, 1);
        for (uint32_t edge = 0; edge < LLVMCountIncoming(old); edge++) {
            LLVMValueRef value = LLVMGetIncomingValue(old, edge);
            LLVMBasicBlockRef from = LLVMGetIncomingBlock(old, edge);
            LLVMAddIncoming(is_among_nodes(m, from) ? inner : outer, &value, &from, 1);
        }
        replace_instruction(old, outer);
    }
    for (uint32_t node = m->top; node < m->end; node++)
        for (uint32_t i = 0; i < f->nodes[node].successor_count; i++)
            if (f->nodes[node].successors[i] == m->join)
                LLVMSetSuccessor(LLVMGetBasicBlockTerminator(f->nodes[node].block), i, first);
}

static void merge_found(const merger *m)
{
    unit *u = m->u;
    LLVMBasicBlockRef top = m->f->nodes[m->top].block;
    LLVMPositionBuilderBefore(u->builder, node_of(m, m->first.access) == m->top ? m->first.access
                                                                                : LLVMGetBasicBlockTerminator(top));
    LLVMValueRef value = new_assigned_variable(u, LLVMGetPoison(accessed_type(m->first.access)));
    LLVMValueRef is_due = new_assigned_variable(u, integer(u->i1, 0));

    uint32_t alignment = UINT32_MAX;
    for (uint32_t i = 0; i < m->stores.count; i++)
        alignment = LLVMGetAlignment(m->stores.items[i]) < alignment ? LLVMGetAlignment(m->stores.items[i]) : alignment;

    LLVMBasicBlockRef first = new_block(u);
    LLVMPositionBuilderAtEnd(u->builder, first);
    conditional due = begin_if(u, load_variable(u, is_due), true);
    build_store(u, load_variable(u, value), compute_again(m, address_of(m->first.access)), alignment);
    end_if(u, &due);
    LLVMBuildBr(u->builder, m->f->nodes[m->join].block);
    divert(m, first, LLVMGetInsertBlock(u->builder));

    for (uint32_t i = 0; i < m->stores.count; i++) {
        LLVMValueRef store = m->stores.items[i];
        LLVMPositionBuilderBefore(u->builder, store);
        LLVMBuildStore(u->builder, LLVMGetOperand(store, 0), value);
        LLVMBuildStore(u->builder, integer(u->i1, 1), is_due);
        LLVMInstructionEraseFromParent(store);
    }
}

static bool merge_any(unit *u, LLVMValueRef function)
{
    const flow *f = analyze_flow(u, function);
    for (uint32_t i = 0; i < f->value_count; i++) {
        merger m = {.u = u, .f = f};
        if (find_stores(&m, i) && find_join(&m) && can_delay(&m)) {
            merge_found(&m);
            return true;
        }
    }
    return false;
}

void merge_stores(unit *u, kernel *k)
{
    if (instruction_count(k->function) > MAX_INSTRUCTIONS)
        return;
    for (uint32_t merges = 0; merges < MAX_MERGES && merge_any(u, k->function); merges++)
        run_passes(u, "function(mem2reg,instsimplify,adce,simplifycfg,early-cse," FLOW_PASSES ")");
}
