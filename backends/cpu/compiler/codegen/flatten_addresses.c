/*
 * flatten_addresses.c: rewrite each address that differs between work-items as (root + constant) + index * scale.
 *
 * In a compact launch the index has 32 bits. Whatever its terms are, a valid address is less than 2^30 bytes from its
 * root, so arithmetic that wraps at 32 bits gives the right one. That makes a[i + 1] contiguous with no test for
 * overflow, and halves the size of a gather's indices.
 *
 * Needs:  FLOW_PASSES.
 * Leaves: addresses that instcombine would undo, so it must not run before the vectorizer.
 */
#include "passes.h"
#include "shapes.h"

#define MAX_TERMS 16u
#define MAX_HOISTED_CONSTANT (INT64_C(1) << 24)
#define MAX_NARROWING_DEPTH 6u

typedef struct address_sum {
    LLVMValueRef root;
    LLVMValueRef terms[MAX_TERMS];
    uint64_t scales[MAX_TERMS];
    uint32_t count;
    uint64_t constant;
} address_sum;

static bool add_indices(const unit *u, address_sum *sum, LLVMValueRef gep)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (uint32_t i = 1; i < operand_count(gep); i++) {
        LLVMValueRef index = LLVMGetOperand(gep, i);
        int64_t number = 0;
        const bool known = constant_value(index, &number);
        if (i > 1 && has_kind(type, LLVMStructTypeKind)) {
            sum->constant += LLVMOffsetOfElement(u->layout, type, (uint32_t)number);
            type = LLVMStructGetTypeAtIndex(type, (uint32_t)number);
            continue;
        }
        type = i > 1 ? LLVMGetElementType(type) : type;
        if (known) {
            sum->constant += (uint64_t)number * size_of(u, type);
        } else if (sum->count < MAX_TERMS) {
            sum->terms[sum->count] = index;
            sum->scales[sum->count++] = size_of(u, type);
        } else {
            return false;
        }
    }
    return true;
}

static bool decompose(const unit *u, const shapes *s, LLVMValueRef address, address_sum *sum)
{
    /* A uniform address that is within its array serves as a root, and stays as LLVM likes it. */
    while (opcode_of(address) == LLVMGetElementPtr && !(is_uniform(shape_of(s, address)) && LLVMIsInBounds(address))) {
        if (!add_indices(u, sum, address))
            return false;
        address = LLVMGetOperand(address, 0);
    }
    sum->root = address;
    return !LLVMIsNull(address) && !LLVMIsAIntToPtrInst(address);
}

/* The low 32 bits of an index, with the arithmetic done at that width where it can be. */
static LLVMValueRef narrow(unit *u, LLVMValueRef index, uint32_t depth)
{
    const LLVMOpcode opcode = opcode_of(index);
    if (LLVMGetIntTypeWidth(LLVMTypeOf(index)) <= 32)
        return LLVMBuildSExtOrBitCast(u->builder, index, u->i32, "");
    if (opcode == LLVMSExt || opcode == LLVMZExt)
        return LLVMBuildIntCast2(u->builder, LLVMGetOperand(index, 0), u->i32, opcode == LLVMSExt, "");

    int64_t count = 0;
    const bool adds = is_addition(index);
    const bool shifts = opcode == LLVMShl && constant_value(LLVMGetOperand(index, 1), &count) && (uint64_t)count < 32;
    if (depth == MAX_NARROWING_DEPTH ||
        !(adds || shifts || opcode == LLVMXor || opcode == LLVMSub || opcode == LLVMMul))
        return LLVMBuildTrunc(u->builder, index, u->i32, "");
    LLVMValueRef left = narrow(u, LLVMGetOperand(index, 0), depth + 1);
    LLVMValueRef right = narrow(u, LLVMGetOperand(index, 1), depth + 1);
    return LLVMBuildBinOp(u->builder, adds ? LLVMAdd : opcode, left, right, "");
}

/* Moves a sum's constant into `*constant`, so that neighbouring addresses differ in their last addition alone. */
static LLVMValueRef without_constant(LLVMValueRef term, int64_t factor, int64_t *constant)
{
    int64_t added = 0;
    if (!is_addition(term) || !constant_value(LLVMGetOperand(term, 1), &added) || added != (int8_t)added)
        return term;
    *constant += added * (int32_t)factor;
    return LLVMGetOperand(term, 0);
}

static LLVMValueRef unextended(LLVMValueRef index)
{
    return opcode_of(index) == LLVMSExt || opcode_of(index) == LLVMZExt ? LLVMGetOperand(index, 0) : index;
}

/* a[i / n][i % n] is element i, if a row has n. */
static void rejoin_quotients(address_sum *sum)
{
    for (uint32_t i = 0; i < sum->count * sum->count; i++) {
        const uint32_t row = i / sum->count, column = i % sum->count;
        LLVMValueRef quotient = unextended(sum->terms[row]), remainder = unextended(sum->terms[column]);
        const bool paired = (opcode_of(quotient) == LLVMUDiv && opcode_of(remainder) == LLVMURem) ||
                            (opcode_of(quotient) == LLVMSDiv && opcode_of(remainder) == LLVMSRem);
        int64_t length = 0;
        if (!paired || LLVMGetOperand(quotient, 0) != LLVMGetOperand(remainder, 0) ||
            LLVMGetOperand(quotient, 1) != LLVMGetOperand(remainder, 1) ||
            LLVMGetIntTypeWidth(LLVMTypeOf(quotient)) < 32 || !constant_value(LLVMGetOperand(quotient, 1), &length) ||
            sum->scales[row] != (uint64_t)length * sum->scales[column])
            continue;
        sum->terms[column] = LLVMGetOperand(quotient, 0);
        sum->terms[row] = sum->terms[--sum->count];
        sum->scales[row] = sum->scales[sum->count];
        return;
    }
}

static LLVMValueRef recompose(unit *u, const address_sum *sum)
{
    const bool compact = u->variant.facts & KRT_CPU_COMPACT;
    LLVMTypeRef type = compact ? u->i32 : u->i64;
    const bool hoisted = sum->constant + MAX_HOISTED_CONSTANT < 2 * MAX_HOISTED_CONSTANT;

    /* The largest scale that an addressing mode has and that divides every term. */
    uint64_t bits = hoisted ? 8 : 8 | sum->constant;
    for (uint32_t i = 0; i < sum->count; i++)
        bits |= sum->scales[i];
    const int64_t scale = (int64_t)(bits & (~bits + 1));

    LLVMValueRef index = hoisted ? NULL : integer(type, (int64_t)sum->constant / scale);
    int64_t constant = 0;
    for (uint32_t i = sum->count; i-- > 0;) {
        LLVMValueRef term =
            compact ? narrow(u, sum->terms[i], 0) : LLVMBuildIntCast2(u->builder, sum->terms[i], type, true, "");
        if (compact && sum->count > 1)
            term = without_constant(term, (int64_t)sum->scales[i] / scale, &constant);
        if ((int64_t)sum->scales[i] != scale)
            term = LLVMBuildMul(u->builder, term, integer(type, (int64_t)sum->scales[i] / scale), "");
        index = index ? LLVMBuildAdd(u->builder, index, term, "") : term;
    }
    if (constant)
        index = LLVMBuildAdd(u->builder, index, integer(type, constant), "");
    LLVMValueRef base = build_byte_offset(u, sum->root, integer(u->i64, hoisted ? (int64_t)sum->constant : 0));
    return index ? LLVMBuildGEP2(u->builder, LLVMIntTypeInContext(u->context, 8 * (uint32_t)scale), base, &index, 1, "")
                 : base;
}

static bool only_extended(LLVMValueRef gep)
{
    FOR_EACH_USE (use, gep)
        if (opcode_of(LLVMGetUser(use)) != LLVMGetElementPtr)
            return false;
    return true;
}

static void flatten_function(unit *u, LLVMValueRef function, bool is_kernel)
{
    const shapes *s = analyze_uniformity(u, function, is_kernel);
    /* Last first, so that each chain is read before any link of it is replaced. */
    for (uint32_t i = s->flow->value_count; i-- > 0;) {
        LLVMValueRef gep = s->flow->values[i];
        address_sum sum = {};
        if (opcode_of(gep) != LLVMGetElementPtr || is_uniform(s->values[i]) || only_extended(gep) ||
            !has_kind(LLVMTypeOf(gep), LLVMPointerTypeKind) || !decompose(u, s, gep, &sum))
            continue;
        if (u->variant.facts & KRT_CPU_COMPACT)
            rejoin_quotients(&sum);
        LLVMPositionBuilderBefore(u->builder, gep);
        LLVMReplaceAllUsesWith(gep, recompose(u, &sum));
    }
}

void flatten_addresses(unit *u, kernel *k)
{
    FOR_EACH_FUNCTION (function, u->module)
        if (!LLVMIsDeclaration(function))
            flatten_function(u, function, function == k->function);
    run_passes(u, "function(early-cse,adce," FLOW_PASSES ")");
}
