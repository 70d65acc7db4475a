/* uses.c: what an instruction does through a pointer, and where the pointer comes from. */
#include "checker.h"

bool is_address_step(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) == LLVMGetElementPtr
                                      : opcode_of(value) == LLVMGetElementPtr;
}

LLVMValueRef find_base_pointer(LLVMValueRef pointer)
{
    while (is_address_step(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    return pointer;
}

check_space space_of_pointer(LLVMValueRef pointer)
{
    switch (space_of(pointer)) {
    case SPACE_GLOBAL:
        return CHECK_GLOBAL;
    case SPACE_LOCAL:
        return CHECK_LOCAL;
    case SPACE_CONSTANT:
        return CHECK_CONSTANT;
    default:
        return CHECK_PRIVATE;
    }
}

static LLVMValueRef stored_bytes(const unit *u, LLVMTypeRef type)
{
    return integer(u->i64, (int64_t)LLVMStoreSizeOfType(u->layout, type));
}

static bool describe_call(unit *u, LLVMValueRef call, uint32_t operand, operand_use *use)
{
    const bool fills = calls(call, "llvm.memset.");
    *use = (operand_use){.kind = CHECK_READ, .alignment = 1, .uses_old_value = true, .copies_struct = true};
    if (fills || calls(call, "llvm.memcpy.") || calls(call, "llvm.memmove.")) {
        use->kind = operand == 0 ? CHECK_WRITE : CHECK_READ;
        use->uses_old_value = operand != 0;
        use->bytes = LLVMGetOperand(call, 2);
        return operand < (fills ? 1 : 2);
    }
    LLVMAttributeRef by_value = LLVMGetCallSiteEnumAttribute(call, operand + 1, attribute_kind("byval"));
    if (by_value)
        use->bytes = stored_bytes(u, LLVMGetTypeAttributeValue(by_value));
    return by_value != NULL;
}

bool describe_use(unit *u, LLVMValueRef instruction, uint32_t operand, operand_use *use)
{
    if (LLVMIsACallInst(instruction))
        return describe_call(u, instruction, operand, use);
    const bool stores = LLVMIsAStoreInst(instruction), loads = LLVMIsALoadInst(instruction);
    if (!address_of(instruction) || operand != stores)
        return false;
    LLVMTypeRef type = loads || stores ? accessed_type(instruction) : LLVMTypeOf(LLVMGetOperand(instruction, 1));
    const bool exchanges =
        LLVMIsAAtomicRMWInst(instruction) && LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpXchg;
    const check_kind read = loads && LLVMGetVolatile(instruction) ? CHECK_POLL : CHECK_READ;
    *use = (operand_use){.kind = loads    ? read
                                 : stores ? CHECK_WRITE
                                          : CHECK_ATOMIC,
                         .bytes = stored_bytes(u, type),
                         .alignment = LLVMGetAlignment(instruction),
                         .uses_old_value = !stores && !exchanges,
                         .copies_struct = has_kind(type, LLVMStructTypeKind)};
    /* A field can claim the alignment of its whole struct, but needs only its own. */
    while (use->alignment > 1 && size_of(u, type) % use->alignment)
        use->alignment /= 2;
    return true;
}
