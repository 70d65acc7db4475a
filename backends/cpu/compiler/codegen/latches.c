#include "latches.h"

static bool is_only_way_out(const flow *f, uint32_t node, uint32_t header)
{
    const uint32_t end = loop_end(f, header);
    for (uint32_t other = header; other < end; other++)
        for (uint32_t i = 0; other != node && i < f->nodes[other].successor_count; i++)
            if (f->nodes[other].successors[i] >= end)
                return false;
    return true;
}

static void split_test(const shapes *s, latch *l)
{
    LLVMValueRef test = l->own_test;
    const bool is_select = opcode_of(test) == LLVMSelect &&
                           LLVMGetOperand(test, 1 + l->repeats_if) == integer(LLVMTypeOf(test), !l->repeats_if);
    if (!is_select && opcode_of(test) != (l->repeats_if ? LLVMAnd : LLVMOr))
        return;
    LLVMValueRef terms[] = {LLVMGetOperand(test, 0), LLVMGetOperand(test, is_select && !l->repeats_if ? 2 : 1)};
    for (uint32_t i = 0; i < 2; i++) {
        if (is_invariant(shape_of(s, terms[i]))) {
            l->shared_test = terms[i];
            l->own_test = terms[1 - i];
        }
    }
}

bool find_latch(const shapes *s, uint32_t node, latch *found)
{
    const flow *f = s->flow;
    const flow_node *at = &f->nodes[node];
    if (!s->nodes[node].divergent_branch || at->loop == NO_NODE)
        return false;
    const uint32_t end = loop_end(f, at->loop);
    const bool repeats_if = at->successors[0] == end;
    const uint32_t exit = at->successors[repeats_if];
    if (at->successors[!repeats_if] != end || exit <= end || !f->nodes[exit].block ||
        !has_one_use(LLVMBasicBlockAsValue(f->nodes[exit].block)) ||
        f->nodes[exit].loop != f->nodes[f->nodes[at->loop].parent].loop || !is_only_way_out(f, node, at->loop))
        return false;
    *found = (latch){at->loop, exit, repeats_if, branch_condition(f, node), NULL};
    split_test(s, found);
    return true;
}

LLVMValueRef carrier_of(const shapes *s, const latch *l, LLVMValueRef result)
{
    FOR_EACH_PHI (phi, s->flow->nodes[l->header].block)
        if (LLVMGetIncomingValue(phi, back_edge(s->flow, phi)) == LLVMGetIncomingValue(result, 0))
            return phi;
    return NULL;
}
