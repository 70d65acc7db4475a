/* elementwise.c: an operation that treats each element alone, built again on vectors. It keeps no nsw or nuw. */
#include "passes.h"
#include "widener.h"

#include <float.h>
#include <string.h>

/* Intrinsics that work element by element. Their names carry the first operand's type, after the result's if noted. */
static const struct elementwise {
    const char *name;
    uint32_t vector_operands; /* The rest are flags. */
    bool names_result;
} elementwise[] = {
    {"llvm.fmuladd", 3, false},
    {"llvm.fma", 3, false},
    {"llvm.fabs", 1, false},
    {"llvm.sqrt", 1, false},
    {"llvm.floor", 1, false},
    {"llvm.ceil", 1, false},
    {"llvm.trunc", 1, false},
    {"llvm.rint", 1, false},
    {"llvm.nearbyint", 1, false},
    {"llvm.round", 1, false},
    {"llvm.roundeven", 1, false},
    {"llvm.minnum", 2, false},
    {"llvm.maxnum", 2, false},
    {"llvm.minimum", 2, false},
    {"llvm.maximum", 2, false},
    {"llvm.copysign", 2, false},
    {"llvm.smin", 2, false},
    {"llvm.smax", 2, false},
    {"llvm.umin", 2, false},
    {"llvm.umax", 2, false},
    {"llvm.abs", 1, false},
    {"llvm.ctlz", 1, false},
    {"llvm.cttz", 1, false},
    {"llvm.ctpop", 1, false},
    {"llvm.bswap", 1, false},
    {"llvm.bitreverse", 1, false},
    {"llvm.fshl", 3, false},
    {"llvm.fshr", 3, false},
    {"llvm.sadd.sat", 2, false},
    {"llvm.uadd.sat", 2, false},
    {"llvm.ssub.sat", 2, false},
    {"llvm.usub.sat", 2, false},
    {"llvm.is.fpclass", 1, false},
    {"llvm.fptosi.sat", 1, true},
    {"llvm.fptoui.sat", 1, true},
    {"llvm.scmp", 2, true},
    {"llvm.ucmp", 2, true},
    {"llvm.sadd.with.overflow", 2, false},
    {"llvm.uadd.with.overflow", 2, false},
    {"llvm.ssub.with.overflow", 2, false},
    {"llvm.usub.with.overflow", 2, false},
    {"llvm.smul.with.overflow", 2, false},
    {"llvm.umul.with.overflow", 2, false},
};

static const struct elementwise *find_elementwise(LLVMValueRef callee)
{
    const char *name = name_of(callee);
    for (uint32_t i = 0; i < COUNT_OF(elementwise); i++) {
        const size_t length = strlen(elementwise[i].name);
        if (strncmp(name, elementwise[i].name, length) == 0 && name[length] == '.')
            return &elementwise[i];
    }
    return NULL;
}

static void keep_fast_math(LLVMValueRef old, LLVMValueRef widened)
{
    if (opcode_of(widened) == opcode_of(old) && LLVMCanValueUseFastMathFlags(old) &&
        LLVMCanValueUseFastMathFlags(widened))
        LLVMSetFastMathFlags(widened, LLVMGetFastMathFlags(old));
}

uint32_t elementwise_operands(LLVMValueRef instruction)
{
    if (callee_of(instruction)) {
        const struct elementwise *kind = find_elementwise(callee_of(instruction));
        return kind ? kind->vector_operands : 0;
    }
    const LLVMOpcode opcode = opcode_of(instruction);
    const bool is_elementwise = LLVMIsABinaryOperator(instruction) || LLVMIsACastInst(instruction) ||
                                LLVMIsACmpInst(instruction) || opcode == LLVMSelect || opcode == LLVMFNeg ||
                                opcode == LLVMFreeze;
    return is_elementwise && !is_division(opcode) ? operand_count(instruction) : 0;
}

static LLVMValueRef call_intrinsic(unit *u, LLVMValueRef call, const LLVMValueRef *operands, LLVMTypeRef result)
{
    const struct elementwise *kind = find_elementwise(callee_of(call));
    const uint32_t count = LLVMGetNumArgOperands(call);
    LLVMValueRef arguments[MAX_ELEMENTWISE_OPERANDS] = {};
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = i < kind->vector_operands ? operands[i] : LLVMGetOperand(call, i);
    LLVMTypeRef overloads[] = {result, LLVMTypeOf(operands[0]), NULL};
    return build_intrinsic(u, kind->name, overloads + !kind->names_result, arguments, count);
}

static LLVMValueRef with_exponent(unit *u, LLVMValueRef longs, int64_t power, LLVMTypeRef doubles)
{
    const int64_t exponent = (DBL_MAX_EXP - 1 + power) << (DBL_MANT_DIG - 1);
    return LLVMBuildBitCast(u->builder, LLVMBuildOr(u->builder, longs, integer(LLVMTypeOf(longs), exponent), ""),
                            doubles, "");
}

/* Each half goes into the low bits of a double. Taking the exponents off again is exact, so only the sum rounds. */
static LLVMValueRef convert_by_halves(unit *u, LLVMValueRef longs, bool is_signed)
{
    LLVMBuilderRef b = u->builder;
    LLVMTypeRef type = LLVMTypeOf(longs);
    LLVMTypeRef doubles = LLVMVectorType(LLVMDoubleTypeInContext(u->context), LLVMGetVectorSize(type));
    LLVMValueRef high = LLVMBuildLShr(b, longs, integer(type, 32), "");
    high = with_exponent(u, LLVMBuildXor(b, high, integer(type, is_signed ? INT64_C(1) << 31 : 0), ""), 84, doubles);
    LLVMValueRef low = with_exponent(u, LLVMBuildAnd(b, longs, integer(type, UINT32_MAX), ""), 52, doubles);
    return LLVMBuildFAdd(
        b, LLVMBuildFSub(b, high, LLVMConstReal(doubles, 0x1p84 + 0x1p52 + (is_signed ? 0x1p63 : 0)), ""), low, "");
}

/* The bits that a double cannot hold are folded into one that it can, so that only the second step rounds. */
static LLVMValueRef fold_low_bits(unit *u, LLVMValueRef longs, bool is_signed)
{
    LLVMBuilderRef b = u->builder;
    LLVMTypeRef type = LLVMTypeOf(longs);
    LLVMValueRef low_bits = integer(type, (1 << (64 - DBL_MANT_DIG)) - 1);
    LLVMValueRef carried = LLVMBuildAdd(b, LLVMBuildAnd(b, longs, low_bits, ""), low_bits, "");
    LLVMValueRef folded = LLVMBuildAnd(b, LLVMBuildOr(b, longs, carried, ""), LLVMBuildNot(b, low_bits, ""), "");
    const int64_t exact = INT64_C(1) << DBL_MANT_DIG;
    LLVMValueRef from_lowest = LLVMBuildAdd(b, longs, integer(type, is_signed ? exact : 0), "");
    LLVMValueRef fits =
        LLVMBuildIsNull(b, LLVMBuildLShr(b, from_lowest, integer(type, DBL_MANT_DIG + is_signed), ""), "");
    return LLVMBuildSelect(b, fits, longs, folded, "");
}

/* LLVM would convert a lane at a time. */
static LLVMValueRef convert_longs(unit *u, LLVMValueRef longs, bool is_signed, LLVMTypeRef result)
{
    if (has_kind(element_type(result), LLVMDoubleTypeKind))
        return convert_by_halves(u, longs, is_signed);
    return LLVMBuildFPTrunc(u->builder, convert_by_halves(u, fold_low_bits(u, longs, is_signed), is_signed), result,
                            "");
}

static LLVMValueRef build_operation(unit *u, LLVMValueRef instruction, const LLVMValueRef *operands)
{
    LLVMBuilderRef b = u->builder;
    const uint32_t length = LLVMGetVectorSize(LLVMTypeOf(operands[0]));
    LLVMTypeRef result = LLVMVectorType(component_type(LLVMTypeOf(instruction), 0), length);
    const LLVMOpcode opcode = opcode_of(instruction);
    switch (opcode) {
    case LLVMCall:
        return call_intrinsic(u, instruction, operands, result);
    case LLVMFNeg:
        return LLVMBuildFNeg(b, operands[0], "");
    case LLVMFreeze:
        return LLVMBuildFreeze(b, operands[0], "");
    case LLVMICmp:
        return LLVMBuildICmp(b, LLVMGetICmpPredicate(instruction), operands[0], operands[1], "");
    case LLVMFCmp:
        return LLVMBuildFCmp(b, LLVMGetFCmpPredicate(instruction), operands[0], operands[1], "");
    case LLVMSelect:
        return LLVMBuildSelect(b, operands[0], operands[1], operands[2], "");
    default:
        break;
    }
    /* A walk reads ahead for lanes that are off, where the bits of a disjoint or can overlap. */
    if (LLVMIsABinaryOperator(instruction))
        return LLVMBuildBinOp(b, is_addition(instruction) ? LLVMAdd : opcode, operands[0], operands[1], "");
    /* By way of 32 bits, the conversion of a byte joins the shift that found it. */
    if ((opcode == LLVMUIToFP || opcode == LLVMSIToFP) &&
        size_of(u, element_type(LLVMTypeOf(operands[0]))) < sizeof(int32_t))
        return LLVMBuildSIToFP(
            b, LLVMBuildIntCast2(b, operands[0], LLVMVectorType(u->i32, length), opcode == LLVMSIToFP, ""), result, "");
    if (opcode == LLVMUIToFP && LLVMGetNNeg(instruction) && element_type(LLVMTypeOf(operands[0])) == u->i32)
        return LLVMBuildSIToFP(b, operands[0], result, "");
    if ((opcode == LLVMUIToFP || opcode == LLVMSIToFP) && element_type(LLVMTypeOf(operands[0])) == u->i64 &&
        !u->target.converts_longs && size_of(u, element_type(result)) >= sizeof(float))
        return convert_longs(u, operands[0], opcode == LLVMSIToFP, result);
    return LLVMBuildCast(b, opcode, operands[0], result, "");
}

LLVMValueRef build_elementwise(unit *u, LLVMValueRef instruction, const LLVMValueRef *operands)
{
    LLVMValueRef built = build_operation(u, instruction, operands);
    keep_fast_math(instruction, built);
    return built;
}
