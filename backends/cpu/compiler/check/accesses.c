/*
 * accesses.c: send every access through the guards, and have each barrier count who reaches it.
 *
 * Needs: number_objects; the guards linked in; every barrier inlined into the kernel.
 */
#include "checker.h"

#include <stdio.h>

typedef struct place {
    LLVMValueRef object;
    LLVMValueRef offset;
} place;

typedef struct guarded {
    checker *c;
    LLVMValueRef function;
    LLVMValueRef item;
} guarded;

static LLVMValueRef call_guard(unit *u, const char *name, LLVMValueRef *arguments)
{
    char symbol[64];
    (void)snprintf(symbol, sizeof symbol, "krt.check.%s", name);
    LLVMValueRef guard = LLVMGetNamedFunction(u->module, symbol);
    return build_call(u, guard, arguments, LLVMCountParams(guard));
}

#define CALL_GUARD(name, ...) call_guard(u, name, (LLVMValueRef[]){__VA_ARGS__})

static LLVMValueRef item_of(guarded *g)
{
    unit *u = g->c->u;
    if (!g->item) {
        position_at_start(u, g->function);
        g->item = call_guard(u, g->c->facts.uses_group ? "item_in_group" : "item_in_range", NULL);
    }
    return g->item;
}

static LLVMValueRef add_site(checker *c, LLVMValueRef instruction, check_site site)
{
    unsigned length = 0;
    const char *file = LLVMGetDebugLocFilename(instruction, &length);
    file = length ? file : "";
    uint32_t *known = map_get(&c->file_names, file);
    if (!known) {
        known = ARENA_NEW(&c->u->memory, uint32_t, 1);
        *known = add_string(c, file, length);
        map_put(&c->u->memory, &c->file_names, file, known);
    }
    site.file = *known;
    site.line = LLVMGetDebugLocLine(instruction);
    krt_text_append(&c->sites, &site, sizeof site);
    return integer(c->u->i32, c->table.site_count++);
}

/* Frozen, so that a guard and its access agree even where the kernel's arithmetic is undefined. */
static LLVMValueRef settle(unit *u, LLVMValueRef value)
{
    if (has_kind(LLVMTypeOf(value), LLVMPointerTypeKind))
        value = LLVMBuildPtrToInt(u->builder, value, u->i64, "");
    return LLVMIsAConstantInt(value) ? value : LLVMBuildFreeze(u->builder, value, "");
}

/* The object comes from the root, so that no index, however wild, can reach another. */
static place find_place(const checker *c, LLVMValueRef pointer)
{
    unit *u = c->u;
    LLVMValueRef root = find_base_pointer(pointer), shift = integer(u->i64, CHECK_OFFSET_BITS);
    const bool is_numbered = LLVMIsAConstantExpr(root) && LLVMGetConstOpcode(root) == LLVMIntToPtr;
    root = settle(u, is_numbered ? LLVMBuildIntCast2(u->builder, LLVMGetOperand(root, 0), u->i64, false, "") : root);
    LLVMValueRef nearest = LLVMBuildLShr(
        u->builder, LLVMBuildAdd(u->builder, root, integer(u->i64, INT64_C(1) << (CHECK_OFFSET_BITS - 1)), ""), shift,
        "");
    LLVMValueRef exists = LLVMBuildICmp(u->builder, LLVMIntULT, nearest, integer(u->i64, object_count(c)), "");
    LLVMValueRef object = LLVMBuildSelect(u->builder, exists, nearest, integer(u->i64, 0), "");
    LLVMValueRef offset = LLVMBuildSub(u->builder, LLVMBuildPtrToInt(u->builder, pointer, u->i64, ""),
                                       LLVMBuildShl(u->builder, object, shift, ""), "");
    return (place){LLVMBuildTrunc(u->builder, object, u->i32, ""), settle(u, offset)};
}

/* Of rows and members. An array of one element may be the open end of a struct. */
static void guard_subscripts(guarded *g, LLVMValueRef site, LLVMValueRef object, LLVMValueRef step)
{
    unit *u = g->c->u;
    for (; is_address_step(step); step = LLVMGetOperand(step, 0)) {
        LLVMTypeRef type = LLVMGetGEPSourceElementType(step);
        for (uint32_t i = 2; i < operand_count(step); i++) {
            LLVMValueRef index = LLVMGetOperand(step, i);
            if (has_kind(type, LLVMArrayTypeKind) && LLVMGetArrayLength2(type) > 1)
                CALL_GUARD("subscript", site, g->item, object,
                           settle(u, LLVMBuildIntCast2(u->builder, index, u->i64, true, "")),
                           integer(u->i64, (int64_t)LLVMGetArrayLength2(type)));
            type = has_kind(type, LLVMStructTypeKind)
                       ? LLVMStructGetTypeAtIndex(type, (uint32_t)LLVMConstIntGetZExtValue(index))
                       : LLVMGetElementType(type);
        }
        if (operand_count(step) > 1 && !LLVMIsNull(LLVMGetOperand(step, 1)))
            break;
    }
}

static LLVMValueRef writes_same_value(unit *u, LLVMValueRef writer, LLVMValueRef address, LLVMValueRef bytes)
{
    if (calls(writer, "llvm.memcpy.") || calls(writer, "llvm.memmove."))
        return CALL_GUARD("equal", address, settle(u, LLVMGetOperand(writer, 1)), bytes);
    if (!LLVMIsAStoreInst(writer) || has_kind(accessed_type(writer), LLVMStructTypeKind) ||
        has_kind(accessed_type(writer), LLVMArrayTypeKind))
        return integer(u->i32, 0);
    LLVMValueRef value = settle(u, LLVMGetOperand(writer, 0));
    LLVMTypeRef bits = LLVMIntTypeInContext(u->context, (unsigned)LLVMSizeOfTypeInBits(u->layout, LLVMTypeOf(value)));
    LLVMValueRef old = build_load(u, bits, LLVMBuildIntToPtr(u->builder, address, u->pointer, ""), 1);
    LLVMValueRef same = LLVMBuildICmp(u->builder, LLVMIntEQ, old, LLVMBuildBitCast(u->builder, value, bits, ""), "");
    return LLVMBuildZExt(u->builder, same, u->i32, "");
}

static void guard_operand(guarded *g, LLVMValueRef instruction, uint32_t operand, operand_use use)
{
    unit *u = g->c->u;
    LLVMValueRef pointer = LLVMGetOperand(instruction, operand), item = item_of(g);
    const check_space space = space_of_pointer(pointer);
    LLVMValueRef site = add_site(g->c, instruction,
                                 (check_site){.alignment = use.alignment,
                                              .kind = (uint8_t)use.kind,
                                              .space = (uint8_t)space,
                                              .uses_old_value = use.uses_old_value,
                                              .copies_struct = use.copies_struct});
    LLVMPositionBuilderBefore(u->builder, instruction);
    const place at = find_place(g->c, pointer);
    LLVMValueRef bytes = LLVMBuildZExtOrBitCast(u->builder, use.bytes, u->i64, "");
    LLVMValueRef address = CALL_GUARD("locate", site, item, at.object, at.offset, bytes, integer(u->i32, use.kind),
                                      integer(u->i32, space), integer(u->i32, use.alignment));
    guard_subscripts(g, site, at.object, pointer);
    if (space <= CHECK_LOCAL)
        CALL_GUARD("track", site, item, at.object, at.offset, bytes, integer(u->i32, use.kind), integer(u->i32, space),
                   integer(u->i32, use.uses_old_value),
                   use.kind == CHECK_WRITE ? writes_same_value(u, instruction, address, bytes) : integer(u->i32, 0));

    LLVMSetOperand(instruction, operand, LLVMBuildIntToPtr(u->builder, address, LLVMTypeOf(pointer), ""));
    if (LLVMIsACallInst(instruction))
        remove_attribute(instruction, operand + 1, "align");
    else if (use.kind != CHECK_ATOMIC)
        LLVMSetAlignment(instruction, 1);
}

/* What number_objects left alone. */
static bool is_real_address(LLVMValueRef function, LLVMValueRef pointer)
{
    LLVMValueRef root = find_base_pointer(pointer);
    for (uint32_t i = 0; LLVMIsAArgument(root) && i < LLVMCountParams(function); i++)
        if (LLVMGetParam(function, i) == root)
            return has_attribute(function, i + 1, "byval");
    return LLVMIsAAllocaInst(root) || LLVMIsAGlobalVariable(root);
}

static void compare_real_addresses(const checker *c, LLVMValueRef comparison)
{
    unit *u = c->u;
    LLVMPositionBuilderBefore(u->builder, comparison);
    for (uint32_t i = 0; i < 2; i++) {
        LLVMValueRef pointer = LLVMGetOperand(comparison, i);
        const place at = find_place(c, pointer);
        LLVMValueRef address = CALL_GUARD("real_address", at.object, at.offset);
        LLVMSetOperand(comparison, i, LLVMBuildIntToPtr(u->builder, address, LLVMTypeOf(pointer), ""));
    }
}

static void guard_stop(guarded *g, LLVMValueRef stop)
{
    unit *u = g->c->u;
    LLVMValueRef item = item_of(g), none = integer(u->i32, 0);
    const bool returns = LLVMIsAReturnInst(stop);
    LLVMPositionBuilderBefore(u->builder, stop);
    CALL_GUARD("stop", returns ? none : add_site(g->c, stop, (check_site){}), item,
               returns ? none : LLVMGetOperand(stop, 0));
}

static void guard_instruction(guarded *g, LLVMValueRef instruction)
{
    checker *c = g->c;
    if (calls(instruction, BARRIER_SYMBOL) ||
        (LLVMIsAReturnInst(instruction) && g->function == c->kernel && c->table.has_barriers)) {
        guard_stop(g, instruction);
    } else if (calls(instruction, "llvm.lifetime.")) {
        LLVMInstructionEraseFromParent(instruction);
    } else if (opcode_of(instruction) == LLVMGetElementPtr) {
        LLVMGEPSetNoWrapFlags(instruction, 0);
    } else if (opcode_of(instruction) == LLVMICmp) {
        LLVMValueRef left = LLVMGetOperand(instruction, 0);
        if (has_kind(LLVMTypeOf(left), LLVMPointerTypeKind) && space_of(left) == SPACE_GLOBAL)
            compare_real_addresses(c, instruction);
    } else {
        /* Last first, so that a copy reads before it writes. */
        operand_use use;
        for (uint32_t i = operand_count(instruction); i-- > 0;)
            if (describe_use(c->u, instruction, i, &use) &&
                !is_real_address(g->function, LLVMGetOperand(instruction, i)))
                guard_operand(g, instruction, i, use);
    }
}

void guard_function(checker *c, LLVMValueRef function)
{
    guarded g = {c, function, NULL};
    FOR_EACH_INSTRUCTION (instruction, function)
        guard_instruction(&g, instruction);
}
