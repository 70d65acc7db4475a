/*
 * private_memory.c: move the kernel's private arrays into CONTEXT_ITEM_MEMORY, interleaved between work-items.
 *
 * Element 0 of every work-item comes first, then element 1, so a[k] with a uniform k is one contiguous vector:
 *
 *     address = memory + offset_of_element * slots + item * element_bytes
 *
 * An array whose address escapes keeps its bytes together, as one large element.
 *
 * Needs:  flatten_addresses.
 * Leaves: no alloca in the kernel, so private memory lasts across barriers.
 */
#include "components.h"
#include "passes.h"
#include "shapes.h"

/* Below this, offsets times the largest group's slots fit 32 bits. */
#define MAX_NARROW_ITEM_BYTES ((uint64_t)32 << 10)

uint64_t reserve_item_bytes(kernel *k, uint64_t bytes, uint64_t alignment)
{
    const uint64_t offset = round_up(k->item_bytes, alignment);
    k->item_bytes = offset + round_up(bytes, alignment);
    return offset;
}

static LLVMValueRef build_row(unit *u, LLVMValueRef function, LLVMValueRef base, LLVMValueRef row_offset)
{
    LLVMValueRef slots = LLVMGetParam(function, CONTEXT_ITEM_SLOTS);
    slots = LLVMBuildZExtOrBitCast(u->builder, slots, LLVMTypeOf(row_offset), "");
    return build_byte_offset(u, base, LLVMBuildMul(u->builder, row_offset, slots, ""));
}

LLVMValueRef build_item_address(unit *u, LLVMValueRef function, LLVMValueRef row_offset, uint64_t element_bytes)
{
    LLVMValueRef row = build_row(u, function, LLVMGetParam(function, CONTEXT_ITEM_MEMORY), row_offset);
    LLVMValueRef item = LLVMGetParam(function, CONTEXT_ITEM);
    return LLVMBuildGEP2(u->builder, LLVMArrayType2(u->i8, element_bytes), row, &item, 1, "");
}

/* Collects the loads and stores, and returns the largest element among them, or 0 if it cannot be interleaved. */
static uint64_t find_accesses(unit *u, LLVMValueRef address, pointer_list *accesses)
{
    uint64_t largest = 1;
    FOR_EACH_USE (use, address) {
        LLVMValueRef user = LLVMGetUser(use);
        uint64_t bytes = 0;
        if (opcode_of(user) == LLVMGetElementPtr && operand_count(user) == 2) {
            bytes = find_accesses(u, user, accesses);
        } else if (LLVMIsALoadInst(user) || (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != address)) {
            LLVMTypeRef element = element_type(accessed_type(user));
            bytes = size_of(u, element);
            if (component_type(element, 0) != element || LLVMSizeOfTypeInBits(u->layout, element) != 8 * bytes ||
                LLVMGetAlignment(user) < bytes)
                return 0;
            list_push(&u->memory, accesses, user);
        }
        if (!bytes)
            return 0;
        largest = bytes > largest ? bytes : largest;
    }
    return largest;
}

typedef struct interleaved_array {
    LLVMValueRef function;
    LLVMTypeRef index_type;
    uint64_t start;
    uint64_t element_bytes;
} interleaved_array;

static LLVMValueRef build_offset_in_array(unit *u, LLVMTypeRef type, LLVMValueRef address)
{
    LLVMValueRef offset = integer(type, 0);
    for (; !LLVMIsAAllocaInst(address); address = LLVMGetOperand(address, 0)) {
        LLVMValueRef index = LLVMBuildIntCast2(u->builder, LLVMGetOperand(address, 1), type, true, "");
        LLVMValueRef scale = integer(type, (int64_t)size_of(u, LLVMGetGEPSourceElementType(address)));
        offset = LLVMBuildAdd(u->builder, LLVMBuildMul(u->builder, index, scale, ""), offset, "");
    }
    return offset;
}

static LLVMValueRef build_interleaved_address(unit *u, const interleaved_array *array, LLVMValueRef offset,
                                              uint64_t bytes)
{
    LLVMTypeRef type = array->index_type;
    LLVMValueRef within = integer(type, 0);
    if (bytes < array->element_bytes) {
        within = LLVMBuildAnd(u->builder, offset, integer(type, (int64_t)array->element_bytes - 1), "");
        offset = LLVMBuildSub(u->builder, offset, within, "");
    }
    LLVMValueRef row = LLVMBuildAdd(u->builder, offset, integer(type, (int64_t)array->start), "");
    /* One sum, so that an index that varies makes a gather from a uniform base. */
    LLVMValueRef slots =
        LLVMBuildZExtOrBitCast(u->builder, LLVMGetParam(array->function, CONTEXT_ITEM_SLOTS), type, "");
    LLVMValueRef item = LLVMBuildZExtOrBitCast(u->builder, LLVMGetParam(array->function, CONTEXT_ITEM), type, "");
    LLVMValueRef column = LLVMBuildMul(u->builder, item, integer(type, (int64_t)array->element_bytes), "");
    LLVMValueRef sum = LLVMBuildAdd(u->builder, LLVMBuildMul(u->builder, row, slots, ""), within, "");
    return build_byte_offset(u, LLVMGetParam(array->function, CONTEXT_ITEM_MEMORY),
                             LLVMBuildAdd(u->builder, sum, column, ""));
}

static void interleave_access(unit *u, const interleaved_array *array, LLVMValueRef access)
{
    LLVMTypeRef type = accessed_type(access);
    const uint32_t count = component_count(type);
    const uint32_t bytes = (uint32_t)size_of(u, element_type(type));
    LLVMValueRef *loaded = ARENA_NEW(&u->memory, LLVMValueRef, count);
    LLVMPositionBuilderBefore(u->builder, access);
    LLVMValueRef first = build_offset_in_array(u, array->index_type, address_of(access));
    for (uint32_t i = 0; i < count; i++) {
        LLVMValueRef offset = LLVMBuildAdd(u->builder, first, integer(array->index_type, (int64_t)i * bytes), "");
        LLVMValueRef address = build_interleaved_address(u, array, offset, bytes);
        if (LLVMIsALoadInst(access))
            loaded[i] = build_load(u, element_type(type), address, bytes);
        else
            build_store(u, extract_component(u, LLVMGetOperand(access, 0), i), address, bytes);
    }
    if (LLVMIsALoadInst(access))
        LLVMReplaceAllUsesWith(access, assemble_components(u, type, loaded));
    LLVMInstructionEraseFromParent(access);
}

static void move_array(unit *u, kernel *k, LLVMValueRef alloca)
{
    const uint64_t bytes = private_stride(u, alloca);
    pointer_list accesses = {};
    const uint64_t element_bytes = find_accesses(u, alloca, &accesses);
    const uint64_t start = reserve_item_bytes(k, bytes, element_bytes ? element_bytes : LLVMGetAlignment(alloca));
    if (!element_bytes) {
        position_at_start(u, k->function);
        LLVMReplaceAllUsesWith(alloca, build_item_address(u, k->function, integer(u->i64, (int64_t)start), bytes));
        return;
    }
    const interleaved_array array = {k->function, k->item_bytes <= MAX_NARROW_ITEM_BYTES ? u->i32 : u->i64, start,
                                     element_bytes};
    for (uint32_t i = 0; i < accesses.count; i++)
        interleave_access(u, &array, accesses.items[i]);
}

void lay_out_private_memory(unit *u, kernel *k)
{
    pointer_list arrays = {};
    FOR_EACH_INSTRUCTION (instruction, k->function)
        if (LLVMIsAAllocaInst(instruction))
            list_push(&u->memory, &arrays, instruction);
    for (uint32_t i = 0; i < arrays.count; i++)
        move_array(u, k, arrays.items[i]);
    if (arrays.count)
        run_passes(u, "function(early-cse,adce)");
}
