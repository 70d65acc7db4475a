/*
 * counts.c: compile in the small integer arguments that shape a kernel, such as a radius or a number of channels.
 *
 * One that limits a loop lets it be unrolled, and one that multiplies or divides an id saves gathers. Other
 * arguments gain too little to be worth a variant.
 */
#include "passes.h"

#include "codegen.h"

typedef struct value_set {
    pointer_list members;
    pointer_map has;
} value_set;

static void add(arena *memory, value_set *set, LLVMValueRef value)
{
    if (map_get(&set->has, value))
        return;
    map_put(memory, &set->has, value, value);
    list_push(memory, &set->members, value);
}

static void add_dependants(arena *memory, value_set *set, LLVMValueRef value, LLVMValueRef user)
{
    if (LLVMIsAStoreInst(user) && LLVMIsAAllocaInst(address_of(user)))
        add(memory, set, address_of(user));
    else if (has_kind(element_type(LLVMTypeOf(user)), LLVMIntegerTypeKind))
        add(memory, set, user);
    for (uint32_t i = 0; defined_callee_of(user) && i < LLVMCountParams(callee_of(user)); i++)
        if (LLVMGetOperand(user, i) == value)
            add(memory, set, LLVMGetParam(callee_of(user), i));
}

/* Adds every integer that is computed from a member. Variables are still in memory, so this goes through those too. */
static void close_set(arena *memory, value_set *set)
{
    for (uint32_t i = 0; i < set->members.count; i++)
        FOR_EACH_USE (use, set->members.items[i])
            add_dependants(memory, set, set->members.items[i], LLVMGetUser(use));
}

static void survey(arena *memory, LLVMValueRef function, value_set *ids, value_set *loop_tests)
{
    value_set seen = {};
    FOR_EACH_INSTRUCTION (instruction, function) {
        add(memory, &seen, LLVMBasicBlockAsValue(LLVMGetInstructionParent(instruction)));
        if (callee_of(instruction) && work_item_query(name_of(callee_of(instruction))) < CONTEXT_GROUP_ID)
            add(memory, ids, instruction);
        for (uint32_t i = 0; LLVMIsABranchInst(instruction) && i < LLVMGetNumSuccessors(instruction); i++) {
            LLVMBasicBlockRef header = LLVMGetSuccessor(instruction, i);
            LLVMValueRef test = LLVMGetBasicBlockTerminator(header);
            if (map_get(&seen.has, LLVMBasicBlockAsValue(header)) && LLVMIsABranchInst(test) && LLVMIsConditional(test))
                add(memory, loop_tests, LLVMGetCondition(test));
        }
    }
}

static bool shapes_kernel(LLVMValueRef parameter, const value_set *ids, const value_set *loop_tests)
{
    arena memory = {};
    value_set derived = {};
    add(&memory, &derived, parameter);
    close_set(&memory, &derived);
    bool found = false;
    for (uint32_t i = 0; i < derived.members.count && !found; i++) {
        LLVMValueRef value = derived.members.items[i];
        found = map_get(&loop_tests->has, value) && !map_get(&ids->has, value);
        const bool divides = is_division(opcode_of(value));
        for (uint32_t side = divides; (divides || opcode_of(value) == LLVMMul) && side < 2; side++) {
            LLVMValueRef factor = LLVMGetOperand(value, side);
            found |= map_get(&derived.has, factor) && !map_get(&ids->has, factor) &&
                     map_get(&ids->has, LLVMGetOperand(value, 1 - side));
        }
    }
    arena_free(&memory);
    return found;
}

uint32_t codegen_find_counts(LLVMValueRef function)
{
    arena memory = {};
    const call_graph graph = build_call_graph(&memory, function);
    value_set ids = {}, loop_tests = {};
    for (uint32_t i = 0; i < graph.callees_first.count; i++)
        survey(&memory, ((const call_summary *)graph.callees_first.items[i])->function, &ids, &loop_tests);
    close_set(&memory, &ids);
    uint32_t found = 0;
    for (uint32_t i = 0; i < LLVMCountParams(function) && i < KRT_CPU_COUNTED_PARAMETERS; i++) {
        LLVMValueRef parameter = LLVMGetParam(function, i);
        if (has_kind(LLVMTypeOf(parameter), LLVMIntegerTypeKind) && LLVMGetIntTypeWidth(LLVMTypeOf(parameter)) <= 64 &&
            shapes_kernel(parameter, &ids, &loop_tests))
            found |= UINT32_C(1) << i;
    }
    arena_free(&memory);
    return found;
}

/* After the built-ins have looked for constants, so that they round alike in every variant. */
void fill_in_counts(unit *u, kernel *k)
{
    bool changed = false;
    for (uint32_t i = 0; i < KRT_CPU_COUNTED_PARAMETERS && CONTEXT_COUNT + i < LLVMCountParams(k->function); i++) {
        LLVMValueRef parameter = LLVMGetParam(k->function, CONTEXT_COUNT + i);
        if (u->variant.counts[i] && has_kind(LLVMTypeOf(parameter), LLVMIntegerTypeKind)) {
            LLVMReplaceAllUsesWith(parameter, integer(LLVMTypeOf(parameter), u->variant.counts[i]));
            changed = true;
        }
    }
    if (changed)
        run_passes(u, "function(" COMBINE ",simplifycfg)");
}
