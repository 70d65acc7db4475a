/*
 * widen_masks.c: carry masks between blocks as vectors of 32-bit lanes, on CPUs that have no mask registers.
 *
 * That is the form that comparisons give and blends take. Left alone, LLVM would pack each mask into bytes at the end
 * of a block and unpack it in the next.
 *
 * Leaves: code that instcombine would undo, so it comes last.
 */
#include "passes.h"

static bool is_mask(const unit *u, LLVMValueRef value)
{
    return has_kind(LLVMTypeOf(value), LLVMVectorTypeKind) && LLVMGetElementType(LLVMTypeOf(value)) == u->i1;
}

static LLVMTypeRef wide_type(const unit *u, LLVMValueRef mask)
{
    return LLVMVectorType(u->i32, LLVMGetVectorSize(LLVMTypeOf(mask)));
}

static LLVMValueRef wide_form(unit *u, pointer_map *forms, LLVMValueRef mask)
{
    LLVMValueRef wide = map_get(forms, mask);
    if (wide)
        return wide;
    if (LLVMIsAInstruction(mask))
        position_after(u, mask);
    else if (LLVMIsAArgument(mask))
        position_at_start(u, LLVMGetParamParent(mask));
    wide = LLVMBuildSExt(u->builder, mask, wide_type(u, mask), "");
    map_put(&u->memory, forms, mask, wide);
    return wide;
}

static void widen_operands(unit *u, pointer_map *forms, LLVMValueRef user)
{
    for (uint32_t i = 0; i < operand_count(user); i++) {
        LLVMValueRef mask = LLVMGetOperand(user, i);
        if (!is_mask(u, mask))
            continue;
        if (LLVMIsAPHINode(user)) {
            LLVMBasicBlockRef from = LLVMGetIncomingBlock(user, i);
            LLVMValueRef wide = wide_form(u, forms, mask);
            LLVMAddIncoming(map_get(forms, user), &wide, &from, 1);
        } else if (LLVMIsAPHINode(mask) || LLVMIsAArgument(mask) ||
                   (LLVMIsAInstruction(mask) && LLVMGetInstructionParent(mask) != LLVMGetInstructionParent(user))) {
            LLVMValueRef wide = wide_form(u, forms, mask);
            LLVMPositionBuilderBefore(u->builder, user);
            LLVMSetOperand(user, i, LLVMBuildICmp(u->builder, LLVMIntSLT, wide, LLVMConstNull(LLVMTypeOf(wide)), ""));
        }
    }
}

void widen_masks(unit *u, kernel *k)
{
    (void)k;
    if (u->target.has_mask_registers)
        return;
    pointer_map forms = {0};
    pointer_list originals = {0};
    FOR_EACH_FUNCTION (function, u->module) {
        FOR_EACH_INSTRUCTION (instruction, function) {
            list_push(&u->memory, &originals, instruction);
            LLVMPositionBuilderBefore(u->builder, instruction);
            if (LLVMIsAPHINode(instruction) && is_mask(u, instruction))
                map_put(&u->memory, &forms, instruction, LLVMBuildPhi(u->builder, wide_type(u, instruction), ""));
        }
    }
    for (uint32_t i = 0; i < originals.count; i++)
        widen_operands(u, &forms, originals.items[i]);
    run_passes(u, "function(adce)");
}
