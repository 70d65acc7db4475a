/* instrument.c: the order of the passes that add checks, and the table that tells the backend what they mean. */
#include "instrument.h"

#include "checker.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Linker.h>
#include <stdlib.h>
#include <string.h>

alignas(16) static const unsigned char guards_bitcode[] = {
#embed GUARDS_PATH
};

bool wants_checks(LLVMModuleRef module)
{
    return LLVMGetNamedMetadataNumOperands(module, "llvm.dbg.cu") > 0;
}

uint32_t add_string(checker *c, const char *text, size_t length)
{
    const size_t offset = c->strings.length;
    krt_text_append(&c->strings, text, length);
    krt_text_append(&c->strings, "", 1);
    return (uint32_t)offset;
}

uint32_t object_count(const checker *c)
{
    return 1 + LLVMCountParams(c->kernel) + c->table.variable_count;
}

/* A struct that is passed by value becomes a variable like any other. */
static void copy_struct_parameters(unit *u, LLVMValueRef function)
{
    for (uint32_t i = 0; i < LLVMCountParams(function); i++) {
        LLVMAttributeRef by_value = LLVMGetEnumAttributeAtIndex(function, i + 1, attribute_kind("byval"));
        if (!by_value)
            continue;
        LLVMValueRef parameter = LLVMGetParam(function, i);
        LLVMTypeRef type = LLVMGetTypeAttributeValue(by_value);
        position_at_start(u, function);
        LLVMValueRef copy = LLVMBuildAlloca(u->builder, type, "");
        LLVMSetAlignment(copy, KRT_CPU_SCRATCH_ALIGNMENT);
        LLVMReplaceAllUsesWith(parameter, copy);
        LLVMBuildMemCpy(u->builder, copy, 1, parameter, 1, integer(u->i64, (int64_t)size_of(u, type)));
        char *name = krt_format("%s.copy", name_of(parameter));
        if (!name)
            abort();
        LLVMSetValueName2(copy, name, strlen(name));
        free(name);
    }
}

/* LLVM could drop a guard that depends on a variable that was never set. */
static void zero_scalar_variables(unit *u, LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function) {
        LLVMTypeRef type = LLVMIsAAllocaInst(instruction) ? LLVMGetAllocatedType(instruction) : NULL;
        if (type && !has_kind(type, LLVMArrayTypeKind) && !has_kind(type, LLVMStructTypeKind)) {
            position_after(u, instruction);
            LLVMBuildStore(u->builder, LLVMConstNull(type), instruction);
        }
    }
}

static bool takes_pointer(LLVMValueRef function)
{
    for (uint32_t i = 0; i < LLVMCountParams(function); i++)
        if (has_kind(LLVMTypeOf(LLVMGetParam(function, i)), LLVMPointerTypeKind))
            return true;
    return false;
}

/* Inlining gives a built-in's accesses the line of its call, and each path to a barrier its own site. */
static void prepare_functions(checker *c)
{
    unit *u = c->u;
    const call_graph graph = build_call_graph(&u->memory, c->kernel);
    FOR_EACH_FUNCTION (function, u->module) {
        const call_summary *summary = map_get(&graph.by_function, function);
        if (function == c->kernel)
            c->table.has_barriers = summary->has_barriers;
        else if (!LLVMIsDeclaration(function))
            LLVMSetLinkage(function, LLVMInternalLinkage);
        if (!summary)
            continue;
        const bool is_programs = LLVMGetSubprogram(function) != NULL;
        if (summary->has_barriers ||
            (!is_programs && takes_pointer(function) && !has_attribute(function, ON_FUNCTION, "noinline"))) {
            remove_attribute(function, ON_FUNCTION, "noinline");
            remove_attribute(function, ON_FUNCTION, "optnone");
            add_attribute(u, function, ON_FUNCTION, "alwaysinline", 0);
        }
        if (is_programs) {
            zero_vector_padding(u, function);
            zero_scalar_variables(u, function);
            copy_struct_parameters(u, function);
        }
    }
    run_passes(u, "globaldce,function(mem2reg)");
    FOR_EACH_FUNCTION (function, u->module)
        narrow_vector_loads(u, function);
    run_passes(u, "always-inline,globaldce,function(mem2reg)");
}

static LLVMValueRef export_variable(unit *u, const char *symbol, LLVMValueRef value)
{
    LLVMValueRef global = LLVMAddGlobal(u->module, LLVMTypeOf(value), symbol);
    LLVMSetInitializer(global, value);
    LLVMSetVisibility(global, LLVMProtectedVisibility);
    LLVMSetAlignment(global, KRT_CPU_SCRATCH_ALIGNMENT);
    return global;
}

static void link_guards(checker *c)
{
    unit *u = c->u;
    export_variable(u, CHECK_OBJECTS_SYMBOL,
                    LLVMConstNull(LLVMArrayType2(u->i8, object_count(c) * sizeof(check_object))));
    LLVMMemoryBufferRef bitcode =
        LLVMCreateMemoryBufferWithMemoryRange((const char *)guards_bitcode, sizeof guards_bitcode, "guards", false);
    LLVMModuleRef guards = NULL;
    if (LLVMParseBitcodeInContext2(u->context, bitcode, &guards) || LLVMLinkModules2(u->module, guards))
        fail(u, "the checker's own code does not link, which is a bug in KRT");
    LLVMDisposeMemoryBuffer(bitcode);
}

static void export_table(checker *c)
{
    unit *u = c->u;
    if (c->variables.failed || c->sites.failed || c->strings.failed) {
        fail(u, "out of memory for the checker's table");
        return;
    }
    const size_t strings = sizeof c->table + c->variables.length + c->sites.length;
    for (uint32_t i = 0; i < c->table.variable_count; i++)
        ((check_variable *)c->variables.data)[i].name += (uint32_t)strings;
    for (uint32_t i = 0; i < c->table.site_count; i++)
        ((check_site *)c->sites.data)[i].file += (uint32_t)strings;
    char *bytes = ARENA_NEW(&u->memory, char, strings + c->strings.length);
    char *end = mempcpy(bytes, &c->table, sizeof c->table);
    end = mempcpy(end, krt_text_string(&c->variables), c->variables.length);
    end = mempcpy(end, krt_text_string(&c->sites), c->sites.length);
    end = mempcpy(end, krt_text_string(&c->strings), c->strings.length);
    export_variable(u, CHECK_TABLE_SYMBOL, LLVMConstStringInContext2(u->context, bytes, (size_t)(end - bytes), false));
    list_push(&u->memory, &c->constants, LLVMConstNull(u->pointer));
    export_variable(u, CHECK_CONSTANTS_SYMBOL,
                    LLVMConstArray2(u->pointer, (LLVMValueRef *)c->constants.items, c->constants.count));
}

static void add_checks(checker *c)
{
    unit *u = c->u;
    narrow_vector_stores(u, NULL);
    prepare_functions(c);
    number_objects(c);
    const call_graph graph = build_call_graph(&u->memory, c->kernel);
    link_guards(c);
    if (u->failed)
        return;
    krt_text_append(&c->sites, &(check_site){}, sizeof(check_site));
    c->table.site_count = 1;
    for (uint32_t i = 0; i < graph.callees_first.count; i++)
        guard_function(c, ((const call_summary *)graph.callees_first.items[i])->function);
    export_table(c);
    LLVMStripModuleDebugInfo(u->module);
    /* One thread runs every work-item. */
    run_passes(u, "function(lower-atomic)");
}

bool instrument_kernel(LLVMValueRef function, char message[CODEGEN_MESSAGE_BYTES])
{
    unit u = {.message = message};
    checker c = {.u = &u, .kernel = function};
    if (!codegen_inspect(function, &c.facts, message))
        return false;
    open_unit(&u, LLVMGetGlobalParent(function));
    u.layout = LLVMGetModuleDataLayout(u.module);
    add_checks(&c);
    krt_text_free(&c.variables);
    krt_text_free(&c.sites);
    krt_text_free(&c.strings);
    close_unit(&u);
    return !u.failed;
}
