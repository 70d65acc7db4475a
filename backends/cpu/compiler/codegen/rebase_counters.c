/*
 * rebase_counters.c: count from zero in loops such as for (i = x; i < x + n; i++), which then need no masks.
 *
 * Both ends differ between work-items, but the distance between them does not.
 *
 * Needs: FLOW_PASSES, and leaves them so.
 */
#include "counters.h"
#include "plan.h"

#define QUESTION_PREFIX "krt.question."
#define MAX_LOOPS 16u
#define SIMPLIFY "function(early-cse," COMBINE ",constraint-elimination," COMBINE ")"

/* Returns a function whose call keeps two values alive: that the loop starts within its limit, and the distance. */
static LLVMValueRef ask_about(unit *u, const counting *c)
{
    LLVMBuilderRef b = u->builder;
    LLVMPositionBuilderBefore(b, LLVMGetBasicBlockTerminator(c->before));
    LLVMValueRef ends[] = {c->first, c->limit};
    LLVMValueRef answers[2] = {c->relation == LLVMIntNE ? integer(u->i1, 1)
                                                        : LLVMBuildICmp(b, starting_relation(c), ends[0], ends[1], "")};
    for (uint32_t i = 0; i < 2 && opcode_of(c->next) == LLVMGetElementPtr; i++)
        ends[i] = LLVMBuildPtrToInt(b, ends[i], u->i64, "");
    answers[1] = LLVMBuildSub(b, ends[c->step > 0], ends[c->step <= 0], "");
    LLVMValueRef function =
        LLVMAddFunction(u->module, QUESTION_PREFIX,
                        LLVMFunctionType(u->nothing, (LLVMTypeRef[]){u->i1, LLVMTypeOf(answers[1])}, 2, false));
    add_attribute(u, function, ON_FUNCTION, "memory", 0);
    build_call(u, function, answers, 2);
    return function;
}

/* LLVM may have turned the branch around, and replaced all but the blocks. */
static void count_from_zero(unit *u, const counting *c, LLVMValueRef distance)
{
    LLVMBuilderRef b = u->builder;
    LLVMTypeRef type = LLVMTypeOf(distance);
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(c->latch);
    LLVMPositionBuilderBefore(b, LLVMGetFirstInstruction(c->header));
    LLVMValueRef covered = LLVMBuildPhi(b, type, "");
    LLVMPositionBuilderBefore(b, jump);
    LLVMValueRef next = LLVMBuildAdd(b, covered, integer(type, (int64_t)magnitude(c->step)), "");
    LLVMAddIncoming(covered, (LLVMValueRef[]){integer(type, 0), next}, (LLVMBasicBlockRef[]){c->before, c->latch}, 2);
    LLVMIntPredicate relation = c->relation == LLVMIntNE ? LLVMIntNE : is_strict(c->relation) ? LLVMIntULT : LLVMIntULE;
    if (LLVMGetSuccessor(jump, 0) != c->header)
        relation = negated(relation);
    LLVMSetCondition(jump, LLVMBuildICmp(b, relation, c->tests_next ? next : covered, distance, ""));
}

static LLVMValueRef call_of(LLVMValueRef question)
{
    return LLVMGetFirstUse(question) ? LLVMGetUser(LLVMGetFirstUse(question)) : NULL;
}

void rebase_counters(unit *u, kernel *k)
{
    const shapes *s = analyze_uniformity(u, k->function, true);
    counting loops[MAX_LOOPS];
    uint32_t count = 0;
    for (uint32_t node = 0; node < s->flow->node_count && count < MAX_LOOPS; node++)
        count += s->nodes[node].divergent_loop && find_counting(u, s->flow, node, &loops[count]) &&
                 !is_invariant(shape_of(s, loops[count].limit));
    if (!count)
        return;
    LLVMValueRef questions[MAX_LOOPS];
    for (uint32_t i = 0; i < count; i++)
        questions[i] = ask_about(u, &loops[i]);
    run_passes(u, SIMPLIFY);
    s = analyze_usual_tile(u, analyze_flow(u, k->function));
    for (uint32_t i = 0; i < count; i++) {
        LLVMValueRef call = call_of(questions[i]);
        if (call && LLVMGetOperand(call, 0) == integer(u->i1, 1) && is_uniform(shape_of(s, LLVMGetOperand(call, 1))))
            count_from_zero(u, &loops[i], LLVMGetOperand(call, 1));
        if (call)
            LLVMInstructionEraseFromParent(call);
        LLVMDeleteFunction(questions[i]);
    }
    run_passes(u, "function(adce," FLOW_PASSES ")");
}
