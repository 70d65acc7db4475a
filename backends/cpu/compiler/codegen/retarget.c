/*
 * retarget.c: turn clang's module for nvptx64 into one for the CPU, with a single kernel in it.
 *
 * Leaves: only the kernel and protected variables visible; C calling conventions; no byval, since each function
 *         copies such a struct itself; no promise that host memory is aligned beyond its elements.
 */
#include "passes.h"

#include <llvm-c/Comdat.h>

#include <string.h>

/* No instruction that LLVM picks needs more, until a vector is said to be aligned. */
#define TRUSTED_ALIGNMENT 8u

static bool points_to_host_memory(LLVMValueRef value)
{
    return has_kind(LLVMTypeOf(value), LLVMPointerTypeKind) &&
           (space_of(value) == SPACE_GLOBAL || space_of(value) == SPACE_CONSTANT);
}

static void retarget_call(unit *u, LLVMValueRef call)
{
    LLVMSetInstructionCallConv(call, LLVMCCallConv);
    remove_attribute(call, ON_FUNCTION, "convergent");
    for (uint32_t i = 0; i < LLVMGetNumArgOperands(call); i++) {
        remove_attribute(call, i + 1, "byval");
        remove_attribute(call, i + 1, "noundef");
        LLVMAttributeRef alignment = LLVMGetCallSiteEnumAttribute(call, i + 1, attribute_kind("align"));
        if (alignment && points_to_host_memory(LLVMGetOperand(call, i)) &&
            LLVMGetEnumAttributeValue(alignment) > TRUSTED_ALIGNMENT) {
            remove_attribute(call, i + 1, "align");
            LLVMAddCallSiteAttribute(call, i + 1,
                                     LLVMCreateEnumAttribute(u->context, attribute_kind("align"), TRUSTED_ALIGNMENT));
        }
    }
    remove_attribute(call, LLVMAttributeReturnIndex, "noundef");
}

/* Returns the struct's type. LLVM drops the copy again where the function only reads it. */
static LLVMTypeRef copy_by_value_parameter(unit *u, LLVMValueRef function, uint32_t index)
{
    LLVMAttributeRef by_value = LLVMGetEnumAttributeAtIndex(function, index + 1, attribute_kind("byval"));
    if (!by_value)
        return NULL;
    LLVMTypeRef type = LLVMGetTypeAttributeValue(by_value);
    LLVMValueRef parameter = LLVMGetParam(function, index);
    LLVMAttributeRef stated = LLVMGetEnumAttributeAtIndex(function, index + 1, attribute_kind("align"));
    const uint32_t alignment =
        stated ? (uint32_t)LLVMGetEnumAttributeValue(stated) : LLVMABIAlignmentOfType(u->layout, type);

    position_at_start(u, function);
    LLVMValueRef copy = new_variable(u, type);
    LLVMSetAlignment(copy, alignment);
    LLVMReplaceAllUsesWith(parameter, copy);
    LLVMBuildMemCpy(u->builder, copy, alignment, parameter, alignment, integer(u->i64, (int64_t)size_of(u, type)));

    remove_attribute(function, index + 1, "byval");
    remove_attribute(function, index + 1, "readnone");
    remove_attribute(function, index + 1, "writeonly");
    add_attribute(u, function, index + 1, "readonly", 0);
    add_attribute(u, function, index + 1, "noalias", 0);
    add_attribute(u, function, index + 1, "dereferenceable", size_of(u, type));
    return type;
}

static void retarget_function(unit *u, kernel *k, LLVMValueRef function)
{
    if (LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv)
        remove_attribute(function, ON_FUNCTION, "noinline");
    LLVMSetFunctionCallConv(function, LLVMCCallConv);
    if (LLVMIsDeclaration(function))
        return;
    LLVMSetLinkage(function, function == k->function ? LLVMExternalLinkage : LLVMInternalLinkage);
    LLVMSetComdat(function, NULL);
    set_target_attributes(u, function);
    remove_attribute(function, ON_FUNCTION, "optnone");
    /* These would reach the built-ins once inlined. The user's own instructions carry their flags. */
    static const char *const relaxations[] = {"unsafe-fp-math",          "no-nans-fp-math",     "no-infs-fp-math",
                                              "no-signed-zeros-fp-math", "approx-func-fp-math", "less-precise-fpmad"};
    for (uint32_t i = 0; i < COUNT_OF(relaxations); i++)
        LLVMRemoveStringAttributeAtIndex(function, ON_FUNCTION, relaxations[i], (unsigned)strlen(relaxations[i]));
    remove_attribute(function, ON_FUNCTION, "convergent");
    /* An unspecified value, such as a quotient by zero, may be passed around like any other. */
    remove_attribute(function, LLVMAttributeReturnIndex, "noundef");

    for (uint32_t i = 0; i < LLVMCountParams(function); i++) {
        remove_attribute(function, i + 1, "noundef");
        /* `restrict` would let LLVM keep a value in a register across a barrier. */
        if (k->has_barriers)
            remove_attribute(function, i + 1, "noalias");
        if (points_to_host_memory(LLVMGetParam(function, i)))
            remove_attribute(function, i + 1, "align");
        LLVMTypeRef copied = copy_by_value_parameter(u, function, i);
        if (function == k->function)
            k->value_types[i] = copied;
    }
    FOR_EACH_INSTRUCTION (instruction, function) {
        LLVMValueRef address = address_of(instruction);
        if (LLVMIsACallInst(instruction))
            retarget_call(u, instruction);
        else if (address && points_to_host_memory(address) && LLVMGetAlignment(instruction) > TRUSTED_ALIGNMENT)
            LLVMSetAlignment(instruction, TRUSTED_ALIGNMENT);
    }
}

void retarget(unit *u, kernel *k)
{
    const call_graph graph = build_call_graph(&u->memory, k->function);
    k->has_barriers = ((const call_summary *)map_get(&graph.by_function, k->function))->has_barriers;
    k->value_types = ARENA_NEW(&u->memory, LLVMTypeRef, LLVMCountParams(k->function));

    FOR_EACH_FUNCTION (function, u->module) {
        if (LLVMIsDeclaration(function) || map_get(&graph.by_function, function))
            retarget_function(u, k, function);
        else
            LLVMSetLinkage(function, LLVMInternalLinkage);
    }
    for (LLVMValueRef global = LLVMGetFirstGlobal(u->module); global; global = LLVMGetNextGlobal(global))
        if (!LLVMIsDeclaration(global) && LLVMGetVisibility(global) != LLVMProtectedVisibility &&
            !name_starts_with(global, "llvm."))
            LLVMSetLinkage(global, LLVMInternalLinkage);
    run_passes(u, "globaldce");
}
