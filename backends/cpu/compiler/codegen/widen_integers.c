/* widen_integers.c: integer divisions and high products, which LLVM would do a lane at a time or at twice the width. */
#include "passes.h"
#include "widener.h"

/* The first estimate of a 64-bit quotient goes without so many low bits, where it has to fit a double's. */
#define COARSE_BITS 16
#define MAX_INDEX_DEPTH 4u
#define MIN_FOLDED_BITS 22u

/* AVX2 converts only to signed words. Adding 2^52 leaves the number in the low bits of the double. */
static LLVMValueRef low_bits_of_integer_part(unit *u, LLVMValueRef reals, LLVMTypeRef integers)
{
    LLVMTypeRef type = LLVMTypeOf(reals);
    const uint32_t lanes = LLVMGetVectorSize(type);
    reals = build_intrinsic(u, "llvm.trunc", (LLVMTypeRef[]){type, NULL}, &reals, 1);
    reals = LLVMBuildFAdd(u->builder, reals, build_splat(u, LLVMConstReal(element_type(type), 0x1p52), lanes), "");
    return LLVMBuildTruncOrBitCast(u->builder, LLVMBuildBitCast(u->builder, reals, LLVMVectorType(u->i64, lanes), ""),
                                   integers, "");
}

/* A double holds any 32-bit quotient with room to spare, and no CPU divides integers in vectors. */
static LLVMValueRef divide_through_doubles(const piece *p, uint32_t component, const LLVMValueRef operands[2],
                                           bool is_signed)
{
    unit *u = p->w->u;
    LLVMTypeRef real = LLVMDoubleTypeInContext(u->context);
    LLVMTypeRef reals = LLVMVectorType(real, p->w->size.lanes);
    const LLVMOpcode to_real = is_signed ? LLVMSIToFP : LLVMUIToFP;
    LLVMValueRef dividend = LLVMBuildCast(u->builder, to_real, operands[0], reals, "");
    LLVMValueRef divisor = LLVMGetOperand(p->instruction, 1);
    LLVMValueRef quotient = NULL;
    if (is_uniform(shape_of(p->w->s, divisor))) {
        /* A reciprocal that errs upward keeps exact multiples from falling just short. */
        divisor = extract_component(u, scalar_of(p->w, divisor, p->row), component);
        LLVMValueRef reciprocal = LLVMBuildFDiv(u->builder, LLVMConstReal(real, 1 + 0x1p-48),
                                                LLVMBuildCast(u->builder, to_real, divisor, real, ""), "");
        quotient = LLVMBuildFMul(u->builder, dividend, build_splat(u, reciprocal, p->w->size.lanes), "");
    } else {
        quotient = LLVMBuildFDiv(u->builder, dividend, LLVMBuildCast(u->builder, to_real, operands[1], reals, ""), "");
    }
    if (!is_signed && u->target.has_permutes && !u->target.converts_longs)
        return low_bits_of_integer_part(u, quotient, LLVMTypeOf(operands[0]));
    return LLVMBuildCast(u->builder, is_signed ? LLVMFPToSI : LLVMFPToUI, quotient, LLVMTypeOf(operands[0]), "");
}

static LLVMValueRef estimate_quotient(const piece *p, LLVMValueRef dividend, LLVMValueRef reciprocal, bool is_first)
{
    unit *u = p->w->u;
    LLVMBuilderRef b = u->builder;
    LLVMTypeRef longs = LLVMTypeOf(dividend), reals = LLVMTypeOf(reciprocal);
    const int64_t dropped = is_first && !u->target.converts_longs ? COARSE_BITS : 0;
    reciprocal = LLVMBuildFMul(b, reciprocal, LLVMConstReal(reals, 1.0 / (1 << dropped)), "");
    LLVMValueRef estimate = LLVMBuildFMul(b, LLVMBuildUIToFP(b, dividend, reals, ""), reciprocal, "");
    if (u->target.converts_longs)
        return LLVMBuildFPToUI(b, estimate, longs, "");
    estimate = low_bits_of_integer_part(u, estimate, longs);
    return is_first ? LLVMBuildShl(b, estimate, integer(longs, dropped), "")
                    : LLVMBuildAnd(b, estimate, integer(longs, UINT32_MAX), "");
}

/* The c of a modulus 2^k - c that two folds bring within reach, as those of most random number generators are; or 0. */
static uint64_t shortfall_of(uint64_t modulus)
{
    const uint32_t bits = bit_width_of(modulus);
    if (bits < MIN_FOLDED_BITS || bits > 63)
        return 0;
    const uint64_t shortfall = (UINT64_C(1) << bits) - modulus;
    return shortfall == 1 || (bits == 32 && shortfall <= INT16_MAX) ? shortfall : 0;
}

/* high * 2^k + low leaves the same remainder as high * c + low. */
static LLVMValueRef fold_remainder(unit *u, LLVMValueRef dividend, uint64_t modulus)
{
    LLVMBuilderRef b = u->builder;
    LLVMTypeRef longs = LLVMTypeOf(dividend);
    const int64_t shortfall = (int64_t)shortfall_of(modulus);
    for (uint32_t fold = 0; fold < 2; fold++) {
        LLVMValueRef high = LLVMBuildLShr(b, dividend, integer(longs, bit_width_of(modulus)), "");
        LLVMValueRef low = LLVMBuildAnd(b, dividend, integer(longs, (int64_t)modulus + (shortfall - 1)), "");
        dividend = LLVMBuildAdd(b, LLVMBuildMul(b, high, integer(longs, shortfall), ""), low, "");
    }
    LLVMValueRef less = LLVMBuildSub(b, dividend, integer(longs, (int64_t)modulus), "");
    return LLVMBuildSelect(b, LLVMBuildICmp(b, LLVMIntSLT, less, LLVMConstNull(longs), ""), dividend, less, "");
}

/*
 * Each estimate errs downward by under 2^-48 of itself, and by any bits that it drops. The first leaves a remainder
 * that a double holds well enough, and the second leaves less than two divisors.
 */
static LLVMValueRef divide_unsigned_longs(const piece *p, LLVMValueRef dividend, LLVMValueRef divisor, bool remainder)
{
    LLVMBuilderRef b = p->w->u->builder;
    int64_t modulus = 0;
    if (remainder && constant_value(LLVMGetOperand(p->instruction, 1), &modulus) && shortfall_of((uint64_t)modulus))
        return fold_remainder(p->w->u, dividend, (uint64_t)modulus);
    LLVMTypeRef longs = LLVMTypeOf(dividend), real = LLVMDoubleTypeInContext(p->w->u->context);
    LLVMTypeRef reals = LLVMVectorType(real, p->w->size.lanes);
    LLVMValueRef almost_one = build_splat(p->w->u, LLVMConstReal(real, 1 - 0x1p-50), p->w->size.lanes);
    LLVMValueRef reciprocal = LLVMBuildFDiv(b, almost_one, LLVMBuildUIToFP(b, divisor, reals, ""), "");
    LLVMValueRef quotient = LLVMConstNull(longs);
    for (uint32_t round = 0; round < 2; round++) {
        LLVMValueRef estimate = estimate_quotient(p, dividend, reciprocal, round == 0);
        dividend = LLVMBuildSub(b, dividend, LLVMBuildMul(b, estimate, divisor, ""), "");
        quotient = LLVMBuildAdd(b, quotient, estimate, "");
    }
    if (remainder)
        return build_binary_intrinsic(p->w->u, "llvm.umin", dividend, LLVMBuildSub(b, dividend, divisor, ""));
    return LLVMBuildAdd(b, quotient, LLVMBuildZExt(b, LLVMBuildICmp(b, LLVMIntUGE, dividend, divisor, ""), longs, ""),
                        "");
}

static LLVMValueRef negate_if(LLVMBuilderRef b, LLVMValueRef sign, LLVMValueRef value)
{
    LLVMValueRef negative = LLVMBuildICmp(b, LLVMIntSLT, sign, LLVMConstNull(LLVMTypeOf(sign)), "");
    return LLVMBuildSelect(b, negative, LLVMBuildNeg(b, value, ""), value, "");
}

static LLVMValueRef divide_longs(const piece *p, LLVMValueRef dividend, LLVMValueRef divisor)
{
    LLVMBuilderRef b = p->w->u->builder;
    const LLVMOpcode opcode = opcode_of(p->instruction);
    if (opcode == LLVMUDiv || opcode == LLVMURem)
        return divide_unsigned_longs(p, dividend, divisor, opcode == LLVMURem);
    LLVMValueRef result =
        divide_unsigned_longs(p, negate_if(b, dividend, dividend), negate_if(b, divisor, divisor), opcode == LLVMSRem);
    return negate_if(b, opcode == LLVMSRem ? dividend : LLVMBuildXor(b, dividend, divisor, ""), result);
}

static LLVMValueRef divide_words(const piece *p, uint32_t component, const LLVMValueRef operands[2], LLVMOpcode opcode)
{
    LLVMBuilderRef b = p->w->u->builder;
    if (LLVMIsAConstant(operands[1]))
        return build_safe_division(p->w->u, opcode, operands[0], operands[1]);
    LLVMValueRef quotient = divide_through_doubles(p, component, operands, opcode == LLVMSDiv || opcode == LLVMSRem);
    if (opcode == LLVMSDiv || opcode == LLVMUDiv)
        return quotient;
    return LLVMBuildSub(b, operands[0], LLVMBuildMul(b, quotient, operands[1], ""), "");
}

/* A size_t seldom needs its upper half, nor does a long in Euclid's algorithm after a few turns. */
static LLVMValueRef divide_sizes(const piece *p, uint32_t component, const LLVMValueRef longs[2])
{
    unit *u = p->w->u;
    LLVMBuilderRef b = u->builder;
    LLVMTypeRef type = LLVMTypeOf(longs[0]), words = LLVMVectorType(u->i32, p->w->size.lanes);
    LLVMValueRef high_bits =
        LLVMBuildAnd(b, LLVMBuildOr(b, longs[0], longs[1], ""), integer(type, ~(int64_t)INT32_MAX), "");
    /* A lane that is off may hold poison, which must not decide for the others. */
    LLVMValueRef large = LLVMBuildIsNotNull(b, LLVMBuildFreeze(b, high_bits, ""), "");
    conditional small = begin_if(u, LLVMBuildNot(b, any_lane(p->w, &large, 1), ""), true);
    const bool is_quotient = opcode_of(p->instruction) == LLVMUDiv || opcode_of(p->instruction) == LLVMSDiv;
    const LLVMValueRef halves[] = {LLVMBuildTrunc(b, longs[0], words, ""), LLVMBuildTrunc(b, longs[1], words, "")};
    LLVMValueRef quick =
        LLVMBuildZExt(b, divide_words(p, component, halves, is_quotient ? LLVMSDiv : LLVMSRem), type, "");
    begin_else(u, &small);
    LLVMValueRef slow = divide_longs(p, longs[0], longs[1]);
    end_if(u, &small);
    return merge(u, &small, quick, slow);
}

/* Whether a few steps of arithmetic lead to it from ids and counters, and none from loads or carried products. */
static bool is_index(const shapes *s, LLVMValueRef value, uint32_t depth)
{
    if (shape_of(s, value).kind != SHAPE_VARYING)
        return true;
    if (depth == MAX_INDEX_DEPTH || !(LLVMIsABinaryOperator(value) || LLVMIsACastInst(value)))
        return false;
    for (uint32_t i = 0; i < operand_count(value); i++)
        if (!is_index(s, LLVMGetOperand(value, i), depth + 1))
            return false;
    return true;
}

LLVMValueRef widen_division(const piece *p, uint32_t component)
{
    unit *u = p->w->u;
    const LLVMOpcode opcode = opcode_of(p->instruction);
    const LLVMValueRef operands[] = {operand(p, 0, component), operand(p, 1, component)};
    if (LLVMGetIntTypeWidth(element_type(LLVMTypeOf(operands[0]))) <= 32)
        return divide_words(p, component, operands, opcode);
    int64_t constant = 0;
    const bool by_shifts =
        constant_value(LLVMGetOperand(p->instruction, 1), &constant) && is_zero_or_power_of_two(magnitude(constant));
    if (element_type(LLVMTypeOf(operands[0])) != u->i64 || !u->target.has_permutes || by_shifts)
        return build_safe_division(u, opcode, operands[0], operands[1]);
    /* A likely value's vectors are for a rare path, where short code matters more. */
    if (shape_of(p->w->s, p->instruction).kind == SHAPE_VARYING &&
        (is_index(p->w->s, LLVMGetOperand(p->instruction, 0), 0) ||
         shape_of(p->w->s, LLVMGetOperand(p->instruction, 1)).kind == SHAPE_VARYING))
        return divide_sizes(p, component, operands);
    return divide_longs(p, operands[0], operands[1]);
}

static bool is_widened_word(const unit *u, LLVMValueRef value)
{
    int64_t constant = 0;
    return constant_value(value, &constant)
               ? constant >= 0 && constant <= UINT32_MAX
               : opcode_of(value) == LLVMZExt && LLVMTypeOf(LLVMGetOperand(value, 0)) == u->i32;
}

bool is_high_product(const piece *p)
{
    const unit *u = p->w->u;
    LLVMValueRef shift = LLVMGetOperand(p->instruction, 0);
    if (LLVMTypeOf(p->instruction) != u->i32 || opcode_of(shift) != LLVMLShr ||
        LLVMGetOperand(shift, 1) != integer(u->i64, 32) || !u->target.has_permutes)
        return false;
    LLVMValueRef product = LLVMGetOperand(shift, 0);
    return opcode_of(product) == LLVMMul && is_widened_word(u, LLVMGetOperand(product, 0)) &&
           is_widened_word(u, LLVMGetOperand(product, 1));
}

/* x86 multiplies the even lanes into 64 bits where they are. Doing so twice saves spreading the lanes out. */
LLVMValueRef widen_high_product(const piece *p)
{
    LLVMValueRef product = LLVMGetOperand(LLVMGetOperand(p->instruction, 0), 0);
    unit *u = p->w->u;
    const uint32_t lanes = p->w->size.lanes;
    LLVMTypeRef words = LLVMVectorType(u->i32, lanes), pairs = LLVMVectorType(u->i64, lanes / 2);
    LLVMValueRef even[2], odd[2];
    for (uint32_t i = 0; i < 2; i++) {
        LLVMValueRef factor =
            LLVMBuildTrunc(u->builder, vector_of(p->w, LLVMGetOperand(product, i), p->row, p->part, 0), words, "");
        factor = LLVMBuildBitCast(u->builder, LLVMBuildFreeze(u->builder, factor, ""), pairs, "");
        even[i] = LLVMBuildAnd(u->builder, factor, integer(pairs, UINT32_MAX), "");
        odd[i] = LLVMBuildLShr(u->builder, factor, integer(pairs, 32), "");
    }
    int32_t picks[MAX_LANES];
    for (uint32_t lane = 0; lane < lanes; lane++)
        picks[lane] = (int32_t)(lane % 2 ? lanes + lane : lane + 1);
    return build_shuffle(u, LLVMBuildBitCast(u->builder, LLVMBuildMul(u->builder, even[0], even[1], ""), words, ""),
                         LLVMBuildBitCast(u->builder, LLVMBuildMul(u->builder, odd[0], odd[1], ""), words, ""), picks,
                         lanes);
}
