/* types.c: what a kernel's parameter types are, down to their sizes. */
#include "compiler.h"

#include <llvm-c/Target.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PROBE_NAME "__krt_type_%zu"

static const struct {
    const char *name;
    krt_type type;
    unsigned bytes;
} scalars[] = {
    {"char", KRT_TYPE_CHAR, 1},
    {"uchar", KRT_TYPE_UCHAR, 1},
    {"short", KRT_TYPE_SHORT, 2},
    {"ushort", KRT_TYPE_USHORT, 2},
    {"int", KRT_TYPE_INT, 4},
    {"uint", KRT_TYPE_UINT, 4},
    {"long", KRT_TYPE_LONG, 8},
    {"ulong", KRT_TYPE_ULONG, 8},
    {"half", KRT_TYPE_HALF, 2},
    {"float", KRT_TYPE_FLOAT, 4},
    {"double", KRT_TYPE_DOUBLE, 8},
    {"void", KRT_TYPE_VOID, 0},
    {"sampler_t", KRT_TYPE_SAMPLER, 0},
    {"image1d_t", KRT_TYPE_IMAGE, 0},
    {"image1d_array_t", KRT_TYPE_IMAGE, 0},
    {"image1d_buffer_t", KRT_TYPE_IMAGE, 0},
    {"image2d_t", KRT_TYPE_IMAGE, 0},
    {"image2d_array_t", KRT_TYPE_IMAGE, 0},
    {"image3d_t", KRT_TYPE_IMAGE, 0},
};

bool describe_named_type(const char *name, image_parameter *parameter)
{
    static const struct {
        const char *suffix;
        unsigned lanes, stored_lanes;
    } widths[] = {{"", 1, 1}, {"2", 2, 2}, {"3", 3, 4}, {"4", 4, 4}, {"8", 8, 8}, {"16", 16, 16}};
    for (size_t i = 0; i < sizeof scalars / sizeof *scalars; i++) {
        const size_t length = strlen(scalars[i].name);
        for (size_t j = 0; j < sizeof widths / sizeof *widths; j++) {
            if (strncmp(name, scalars[i].name, length) == 0 && strcmp(name + length, widths[j].suffix) == 0) {
                parameter->type = scalars[i].type;
                parameter->lanes = widths[j].lanes;
                parameter->bytes = (uint64_t)scalars[i].bytes * widths[j].stored_lanes;
                return true;
            }
        }
    }
    return false;
}

void describe_stored_type(LLVMModuleRef module, LLVMTypeRef type, image_parameter *parameter)
{
    parameter->bytes = LLVMABISizeOfType(LLVMGetModuleDataLayout(module), type);
    parameter->type = KRT_TYPE_STRUCT;
    for (size_t i = 0; LLVMGetTypeKind(type) == LLVMIntegerTypeKind && scalars[i].type <= KRT_TYPE_LONG; i += 2)
        if (scalars[i].bytes == parameter->bytes)
            parameter->type = scalars[i].type;
}

/* LLVM's pointers do not say what they point to. A type that has no size, or no name, stays unknown. */
message_kind probe_types(message_field source, message_field options, krt_text *image)
{
    const image_header *header = (const image_header *)image->data;
    image_parameter *parameters =
        (image_parameter *)(image->data + sizeof *header + header->kernel_count * sizeof(image_kernel));
    krt_text probe = {}, bitcode = {}, log = {};
    for (size_t i = 0; i < header->parameter_count; i++) {
        const char *name = image->data + parameters[i].resolved_name;
        if (parameters[i].type != KRT_TYPE_UNKNOWN || strchr(name, '('))
            continue;
        if (!probe.length)
            krt_text_append(&probe, source.data, source.size);
        krt_text_printf(&probe, "\n\n__constant __typeof__(%s) " PROBE_NAME " = {0};", name, i);
    }
    message_kind outcome = probe.failed ? REPLY_NO_MEMORY : REPLY_BAD_SOURCE;
    if (probe.length && !probe.failed)
        outcome = run_clang(text_field(&probe), options, true, &bitcode, &log);
    if (outcome == REPLY_DONE) {
        LLVMModuleRef module = read_module(text_field(&bitcode));
        for (size_t i = 0; i < header->parameter_count; i++) {
            char name[sizeof PROBE_NAME + 20];
            snprintf(name, sizeof name, PROBE_NAME, i);
            LLVMValueRef variable = LLVMGetNamedGlobal(module, name);
            if (variable)
                describe_stored_type(module, LLVMGlobalGetValueType(variable), &parameters[i]);
        }
        LLVMContextDispose(LLVMGetModuleContext(module));
    }
    krt_text_free(&probe);
    krt_text_free(&bitcode);
    krt_text_free(&log);
    return outcome == REPLY_BAD_SOURCE ? REPLY_DONE : outcome;
}
