/*
 * variables.c: replace each array's address with its object's number.
 *
 * A variable stays as it is if every access to it is plainly in bounds, or is made by the built-in library. Only the
 * program's own allocas have names, and only its own instructions have lines.
 */
#include "checker.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#define FRAME_ALIGNMENT 16u

static LLVMValueRef object_pointer(const checker *c, uint32_t number, LLVMValueRef replaced)
{
    return LLVMConstIntToPtr(LLVMConstInt(c->u->i64, (uint64_t)number << CHECK_OFFSET_BITS, false),
                             LLVMTypeOf(replaced));
}

/* Adds a step's distance. False if that is not known, or a subscript leaves its array. */
static bool add_constant_offset(const unit *u, LLVMValueRef step, uint64_t *offset)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(step);
    for (uint32_t i = 1; i < operand_count(step); i++) {
        int64_t index = 0;
        if (!constant_value(LLVMGetOperand(step, i), &index) ||
            (i > 1 && has_kind(type, LLVMArrayTypeKind) && (uint64_t)index >= LLVMGetArrayLength2(type)))
            return false;
        if (i > 1 && has_kind(type, LLVMStructTypeKind)) {
            *offset += LLVMOffsetOfElement(u->layout, type, (uint32_t)index);
            type = LLVMStructGetTypeAtIndex(type, (uint32_t)index);
        } else {
            type = i > 1 ? LLVMGetElementType(type) : type;
            *offset += (uint64_t)index * size_of(u, type);
        }
    }
    return true;
}

typedef struct reach {
    uint64_t size;
    uint64_t offset;
    bool is_known;
    bool is_librarys;
} reach;

static bool is_safe_use(unit *u, LLVMValueRef user, uint32_t operand, reach at)
{
    operand_use use;
    int64_t bytes = 0;
    if (!describe_use(u, user, operand, &use))
        return calls(user, "llvm.lifetime.") || (at.is_librarys && LLVMIsACallInst(user) && !defined_callee_of(user));
    return at.is_librarys || !LLVMInstructionGetDebugLoc(user) ||
           (at.is_known && constant_value(use.bytes, &bytes) && at.offset <= at.size &&
            (uint64_t)bytes <= at.size - at.offset && at.offset % use.alignment == 0);
}

static bool is_safe(unit *u, LLVMValueRef pointer, reach at)
{
    FOR_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (is_address_step(user)) {
            reach further = at;
            further.is_known &= add_constant_offset(u, user, &further.offset);
            if (!is_safe(u, user, further))
                return false;
            continue;
        }
        if (!LLVMIsAInstruction(user))
            return false;
        for (uint32_t i = 0; i < operand_count(user); i++)
            if (LLVMGetOperand(user, i) == pointer && !is_safe_use(u, user, i, at))
                return false;
    }
    return true;
}

/* clang calls a kernel's variable "kernel.name", and inlining calls an alloca "name.i". */
static uint32_t add_name(checker *c, LLVMValueRef variable)
{
    const char *name = name_of(variable), *dot = strchr(name, '.');
    if (dot && !LLVMIsAAllocaInst(variable))
        name = dot + 1;
    return add_string(c, name, strcspn(name, "."));
}

static void make_object(checker *c, LLVMValueRef variable, LLVMTypeRef type)
{
    unit *u = c->u;
    check_variable added = {
        .bytes = size_of(u, type), .name = add_name(c, variable), .space = space_of_pointer(variable)};
    LLVMValueRef contents = LLVMConstNull(u->pointer);
    if (LLVMIsAAllocaInst(variable)) {
        added.frame_offset = c->table.frame_bytes;
        c->table.frame_bytes += round_up(added.bytes, FRAME_ALIGNMENT);
    } else if (added.space != CHECK_LOCAL) {
        added.space = CHECK_CONSTANT;
        contents = LLVMAddGlobal(u->module, type, "");
        LLVMSetInitializer(contents, LLVMGetInitializer(variable));
        LLVMSetGlobalConstant(contents, true);
        LLVMSetLinkage(contents, LLVMInternalLinkage);
    }
    /* An initializer that ends in zeros has the type of a struct. */
    while (has_kind(type, LLVMArrayTypeKind) || (has_kind(type, LLVMStructTypeKind) && LLVMIsLiteralStruct(type) &&
                                                 LLVMIsPackedStruct(type) && LLVMCountStructElementTypes(type)))
        type = has_kind(type, LLVMArrayTypeKind) ? LLVMGetElementType(type) : LLVMStructGetTypeAtIndex(type, 0);
    added.element_bytes = size_of(u, type);
    LLVMReplaceAllUsesWith(variable, object_pointer(c, object_count(c), variable));
    krt_text_append(&c->variables, &added, sizeof added);
    list_push(&u->memory, &c->constants, contents);
    c->table.variable_count++;
}

static void number_private_variables(checker *c, LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function) {
        if (!LLVMIsAAllocaInst(instruction))
            continue;
        LLVMTypeRef type = LLVMGetAllocatedType(instruction);
        if (!is_safe(c->u, instruction, (reach){size_of(c->u, type), 0, true, !*name_of(instruction)})) {
            make_object(c, instruction, type);
            LLVMInstructionEraseFromParent(instruction);
        }
    }
}

void number_objects(checker *c)
{
    unit *u = c->u;
    for (uint32_t i = 0; i < LLVMCountParams(c->kernel); i++) {
        LLVMValueRef parameter = LLVMGetParam(c->kernel, i);
        if (has_kind(LLVMTypeOf(parameter), LLVMPointerTypeKind) && space_of(parameter) != SPACE_PRIVATE)
            LLVMReplaceAllUsesWith(parameter, object_pointer(c, 1 + i, parameter));
    }
    /* Last first, so as not to meet the copies that this adds. */
    for (LLVMValueRef global = LLVMGetLastGlobal(u->module); global; global = LLVMGetPreviousGlobal(global)) {
        LLVMTypeRef type = LLVMGlobalGetValueType(global);
        if (space_of(global) == SPACE_LOCAL || !is_safe(u, global, (reach){size_of(u, type), 0, true, false}))
            make_object(c, global, type);
    }
    FOR_EACH_FUNCTION (function, u->module)
        number_private_variables(c, function);
    if (object_count(c) > CHECK_MAX_OBJECTS)
        fail(u, "the checker follows at most %u arrays in one kernel; split it", CHECK_MAX_OBJECTS);
}
