/*
 * types.c: what a parameter's type name stands for.
 *
 * Drivers give a typedef or a struct by its own name, and pocl takes any size for it. So a kernel is appended to the
 * source that stores each type's size, and which of the language's own types it equals.
 */
#include "backends/opencl/host/program.h"
#include "backends/opencl/host/work.h"

#include <stdlib.h>
#include <string.h>

#define PROBE_KERNEL "krt_probe_types"

static const struct {
    const char *name;
    size_t bytes;
    const char *extension;
} scalars[] = {
    [KRT_TYPE_CHAR] = {"char", 1, NULL},
    [KRT_TYPE_UCHAR] = {"uchar", 1, NULL},
    [KRT_TYPE_SHORT] = {"short", 2, NULL},
    [KRT_TYPE_USHORT] = {"ushort", 2, NULL},
    [KRT_TYPE_INT] = {"int", 4, NULL},
    [KRT_TYPE_UINT] = {"uint", 4, NULL},
    [KRT_TYPE_LONG] = {"long", 8, NULL},
    [KRT_TYPE_ULONG] = {"ulong", 8, NULL},
    [KRT_TYPE_HALF] = {"half", 2, "cl_khr_fp16"},
    [KRT_TYPE_FLOAT] = {"float", 4, NULL},
    [KRT_TYPE_DOUBLE] = {"double", 8, "cl_khr_fp64"},
};

static const struct {
    const char *suffix;
    unsigned lanes;
} widths[] = {{"", 1}, {"2", 2}, {"3", 3}, {"4", 4}, {"8", 8}, {"16", 16}};

enum {
    WIDTH_COUNT = sizeof widths / sizeof *widths,
    LANE_BITS = 8, /* The probe gives a type as (krt_type << LANE_BITS) + lanes. */
};

bool ocl_builtin_type(const char *name, ocl_entry *entry)
{
    if (strcmp(name, "void") == 0 || strcmp(name, "sampler_t") == 0) {
        entry->type = *name == 'v' ? KRT_TYPE_VOID : KRT_TYPE_SAMPLER;
        return true;
    }
    if (strncmp(name, "image", 5) == 0 && name[5] >= '1' && name[5] <= '3' && strncmp(name + 6, "d_", 2) == 0) {
        entry->type = KRT_TYPE_IMAGE;
        return true;
    }
    const bool is_unsigned = strncmp(name, "unsigned ", 9) == 0;
    name += is_unsigned ? 9 : 0;
    for (unsigned type = KRT_TYPE_CHAR; type <= KRT_TYPE_DOUBLE; type++) {
        const size_t length = strlen(scalars[type].name);
        for (size_t i = 0; i < WIDTH_COUNT && strncmp(name, scalars[type].name, length) == 0; i++)
            if (strcmp(name + length, widths[i].suffix) == 0) {
                entry->type = type + is_unsigned;
                entry->lanes = widths[i].lanes;
                entry->bytes = scalars[type].bytes * (entry->lanes == 3 ? 4 : entry->lanes);
                return true;
            }
    }
    return false;
}

typedef enum question {
    ASK_SIZE = 1,
    ASK_TYPE = 2, /* Takes an extension that only compilers in the line of GCC and clang have. */
} question;

/* The first entry with each type name that needs a probe, and two answers for each. */
typedef struct survey {
    ocl_device *device;
    const krt_source *source;
    const char **names;
    cl_ulong *answers;
    size_t count;
} survey;

static void write_macros(krt_text *text)
{
    krt_text_add(text, "#define KRT_IS(T, U, code) __builtin_types_compatible_p(T, U) * (code)\n");
    for (unsigned type = KRT_TYPE_CHAR; type <= KRT_TYPE_DOUBLE; type++) {
        const char *extension = scalars[type].extension;
        const char *name = scalars[type].name;
        if (extension)
            krt_text_printf(text, "#ifndef %s\n#define KRT_IS_%s(T) 0\n#else\n#pragma OPENCL EXTENSION %s : enable\n",
                            extension, name, extension);
        krt_text_printf(text, "#define KRT_IS_%s(T) 0", name);
        for (size_t i = 0; i < WIDTH_COUNT; i++)
            krt_text_printf(text, " | KRT_IS(T, %s%s, %u)", name, widths[i].suffix,
                            (type << LANE_BITS) + widths[i].lanes);
        krt_text_add(text, extension ? "\n#endif\n" : "\n");
    }
    krt_text_printf(
        text, "#define KRT_TYPE_OF(T) KRT_IS(T, signed char, %u) | KRT_IS(T, void, %u) | KRT_IS(T, sampler_t, %u)",
        (KRT_TYPE_CHAR << LANE_BITS) + 1, (KRT_TYPE_VOID << LANE_BITS) + 1, (KRT_TYPE_SAMPLER << LANE_BITS) + 1);
    for (unsigned type = KRT_TYPE_CHAR; type <= KRT_TYPE_DOUBLE; type++)
        krt_text_printf(text, " | KRT_IS_%s(T)", scalars[type].name);
    krt_text_add(text, "\n");
}

static void write_probe(const survey *asked, size_t first, size_t count, unsigned questions, krt_text *text)
{
    for (size_t i = 0; i < count; i++)
        krt_text_printf(text, "typedef %s krt_type_%zu;\n", asked->names[first + i], i);
    /* After the typedefs, which need them: a source may say "#define float double". */
    for (unsigned type = KRT_TYPE_CHAR; type <= KRT_TYPE_DOUBLE; type++)
        for (size_t i = 0; i < WIDTH_COUNT; i++)
            krt_text_printf(text, "#undef %s%s\n", scalars[type].name, widths[i].suffix);
    write_macros(text);
    krt_text_add(text, "__kernel void " PROBE_KERNEL "(__global ulong *krt_out)\n{\n");
    for (size_t i = 0; i < count; i++) {
        if (questions & ASK_SIZE)
            krt_text_printf(text, "krt_out[%zu] = sizeof(krt_type_%zu);\n", 2 * i, i);
        /* 1 is "none of them", which differs from "not asked". */
        if (questions & ASK_TYPE)
            krt_text_printf(text, "krt_out[%zu] = 1 + (KRT_TYPE_OF(krt_type_%zu));\n", 2 * i + 1, i);
    }
    krt_text_add(text, "}\n");
}

static krt_status run_probe(ocl_device *device, cl_program handle, cl_ulong *answers, size_t count)
{
    cl_int code = CL_SUCCESS;
    const ocl_program program = {.alignment = sizeof *answers};
    ocl_kernel kernel = {
        .program = &program, .name = PROBE_KERNEL, .sure_group_items = 1, .lock = PTHREAD_MUTEX_INITIALIZER};
    kernel.handle = cl.clCreateKernel(handle, PROBE_KERNEL, &code);
    if (code)
        return ocl_driver_failed(device, "looking into a kernel's parameter types", code);
    const krt_memory memory = {
        .host = answers, .bytes = 2 * count * sizeof *answers, .written = true, .copy_in = true, .copy_out = true};
    const krt_launch launch = {.range = krt_with_local(krt_range1(1), 1, 1, 1),
                               .bindings = &(krt_binding){.kind = KRT_BIND_MEMORY},
                               .binding_count = 1,
                               .memories = &memory,
                               .memory_count = 1};
    const krt_status status = ocl_launch(device, &kernel, &launch, &(krt_completion){.waited = true});
    cl.clReleaseKernel(kernel.handle);
    return status;
}

static krt_status ask(const survey *asked, size_t first, size_t count, unsigned questions, bool *answered)
{
    krt_text text = {};
    write_probe(asked, first, count, questions, &text);
    krt_source quiet = *asked->source;
    char *options = krt_format("%s -w", quiet.options); /* Outweighs -Werror. */
    quiet.options = options;
    cl_program program = NULL;
    const cl_int code = text.failed || !options ? CL_OUT_OF_HOST_MEMORY
                                                : ocl_compile(asked->device, &quiet, OCL_BARE, text.data, &program);
    *answered = !code;
    krt_status status = KRT_OK;
    if (!code)
        status = run_probe(asked->device, program, asked->answers + 2 * first, count);
    else if (code != CL_BUILD_PROGRAM_FAILURE)
        status = ocl_driver_failed(asked->device, "looking into a kernel's parameter types", code);
    if (program)
        cl.clReleaseProgram(program);
    free(options);
    krt_text_free(&text);
    return status;
}

/* One build normally settles all. An incomplete or nameless type spoils it, and then each is asked alone. */
static krt_status ask_all(const survey *asked)
{
    static const unsigned attempts[] = {ASK_SIZE | ASK_TYPE, ASK_SIZE, ASK_TYPE};
    bool all = false;
    krt_status status = ask(asked, 0, asked->count, ASK_SIZE | ASK_TYPE, &all);
    for (size_t i = 0; !all && i < asked->count; i++) {
        bool answered = false;
        for (size_t attempt = asked->count == 1; !status && !answered && attempt < 3; attempt++)
            status = ask(asked, i, 1, attempts[attempt], &answered);
    }
    return status;
}

static size_t position(const survey *asked, const char *name)
{
    size_t i = 0;
    while (i < asked->count && strcmp(asked->names[i], name) != 0)
        i++;
    return i;
}

static void apply(const cl_ulong answers[2], ocl_entry *entry)
{
    const cl_ulong code = answers[1] - 1;
    if (answers[1] > 1 && code >> LANE_BITS <= KRT_TYPE_SAMPLER) {
        entry->type = (uint32_t)(code >> LANE_BITS);
        entry->lanes = (uint32_t)(code % (1U << LANE_BITS));
    } else if (answers[1] == 1 && answers[0]) {
        entry->type = KRT_TYPE_STRUCT;
    }
    entry->bytes = entry->type == KRT_TYPE_VOID ? 0 : answers[0];
}

krt_status ocl_probe_types(ocl_device *device, const krt_source *source, ocl_catalog *catalog)
{
    ocl_entry *entries = ocl_entries(catalog);
    const size_t count = ocl_entry_count(catalog);
    survey asked = {device, source, (const char **)calloc(count + 1, sizeof(char *)),
                    calloc(count + 1, sizeof(cl_ulong[2])), 0};
    krt_status status = KRT_OK;
    if (asked.names && asked.answers) {
        for (size_t i = 0; i < count; i++) {
            const char *name = catalog->strings.data + entries[i].type_name;
            if (entries[i].needs_probe && position(&asked, name) == asked.count)
                asked.names[asked.count++] = name;
        }
        status = asked.count ? ask_all(&asked) : KRT_OK;
        for (size_t i = 0; i < count; i++)
            if (entries[i].needs_probe)
                apply(asked.answers + 2 * position(&asked, catalog->strings.data + entries[i].type_name), &entries[i]);
    } else {
        status = ocl_no_memory("looking into a kernel's parameter types");
    }
    free((void *)asked.names);
    free(asked.answers);
    return status;
}
