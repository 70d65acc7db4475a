/*
 * select_elements.c: reach into a short private array by visiting every element, which beats a gather or a scatter.
 *
 * Needs: flatten_addresses.
 */
#include "plan.h"

#define MAX_LENGTH 16u
/* Elements that all the accesses of a kernel may visit. */
#define MAX_VISITS 2048u

/* The length of the private array that `access` reaches into with an index of its own, or 0. */
static uint32_t indexed_length(const unit *u, const shapes *s, LLVMValueRef access)
{
    LLVMValueRef address = LLVMIsALoadInst(access) || LLVMIsAStoreInst(access) ? address_of(access) : NULL;
    if (!address || opcode_of(address) != LLVMGetElementPtr || operand_count(address) != 2 || LLVMGetVolatile(access))
        return 0;
    LLVMValueRef array = LLVMGetOperand(address, 0);
    LLVMTypeRef type = accessed_type(access);
    if (!LLVMIsAAllocaInst(array) || is_uniform(shape_of(s, LLVMGetOperand(address, 1))) ||
        !has_plain_elements(u, type) || type != element_type(type) ||
        size_of(u, LLVMGetGEPSourceElementType(address)) != size_of(u, type))
        return 0;
    const uint64_t length = size_of(u, LLVMGetAllocatedType(array)) / size_of(u, type);
    return length <= MAX_LENGTH ? (uint32_t)length : 0;
}

static void visit_all(unit *u, LLVMValueRef access, uint32_t length)
{
    LLVMBuilderRef b = u->builder;
    LLVMPositionBuilderBefore(b, access);
    LLVMValueRef address = address_of(access), wanted = LLVMGetOperand(address, 1), found = NULL;
    LLVMTypeRef type = accessed_type(access);
    const uint32_t alignment = LLVMGetAlignment(access) < size_of(u, type) ? 1 : (uint32_t)size_of(u, type);
    for (uint32_t i = 0; i < length; i++) {
        LLVMValueRef index = integer(LLVMTypeOf(wanted), i);
        LLVMValueRef place =
            LLVMBuildGEP2(b, LLVMGetGEPSourceElementType(address), LLVMGetOperand(address, 0), &index, 1, "");
        LLVMValueRef element = build_load(u, type, place, alignment);
        LLVMValueRef is_wanted = LLVMBuildICmp(b, LLVMIntEQ, wanted, index, "");
        if (LLVMIsAStoreInst(access))
            build_store(u, LLVMBuildSelect(b, is_wanted, LLVMGetOperand(access, 0), element, ""), place, alignment);
        else
            found = found ? LLVMBuildSelect(b, is_wanted, element, found, "") : element;
    }
    if (found)
        LLVMReplaceAllUsesWith(access, found);
    LLVMInstructionEraseFromParent(access);
}

void select_elements(unit *u, kernel *k)
{
    const shapes *s = analyze_uniformity(u, k->function, true);
    const flow *f = s->flow;
    uint32_t *lengths = ARENA_NEW(&u->memory, uint32_t, f->value_count);
    uint64_t visits = 0;
    for (uint32_t i = f->nodes[0].first_value; i < f->value_count; i++)
        visits += lengths[i] = indexed_length(u, s, f->values[i]);
    if (visits == 0 || visits > MAX_VISITS)
        return;
    for (uint32_t i = f->nodes[0].first_value; i < f->value_count; i++)
        if (lengths[i])
            visit_all(u, f->values[i], lengths[i]);
    run_passes(u, "function(adce,sroa<preserve-cfg>,early-cse)");
}
