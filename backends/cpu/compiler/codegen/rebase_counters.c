/*
 * rebase_counters.c: count from zero in loops such as for (i = x; i < x + n; i++), which then need no masks.
 *
 * Both ends differ between work-items, but the distance between them does not.
 *
 * Needs: FLOW_PASSES, and leaves them so.
 */
#include "addresses.h"
#include "plan.h"

#define QUESTION_PREFIX "krt.question."
#define MAX_LOOPS 16u
#define SIMPLIFY "function(early-cse," COMBINE ",constraint-elimination," COMBINE ")"

/* A loop that repeats while `counter` or `next` is `relation` the limit. */
typedef struct counting {
    LLVMValueRef counter, next, limit;
    LLVMBasicBlockRef header, before, latch;
    LLVMIntPredicate relation;
    int64_t step;
    bool tests_next;
    LLVMValueRef
        question; /* A function whose call keeps two values alive: that it starts within its limit, and the distance. */
} counting;

static LLVMIntPredicate negated(LLVMIntPredicate relation)
{
    if (relation <= LLVMIntNE)
        return relation == LLVMIntEQ ? LLVMIntNE : LLVMIntEQ;
    const uint32_t first = is_unsigned_order(relation) ? LLVMIntUGT : LLVMIntSGT;
    return first + 3 - (relation - first);
}

static LLVMIntPredicate swapped(LLVMIntPredicate relation)
{
    const uint32_t first = is_unsigned_order(relation) ? LLVMIntUGT : LLVMIntSGT;
    return relation <= LLVMIntNE ? relation : first + ((relation - first) ^ 2);
}

static bool is_strict(LLVMIntPredicate relation)
{
    return relation == LLVMIntULT || relation == LLVMIntUGT || relation == LLVMIntSLT || relation == LLVMIntSGT;
}

/* Whether the counter moves towards its limit, and cannot wrap around before the test stops it. */
static bool reaches_limit(const counting *c)
{
    if (c->relation <= LLVMIntNE)
        return c->relation == LLVMIntNE;
    const bool is_unsigned = is_unsigned_order(c->relation);
    const bool rises = c->relation >= (is_unsigned ? LLVMIntULT : LLVMIntSLT);
    if (rises != (c->step > 0))
        return false;
    if (opcode_of(c->next) == LLVMGetElementPtr)
        return is_unsigned && LLVMIsInBounds(c->next);
    return (is_strict(c->relation) && magnitude(c->step) == 1) ||
           (is_unsigned ? rises && LLVMGetNUW(c->next) : LLVMGetNSW(c->next));
}

static bool find_counting(const unit *u, const flow *f, LLVMValueRef phi, counting *c)
{
    const uint32_t back = back_edge(f, phi);
    *c = (counting){.counter = phi,
                    .next = LLVMGetIncomingValue(phi, back),
                    .header = LLVMGetInstructionParent(phi),
                    .before = LLVMGetIncomingBlock(phi, 1 - back),
                    .latch = LLVMGetIncomingBlock(phi, back)};
    LLVMValueRef test = branch_condition(f, node_index(f, c->latch));
    const bool is_pointer = opcode_of(c->next) == LLVMGetElementPtr;
    if (!test || opcode_of(test) != LLVMICmp || !(is_pointer || opcode_of(c->next) == LLVMAdd) ||
        operand_count(c->next) != 2 || LLVMGetOperand(c->next, 0) != phi ||
        !constant_value(LLVMGetOperand(c->next, 1), &c->step) || c->step != (int16_t)c->step)
        return false;
    c->step *= is_pointer ? (int64_t)size_of(u, LLVMGetGEPSourceElementType(c->next)) : 1;
    const uint32_t side = LLVMGetOperand(test, 1) == phi || LLVMGetOperand(test, 1) == c->next;
    c->tests_next = LLVMGetOperand(test, side) == c->next;
    c->limit = LLVMGetOperand(test, 1 - side);
    c->relation = side ? swapped(LLVMGetICmpPredicate(test)) : LLVMGetICmpPredicate(test);
    if (LLVMGetSuccessor(LLVMGetBasicBlockTerminator(c->latch), 0) != c->header)
        c->relation = negated(c->relation);
    return (c->tests_next || LLVMGetOperand(test, side) == phi) && reaches_limit(c) &&
           value_index(f, c->limit) < f->nodes[node_index(f, c->header)].first_value;
}

static void ask_about(unit *u, counting *c)
{
    LLVMBuilderRef b = u->builder;
    LLVMPositionBuilderBefore(b, LLVMGetBasicBlockTerminator(c->before));
    LLVMValueRef ends[] = {LLVMGetIncomingValue(c->counter, incoming_edge(c->counter, c->before)), c->limit};
    const LLVMIntPredicate within = c->tests_next || !is_strict(c->relation) ? c->relation : c->relation + 1;
    LLVMValueRef answers[2] = {c->relation == LLVMIntNE ? integer(u->i1, 1)
                                                        : LLVMBuildICmp(b, within, ends[0], ends[1], "")};
    for (uint32_t i = 0; i < 2 && opcode_of(c->next) == LLVMGetElementPtr; i++)
        ends[i] = LLVMBuildPtrToInt(b, ends[i], u->i64, "");
    answers[1] = LLVMBuildSub(b, ends[c->step > 0], ends[c->step <= 0], "");
    LLVMValueRef function =
        LLVMAddFunction(u->module, QUESTION_PREFIX,
                        LLVMFunctionType(u->nothing, (LLVMTypeRef[]){u->i1, LLVMTypeOf(answers[1])}, 2, false));
    add_attribute(u, function, ON_FUNCTION, "memory", 0);
    build_call(u, function, answers, 2);
    c->question = function;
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

void rebase_counters(unit *u, kernel *k)
{
    const shapes *s = analyze_uniformity(u, k->function, true);
    const flow *f = s->flow;
    counting loops[MAX_LOOPS];
    uint32_t count = 0;
    for (uint32_t node = 0; node < f->node_count && count < MAX_LOOPS; node++) {
        if (!s->nodes[node].divergent_loop)
            continue;
        for (LLVMValueRef phi = LLVMGetFirstInstruction(f->nodes[node].block); LLVMIsAPHINode(phi);
             phi = LLVMGetNextInstruction(phi)) {
            counting *c = &loops[count];
            if (find_counting(u, f, phi, c) && !is_invariant(shape_of(s, c->limit))) {
                count++;
                break;
            }
        }
    }
    if (!count)
        return;
    for (uint32_t i = 0; i < count; i++)
        ask_about(u, &loops[i]);
    run_passes(u, SIMPLIFY);
    s = analyze_usual_tile(u, analyze_flow(u, k->function));
    for (const counting *c = loops; c < loops + count; c++) {
        LLVMValueRef question = LLVMGetFirstUse(c->question) ? LLVMGetUser(LLVMGetFirstUse(c->question)) : NULL;
        if (question) {
            LLVMValueRef distance = LLVMGetOperand(question, 1);
            if (LLVMGetOperand(question, 0) == integer(u->i1, 1) && is_uniform(shape_of(s, distance)))
                count_from_zero(u, c, distance);
        }
    }
    for (const counting *c = loops; c < loops + count; c++) {
        if (LLVMGetFirstUse(c->question))
            LLVMInstructionEraseFromParent(LLVMGetUser(LLVMGetFirstUse(c->question)));
        LLVMDeleteFunction(c->question);
    }
    run_passes(u, "function(adce," FLOW_PASSES ")");
}
