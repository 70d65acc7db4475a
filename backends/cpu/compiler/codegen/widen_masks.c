/*
 * widen_masks.c: give masks the form that suits the CPU. Without mask registers, that is a whole vector.
 *
 * Comparisons give one and blends take one. Left alone, LLVM would pack each mask into bytes at the end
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
    const uint32_t lanes = LLVMGetVectorSize(LLVMTypeOf(mask));
    const uint32_t bytes = lanes >= u->target.vector_bytes ? 1 : 2 * lanes == u->target.vector_bytes ? 2 : 4;
    return LLVMVectorType(LLVMIntTypeInContext(u->context, 8 * bytes), lanes);
}

static bool is_logic(LLVMValueRef mask)
{
    const LLVMOpcode opcode = opcode_of(mask);
    return opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor ||
           (opcode == LLVMSelect && LLVMTypeOf(LLVMGetOperand(mask, 0)) == LLVMTypeOf(mask));
}

/* The scalar that every lane holds, or NULL. */
static LLVMValueRef splatted(LLVMValueRef mask)
{
    if (opcode_of(mask) != LLVMShuffleVector || opcode_of(LLVMGetOperand(mask, 0)) != LLVMInsertElement)
        return NULL;
    for (uint32_t lane = 0; lane < LLVMGetNumMaskElements(mask); lane++)
        if (LLVMGetMaskValue(mask, lane) != 0)
            return NULL;
    LLVMValueRef insertion = LLVMGetOperand(mask, 0);
    return LLVMIsNull(LLVMGetOperand(insertion, 2)) ? LLVMGetOperand(insertion, 1) : NULL;
}

static LLVMValueRef build_logic(unit *u, LLVMOpcode opcode, const LLVMValueRef operands[3])
{
    if (opcode != LLVMSelect)
        return LLVMBuildBinOp(u->builder, opcode, operands[0], operands[1], "");
    LLVMValueRef otherwise = LLVMBuildAnd(u->builder, LLVMBuildNot(u->builder, operands[0], ""), operands[2], "");
    return LLVMBuildOr(u->builder, LLVMBuildAnd(u->builder, operands[0], operands[1], ""), otherwise, "");
}

static LLVMValueRef wide_form(unit *u, pointer_map *forms, LLVMValueRef mask)
{
    LLVMValueRef wide = map_get(forms, mask);
    if (wide)
        return wide;
    LLVMValueRef operands[3] = {};
    for (uint32_t i = 0; is_logic(mask) && i < operand_count(mask); i++)
        operands[i] = wide_form(u, forms, LLVMGetOperand(mask, i));
    if (LLVMIsAInstruction(mask))
        position_after(u, mask);
    else if (LLVMIsAArgument(mask))
        position_at_start(u, LLVMGetParamParent(mask));
    LLVMTypeRef type = wide_type(u, mask);
    if (is_logic(mask))
        wide = build_logic(u, opcode_of(mask), operands);
    else if (splatted(mask))
        wide =
            build_splat(u, LLVMBuildSExt(u->builder, splatted(mask), element_type(type), ""), LLVMGetVectorSize(type));
    else
        wide = LLVMBuildSExt(u->builder, mask, type, "");
    map_put(&u->memory, forms, mask, wide);
    return wide;
}

/* A count of the lanes that are on subtracts the mask as it is. */
static bool widen_extension(unit *u, pointer_map *forms, LLVMValueRef user)
{
    const LLVMOpcode opcode = opcode_of(user);
    LLVMValueRef mask = opcode == LLVMZExt || opcode == LLVMSExt ? LLVMGetOperand(user, 0) : NULL;
    if (!mask || !is_mask(u, mask) || wide_type(u, mask) != LLVMTypeOf(user) ||
        !(LLVMIsAPHINode(mask) || is_logic(mask)))
        return false;
    LLVMValueRef wide = wide_form(u, forms, mask);
    LLVMPositionBuilderBefore(u->builder, user);
    LLVMReplaceAllUsesWith(user, opcode == LLVMZExt ? LLVMBuildNeg(u->builder, wide, "") : wide);
    return true;
}

static void widen_operands(unit *u, pointer_map *forms, LLVMValueRef user)
{
    if (widen_extension(u, forms, user))
        return;
    for (uint32_t i = 0; i < operand_count(user); i++) {
        LLVMValueRef mask = LLVMGetOperand(user, i);
        if (!is_mask(u, mask))
            continue;
        if (LLVMIsAPHINode(user)) {
            LLVMBasicBlockRef from = LLVMGetIncomingBlock(user, i);
            LLVMValueRef wide = wide_form(u, forms, mask);
            LLVMAddIncoming(map_get(forms, user), &wide, &from, 1);
        } else if (LLVMIsAPHINode(mask) || LLVMIsAArgument(mask) || is_logic(mask) ||
                   (LLVMIsAInstruction(mask) && LLVMGetInstructionParent(mask) != LLVMGetInstructionParent(user))) {
            LLVMValueRef wide = wide_form(u, forms, mask);
            LLVMPositionBuilderBefore(u->builder, user);
            LLVMSetOperand(user, i, LLVMBuildICmp(u->builder, LLVMIntSLT, wide, LLVMConstNull(LLVMTypeOf(wide)), ""));
        }
    }
}

/* With mask registers, n + (a < b) is one addition under the mask. */
static void count_under_mask(unit *u, LLVMValueRef sum)
{
    for (uint32_t side = 0; opcode_of(sum) == LLVMAdd && side < 2; side++) {
        LLVMValueRef term = LLVMGetOperand(sum, side), count = LLVMGetOperand(sum, 1 - side);
        if ((opcode_of(term) != LLVMZExt && opcode_of(term) != LLVMSExt) || !is_mask(u, LLVMGetOperand(term, 0)))
            continue;
        LLVMPositionBuilderBefore(u->builder, sum);
        LLVMValueRef step = integer(LLVMTypeOf(sum), opcode_of(term) == LLVMZExt ? 1 : -1);
        replace_instruction(sum, LLVMBuildSelect(u->builder, LLVMGetOperand(term, 0),
                                                 LLVMBuildAdd(u->builder, count, step, ""), count, ""));
        return;
    }
}

void widen_masks(unit *u, kernel *k)
{
    (void)k;
    if (u->target.has_mask_registers) {
        FOR_EACH_FUNCTION (function, u->module)
            FOR_EACH_INSTRUCTION (instruction, function)
                count_under_mask(u, instruction);
        return;
    }
    pointer_map forms = {};
    pointer_list originals = {};
    FOR_EACH_FUNCTION (function, u->module) {
        FOR_EACH_INSTRUCTION (instruction, function) {
            list_push(&u->memory, &originals, instruction);
            LLVMPositionBuilderBefore(u->builder, instruction);
            if (LLVMIsAPHINode(instruction) && is_mask(u, instruction))
                map_put(&u->memory, &forms, instruction, LLVMBuildPhi(u->builder, wide_type(u, instruction), ""));
        }
    }
    for (uint32_t i = 0; i < originals.count; i++)
        if (!is_mask(u, originals.items[i]) || !is_logic(originals.items[i]))
            widen_operands(u, &forms, originals.items[i]);
    run_passes(u, "function(instsimplify,adce)");
}
