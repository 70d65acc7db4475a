#include "link.h"

#include "pack.h"
#include "printf_lower.h"

#include <llvm-c/Linker.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const pack_entry *entry_for(const char *symbol)
{
    uint32_t low = 0;
    uint32_t high = builtins_pack->count;
    while (high - low > 1) {
        const uint32_t middle = low + (high - low) / 2;
        if (strcmp(builtins_pack->entries[middle].first_symbol, symbol) <= 0)
            low = middle;
        else
            high = middle;
    }
    return &builtins_pack->entries[low];
}

static bool is_defined(LLVMModuleRef module, const char *symbol)
{
    LLVMValueRef function = LLVMGetNamedFunction(module, symbol);
    return function && !LLVMIsDeclaration(function);
}

static bool pull(LLVMModuleRef gathered, const char *symbol)
{
    if (is_defined(gathered, symbol))
        return true;
    const pack_entry *entry = entry_for(symbol);
    const char *modules = (const char *)&builtins_pack->entries[builtins_pack->count];
    pack_want(gathered, symbol);
    return pack_pull(gathered, modules + entry->offset, entry->bytes) && is_defined(gathered, symbol);
}

static bool report_undefined(const char *kind, const char *symbol, char *message, size_t message_bytes)
{
    char *name = NULL;
    const size_t mangled_length = strncmp(symbol, "_Z", 2) == 0 ? strtoul(symbol + 2, &name, 10) : 0;
    const char *shown = mangled_length ? name : symbol;
    (void)snprintf(message, message_bytes, "the %s '%.*s' is used, but is neither defined nor built into OpenCL C 1.2",
                   kind, (int)strnlen(shown, mangled_length ? mangled_length : message_bytes), shown);
    return false;
}

static bool is_missing(LLVMValueRef global)
{
    return LLVMIsDeclaration(global) && LLVMGetFirstUse(global);
}

/* This also keeps the body of a C99 `inline` function, and lets a program reuse any name of the library's. */
static void internalize(LLVMModuleRef module)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function) && LLVMGetFunctionCallConv(function) != LLVMSPIRKERNELCallConv)
            LLVMSetLinkage(function, LLVMInternalLinkage);
    for (LLVMValueRef variable = LLVMGetFirstGlobal(module); variable; variable = LLVMGetNextGlobal(variable))
        if (!LLVMIsDeclaration(variable) && LLVMIsGlobalConstant(variable) &&
            LLVMGetLinkage(variable) != LLVMPrivateLinkage)
            LLVMSetLinkage(variable, LLVMInternalLinkage);
}

bool builtins_link(LLVMModuleRef module, builtins_provided *provided, char *message, size_t message_bytes)
{
    for (LLVMValueRef variable = LLVMGetFirstGlobal(module); variable; variable = LLVMGetNextGlobal(variable))
        if (is_missing(variable))
            return report_undefined("variable", pack_symbol(variable), message, message_bytes);
    if (!lower_printf(module, message, message_bytes))
        return false;
    internalize(module);

    /* Each link walks all of its destination, so gather in a small module and link into the program once. */
    LLVMModuleRef gathered = LLVMModuleCreateWithNameInContext("built-ins", LLVMGetModuleContext(module));
    LLVMSetDataLayout(gathered, LLVMGetDataLayoutStr(module));
    LLVMSetTarget(gathered, LLVMGetTarget(module));
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function)) {
        const char *symbol = pack_symbol(function);
        if (is_missing(function) && !LLVMGetIntrinsicID(function) && !provided(symbol) && !pull(gathered, symbol)) {
            LLVMDisposeModule(gathered);
            return report_undefined("function", symbol, message, message_bytes);
        }
    }
    if (LLVMLinkModules2(module, gathered)) {
        (void)snprintf(message, message_bytes, "the program does not link with the built-in functions");
        return false;
    }
    internalize(module);
    return true;
}
