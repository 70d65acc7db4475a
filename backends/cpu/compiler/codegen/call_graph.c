/* call_graph.c: what a kernel reaches, and the facts about it that the backend needs before any launch. */
#include "passes.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static LLVMTargetDataRef layout_of(LLVMValueRef global)
{
    return LLVMGetModuleDataLayout(LLVMGetGlobalParent(global));
}

uint64_t place_local_variable(LLVMValueRef variable, uint64_t *end)
{
    const uint64_t bytes = LLVMABISizeOfType(layout_of(variable), LLVMGlobalGetValueType(variable));
    const uint64_t natural = LLVMPreferredAlignmentOfGlobal(layout_of(variable), variable);
    /* Arrays of whole cache lines start on one, so that vectors do not straddle two. */
    const uint64_t offset = round_up(*end, bytes % 64 == 0 && natural < 64 ? 64 : natural);
    *end = offset + bytes;
    return offset;
}

static void find_local_variables(arena *memory, call_graph *graph, call_summary *summary, LLVMValueRef operand)
{
    if (LLVMIsAConstantExpr(operand)) {
        for (uint32_t i = 0; i < operand_count(operand); i++)
            find_local_variables(memory, graph, summary, LLVMGetOperand(operand, i));
    } else if (LLVMIsAGlobalVariable(operand) && space_of(operand) == SPACE_LOCAL) {
        summary->uses_context = summary->uses_group = true;
        for (uint32_t i = 0; i < graph->local_variables.count; i++)
            if (graph->local_variables.items[i] == operand)
                return;
        list_push(memory, &graph->local_variables, operand);
    }
}

static void note_declaration(call_summary *summary, const char *symbol)
{
    const enum context_parameter query = work_item_query(symbol);
    const bool barrier = strcmp(symbol, BARRIER_SYMBOL) == 0;
    summary->has_barriers |= barrier;
    summary->uses_context |= query != CONTEXT_COUNT;
    summary->uses_group |= barrier || query == CONTEXT_LOCAL_ID || query == CONTEXT_GROUP_ID ||
                           query == CONTEXT_LOCAL_SIZE || query == CONTEXT_GROUP_COUNT;
}

static const call_summary *summarize(arena *memory, call_graph *graph, LLVMValueRef function)
{
    call_summary *summary = map_get(&graph->by_function, function);
    if (summary) {
        if (!summary->finished)
            graph->recursive = function;
        return summary;
    }
    summary = ARENA_NEW(memory, call_summary, 1);
    summary->function = function;
    map_put(memory, &graph->by_function, function, summary);

    uint64_t deepest_callee = 0;
    FOR_EACH_INSTRUCTION (instruction, function) {
        if (LLVMIsAAllocaInst(instruction))
            summary->private_bytes += LLVMABISizeOfType(layout_of(function), LLVMGetAllocatedType(instruction));
        for (uint32_t i = 0; i < operand_count(instruction); i++)
            find_local_variables(memory, graph, summary, LLVMGetOperand(instruction, i));
        if (defined_callee_of(instruction)) {
            const call_summary *callee = summarize(memory, graph, callee_of(instruction));
            summary->uses_context |= callee->uses_context;
            summary->uses_group |= callee->uses_group;
            summary->has_barriers |= callee->has_barriers;
            deepest_callee = callee->private_bytes > deepest_callee ? callee->private_bytes : deepest_callee;
        } else if (callee_of(instruction)) {
            note_declaration(summary, name_of(callee_of(instruction)));
        }
    }
    summary->private_bytes += deepest_callee;
    summary->finished = true;
    list_push(memory, &graph->callees_first, summary);
    return summary;
}

call_graph build_call_graph(arena *memory, LLVMValueRef root)
{
    call_graph graph = {};
    summarize(memory, &graph, root);
    return graph;
}

bool codegen_provides(const char *symbol)
{
    return work_item_query(symbol) != CONTEXT_COUNT || is_target_query(symbol) || strcmp(symbol, BARRIER_SYMBOL) == 0;
}

bool codegen_inspect(LLVMValueRef function, kernel_facts *facts, char message[CODEGEN_MESSAGE_BYTES])
{
    arena memory = {};
    const call_graph graph = build_call_graph(&memory, function);
    const call_summary *summary = map_get(&graph.by_function, function);
    *facts = (kernel_facts){.uses_group = summary->uses_group, .private_bytes = summary->private_bytes};
    for (uint32_t i = 0; i < graph.local_variables.count; i++)
        place_local_variable(graph.local_variables.items[i], &facts->local_bytes);
    for (uint32_t i = 0; i < LLVMCountParams(function); i++) {
        LLVMValueRef parameter = LLVMGetParam(function, i);
        facts->uses_group |= has_kind(LLVMTypeOf(parameter), LLVMPointerTypeKind) && space_of(parameter) == SPACE_LOCAL;
    }
    arena_free(&memory);

    if (graph.recursive) {
        (void)snprintf(message, CODEGEN_MESSAGE_BYTES,
                       "kernel '%s' reaches '%s', which calls itself; OpenCL C has no recursion, so write it as a loop",
                       name_of(function), name_of(graph.recursive));
        return false;
    }
    if (facts->private_bytes > KRT_CPU_MAX_PRIVATE_BYTES) {
        (void)snprintf(message, CODEGEN_MESSAGE_BYTES,
                       "kernel '%s' needs %" PRIu64 " bytes of private memory per work-item, and the limit is %zu; "
                       "keep its large arrays in a global buffer",
                       name_of(function), facts->private_bytes, KRT_CPU_MAX_PRIVATE_BYTES);
        return false;
    }
    return true;
}
