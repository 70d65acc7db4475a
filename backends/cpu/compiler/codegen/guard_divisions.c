/*
 * guard_divisions.c: make x / 0 and INT_MIN / -1 give a value, where the CPU would trap and LLVM would assume the
 * code unreachable.
 *
 * The test looks at the divisor alone, so a divisor that all work-items share stays shared.
 */
#include "passes.h"

static bool is_signed_division(LLVMOpcode division)
{
    return division == LLVMSDiv || division == LLVMSRem;
}

LLVMValueRef build_safe_divisor(unit *u, LLVMOpcode division, LLVMValueRef divisor)
{
    LLVMTypeRef type = LLVMTypeOf(divisor);
    const bool is_signed = is_signed_division(division);
    LLVMValueRef shifted = is_signed ? LLVMBuildAdd(u->builder, divisor, integer(type, 1), "") : divisor;
    LLVMValueRef traps = LLVMBuildICmp(u->builder, LLVMIntULE, shifted, integer(type, is_signed), "");
    return LLVMBuildSelect(u->builder, traps, integer(type, 1), divisor, "");
}

LLVMValueRef build_safe_division(unit *u, LLVMOpcode division, LLVMValueRef dividend, LLVMValueRef divisor)
{
    if (!LLVMIsAConstant(divisor))
        divisor = LLVMBuildFreeze(u->builder, divisor, "");
    LLVMValueRef result = LLVMBuildBinOp(u->builder, division, dividend, build_safe_divisor(u, division, divisor), "");
    LLVMValueRef negate = LLVMBuildICmp(u->builder, LLVMIntEQ, divisor, integer(LLVMTypeOf(divisor), -1), "");
    if (division != LLVMSDiv || LLVMIsNull(negate))
        return result;
    return LLVMBuildSelect(u->builder, negate, LLVMBuildNeg(u->builder, result, ""), result, "");
}

/* OpenCL masks a shift's count, so this is never 0 or -1. Left alone, an unsigned division by it becomes a shift. */
static bool is_shifted_one(LLVMValueRef value)
{
    return opcode_of(value) == LLVMShl && LLVMGetOperand(value, 0) == integer(LLVMTypeOf(value), 1);
}

void guard_divisions(unit *u, kernel *k)
{
    (void)k;
    FOR_EACH_FUNCTION (function, u->module) {
        FOR_EACH_INSTRUCTION (instruction, function) {
            if (!is_division(opcode_of(instruction)))
                continue;
            LLVMPositionBuilderBefore(u->builder, instruction);
            LLVMValueRef divisor = LLVMGetOperand(instruction, 1);
            if (is_shifted_one(divisor) ||
                (LLVMIsAConstant(divisor) && build_safe_divisor(u, opcode_of(instruction), divisor) == divisor))
                continue;
            replace_instruction(
                instruction, build_safe_division(u, opcode_of(instruction), LLVMGetOperand(instruction, 0), divisor));
        }
    }
}
