#include "scalar_form.h"

#include "components.h"

#include <llvm-c/Linker.h>
#include <stdio.h>
#include <string.h>

#define MAX_SCALAR_OPERATIONS 2000u

/* A second copy of printf's hook, or of the checker's, would never be set. */
static bool exports_variables(const unit *u)
{
    for (LLVMValueRef global = LLVMGetFirstGlobal(u->module); global; global = LLVMGetNextGlobal(global))
        if (LLVMGetVisibility(global) == LLVMProtectedVisibility)
            return true;
    return false;
}

/* LLVM could then round the two forms differently, and results would change from run to run. */
static bool has_fast_math(LLVMValueRef instruction)
{
    return LLVMCanValueUseFastMathFlags(instruction) && LLVMGetFastMathFlags(instruction);
}

/* Code that shares local memory without a barrier may get by in lockstep, and should not fail only now and then. */
static bool touches_local_memory(LLVMValueRef instruction)
{
    return address_of(instruction) && space_of(address_of(instruction)) == SPACE_LOCAL;
}

bool can_have_two_forms(const unit *u, const kernel *k)
{
    if (u->variant.lanes || (u->variant.facts & KRT_CPU_FEW_ITEMS) || k->has_barriers || exports_variables(u))
        return false;
    uint64_t operations = 0;
    FOR_EACH_FUNCTION (function, u->module) {
        if (LLVMIsDeclaration(function))
            continue;
        FOR_EACH_INSTRUCTION (instruction, function) {
            if (has_fast_math(instruction) || touches_local_memory(instruction))
                return false;
            operations += LLVMIsABinaryOperator(instruction) ? component_count(LLVMTypeOf(instruction)) : 1;
        }
    }
    return operations <= MAX_SCALAR_OPERATIONS;
}

void begin_scalar_form(const unit *u, const kernel *k, scalar_form *form)
{
    *form = (scalar_form){
        .u = {.layout = u->layout, .target = u->target, .variant = u->variant, .message = form->message}, .k = *k};
    open_unit(&form->u, LLVMCloneModule(u->module));
    form->k.function = LLVMGetNamedFunction(form->u.module, name_of(k->function));
}

static void join_messages(unit *u, const scalar_form *form)
{
    char own[CODEGEN_MESSAGE_BYTES];
    memcpy(own, u->message, sizeof own);
    if (u->is_rival)
        (void)snprintf(u->message, CODEGEN_MESSAGE_BYTES, "%.200s; or if that is slower, %.200s", form->message, own);
    else
        (void)snprintf(u->message, CODEGEN_MESSAGE_BYTES, "%.200s; or if that is slower, one work-item at a time", own);
}

void end_scalar_form(unit *u, scalar_form *form, bool kept)
{
    close_unit(&form->u);
    if (form->u.failed)
        fail(u, "%s", form->message);
    if (!kept || u->failed)
        LLVMDisposeModule(form->u.module);
    else if (LLVMLinkModules2(u->module, form->u.module))
        fail(u,
             "KRT's compiler could not join two forms of the kernel, which is a bug in KRT; KRT_CPU_LANES=1 avoids it");
    else
        join_messages(u, form);
}
