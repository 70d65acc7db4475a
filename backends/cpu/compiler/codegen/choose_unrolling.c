/*
 * choose_unrolling.c: tell LLVM of the loops that it should treat otherwise than it would.
 *
 * Longer ones are unrolled if their counters index a private array. Compilers for GPUs do, and kernels count on it: an
 * array whose indices are all constant lives in registers. One around a loop of unknown length is kept, since its
 * turns may share what they read.
 *
 * Needs: FLOW_PASSES.
 */
#include "addresses.h"
#include "passes.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#define MAX_INDEX_DEPTH 8u
#define MAX_ARRAY_BYTES 512u
#define MAX_LOOPS 12u

static void ask_of_loop(unit *u, LLVMValueRef jump_back, const char *request)
{
    const uint32_t kind = LLVMGetMDKindIDInContext(u->context, "llvm.loop", strlen("llvm.loop"));
    if (LLVMGetMetadata(jump_back, kind))
        return;
    LLVMMetadataRef name = LLVMMDStringInContext2(u->context, request, strlen(request));
    LLVMMetadataRef items[] = {LLVMTemporaryMDNode(u->context, NULL, 0), LLVMMDNodeInContext2(u->context, &name, 1)};
    LLVMMetadataRef loop = LLVMMDNodeInContext2(u->context, items, COUNT_OF(items));
    LLVMMetadataReplaceAllUsesWith(items[0], loop);
    LLVMSetMetadata(jump_back, kind, LLVMMetadataAsValue(u->context, loop));
}

static LLVMValueRef jump_back_of(const flow *f, LLVMValueRef phi)
{
    return LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(phi, back_edge(f, phi)));
}

/* Returns false if the value depends on more than constants and loop counters. */
static bool collect_counters(unit *u, const flow *f, LLVMValueRef value, uint32_t depth, pointer_list *counters)
{
    if (LLVMIsAConstant(value) || LLVMIsAAllocaInst(value))
        return true;
    if (!LLVMIsAInstruction(value) || depth == MAX_INDEX_DEPTH)
        return false;
    if (LLVMIsAPHINode(value)) {
        const uint32_t node = node_index(f, LLVMGetInstructionParent(value));
        list_push(&u->memory, counters, value);
        return f->nodes[node].loop == node && advance_per_turn(u, f, value, node).kind == ADVANCE_FIXED;
    }
    const bool reads_table = LLVMIsALoadInst(value) && space_of(address_of(value)) == SPACE_CONSTANT;
    for (uint32_t i = 0; i < operand_count(value); i++)
        if (!(is_pure(value) || reads_table) || !collect_counters(u, f, LLVMGetOperand(value, i), depth + 1, counters))
            return false;
    return true;
}

void unroll_array_loops(unit *u, kernel *k)
{
    const flow *f = analyze_flow(u, k->function);
    uint32_t loops = 0;
    for (uint32_t node = 0; node < f->node_count; node++)
        loops += f->nodes[node].loop == node;
    if (loops > MAX_LOOPS)
        return;
    pointer_map stays_in_memory = {};
    pointer_list *counters = ARENA_NEW(&u->memory, pointer_list, f->value_count);
    for (uint32_t i = 0; i < f->value_count; i++) {
        LLVMValueRef array = address_of(f->values[i]) ? root_of(u, address_of(f->values[i])) : NULL;
        if (array && LLVMIsAAllocaInst(array) &&
            (size_of(u, LLVMGetAllocatedType(array)) > MAX_ARRAY_BYTES ||
             !collect_counters(u, f, address_of(f->values[i]), 0, &counters[value_index(f, array)])))
            map_put(&u->memory, &stays_in_memory, array, array);
    }
    for (uint32_t i = 0; i < f->value_count; i++) {
        for (uint32_t c = 0; c < counters[i].count && !map_get(&stays_in_memory, f->values[i]); c++) {
            LLVMValueRef phi = counters[i].items[c];
            ask_of_loop(u, jump_back_of(f, phi), "llvm.loop.unroll.full");
        }
    }
}

static bool may_have_fixed_length(unit *u, const flow *f, uint32_t header)
{
    const uint32_t end = loop_end(f, header);
    for (uint32_t node = header; node < end; node++) {
        const flow_node *at = &f->nodes[node];
        pointer_list counters = {};
        if (at->loop != header || at->successor_count != 2 || (at->successors[0] <= end && at->successors[1] <= end) ||
            !collect_counters(u, f, branch_condition(f, node), 0, &counters))
            continue;
        bool starts_fixed = true;
        for (uint32_t i = 0, count = counters.count; i < count; i++)
            starts_fixed &= collect_counters(
                u, f, LLVMGetIncomingValue(counters.items[i], 1 - back_edge(f, counters.items[i])), 0, &counters);
        if (starts_fixed)
            return true;
    }
    return false;
}

void keep_outer_loops(unit *u, kernel *k)
{
    const flow *f = analyze_flow(u, k->function);
    for (uint32_t node = 0; node < f->node_count; node++) {
        if (f->nodes[node].loop != node || may_have_fixed_length(u, f, node))
            continue;
        for (uint32_t outer = node; (outer = f->nodes[f->nodes[outer].parent].loop) != NO_NODE;) {
            LLVMValueRef phi = LLVMIsAPHINode(f->values[f->nodes[outer].first_value]);
            if (phi)
                ask_of_loop(u, jump_back_of(f, phi), "llvm.loop.unroll.disable");
        }
    }
}
