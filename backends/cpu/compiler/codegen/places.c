#include "places.h"

#include "addresses.h"

bool locate(const unit *u, LLVMValueRef access, place *found)
{
    LLVMValueRef address = LLVMIsALoadInst(access) || LLVMIsAStoreInst(access) ? address_of(access) : NULL;
    if (!address || opcode_of(address) != LLVMGetElementPtr || operand_count(address) != 2 || LLVMGetVolatile(access))
        return false;
    *found = (place){access,
                     LLVMGetOperand(address, 0),
                     LLVMGetOperand(address, 1),
                     (int64_t)size_of(u, LLVMGetGEPSourceElementType(address)),
                     0,
                     (int64_t)size_of(u, accessed_type(access))};
    int64_t constant = 0;
    while (opcode_of(found->base) == LLVMGetElementPtr && LLVMGetGEPSourceElementType(found->base) == u->i8 &&
           constant_value(LLVMGetOperand(found->base, 1), &constant) && constant == (int32_t)constant) {
        found->offset += constant;
        found->base = LLVMGetOperand(found->base, 0);
    }
    while (is_addition(found->index) && constant_value(LLVMGetOperand(found->index, 1), &constant) &&
           constant == (int16_t)constant && found->scale == (int16_t)found->scale) {
        found->offset += constant * found->scale;
        found->index = LLVMGetOperand(found->index, 0);
    }
    return true;
}

bool is_beside(const place *a, const place *b)
{
    return a->base == b->base && a->index == b->index && a->scale == b->scale;
}

bool may_touch(unit *u, LLVMValueRef instruction, LLVMValueRef address)
{
    LLVMValueRef other = address_of(instruction);
    if (!other)
        return !is_pure(instruction);
    if (space_of(other) != space_of(address))
        return space_of(other) + space_of(address) == SPACE_GLOBAL + SPACE_CONSTANT &&
               !(u->variant.facts & KRT_CPU_DISJOINT);
    if (!(u->variant.facts & KRT_CPU_DISJOINT))
        return true;
    LLVMValueRef roots[] = {root_of(u, address), root_of(u, other)};
    return !roots[0] || !roots[1] || roots[0] == roots[1];
}
