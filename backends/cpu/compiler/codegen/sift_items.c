/*
 * sift_items.c: in a kernel that is best run one work-item at a time, vectorize the test that lets most return at once.
 *
 * A search of a graph starts with `if (!active[id]) return;`. The kernel becomes that test and a call of its old self,
 * which the lanes that pass make in turn.
 *
 * Needs: no barriers; FLOW_PASSES.
 */
#include "plan.h"

#include <string.h>

#define MAX_TEST_INSTRUCTIONS 24u
/* Each vector of a tile gets a copy of the kernel. */
#define MAX_KERNEL_INSTRUCTIONS 500u

/* Whether it is short, and running it twice does no harm. */
static bool is_test(LLVMBasicBlockRef block, const flow *f)
{
    const uint32_t node = node_index(f, block);
    if (f->nodes[node].depth || f->nodes[node + 1].first_value - f->nodes[node].first_value > MAX_TEST_INSTRUCTIONS)
        return false;
    FOR_EACH_IN_BLOCK (instruction, block)
        if (may_write_memory(instruction) || (LLVMIsALoadInst(instruction) && LLVMGetVolatile(instruction)))
            return false;
    return true;
}

/* By node: whether it is a test that work-items can reach by tests alone. */
static const bool *find_tests(unit *u, const flow *f)
{
    bool *tests = ARENA_NEW(&u->memory, bool, f->node_count);
    tests[0] = is_test(f->nodes[0].block, f);
    for (uint32_t node = 0; node < f->node_count; node++) {
        for (uint32_t i = 0; tests[node] && i < f->nodes[node].successor_count; i++) {
            const uint32_t next = f->nodes[node].successors[i];
            tests[next] = f->nodes[next].block && is_test(f->nodes[next].block, f);
        }
    }
    return tests;
}

static bool only_returns(const flow *f, uint32_t node)
{
    return f->nodes[node].block && LLVMIsAReturnInst(LLVMGetFirstInstruction(f->nodes[node].block));
}

bool can_sift_items(unit *u, const kernel *k)
{
    if (instruction_count(k->function) > MAX_KERNEL_INSTRUCTIONS)
        return false;
    const flow *f = analyze_flow(u, k->function);
    const shapes *s = analyze_along_axis(u, f, 0);
    const bool *tests = find_tests(u, f);
    for (uint32_t node = 0; node < f->node_count; node++) {
        LLVMValueRef condition = tests[node] ? branch_condition(f, node) : NULL;
        if (condition && shape_of(s, condition).kind == SHAPE_VARYING &&
            (only_returns(f, f->nodes[node].successors[0]) || only_returns(f, f->nodes[node].successors[1])))
            return true;
    }
    return false;
}

static LLVMValueRef call_and_return(unit *u, LLVMValueRef caller, LLVMValueRef callee)
{
    LLVMValueRef *arguments = ARENA_NEW(&u->memory, LLVMValueRef, LLVMCountParams(caller));
    LLVMGetParams(caller, arguments);
    LLVMValueRef call = build_call(u, callee, arguments, LLVMCountParams(caller));
    LLVMBuildRetVoid(u->builder);
    return call;
}

/* LLVM-C cannot clone a function, but the inliner can. */
static LLVMValueRef copy_kernel(unit *u, LLVMValueRef original)
{
    LLVMValueRef copy = new_function(u, "krt.sieve", LLVMGlobalGetValueType(original));
    LLVMSetLinkage(copy, LLVMExternalLinkage);
    mark_disjoint_arguments(u, copy, 0);
    position_at_start(u, copy);
    LLVMAddCallSiteAttribute(call_and_return(u, copy, original), ON_FUNCTION,
                             LLVMCreateEnumAttribute(u->context, attribute_kind("alwaysinline"), 0));
    run_passes(u, "always-inline,function(" FLOW_PASSES ")");
    return copy;
}

void sift_items(unit *u, kernel *k)
{
    LLVMValueRef whole = k->function;
    k->function = copy_kernel(u, whole);
    /* The inliner's markers would count as writes. */
    expand_block_copies(u, k);
    LLVMSetValueName2(whole, IN_TURN_PREFIX, strlen(IN_TURN_PREFIX));
    const flow *f = analyze_flow(u, k->function);
    const bool *tests = find_tests(u, f);
    LLVMBasicBlockRef passed = LLVMAppendBasicBlockInContext(u->context, k->function, "");
    LLVMPositionBuilderAtEnd(u->builder, passed);
    call_and_return(u, k->function, whole);
    for (uint32_t node = 0; node < f->node_count; node++) {
        LLVMValueRef branch = tests[node] ? LLVMGetBasicBlockTerminator(f->nodes[node].block) : NULL;
        for (uint32_t i = 0; branch && i < LLVMGetNumSuccessors(branch); i++)
            if (!tests[node_index(f, LLVMGetSuccessor(branch, i))])
                LLVMSetSuccessor(branch, i, passed);
    }
    run_passes(u, "function(simplifycfg,adce," FLOW_PASSES ")");
}
