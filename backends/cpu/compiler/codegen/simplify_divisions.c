/*
 * simplify_divisions.c: make divisions unsigned, or 32 bits wide, where the ranges of their operands allow.
 *
 * LLVM goes on to make them narrower still, which would hide how an id is taken apart. That much is undone.
 */
#include "passes.h"

static bool is_narrow_division(const unit *u, LLVMValueRef value)
{
    return is_division(opcode_of(value)) && has_kind(LLVMTypeOf(value), LLVMIntegerTypeKind) &&
           size_of(u, LLVMTypeOf(value)) < sizeof(int32_t);
}

/* Its operands were truncated without loss, and its one user extends it again. */
static void widen_again(unit *u, LLVMValueRef division)
{
    const bool is_signed = opcode_of(division) == LLVMSDiv || opcode_of(division) == LLVMSRem;
    LLVMValueRef extension = LLVMGetUser(LLVMGetFirstUse(division)), operands[2];
    LLVMPositionBuilderBefore(u->builder, division);
    for (uint32_t i = 0; i < 2; i++) {
        LLVMValueRef narrow = LLVMGetOperand(division, i);
        operands[i] = LLVMBuildIntCast2(u->builder, opcode_of(narrow) == LLVMTrunc ? LLVMGetOperand(narrow, 0) : narrow,
                                        u->i32, is_signed, "");
    }
    LLVMValueRef word = LLVMBuildBinOp(u->builder, opcode_of(division), operands[0], operands[1], "");
    LLVMReplaceAllUsesWith(extension, LLVMBuildIntCast2(u->builder, word, LLVMTypeOf(extension), is_signed, ""));
}

void simplify_divisions(unit *u, kernel *k)
{
    bool has_wide = false;
    FOR_EACH_FUNCTION (function, u->module) {
        FOR_EACH_INSTRUCTION (instruction, function) {
            /* One that the kernel itself made narrow could not be told from LLVM's. */
            if (is_narrow_division(u, instruction))
                return;
            has_wide |= is_division(opcode_of(instruction));
        }
    }
    (void)k;
    if (!has_wide)
        return;
    run_passes(u, "function(correlated-propagation)");
    FOR_EACH_FUNCTION (function, u->module)
        FOR_EACH_INSTRUCTION (instruction, function)
            if (is_narrow_division(u, instruction) && LLVMGetFirstUse(instruction))
                widen_again(u, instruction);
}
