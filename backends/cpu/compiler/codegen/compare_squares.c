/*
 * compare_squares.c: decide sqrt(x) < 2 from x alone.
 *
 * The root is correctly rounded and never falls as x rises, so one x is the last to pass, and the result is the same.
 *
 * Needs: scalars.
 */
#include "passes.h"

#include <math.h>

#define LARGEST_LIMIT 0x1p40

typedef struct comparison {
    double last;  /* The largest x whose root is on the low side. */
    bool is_low;  /* Whether it asks for that side. */
    bool inverts; /* It is the opposite of the ordered comparison for the other side. */
} comparison;

static double neighbour(double x, double towards, bool is_float)
{
    return is_float ? nextafterf((float)x, (float)towards) : nextafter(x, towards);
}

static bool is_on_low_side(double x, double limit, bool inclusive, bool is_float)
{
    const double root = is_float ? sqrtf((float)x) : sqrt(x);
    return root < limit || (inclusive && root == limit);
}

static bool read_comparison(LLVMValueRef test, comparison *found)
{
    LLVMValueRef constant = LLVMIsAFCmpInst(test) ? LLVMIsAConstantFP(LLVMGetOperand(test, 1)) : NULL;
    if (!constant || has_kind(LLVMTypeOf(constant), LLVMHalfTypeKind))
        return false;
    const bool inverts = LLVMGetFCmpPredicate(test) > LLVMRealORD,
               is_float = has_kind(LLVMTypeOf(constant), LLVMFloatTypeKind);
    const LLVMRealPredicate ordered = LLVMGetFCmpPredicate(test) ^ (inverts ? LLVMRealPredicateTrue : 0);
    const double limit = LLVMConstRealGetDouble(constant, &(LLVMBool){});
    if (ordered < LLVMRealOGT || ordered > LLVMRealOLE || !(limit > 1 / LARGEST_LIMIT && limit < LARGEST_LIMIT))
        return false;
    const bool inclusive = ordered == LLVMRealOLE || ordered == LLVMRealOGT;
    double last = is_float ? (float)(limit * limit) : limit * limit;
    while (is_on_low_side(last, limit, inclusive, is_float))
        last = neighbour(last, INFINITY, is_float);
    while (!is_on_low_side(last, limit, inclusive, is_float))
        last = neighbour(last, 0, is_float);
    *found = (comparison){last, ordered >= LLVMRealOLT, inverts};
    return true;
}

static bool is_root(LLVMValueRef value)
{
    return calls(value, "llvm.sqrt.");
}

static LLVMValueRef compare(unit *u, LLVMValueRef test, const comparison *how, LLVMValueRef value)
{
    LLVMBuilderRef b = u->builder;
    if (!is_root(value))
        return LLVMBuildFCmp(b, LLVMGetFCmpPredicate(test), value, LLVMGetOperand(test, 1), "");
    LLVMValueRef x = LLVMGetOperand(value, 0), last = LLVMConstReal(LLVMTypeOf(x), how->last);
    LLVMValueRef result = LLVMBuildFCmp(b, how->is_low ? LLVMRealOLE : LLVMRealOGT, x, last, "");
    if (how->is_low)
        result = LLVMBuildAnd(b, result, LLVMBuildFCmp(b, LLVMRealOGE, x, LLVMConstNull(LLVMTypeOf(x)), ""), "");
    return how->inverts ? LLVMBuildNot(b, result, "") : result;
}

/* As length() is, with its rare way for sums that overflow. */
static bool is_root_or_other(LLVMValueRef value)
{
    return LLVMIsAPHINode(value) && LLVMCountIncoming(value) == 2 &&
           LLVMGetIncomingBlock(value, 0) != LLVMGetIncomingBlock(value, 1) &&
           (is_root(LLVMGetIncomingValue(value, 0)) || is_root(LLVMGetIncomingValue(value, 1)));
}

static LLVMValueRef compare_on_edges(unit *u, LLVMValueRef test, const comparison *how, LLVMValueRef phi)
{
    LLVMPositionBuilderBefore(u->builder, phi);
    LLVMValueRef result = LLVMBuildPhi(u->builder, u->i1, "");
    for (uint32_t i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        LLVMPositionBuilderBefore(u->builder, LLVMGetBasicBlockTerminator(from));
        LLVMValueRef own = compare(u, test, how, LLVMGetIncomingValue(phi, i));
        LLVMAddIncoming(result, &own, &from, 1);
    }
    return result;
}

void compare_squares(unit *u, kernel *k)
{
    FOR_EACH_INSTRUCTION (test, k->function) {
        comparison how;
        if (!read_comparison(test, &how) || !has_one_use(LLVMGetOperand(test, 0)))
            continue;
        LLVMValueRef value = LLVMGetOperand(test, 0);
        LLVMPositionBuilderBefore(u->builder, test);
        if (is_root(value))
            replace_instruction(test, compare(u, test, &how, value));
        else if (is_root_or_other(value))
            replace_instruction(test, compare_on_edges(u, test, &how, value));
    }
}
