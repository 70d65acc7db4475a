#include "atomics.h"

#include "components.h"

/* Each adds blocks to compile. */
#define MAX_LOOKS 256u

static const reduction reductions[] = {
    {LLVMAtomicRMWBinOpAdd, LLVMAtomicRMWBinOpAdd, "llvm.vector.reduce.add", NEUTRAL_ZERO},
    {LLVMAtomicRMWBinOpSub, LLVMAtomicRMWBinOpAdd, "llvm.vector.reduce.add", NEUTRAL_ZERO},
    {LLVMAtomicRMWBinOpAnd, LLVMAtomicRMWBinOpAnd, "llvm.vector.reduce.and", NEUTRAL_ALL_ONES},
    {LLVMAtomicRMWBinOpOr, LLVMAtomicRMWBinOpOr, "llvm.vector.reduce.or", NEUTRAL_ZERO},
    {LLVMAtomicRMWBinOpXor, LLVMAtomicRMWBinOpXor, "llvm.vector.reduce.xor", NEUTRAL_ZERO},
    {LLVMAtomicRMWBinOpMax, LLVMAtomicRMWBinOpMax, "llvm.vector.reduce.smax", NEUTRAL_MOST_NEGATIVE},
    {LLVMAtomicRMWBinOpMin, LLVMAtomicRMWBinOpMin, "llvm.vector.reduce.smin", NEUTRAL_MOST_POSITIVE},
    {LLVMAtomicRMWBinOpUMax, LLVMAtomicRMWBinOpUMax, "llvm.vector.reduce.umax", NEUTRAL_ZERO},
    {LLVMAtomicRMWBinOpUMin, LLVMAtomicRMWBinOpUMin, "llvm.vector.reduce.umin", NEUTRAL_ALL_ONES},
};

const reduction *find_reduction(LLVMValueRef atomic)
{
    for (uint32_t i = 0; opcode_of(atomic) == LLVMAtomicRMW && i < COUNT_OF(reductions); i++)
        if (reductions[i].kind == LLVMGetAtomicRMWBinOp(atomic))
            return &reductions[i];
    return NULL;
}

LLVMValueRef neutral_element(const reduction *how, LLVMTypeRef type)
{
    const int64_t most_positive = INT64_MAX >> (64 - LLVMGetIntTypeWidth(element_type(type)));
    const int64_t values[] = {[NEUTRAL_ZERO] = 0,
                              [NEUTRAL_ALL_ONES] = -1,
                              [NEUTRAL_MOST_NEGATIVE] = ~most_positive,
                              [NEUTRAL_MOST_POSITIVE] = most_positive};
    return integer(type, values[how->neutral]);
}

LLVMValueRef build_atomic_update(unit *u, LLVMAtomicRMWBinOp kind, LLVMValueRef old, LLVMValueRef operand)
{
    switch (kind) {
    case LLVMAtomicRMWBinOpXchg:
        return operand;
    case LLVMAtomicRMWBinOpAdd:
        return LLVMBuildAdd(u->builder, old, operand, "");
    case LLVMAtomicRMWBinOpFAdd:
        return LLVMBuildFAdd(u->builder, old, operand, "");
    case LLVMAtomicRMWBinOpSub:
        return LLVMBuildSub(u->builder, old, operand, "");
    case LLVMAtomicRMWBinOpAnd:
        return LLVMBuildAnd(u->builder, old, operand, "");
    case LLVMAtomicRMWBinOpOr:
        return LLVMBuildOr(u->builder, old, operand, "");
    case LLVMAtomicRMWBinOpXor:
        return LLVMBuildXor(u->builder, old, operand, "");
    case LLVMAtomicRMWBinOpMax:
        return build_binary_intrinsic(u, "llvm.smax", old, operand);
    case LLVMAtomicRMWBinOpMin:
        return build_binary_intrinsic(u, "llvm.smin", old, operand);
    case LLVMAtomicRMWBinOpUMax:
        return build_binary_intrinsic(u, "llvm.umax", old, operand);
    case LLVMAtomicRMWBinOpUMin:
        return build_binary_intrinsic(u, "llvm.umin", old, operand);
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

static bool keeps_an_extreme(LLVMValueRef atomic)
{
    const LLVMAtomicRMWBinOp kind = LLVMGetAtomicRMWBinOp(atomic);
    return kind == LLVMAtomicRMWBinOpMax || kind == LLVMAtomicRMWBinOpMin || kind == LLVMAtomicRMWBinOpUMax ||
           kind == LLVMAtomicRMWBinOpUMin;
}

/* Most candidates for a maximum lose, and then reading it is enough. A function saves splitting the block. */
static void look_before_locking(unit *u, LLVMValueRef atomic)
{
    LLVMBuilderRef b = u->builder;
    const LLVMAtomicRMWBinOp kind = LLVMGetAtomicRMWBinOp(atomic);
    LLVMValueRef operands[] = {address_of(atomic), LLVMGetOperand(atomic, 1)};
    LLVMTypeRef type = LLVMTypeOf(atomic), types[] = {LLVMTypeOf(operands[0]), type};
    LLVMValueRef function = to_be_inlined(u, new_function(u, "krt.extreme", LLVMFunctionType(type, types, 2, false)));
    LLVMValueRef address = LLVMGetParam(function, 0), candidate = LLVMGetParam(function, 1);
    position_at_start(u, function);
    LLVMValueRef seen = build_load(u, type, address, (uint32_t)size_of(u, type));
    LLVMSetOrdering(seen, LLVMAtomicOrderingMonotonic);
    conditional wins =
        begin_if(u, LLVMBuildICmp(b, LLVMIntNE, build_atomic_update(u, kind, seen, candidate), seen, ""), false);
    LLVMValueRef old = LLVMBuildAtomicRMW(b, kind, address, candidate, LLVMAtomicOrderingMonotonic, false);
    end_if(u, &wins);
    LLVMBuildRet(b, merge(u, &wins, old, seen));
    LLVMPositionBuilderBefore(b, atomic);
    replace_instruction(atomic, build_call(u, function, operands, COUNT_OF(operands)));
}

void unlock_atomics(unit *u, kernel *k)
{
    (void)k;
    pointer_list extremes = {};
    FOR_EACH_FUNCTION (function, u->module) {
        FOR_EACH_INSTRUCTION (instruction, function) {
            const LLVMOpcode opcode = opcode_of(instruction);
            if (opcode != LLVMAtomicRMW && opcode != LLVMAtomicCmpXchg)
                continue;
            if (space_of(address_of(instruction)) == SPACE_LOCAL || LLVMIsAtomicSingleThread(instruction))
                unlock(u, instruction);
            else if (opcode == LLVMAtomicRMW && keeps_an_extreme(instruction))
                list_push(&u->memory, &extremes, instruction);
        }
    }
    for (uint32_t i = 0; i < extremes.count && extremes.count <= MAX_LOOKS; i++)
        look_before_locking(u, extremes.items[i]);
}
