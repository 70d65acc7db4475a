/*
 * printf_lower.c: turn each printf call into a call through the hook of printf_abi.h.
 *
 * Each call gets a function of its own that takes the arguments by value and is never inlined, so the vectorizer sees
 * a plain call with side effects and no memory.
 *
 * Needs:  clang's variadic calls.
 * Leaves: no use of printf.
 */
#include "printf_lower.h"

#include "printf_abi.h"

#include <stdio.h>
#include <string.h>

enum {
    CONSTANT_ADDRESS_SPACE = 4
};

typedef struct word_writer {
    LLVMBuilderRef builder;
    LLVMTypeRef word;
    LLVMValueRef words;
    unsigned count;
} word_writer;

static unsigned components_of(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
}

static printf_kind kind_of(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMVectorTypeKind:
        return kind_of(LLVMGetElementType(type));
    case LLVMIntegerTypeKind:
        return PRINTF_INTEGER;
    case LLVMHalfTypeKind:
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind:
        return PRINTF_REAL;
    case LLVMPointerTypeKind:
        return LLVMGetPointerAddressSpace(type) == CONSTANT_ADDRESS_SPACE ? PRINTF_STRING : PRINTF_POINTER;
    default:
        return PRINTF_END;
    }
}

static void put_word(word_writer *writer, LLVMValueRef value)
{
    LLVMValueRef index = LLVMConstInt(writer->word, writer->count++, false);
    LLVMBuildStore(writer->builder, value, LLVMBuildGEP2(writer->builder, writer->word, writer->words, &index, 1, ""));
}

static void put_shape(word_writer *writer, printf_kind kind, unsigned components)
{
    const printf_word word = {.shape = {.kind = kind, .components = components}};
    put_word(writer, LLVMConstInt(writer->word, (uint64_t)word.integer, false));
}

static void put_argument(word_writer *writer, LLVMValueRef argument)
{
    LLVMTypeRef type = LLVMTypeOf(argument);
    const printf_kind kind = kind_of(type);
    const unsigned components = components_of(type);
    put_shape(writer, kind, components);

    for (unsigned i = 0; i < components; i++) {
        LLVMValueRef value = argument;
        if (components > 1)
            value = LLVMBuildExtractElement(writer->builder, argument, LLVMConstInt(writer->word, i, false), "");
        if (kind == PRINTF_INTEGER)
            value = LLVMBuildIntCast2(writer->builder, value, writer->word, true, "");
        else if (kind == PRINTF_REAL)
            value = LLVMBuildFPCast(writer->builder, value, LLVMDoubleTypeInContext(LLVMGetTypeContext(type)), "");
        put_word(writer, value);
    }
}

static void build_body(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef hook)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, function, ""));
    LLVMSetCurrentDebugLocation2(builder, NULL);

    unsigned word_count = 1;
    for (unsigned i = 1; i < LLVMCountParams(function); i++)
        word_count += 1 + components_of(LLVMTypeOf(LLVMGetParam(function, i)));
    word_writer writer = {.builder = builder, .word = LLVMInt64TypeInContext(context)};
    writer.words = LLVMBuildAlloca(builder, LLVMArrayType2(writer.word, word_count), "");
    for (unsigned i = 1; i < LLVMCountParams(function); i++)
        put_argument(&writer, LLVMGetParam(function, i));
    put_shape(&writer, PRINTF_END, 0);

    LLVMValueRef arguments[2] = {LLVMGetParam(function, 0), writer.words};
    LLVMTypeRef types[2] = {LLVMTypeOf(arguments[0]), LLVMTypeOf(arguments[1])};
    LLVMTypeRef hook_type = LLVMFunctionType(LLVMInt32TypeInContext(context), types, 2, false);
    LLVMValueRef callee = LLVMBuildLoad2(builder, LLVMGlobalGetValueType(hook), hook, "");
    LLVMBuildRet(builder, LLVMBuildCall2(builder, hook_type, callee, arguments, 2, ""));
}

static void add_attribute(LLVMValueRef function, const char *name)
{
    const unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(LLVMGetTypeContext(LLVMTypeOf(function)), kind, 0));
}

/* Returns NULL, or why the call cannot be lowered. */
static const char *lower_call(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef hook)
{
    enum {
        MAX_ARGUMENTS = 1024
    };
    LLVMValueRef arguments[MAX_ARGUMENTS];
    LLVMTypeRef types[MAX_ARGUMENTS];
    const unsigned count = LLVMGetNumArgOperands(call);
    if (count == 0 || count > MAX_ARGUMENTS)
        return "printf takes a format and at most 1023 more arguments";
    for (unsigned i = 0; i < count; i++) {
        arguments[i] = LLVMGetOperand(call, i);
        types[i] = LLVMTypeOf(arguments[i]);
        if (kind_of(types[i]) == PRINTF_END)
            return "printf takes only numbers, vectors, strings and pointers";
    }

    LLVMModuleRef module = LLVMGetGlobalParent(hook);
    LLVMTypeRef type = LLVMFunctionType(LLVMTypeOf(call), types, count, false);
    LLVMValueRef function = LLVMAddFunction(module, "printf.call", type);
    add_attribute(function, "noinline");
    add_attribute(function, "cold");
    build_body(builder, function, hook);

    LLVMPositionBuilderBefore(builder, call);
    LLVMReplaceAllUsesWith(call, LLVMBuildCall2(builder, type, function, arguments, count, ""));
    LLVMInstructionEraseFromParent(call);
    return NULL;
}

bool lower_printf(LLVMModuleRef module, char *message, size_t message_bytes)
{
    LLVMValueRef declared = LLVMGetNamedFunction(module, "printf");
    if (!declared || !LLVMIsDeclaration(declared))
        return true;

    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMTypeRef pointer = LLVMPointerTypeInContext(context, 0);
    LLVMValueRef hook = LLVMAddGlobal(module, pointer, PRINTF_HOOK_SYMBOL);
    LLVMSetInitializer(hook, LLVMConstNull(pointer));
    LLVMSetVisibility(hook, LLVMProtectedVisibility);
    LLVMSetExternallyInitialized(hook, true);

    /* OpenCL C has no function pointers, so every use is a call. */
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    const char *problem = NULL;
    while (!problem && LLVMGetFirstUse(declared))
        problem = lower_call(builder, LLVMGetUser(LLVMGetFirstUse(declared)), hook);
    LLVMDisposeBuilder(builder);

    if (problem) {
        (void)snprintf(message, message_bytes, "%s", problem);
        return false;
    }
    LLVMDeleteFunction(declared);
    return true;
}
