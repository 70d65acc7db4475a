/*
 * pass_context.c: hand each function its work-item's ids, the launch's sizes and local memory as parameters.
 *
 * Leaves: the kernel, and every function that needs them, with the context parameters first; no call of a work-item
 *         function; no use of a local variable, since those become offsets into the calling thread's own memory.
 */
#include "passes.h"

#include <string.h>

static const struct {
    const char *symbol;
    enum context_parameter parameter;
} queries[] = {
    {"_Z13get_global_idj", CONTEXT_GLOBAL_ID},         {"_Z12get_local_idj", CONTEXT_LOCAL_ID},
    {"_Z12get_group_idj", CONTEXT_GROUP_ID},           {"_Z15get_global_sizej", CONTEXT_GLOBAL_SIZE},
    {"_Z14get_local_sizej", CONTEXT_LOCAL_SIZE},       {"_Z14get_num_groupsj", CONTEXT_GROUP_COUNT},
    {"_Z17get_global_offsetj", CONTEXT_GLOBAL_OFFSET}, {"_Z12get_work_dimv", CONTEXT_DIMENSIONS},
};

enum context_parameter work_item_query(const char *symbol)
{
    for (uint32_t i = 0; i < COUNT_OF(queries); i++)
        if (strcmp(symbol, queries[i].symbol) == 0)
            return queries[i].parameter;
    return CONTEXT_COUNT;
}

static LLVMTypeRef context_type(const unit *u, uint32_t parameter)
{
    switch (parameter) {
    case CONTEXT_LOCAL_MEMORY:
        return LLVMPointerTypeInContext(u->context, SPACE_LOCAL);
    case CONTEXT_ARGUMENTS:
    case CONTEXT_ITEM_MEMORY:
    case CONTEXT_STATE_IN:
    case CONTEXT_STATE_OUT:
        return u->pointer;
    default: {
        const uint32_t first = parameter - parameter % 3;
        const bool small = parameter >= CONTEXT_DIMENSIONS || first == CONTEXT_LOCAL_ID || first == CONTEXT_LOCAL_SIZE;
        return small || (u->variant.facts & KRT_CPU_COMPACT) ? u->i32 : u->i64;
    }
    }
}

static void copy_attributes(unit *u, LLVMValueRef from, LLVMAttributeIndex at, LLVMValueRef to,
                            LLVMAttributeIndex place)
{
    const uint32_t count = LLVMGetAttributeCountAtIndex(from, at);
    LLVMAttributeRef *attributes = ARENA_NEW(&u->memory, LLVMAttributeRef, count);
    LLVMGetAttributesAtIndex(from, at, attributes);
    for (uint32_t i = 0; i < count; i++)
        LLVMAddAttributeAtIndex(to, place, attributes[i]);
}

/* Ranges let LLVM drop conversions between int and size_t, and fold tests of a local id. */
static void state_ranges(unit *u, LLVMValueRef function)
{
    for (uint32_t i = 0; i < CONTEXT_DIMENSIONS; i++) {
        if (context_type(u, i) != u->i32)
            continue;
        const bool local_id = i - i % 3 == CONTEXT_LOCAL_ID;
        const uint64_t lowest = 0;
        const uint64_t end = local_id && u->variant.local[0] ? u->variant.local[i % 3] : KRT_CPU_COMPACT_LIMIT + 1;
        LLVMAddAttributeAtIndex(
            function, i + 1, LLVMCreateConstantRangeAttribute(u->context, attribute_kind("range"), 32, &lowest, &end));
    }
}

static LLVMValueRef add_context_parameters(unit *u, LLVMValueRef old)
{
    const uint32_t own = LLVMCountParams(old);
    LLVMTypeRef *types = ARENA_NEW(&u->memory, LLVMTypeRef, CONTEXT_COUNT + own);
    for (uint32_t i = 0; i < CONTEXT_COUNT; i++)
        types[i] = context_type(u, i);
    LLVMGetParamTypes(LLVMGlobalGetValueType(old), types + CONTEXT_COUNT);
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(old));
    LLVMValueRef function = new_function(u, "krt.item", LLVMFunctionType(result, types, CONTEXT_COUNT + own, false));
    LLVMSetLinkage(function, LLVMGetLinkage(old));
    copy_attributes(u, old, ON_FUNCTION, function, ON_FUNCTION);
    remove_attribute(function, ON_FUNCTION, "memory");
    state_ranges(u, function);

    for (uint32_t i = 0; i < own; i++) {
        copy_attributes(u, old, i + 1, function, CONTEXT_COUNT + i + 1);
        /* Calls are rebuilt without attributes, and both sides must agree on how a small integer travels. */
        remove_attribute(function, CONTEXT_COUNT + i + 1, "signext");
        remove_attribute(function, CONTEXT_COUNT + i + 1, "zeroext");
        remove_attribute(function, CONTEXT_COUNT + i + 1, "sret");
        LLVMReplaceAllUsesWith(LLVMGetParam(old, i), LLVMGetParam(function, CONTEXT_COUNT + i));
    }
    for (LLVMBasicBlockRef block; (block = LLVMGetFirstBasicBlock(old));) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(function, block);
    }
    LLVMSetLinkage(old, LLVMExternalLinkage);
    return function;
}

static LLVMValueRef read_axis(unit *u, LLVMValueRef function, enum context_parameter first, uint32_t axis)
{
    if (first == CONTEXT_LOCAL_SIZE && u->variant.local[0])
        return integer(u->i64, u->variant.local[axis]);
    return LLVMBuildZExtOrBitCast(u->builder, LLVMGetParam(function, first + axis), u->i64, "");
}

static LLVMValueRef answer_query(unit *u, LLVMValueRef function, LLVMValueRef call, enum context_parameter first)
{
    if (first == CONTEXT_DIMENSIONS)
        return LLVMGetParam(function, first);
    const bool is_size = first == CONTEXT_GLOBAL_SIZE || first == CONTEXT_LOCAL_SIZE || first == CONTEXT_GROUP_COUNT;
    LLVMValueRef answer = integer(u->i64, is_size);
    for (uint32_t axis = 0; axis < 3; axis++) {
        LLVMValueRef asked = LLVMBuildICmp(u->builder, LLVMIntEQ, LLVMGetOperand(call, 0), integer(u->i32, axis), "");
        answer = LLVMBuildSelect(u->builder, asked, read_axis(u, function, first, axis), answer, "");
    }
    return answer;
}

static LLVMValueRef forward_context(unit *u, LLVMValueRef caller, LLVMValueRef call, LLVMValueRef callee)
{
    const uint32_t count = LLVMCountParams(callee);
    LLVMValueRef *arguments = ARENA_NEW(&u->memory, LLVMValueRef, count);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = i < CONTEXT_COUNT ? LLVMGetParam(caller, i) : LLVMGetOperand(call, i - CONTEXT_COUNT);
    return build_call(u, callee, arguments, count);
}

/* Rebuilds a constant as instructions if it mentions a local variable. `offsets` maps each to its place. */
static LLVMValueRef relocate(unit *u, LLVMValueRef function, const pointer_map *offsets, LLVMValueRef value)
{
    LLVMValueRef offset = LLVMIsAGlobalVariable(value) ? map_get(offsets, value) : NULL;
    if (offset)
        return build_byte_offset(u, LLVMGetParam(function, CONTEXT_LOCAL_MEMORY), offset);
    if (!LLVMIsAConstantExpr(value))
        return value;

    const uint32_t count = operand_count(value);
    LLVMValueRef *operands = ARENA_NEW(&u->memory, LLVMValueRef, count);
    bool changed = false;
    for (uint32_t i = 0; i < count; i++) {
        operands[i] = relocate(u, function, offsets, LLVMGetOperand(value, i));
        changed |= operands[i] != LLVMGetOperand(value, i);
    }
    if (!changed)
        return value;
    const LLVMOpcode opcode = LLVMGetConstOpcode(value);
    if (opcode == LLVMGetElementPtr)
        return LLVMBuildGEP2(u->builder, LLVMGetGEPSourceElementType(value), operands[0], operands + 1, count - 1, "");
    if (count == 1)
        return LLVMBuildCast(u->builder, opcode, operands[0], LLVMTypeOf(value), "");
    return LLVMBuildBinOp(u->builder, opcode, operands[0], operands[1], "");
}

static void use_context(unit *u, LLVMValueRef function, const pointer_map *replacements, const pointer_map *offsets)
{
    FOR_EACH_INSTRUCTION (instruction, function) {
        for (uint32_t i = 0; offsets->count && i < operand_count(instruction); i++) {
            position_at_start(u, function);
            LLVMSetOperand(instruction, i, relocate(u, function, offsets, LLVMGetOperand(instruction, i)));
        }
        LLVMValueRef callee = callee_of(instruction);
        if (!callee)
            continue;
        LLVMPositionBuilderBefore(u->builder, instruction);
        LLVMValueRef replacement = map_get(replacements, callee);
        const enum context_parameter query = work_item_query(name_of(callee));
        if (replacement)
            replace_instruction(instruction, forward_context(u, function, instruction, replacement));
        else if (query != CONTEXT_COUNT)
            replace_instruction(instruction, answer_query(u, function, instruction, query));
    }
}

void mark_disjoint_arguments(unit *u, LLVMValueRef kernel_or_region, uint32_t aliased_spaces)
{
    for (uint32_t i = 0; i < LLVMCountParams(kernel_or_region); i++) {
        LLVMValueRef parameter = LLVMGetParam(kernel_or_region, i);
        if (!has_kind(LLVMTypeOf(parameter), LLVMPointerTypeKind))
            continue;
        const bool is_array = space_of(parameter) == SPACE_GLOBAL || space_of(parameter) == SPACE_CONSTANT;
        const bool is_aliased =
            i != CONTEXT_STATE_IN && i != CONTEXT_STATE_OUT && (aliased_spaces >> space_of(parameter) & 1);
        if (!is_aliased && (!is_array || (u->variant.facts & KRT_CPU_DISJOINT)))
            add_attribute(u, kernel_or_region, i + 1, "noalias", 0);
    }
}

void pass_context(unit *u, kernel *k)
{
    const call_graph graph = build_call_graph(&u->memory, k->function);
    pointer_map offsets = {};
    for (uint32_t i = 0; i < graph.local_variables.count; i++) {
        const uint64_t offset = place_local_variable(graph.local_variables.items[i], &k->local_bytes);
        map_put(&u->memory, &offsets, graph.local_variables.items[i], integer(u->i64, (int64_t)offset));
    }
    pointer_map replacements = {};
    for (uint32_t i = 0; i < graph.callees_first.count; i++) {
        const call_summary *summary = graph.callees_first.items[i];
        if (!summary->uses_context && summary->function != k->function)
            continue;
        LLVMValueRef function = add_context_parameters(u, summary->function);
        map_put(&u->memory, &replacements, summary->function, function);
        use_context(u, function, &replacements, &offsets);
    }
    k->function = map_get(&replacements, k->function);
    if (!k->has_barriers)
        mark_disjoint_arguments(u, k->function, 0);

    /* Dropping the emptied functions frees their names, one of which could be the entry point's. */
    run_passes(u, "globaldce");
    for (LLVMValueRef global = LLVMGetFirstGlobal(u->module); global; global = LLVMGetNextGlobal(global))
        if (space_of(global) == SPACE_LOCAL)
            fail(u, "the address of the local variable '%s' is in an initializer list; assign it in a statement",
                 name_of(global));
}
