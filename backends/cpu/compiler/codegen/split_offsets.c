/*
 * split_offsets.c: move the constant out of a 32-bit index, so that a[i + 1] and a[i + 2] share a register.
 *
 * LLVM does so only where it can prove that the sum does not wrap. In a compact launch, no valid index is near that.
 *
 * Needs: to run after instcombine, which would undo it.
 */
#include "passes.h"

#define MAX_DEPTH 6u
#define MAX_CONSTANT (1 << 16)

typedef struct split {
    LLVMValueRef rest;
    int64_t constant;
    bool exact; /* No step was allowed to wrap. */
} split;

static bool is_small_constant(LLVMValueRef value, int64_t *number)
{
    return constant_value(value, number) && magnitude(*number) < MAX_CONSTANT;
}

static split split_index(unit *u, LLVMValueRef index, uint32_t depth)
{
    const split whole = {index, 0, true};
    const LLVMOpcode opcode = is_addition(index) ? LLVMAdd : opcode_of(index);
    if (depth == MAX_DEPTH || (opcode != LLVMAdd && opcode != LLVMMul && opcode != LLVMShl))
        return whole;
    int64_t number = 0;
    const bool by_constant = is_small_constant(LLVMGetOperand(index, 1), &number);
    if (opcode != LLVMAdd && (!by_constant || (opcode == LLVMShl && (number < 0 || number > 15))))
        return whole;
    const split left = split_index(u, LLVMGetOperand(index, 0), depth + 1);
    const split right = opcode == LLVMAdd ? split_index(u, LLVMGetOperand(index, 1), depth + 1)
                                          : (split){LLVMGetOperand(index, 1), 0, true};
    split found = {.exact = left.exact && right.exact && (opcode_of(index) == LLVMOr || LLVMGetNSW(index))};
    found.constant = opcode == LLVMAdd ? left.constant + (by_constant ? number : right.constant)
                                       : left.constant * (opcode == LLVMMul ? number : INT64_C(1) << number);
    if (found.constant == 0 || magnitude(found.constant) >= MAX_CONSTANT)
        return whole;
    found.rest =
        opcode == LLVMAdd && by_constant ? left.rest : LLVMBuildBinOp(u->builder, opcode, left.rest, right.rest, "");
    if (found.rest != left.rest && LLVMIsAInstruction(found.rest))
        LLVMSetNSW(found.rest, found.exact);
    return found;
}

static void split_address(unit *u, LLVMValueRef address)
{
    LLVMValueRef extended = LLVMGetOperand(address, 1);
    if ((opcode_of(extended) != LLVMSExt && opcode_of(extended) != LLVMZExt) ||
        LLVMTypeOf(LLVMGetOperand(extended, 0)) != u->i32)
        return;
    /* A limit such as p + UINT_MAX may be compared, though it is never read. */
    FOR_EACH_USE (use, address)
        if (opcode_of(extended) == LLVMZExt && !LLVMGetNNeg(extended) && address_of(LLVMGetUser(use)) != address)
            return;
    LLVMPositionBuilderBefore(u->builder, address);
    const split found = split_index(u, LLVMGetOperand(extended, 0), 0);
    LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
    LLVMValueRef index = LLVMBuildSExt(u->builder, found.rest, u->i64, "");
    LLVMValueRef rest = LLVMBuildGEP2(u->builder, type, LLVMGetOperand(address, 0), &index, 1, "");
    replace_instruction(address,
                        build_byte_offset(u, rest, integer(u->i64, found.constant * (int64_t)size_of(u, type))));
}

void split_offsets(unit *u, kernel *k)
{
    (void)k;
    if (!(u->variant.facts & KRT_CPU_COMPACT))
        return;
    FOR_EACH_FUNCTION (function, u->module)
        FOR_EACH_INSTRUCTION (instruction, function)
            if (opcode_of(instruction) == LLVMGetElementPtr && operand_count(instruction) == 2 &&
                has_kind(LLVMTypeOf(instruction), LLVMPointerTypeKind))
                split_address(u, instruction);
    run_passes(u, "function(early-cse,adce,loop-mssa(licm<allowspeculation>))");
}
