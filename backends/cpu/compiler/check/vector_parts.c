/* vector_parts.c: keep the components that a kernel does not use from looking like faults. */
#include "checker.h"

/* With a definite fourth component, equal 3-vectors have equal bytes. */
void zero_vector_padding(unit *u, LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (store, function) {
        LLVMValueRef value = LLVMIsAStoreInst(store) ? LLVMIsAShuffleVectorInst(LLVMGetOperand(store, 0)) : NULL;
        if (!value || LLVMGetNumMaskElements(value) != 4 || LLVMGetMaskValue(value, 3) != LLVMGetUndefMaskElem())
            continue;
        LLVMPositionBuilderBefore(u->builder, store);
        LLVMValueRef zero = LLVMConstNull(element_type(LLVMTypeOf(value)));
        LLVMSetOperand(store, 0, LLVMBuildInsertElement(u->builder, value, zero, integer(u->i32, 3), ""));
    }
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
