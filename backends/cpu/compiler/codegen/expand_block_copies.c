/*
 * expand_block_copies.c: turn memcpy and memset into loads and stores, which the vectorizer can see through.
 *
 * Leaves: no memcpy or memset of a known size, and no lifetime marker or assumption.
 */
#include "addresses.h"
#include "passes.h"

#define MAX_STRAIGHT_UNITS 16u

static uint64_t alignment_of_argument(LLVMValueRef call, uint32_t index)
{
    LLVMAttributeRef alignment = LLVMGetCallSiteEnumAttribute(call, index + 1, attribute_kind("align"));
    return alignment ? LLVMGetEnumAttributeValue(alignment) : 1;
}

/* A private array is interleaved only if all that touches it has one size. */
static uint64_t natural_bytes(unit *u, LLVMValueRef address)
{
    LLVMValueRef root = root_of(u, address);
    if (!root || !LLVMIsAAllocaInst(root))
        return 0;
    LLVMTypeRef type = LLVMGetAllocatedType(root);
    while (has_kind(type, LLVMArrayTypeKind) || has_kind(type, LLVMVectorTypeKind))
        type = LLVMGetElementType(type);
    return has_plain_elements(u, type) ? size_of(u, type) : 0;
}

static uint32_t choose_unit_bytes(unit *u, LLVMValueRef call, uint64_t bytes)
{
    const uint64_t natural = natural_bytes(u, LLVMGetOperand(call, 0));
    uint64_t bits = bytes | (natural ? natural : 4) | alignment_of_argument(call, 0);
    if (LLVMIsAMemCpyInst(call))
        bits |= alignment_of_argument(call, 1);
    return (uint32_t)(bits & (~bits + 1));
}

/* `source` is an address to copy from, or a value to fill with. */
static void transfer(unit *u, LLVMTypeRef type, LLVMValueRef destination, LLVMValueRef source, LLVMValueRef index)
{
    const uint32_t alignment = (uint32_t)size_of(u, element_type(type));
    if (has_kind(LLVMTypeOf(source), LLVMPointerTypeKind))
        source = build_load(u, type, LLVMBuildGEP2(u->builder, type, source, &index, 1, ""), alignment);
    else if (LLVMTypeOf(source) != type)
        source = build_splat(u, source, LLVMGetVectorSize(type));
    build_store(u, source, LLVMBuildGEP2(u->builder, type, destination, &index, 1, ""), alignment);
}

/* LLVM-C cannot split a block, so the loop is a function that the inliner puts in place. */
static LLVMValueRef new_transfer_loop(unit *u, LLVMTypeRef type, const LLVMValueRef ends[2], int64_t count)
{
    LLVMTypeRef parameters[] = {LLVMTypeOf(ends[0]), LLVMTypeOf(ends[1])};
    LLVMValueRef function = new_function(u, "krt.transfer", LLVMFunctionType(u->nothing, parameters, 2, false));
    add_attribute(u, function, ON_FUNCTION, "alwaysinline", 0);
    position_at_start(u, function);
    const counted_loop loop = begin_loop(u, integer(u->i64, 0), integer(u->i64, count), 1);
    transfer(u, type, LLVMGetParam(function, 0), LLVMGetParam(function, 1), loop.index);
    end_loop(u, &loop);
    LLVMBuildRetVoid(u->builder);
    return function;
}

static void expand(unit *u, LLVMValueRef call, int64_t bytes)
{
    const uint32_t unit_bytes = choose_unit_bytes(u, call, (uint64_t)bytes);
    const int64_t count = bytes / unit_bytes;
    LLVMTypeRef type = LLVMIntTypeInContext(u->context, 8 * unit_bytes);
    LLVMValueRef ends[] = {LLVMGetOperand(call, 0), LLVMGetOperand(call, 1)};

    LLVMPositionBuilderBefore(u->builder, call);
    if (LLVMIsAMemSetInst(call)) {
        LLVMValueRef byte = LLVMBuildZExtOrBitCast(u->builder, ends[1], type, "");
        ends[1] =
            LLVMBuildMul(u->builder, byte, integer(type, INT64_C(0x0101010101010101) >> (64 - 8 * unit_bytes)), "");
    }
    if (count <= MAX_STRAIGHT_UNITS) {
        transfer(u, count > 1 ? LLVMVectorType(type, (uint32_t)count) : type, ends[0], ends[1], integer(u->i64, 0));
    } else {
        LLVMValueRef loop = new_transfer_loop(u, type, ends, count);
        LLVMPositionBuilderBefore(u->builder, call);
        build_call(u, loop, ends, 2);
    }
}

void expand_block_copies(unit *u, kernel *k)
{
    (void)k;
    FOR_EACH_FUNCTION (function, u->module) {
        FOR_EACH_INSTRUCTION (instruction, function) {
            int64_t bytes = 0;
            const bool known_block = (LLVMIsAMemCpyInst(instruction) || LLVMIsAMemSetInst(instruction)) &&
                                     constant_value(LLVMGetOperand(instruction, 2), &bytes);
            if (known_block && bytes > 0)
                expand(u, instruction, bytes);
            if (known_block || calls(instruction, "llvm.lifetime.") || calls(instruction, "llvm.assume") ||
                calls(instruction, "llvm.experimental.noalias."))
                LLVMInstructionEraseFromParent(instruction);
        }
    }
}
