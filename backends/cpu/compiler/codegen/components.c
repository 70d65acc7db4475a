#include "components.h"

static uint32_t member_count(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMStructTypeKind:
        return LLVMCountStructElementTypes(type);
    case LLVMArrayTypeKind:
        return (uint32_t)LLVMGetArrayLength2(type);
    default:
        return LLVMGetVectorSize(type);
    }
}

static bool has_members(LLVMTypeRef type)
{
    return has_kind(type, LLVMStructTypeKind) || has_kind(type, LLVMArrayTypeKind) ||
           has_kind(type, LLVMVectorTypeKind);
}

static LLVMTypeRef member_type(LLVMTypeRef type, uint32_t member)
{
    return has_kind(type, LLVMStructTypeKind) ? LLVMStructGetTypeAtIndex(type, member) : LLVMGetElementType(type);
}

static uint32_t components_before(LLVMTypeRef type, uint32_t member)
{
    if (!has_kind(type, LLVMStructTypeKind))
        return member * component_count(LLVMGetElementType(type));
    uint32_t count = 0;
    for (uint32_t i = 0; i < member; i++)
        count += component_count(member_type(type, i));
    return count;
}

uint32_t component_count(LLVMTypeRef type)
{
    if (has_members(type))
        return components_before(type, member_count(type));
    return !has_kind(type, LLVMVoidTypeKind);
}

/* Returns the member that holds the component, and makes the component relative to it. */
static uint32_t find_member(LLVMTypeRef type, uint32_t *component)
{
    for (uint32_t member = 0;; member++) {
        const uint32_t count = component_count(member_type(type, member));
        if (*component < count)
            return member;
        *component -= count;
    }
}

LLVMTypeRef component_type(LLVMTypeRef type, uint32_t component)
{
    while (has_members(type))
        type = member_type(type, find_member(type, &component));
    return type;
}

uint32_t first_component_of_member(LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    const unsigned *path = LLVMGetIndices(instruction);
    uint32_t first = 0;
    for (uint32_t i = 0; i < LLVMGetNumIndices(instruction); i++) {
        first += components_before(type, path[i]);
        type = member_type(type, path[i]);
    }
    return first;
}

LLVMValueRef extract_component(unit *u, LLVMValueRef whole, uint32_t component)
{
    while (has_members(LLVMTypeOf(whole))) {
        const uint32_t member = find_member(LLVMTypeOf(whole), &component);
        whole = has_kind(LLVMTypeOf(whole), LLVMVectorTypeKind)
                    ? LLVMBuildExtractElement(u->builder, whole, integer(u->i64, member), "")
                    : LLVMBuildExtractValue(u->builder, whole, member, "");
    }
    return whole;
}

LLVMValueRef assemble_components(unit *u, LLVMTypeRef type, const LLVMValueRef *components)
{
    if (!has_members(type))
        return components[0];
    LLVMValueRef whole = LLVMGetPoison(type);
    for (uint32_t member = 0; member < member_count(type); member++) {
        LLVMValueRef value = assemble_components(u, member_type(type, member), components);
        components += component_count(member_type(type, member));
        whole = has_kind(type, LLVMVectorTypeKind)
                    ? LLVMBuildInsertElement(u->builder, whole, value, integer(u->i64, member), "")
                    : LLVMBuildInsertValue(u->builder, whole, value, member, "");
    }
    return whole;
}
