/*
 * settle_conversions.c: make a float that is out of an integer type's range give the same result at every width.
 *
 * (uchar)300.0f would otherwise wrap in scalar code and saturate in vectors, and a kernel may run as both.
 */
#include "components.h"
#include "passes.h"

static LLVMTypeRef with_element(LLVMTypeRef like, LLVMTypeRef element)
{
    return has_kind(like, LLVMVectorTypeKind) ? LLVMVectorType(element, component_count(like)) : element;
}

static LLVMValueRef to_unsigned_word(const unit *u, LLVMValueRef real, LLVMTypeRef words)
{
    LLVMBuilderRef b = u->builder;
    LLVMValueRef half = LLVMConstReal(LLVMTypeOf(real), 0x1p31);
    LLVMValueRef upper = LLVMBuildFPToSI(b, LLVMBuildFSub(b, real, half, ""), words, "");
    return LLVMBuildSelect(b, LLVMBuildFCmp(b, LLVMRealOGE, real, half, ""),
                           LLVMBuildXor(b, upper, integer(words, INT32_MIN), ""), LLVMBuildFPToSI(b, real, words, ""),
                           "");
}

static void settle(unit *u, LLVMValueRef conversion)
{
    LLVMValueRef real = LLVMGetOperand(conversion, 0);
    LLVMTypeRef type = LLVMTypeOf(conversion), words = with_element(type, u->i32);
    LLVMPositionBuilderBefore(u->builder, conversion);
    if (size_of(u, element_type(type)) < sizeof(int32_t))
        replace_instruction(conversion,
                            LLVMBuildTrunc(u->builder, LLVMBuildFPToSI(u->builder, real, words, ""), type, ""));
    else if (type == words && opcode_of(conversion) == LLVMFPToUI && !u->target.converts_longs)
        replace_instruction(conversion, to_unsigned_word(u, real, words));
}

void settle_conversions(unit *u, kernel *)
{
    FOR_EACH_FUNCTION (function, u->module)
        FOR_EACH_INSTRUCTION (instruction, function)
            if (opcode_of(instruction) == LLVMFPToSI || opcode_of(instruction) == LLVMFPToUI)
                settle(u, instruction);
}
