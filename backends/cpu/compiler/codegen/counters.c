#include "counters.h"

LLVMIntPredicate negated(LLVMIntPredicate relation)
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

bool is_strict(LLVMIntPredicate relation)
{
    return relation == LLVMIntULT || relation == LLVMIntUGT || relation == LLVMIntSLT || relation == LLVMIntSGT;
}

bool rises_to_limit(LLVMIntPredicate relation)
{
    return relation >= (is_unsigned_order(relation) ? LLVMIntULT : LLVMIntSLT);
}

/* Whether the counter moves towards its limit, and cannot wrap around before the test stops it. */
static bool reaches_limit(const counting *c)
{
    if (c->relation <= LLVMIntNE)
        return c->relation == LLVMIntNE;
    const bool is_unsigned = is_unsigned_order(c->relation);
    const bool rises = rises_to_limit(c->relation);
    if (rises != (c->step > 0))
        return false;
    if (opcode_of(c->next) == LLVMGetElementPtr)
        return is_unsigned && LLVMIsInBounds(c->next);
    return (is_strict(c->relation) && magnitude(c->step) == 1) ||
           (is_unsigned ? rises && LLVMGetNUW(c->next) : LLVMGetNSW(c->next));
}

int64_t constant_step(const unit *u, const flow *f, LLVMValueRef phi)
{
    LLVMValueRef next = LLVMGetIncomingValue(phi, back_edge(f, phi));
    const bool is_pointer = opcode_of(next) == LLVMGetElementPtr;
    int64_t step = 0;
    if (!(is_pointer || opcode_of(next) == LLVMAdd) || operand_count(next) != 2 || LLVMGetOperand(next, 0) != phi ||
        !constant_value(LLVMGetOperand(next, 1), &step) || step != (int16_t)step)
        return 0;
    return step * (is_pointer ? (int64_t)size_of(u, LLVMGetGEPSourceElementType(next)) : 1);
}

bool find_tested_counter(const unit *u, const flow *f, LLVMValueRef phi, counting *c)
{
    if (LLVMCountIncoming(phi) != 2)
        return false;
    const uint32_t back = back_edge(f, phi);
    *c = (counting){.counter = phi,
                    .first = LLVMGetIncomingValue(phi, 1 - back),
                    .next = LLVMGetIncomingValue(phi, back),
                    .header = LLVMGetInstructionParent(phi),
                    .before = LLVMGetIncomingBlock(phi, 1 - back),
                    .latch = LLVMGetIncomingBlock(phi, back),
                    .step = constant_step(u, f, phi)};
    LLVMValueRef test = branch_condition(f, node_index(f, c->latch));
    if (!test || opcode_of(test) != LLVMICmp)
        return false;
    const uint32_t side = LLVMGetOperand(test, 1) == phi || LLVMGetOperand(test, 1) == c->next;
    c->tests_next = LLVMGetOperand(test, side) == c->next;
    c->limit = LLVMGetOperand(test, 1 - side);
    c->relation = side ? swapped(LLVMGetICmpPredicate(test)) : LLVMGetICmpPredicate(test);
    if (LLVMGetSuccessor(LLVMGetBasicBlockTerminator(c->latch), 0) != c->header)
        c->relation = negated(c->relation);
    return (c->tests_next || LLVMGetOperand(test, side) == phi) &&
           (LLVMIsAConstant(c->limit) || value_index(f, c->limit) < f->nodes[node_index(f, c->header)].first_value);
}

bool find_counting(const unit *u, const flow *f, uint32_t header, counting *found)
{
    FOR_EACH_PHI (phi, f->nodes[header].block)
        if (find_tested_counter(u, f, phi, found) && found->step && reaches_limit(found))
            return true;
    return false;
}

LLVMIntPredicate starting_relation(const counting *c)
{
    return c->tests_next || !is_strict(c->relation) ? c->relation : c->relation + 1;
}
