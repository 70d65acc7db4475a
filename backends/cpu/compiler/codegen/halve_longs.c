/*
 * halve_longs.c: take the low or high halves of two vectors of longs with one permute, where LLVM would use three.
 *
 * Needs: to run after instcombine, which would undo it.
 */
#include "passes.h"

static bool is_long_truncation(const unit *u, LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    return opcode_of(instruction) == LLVMTrunc && type == LLVMVectorType(u->i32, u->target.vector_bytes / 4) &&
           element_type(LLVMTypeOf(LLVMGetOperand(instruction, 0))) == u->i64;
}

/* The count of a shift that brings down bits of the high half alone, or 0. */
static int64_t high_shift(LLVMValueRef longs)
{
    LLVMValueRef counts = opcode_of(longs) == LLVMLShr ? LLVMGetOperand(longs, 1) : NULL;
    int64_t count = 0;
    return counts && LLVMIsAConstantDataVector(counts) && constant_value(LLVMGetAggregateElement(counts, 0), &count) &&
                   counts == integer(LLVMTypeOf(counts), count) && count >= 32 && count < 64
               ? count
               : 0;
}

static LLVMValueRef pick_halves(unit *u, LLVMValueRef longs, LLVMTypeRef words, bool high)
{
    const uint32_t lanes = LLVMGetVectorSize(words);
    LLVMValueRef parts[2];
    for (uint32_t i = 0; i < 2; i++) {
        LLVMValueRef picks = lane_steps(u, u->i32, lanes / 2, (int64_t)i * lanes / 2, 1);
        parts[i] = LLVMBuildBitCast(u->builder, LLVMBuildShuffleVector(u->builder, longs, longs, picks, ""), words, "");
    }
    return build_intrinsic(u, "llvm.x86.avx512.vpermi2var.d.512", (LLVMTypeRef[]){NULL},
                           (LLVMValueRef[]){parts[0], lane_steps(u, u->i32, lanes, high, 2), parts[1]}, 3);
}

void halve_longs(unit *u, kernel *k)
{
    (void)k;
    if (!u->target.has_mask_registers)
        return;
    FOR_EACH_FUNCTION (function, u->module) {
        FOR_EACH_INSTRUCTION (instruction, function) {
            if (!is_long_truncation(u, instruction))
                continue;
            LLVMPositionBuilderBefore(u->builder, instruction);
            LLVMTypeRef words = LLVMTypeOf(instruction);
            LLVMValueRef longs = LLVMGetOperand(instruction, 0);
            const int64_t shift = high_shift(longs);
            LLVMValueRef halves = pick_halves(u, shift ? LLVMGetOperand(longs, 0) : longs, words, shift);
            replace_instruction(instruction,
                                shift ? LLVMBuildLShr(u->builder, halves, integer(words, shift - 32), "") : halves);
        }
    }
}
