/*
 * local_atomics.c: drop the lock from atomics on local memory, since one thread runs the whole group.
 *
 * Needs: vectorizing done, which must still see them as atomics in order to run them one lane at a time.
 */
#include "components.h"
#include "passes.h"

static LLVMValueRef build_extreme(unit *u, const char *intrinsic, LLVMValueRef a, LLVMValueRef b)
{
    return build_intrinsic(u, intrinsic, (LLVMTypeRef[]){LLVMTypeOf(a), NULL}, (LLVMValueRef[]){a, b}, 2);
}

LLVMValueRef build_atomic_update(unit *u, LLVMAtomicRMWBinOp kind, LLVMValueRef old, LLVMValueRef operand)
{
    switch (kind) {
    case LLVMAtomicRMWBinOpXchg:
        return operand;
    case LLVMAtomicRMWBinOpAdd:
        return LLVMBuildAdd(u->builder, old, operand, "");
    case LLVMAtomicRMWBinOpSub:
        return LLVMBuildSub(u->builder, old, operand, "");
    case LLVMAtomicRMWBinOpAnd:
        return LLVMBuildAnd(u->builder, old, operand, "");
    case LLVMAtomicRMWBinOpOr:
        return LLVMBuildOr(u->builder, old, operand, "");
    case LLVMAtomicRMWBinOpXor:
        return LLVMBuildXor(u->builder, old, operand, "");
    case LLVMAtomicRMWBinOpMax:
        return build_extreme(u, "llvm.smax", old, operand);
    case LLVMAtomicRMWBinOpMin:
        return build_extreme(u, "llvm.smin", old, operand);
    case LLVMAtomicRMWBinOpUMax:
        return build_extreme(u, "llvm.umax", old, operand);
    case LLVMAtomicRMWBinOpUMin:
        return build_extreme(u, "llvm.umin", old, operand);
    default:
        return NULL;
    }
}

static void unlock(unit *u, LLVMValueRef atomic)
{
    LLVMValueRef operand = LLVMGetOperand(atomic, 1);
    LLVMPositionBuilderBefore(u->builder, atomic);
    LLVMValueRef result = build_load(u, LLVMTypeOf(operand), address_of(atomic), 1);
    LLVMValueRef updated = NULL;
    if (opcode_of(atomic) == LLVMAtomicRMW) {
        updated = build_atomic_update(u, LLVMGetAtomicRMWBinOp(atomic), result, operand);
    } else {
        LLVMValueRef equal = LLVMBuildICmp(u->builder, LLVMIntEQ, result, operand, "");
        updated = LLVMBuildSelect(u->builder, equal, LLVMGetOperand(atomic, 2), result, "");
        result = assemble_components(u, LLVMTypeOf(atomic), (LLVMValueRef[]){result, equal});
    }
    if (updated) {
        build_store(u, updated, address_of(atomic), 1);
        replace_instruction(atomic, result);
    }
}

void unlock_local_atomics(unit *u, kernel *k)
{
    (void)k;
    FOR_EACH_FUNCTION (function, u->module)
        FOR_EACH_INSTRUCTION (instruction, function)
            if ((opcode_of(instruction) == LLVMAtomicRMW || opcode_of(instruction) == LLVMAtomicCmpXchg) &&
                space_of(address_of(instruction)) == SPACE_LOCAL)
                unlock(u, instruction);
}
