/*
 * vector_parts.c: make p[i].x touch only that component.
 *
 * clang loads and stores the whole vector, which would look like a read of unwritten memory, or like a race with the
 * work-item that owns p[i].y.
 */
#include "checker.h"

static bool is_shared_vector_access(LLVMValueRef instruction)
{
    return (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) &&
           has_kind(accessed_type(instruction), LLVMVectorTypeKind) &&
           space_of_pointer(address_of(instruction)) <= CHECK_LOCAL;
}

static LLVMValueRef access_component(unit *u, LLVMValueRef whole, LLVMValueRef index, LLVMValueRef stored)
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

static bool has_one_use(LLVMValueRef value)
{
    return !LLVMGetNextUse(LLVMGetFirstUse(value));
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
    if (shuffles && count == 4 && LLVMGetMaskValue(value, 3) == LLVMGetUndefMaskElem()) {
        /* A 3-vector. With a definite fourth component, equal values have equal bytes. */
        LLVMValueRef zero = LLVMConstNull(element_type(LLVMTypeOf(value)));
        LLVMSetOperand(store, 0, LLVMBuildInsertElement(u->builder, value, zero, integer(u->i32, 3), ""));
        return;
    }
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

/* Needs clang's own output, where nothing comes between that load and its store. */
void narrow_vector_stores(unit *u, LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function)
        if (LLVMIsAStoreInst(instruction) && is_shared_vector_access(instruction))
            narrow_store(u, instruction);
}

/* A bit for each component, or 0 if all may count. */
static uint32_t used_components(LLVMValueRef load)
{
    const int count = (int)LLVMGetVectorSize(LLVMTypeOf(load));
    uint32_t used = 0;
    FOR_EACH_USE (use, load) {
        LLVMValueRef user = LLVMGetUser(use);
        int64_t index = 0;
        if (opcode_of(user) == LLVMExtractElement && constant_value(LLVMGetOperand(user, 1), &index) && index >= 0 &&
            index < count) {
            used |= 1u << index;
        } else if (opcode_of(user) == LLVMShuffleVector && LLVMGetOperand(user, 1) != load) {
            for (uint32_t i = 0; i < LLVMGetNumMaskElements(user); i++)
                if (LLVMGetMaskValue(user, i) >= 0 && LLVMGetMaskValue(user, i) < count)
                    used |= 1u << LLVMGetMaskValue(user, i);
        } else {
            return 0;
        }
    }
    return __builtin_popcount(used) == count ? 0 : used;
}

void narrow_vector_loads(unit *u, LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (load, function) {
        const uint32_t used = LLVMIsALoadInst(load) && is_shared_vector_access(load) ? used_components(load) : 0;
        if (!used)
            continue;
        LLVMPositionBuilderBefore(u->builder, load);
        LLVMValueRef vector = LLVMConstNull(LLVMTypeOf(load));
        for (uint32_t i = 0; used >> i; i++)
            if (used >> i & 1)
                vector = LLVMBuildInsertElement(u->builder, vector, access_component(u, load, integer(u->i32, i), NULL),
                                                integer(u->i32, i), "");
        replace_instruction(load, vector);
    }
}
