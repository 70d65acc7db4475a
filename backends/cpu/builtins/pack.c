#include "pack.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>

void pack_want(LLVMModuleRef module, const char *symbol)
{
    /* The linker replaces a declaration whatever its type. */
    LLVMTypeRef any_type = LLVMFunctionType(LLVMVoidTypeInContext(LLVMGetModuleContext(module)), NULL, 0, false);
    if (!LLVMGetNamedFunction(module, symbol))
        LLVMAddFunction(module, symbol, any_type);
}

bool pack_pull(LLVMModuleRef module, const char *bitcode, size_t bytes)
{
    /* The lazy module takes over the buffer, and the linker takes over the module. */
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(bitcode, bytes, "built-ins", false);
    LLVMModuleRef source = NULL;
    return !LLVMGetBitcodeModuleInContext2(LLVMGetModuleContext(module), buffer, &source) &&
           !LLVMLinkModules2(module, source);
}

const char *pack_symbol(LLVMValueRef value)
{
    size_t length = 0;
    return LLVMGetValueName2(value, &length);
}
