/*
 * narrow_vector_stores.c: make p[i].x = v store only that component.
 *
 * clang loads the vector, changes it and stores it whole, which would undo what another work-item writes to p[i].y.
 *
 * Needs: clang's own output, where nothing comes between that load and its store.
 */
#include "passes.h"

bool is_shared_vector_access(LLVMValueRef instruction)
{
    return (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) &&
           has_kind(accessed_type(instruction), LLVMVectorTypeKind) &&
           (space_of(address_of(instruction)) == SPACE_GLOBAL || space_of(address_of(instruction)) == SPACE_LOCAL);
}

LLVMValueRef access_component(unit *u, LLVMValueRef whole, LLVMValueRef index, LLVMValueRef stored)
{
    LLVMTypeRef type = element_type(accessed_type(whole));
    LLVMValueRef address = LLVMBuildGEP2(u->builder, type, address_of(whole), &index, 1, "");
    /* Component 0 answers for the vector's alignment. */
    uint32_t alignment = LLVMGetAlignment(whole);
    if (!LLVMIsNull(index) && alignment > size_of(u, type))
        alignment = (uint32_t)size_of(u, type);
    LLVMValueRef part = stored ? build_store(u, stored, address, alignment) : build_load(u, type, address, alignment);
    LLVMSetVolatile(part, LLVMGetVolatile(whole));
    return part;
}

static bool only_replaces_components(LLVMValueRef shuffle)
{
    const int count = (int)LLVMGetNumMaskElements(shuffle);
    for (int i = 0; i < count; i++)
        if (LLVMGetMaskValue(shuffle, (unsigned)i) != i && LLVMGetMaskValue(shuffle, (unsigned)i) < count)
            return false;
    return LLVMTypeOf(shuffle) == LLVMTypeOf(LLVMGetOperand(shuffle, 0));
}

static void narrow_store(unit *u, LLVMValueRef store)
{
    LLVMValueRef value = LLVMGetOperand(store, 0);
    const bool shuffles = opcode_of(value) == LLVMShuffleVector;
    if (!shuffles && opcode_of(value) != LLVMInsertElement)
        return;
    const uint32_t count = LLVMGetVectorSize(LLVMTypeOf(value));
    LLVMValueRef old = LLVMGetOperand(value, 0), given = LLVMGetOperand(value, 1);
    LLVMPositionBuilderBefore(u->builder, store);
    if (!LLVMIsALoadInst(old) || address_of(old) != address_of(store) || !has_one_use(old) || !has_one_use(value) ||
        (shuffles && !only_replaces_components(value)))
        return;
    if (!shuffles)
        access_component(u, store, LLVMGetOperand(value, 2), given);
    for (uint32_t i = 0; shuffles && i < count; i++) {
        const int64_t pick = (int64_t)LLVMGetMaskValue(value, i) - count;
        if (pick >= 0)
            access_component(u, store, integer(u->i32, i),
                             LLVMBuildExtractElement(u->builder, given, integer(u->i32, pick), ""));
    }
    LLVMInstructionEraseFromParent(store);
    LLVMInstructionEraseFromParent(value);
    LLVMInstructionEraseFromParent(old);
}

void narrow_vector_stores(unit *u, kernel *k)
{
    (void)k;
    FOR_EACH_FUNCTION (function, u->module)
        FOR_EACH_INSTRUCTION (instruction, function)
            if (LLVMIsAStoreInst(instruction) && is_shared_vector_access(instruction))
                narrow_store(u, instruction);
}
