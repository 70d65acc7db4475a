/* ir_query.c: the half of ir.h that reads. */
#include "ir.h"

#include "components.h"

#include <string.h>

static LLVMValueRef first_from(LLVMBasicBlockRef block)
{
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef first_instruction(LLVMValueRef function)
{
    return first_from(LLVMGetFirstBasicBlock(function));
}

LLVMValueRef next_instruction(LLVMValueRef instruction)
{
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    return next ? next : first_from(LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction)));
}

uint32_t instruction_count(LLVMValueRef function)
{
    uint32_t count = 0;
    FOR_EACH_INSTRUCTION (instruction, function)
        count++;
    return count;
}

uint32_t operand_count(LLVMValueRef user)
{
    return (uint32_t)LLVMGetNumOperands(user);
}

uint32_t incoming_edge(LLVMValueRef phi, LLVMBasicBlockRef from)
{
    uint32_t edge = 0;
    while (LLVMGetIncomingBlock(phi, edge) != from)
        edge++;
    return edge;
}

LLVMOpcode opcode_of(LLVMValueRef value)
{
    return LLVMGetInstructionOpcode(value);
}

const char *name_of(LLVMValueRef value)
{
    size_t length = 0;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

bool name_starts_with(LLVMValueRef value, const char *prefix)
{
    return strncmp(name_of(value), prefix, strlen(prefix)) == 0;
}

LLVMValueRef callee_of(LLVMValueRef value)
{
    return opcode_of(value) == LLVMCall ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

LLVMValueRef defined_callee_of(LLVMValueRef value)
{
    LLVMValueRef callee = callee_of(value);
    return callee && !LLVMIsDeclaration(callee) ? callee : NULL;
}

bool is_cold_call(LLVMValueRef value)
{
    return callee_of(value) && has_attribute(callee_of(value), ON_FUNCTION, "cold");
}

bool calls(LLVMValueRef value, const char *name_prefix)
{
    LLVMValueRef callee = callee_of(value);
    return callee && name_starts_with(callee, name_prefix);
}

bool constant_value(LLVMValueRef value, int64_t *number)
{
    if (!LLVMIsAConstantInt(value) || LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 64)
        return false;
    *number = LLVMConstIntGetSExtValue(value);
    return true;
}

bool has_one_use(LLVMValueRef value)
{
    return !LLVMGetNextUse(LLVMGetFirstUse(value));
}

bool is_phi_of(LLVMValueRef value, LLVMBasicBlockRef block)
{
    return LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == block;
}

bool is_unsigned_order(LLVMIntPredicate predicate)
{
    return predicate >= LLVMIntUGT && predicate <= LLVMIntULE;
}

bool is_division(LLVMOpcode opcode)
{
    return opcode == LLVMSDiv || opcode == LLVMUDiv || opcode == LLVMSRem || opcode == LLVMURem;
}

bool is_addition(LLVMValueRef value)
{
    return opcode_of(value) == LLVMAdd || (opcode_of(value) == LLVMOr && LLVMGetIsDisjoint(value));
}

bool is_min_or_max(LLVMValueRef value)
{
    return calls(value, "llvm.smin.") || calls(value, "llvm.smax.") || calls(value, "llvm.umin.") ||
           calls(value, "llvm.umax.");
}

bool is_pure(LLVMValueRef instruction)
{
    switch (opcode_of(instruction)) {
    case LLVMCall:
        return callee_of(instruction) && has_attribute(callee_of(instruction), ON_FUNCTION, "speculatable");
    case LLVMFNeg:
    case LLVMFreeze:
    case LLVMICmp:
    case LLVMFCmp:
    case LLVMSelect:
    case LLVMGetElementPtr:
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMShuffleVector:
    case LLVMExtractValue:
    case LLVMInsertValue:
        return true;
    default:
        return LLVMIsABinaryOperator(instruction) || LLVMIsACastInst(instruction);
    }
}

/* The attribute has a read bit and a write bit for each kind of location (llvm/Support/ModRef.h). */
static bool call_may(LLVMValueRef call, uint64_t effect_bits)
{
    LLVMValueRef callee = callee_of(call);
    LLVMAttributeRef effects =
        callee ? LLVMGetEnumAttributeAtIndex(callee, ON_FUNCTION, attribute_kind("memory")) : NULL;
    return !effects || (LLVMGetEnumAttributeValue(effects) & effect_bits);
}

bool may_read_memory(LLVMValueRef instruction)
{
    if (opcode_of(instruction) == LLVMCall)
        return call_may(instruction, UINT64_C(0x5555555555555555));
    return address_of(instruction) && !LLVMIsAStoreInst(instruction);
}

bool may_write_memory(LLVMValueRef instruction)
{
    if (opcode_of(instruction) == LLVMCall)
        return call_may(instruction, UINT64_C(0xaaaaaaaaaaaaaaaa));
    return opcode_of(instruction) == LLVMFence || (address_of(instruction) && !LLVMIsALoadInst(instruction));
}

LLVMValueRef address_of(LLVMValueRef instruction)
{
    switch (opcode_of(instruction)) {
    case LLVMLoad:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        return LLVMGetOperand(instruction, 0);
    case LLVMStore:
        return LLVMGetOperand(instruction, 1);
    default:
        return NULL;
    }
}

LLVMTypeRef accessed_type(LLVMValueRef load_or_store)
{
    return LLVMTypeOf(LLVMIsAStoreInst(load_or_store) ? LLVMGetOperand(load_or_store, 0) : load_or_store);
}

uint32_t space_of(LLVMValueRef pointer)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

bool has_kind(LLVMTypeRef type, LLVMTypeKind kind)
{
    return LLVMGetTypeKind(type) == kind;
}

LLVMTypeRef element_type(LLVMTypeRef scalar_or_vector)
{
    return has_kind(scalar_or_vector, LLVMVectorTypeKind) ? LLVMGetElementType(scalar_or_vector) : scalar_or_vector;
}

uint64_t size_of(const unit *u, LLVMTypeRef type)
{
    return LLVMABISizeOfType(u->layout, type);
}

uint32_t bit_width_of(uint64_t number)
{
    return 64 - (uint32_t)__builtin_clzll(number | 1);
}

bool is_zero_or_power_of_two(uint64_t number)
{
    return (number & (number - 1)) == 0;
}

uint64_t magnitude(int64_t number)
{
    return number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
}

bool has_plain_elements(const unit *u, LLVMTypeRef type)
{
    LLVMTypeRef element = element_type(type);
    if (component_type(element, 0) != element)
        return false;
    const uint64_t bytes = size_of(u, element);
    return bytes <= 8 && LLVMSizeOfTypeInBits(u->layout, element) == 8 * bytes;
}

uint64_t round_up(uint64_t value, uint64_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

uint32_t attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

bool has_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name)
{
    return LLVMGetEnumAttributeAtIndex(function, index, attribute_kind(name)) != NULL;
}
