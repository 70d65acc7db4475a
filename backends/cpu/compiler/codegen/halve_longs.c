/*
 * halve_longs.c: take the low or high halves of two vectors of longs in fewer steps than LLVM would.
 *
 * Needs: to run after instcombine, which would undo it.
 */
#include "passes.h"
#include "widener.h"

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

/* AVX2 shuffles two vectors only within each 128 bits, and a second step puts the pairs in order. */
static LLVMValueRef pick_within_quads(unit *u, const LLVMValueRef parts[2], bool high)
{
    const int32_t h = high, mixed[] = {h, 2 + h, 8 + h, 10 + h, 4 + h, 6 + h, 12 + h, 14 + h};
    static const int32_t ordered[] = {0, 1, 4, 5, 2, 3, 6, 7};
    return build_shuffle(u, as_one_step(u, build_shuffle(u, parts[0], parts[1], mixed, 8)), NULL, ordered, 8);
}

static LLVMValueRef pick_halves(unit *u, LLVMValueRef longs, LLVMTypeRef words, bool high)
{
    const uint32_t lanes = LLVMGetVectorSize(words);
    LLVMValueRef parts[2];
    for (uint32_t i = 0; i < 2; i++) {
        LLVMValueRef picks = lane_steps(u, u->i32, lanes / 2, (int64_t)i * lanes / 2, 1);
        parts[i] = LLVMBuildBitCast(u->builder, LLVMBuildShuffleVector(u->builder, longs, longs, picks, ""), words, "");
    }
    if (!u->target.has_mask_registers)
        return pick_within_quads(u, parts, high);
    return build_intrinsic(u, "llvm.x86.avx512.vpermi2var.d.512", (LLVMTypeRef[]){NULL},
                           (LLVMValueRef[]){parts[0], lane_steps(u, u->i32, lanes, high, 2), parts[1]}, 3);
}

void halve_longs(unit *u, kernel *k)
{
    (void)k;
    if (!u->target.has_permutes)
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
