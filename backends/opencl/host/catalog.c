/* catalog.c: lists a program's kernels and their parameters, from the driver's word or else from the source. */
#include "backends/opencl/host/program.h"

#include <stdlib.h>
#include <string.h>

bool ocl_describes_arguments(const ocl_device *device)
{
    return device->facts->version >= 12 && cl.clGetKernelArgInfo;
}

static uint32_t add_string(ocl_catalog *catalog, const char *string)
{
    const size_t offset = catalog->strings.length;
    krt_text_append(&catalog->strings, string, strlen(string) + 1);
    return (uint32_t)offset;
}

static void add_parameter(ocl_catalog *catalog, ocl_entry entry, const char *name, const char *type_name)
{
    entry.name = add_string(catalog, name);
    entry.type_name = add_string(catalog, type_name);
    entry.is_const |= entry.space == KRT_SPACE_CONSTANT;
    entry.lanes = 1;
    if (!entry.needs_probe && !entry.type && *type_name)
        entry.needs_probe = !ocl_builtin_type(type_name, &entry);
    krt_text_append(&catalog->entries, &entry, sizeof entry);
}

/* A negative index asks about the kernel itself. */
static cl_int ask(cl_kernel kernel, long index, cl_uint key, size_t bytes, void *value, size_t *needed)
{
    return index < 0 ? cl.clGetKernelInfo(kernel, key, bytes, value, needed)
                     : cl.clGetKernelArgInfo(kernel, (cl_uint)index, key, bytes, value, needed);
}

/* The caller frees `*text`. */
static cl_int ask_text(cl_kernel kernel, long index, cl_uint key, char **text)
{
    size_t bytes = 0;
    const cl_int status = ask(kernel, index, key, 0, NULL, &bytes);
    if (status)
        return status;
    *text = calloc(1, bytes + 1);
    return *text ? ask(kernel, index, key, bytes, *text, NULL) : CL_OUT_OF_HOST_MEMORY;
}

/* ---- OpenCL 1.2 and later ---- */

static krt_space space_of(cl_kernel_arg_address_qualifier qualifier)
{
    switch (qualifier) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL:
        return KRT_SPACE_GLOBAL;
    case CL_KERNEL_ARG_ADDRESS_CONSTANT:
        return KRT_SPACE_CONSTANT;
    case CL_KERNEL_ARG_ADDRESS_LOCAL:
        return KRT_SPACE_LOCAL;
    default:
        return KRT_SPACE_VALUE;
    }
}

static void drop_last_star(char *type_name)
{
    size_t length = strlen(type_name);
    length -= length && type_name[length - 1] == '*';
    while (length && type_name[length - 1] == ' ')
        length--;
    type_name[length] = '\0';
}

static cl_int add_described(ocl_catalog *catalog, cl_kernel kernel, cl_uint index)
{
    cl_kernel_arg_address_qualifier address = 0;
    cl_kernel_arg_access_qualifier access = CL_KERNEL_ARG_ACCESS_NONE;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    char *name = NULL;
    char *type_name = NULL;
    cl_int status = ask(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof address, &address, NULL);
    status = status ? status : ask(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access, NULL);
    status = status ? status : ask(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers, NULL);
    status = status ? status : ask_text(kernel, index, CL_KERNEL_ARG_NAME, &name);
    status = status ? status : ask_text(kernel, index, CL_KERNEL_ARG_TYPE_NAME, &type_name);
    if (!status) {
        ocl_entry entry = {.space = space_of(address), .is_const = (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0};
        /* Whatever its typedef is called, only an image has an access qualifier. */
        if (access != CL_KERNEL_ARG_ACCESS_NONE && !strchr(type_name, '*'))
            entry.type = KRT_TYPE_IMAGE;
        drop_last_star(type_name);
        add_parameter(catalog, entry, name, type_name);
    }
    free(name);
    free(type_name);
    return status;
}

/* ---- Drivers that describe nothing ---- */

/* By what clSetKernelArg must accept: NULL of any size for local memory, and of a handle's size for a buffer. */
static cl_int find_space(cl_kernel kernel, cl_uint index, krt_space *space)
{
    cl_mem none = NULL;
    const cl_int as_local = cl.clSetKernelArg(kernel, index, 3, NULL);
    const cl_int as_buffer = as_local ? cl.clSetKernelArg(kernel, index, sizeof(cl_mem), NULL)
                                      : cl.clSetKernelArg(kernel, index, sizeof(cl_mem), (const void *)&none);
    if (as_local == CL_OUT_OF_HOST_MEMORY || as_buffer == CL_OUT_OF_HOST_MEMORY)
        return CL_OUT_OF_HOST_MEMORY;
    if (as_local)
        *space = as_buffer ? KRT_SPACE_VALUE : KRT_SPACE_GLOBAL;
    else
        *space = as_buffer ? KRT_SPACE_LOCAL : KRT_SPACE_UNKNOWN;
    return CL_SUCCESS;
}

static cl_int add_declared(ocl_catalog *catalog, cl_kernel kernel, cl_uint index, const ocl_declared *declared)
{
    ocl_entry entry = {.space = declared->space, .is_const = declared->is_const, .needs_probe = declared->is_macro};
    ocl_entry builtin = {};
    krt_space space = declared->space;
    cl_int status = CL_SUCCESS;
    if (!declared->is_pointer && !declared->is_macro && ocl_builtin_type(declared->type_name, &builtin))
        space = KRT_SPACE_VALUE;
    else if (space == KRT_SPACE_UNKNOWN)
        status = find_space(kernel, index, &space);
    entry.space = space;
    /* Otherwise a macro or a typedef hides the star, and the text is not the type. */
    const bool agrees = space != KRT_SPACE_UNKNOWN && declared->is_pointer == (space != KRT_SPACE_VALUE);
    add_parameter(catalog, agrees ? entry : (ocl_entry){.space = space}, declared->name,
                  agrees ? declared->type_name : "");
    return status;
}

static cl_int add_from_source(ocl_catalog *catalog, const krt_source *source, cl_kernel kernel, const char *name,
                              cl_uint count)
{
    ocl_declared *declared = calloc(count, sizeof *declared);
    if (!declared)
        return CL_OUT_OF_HOST_MEMORY;
    /* With includes left in the text, another definition or macro may be out of sight. */
    if (!source->cacheable || !ocl_scan_parameters(source->text, name, declared, count))
        memset(declared, 0, count * sizeof *declared);
    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; i < count && !status; i++)
        status = add_declared(catalog, kernel, i, &declared[i]);
    free(declared);
    return status;
}

/* A build of the source that the driver will describe, for when the real one had to do without. */
typedef struct stand_in {
    bool was_tried;
    cl_program program;
} stand_in;

static cl_int add_all_described(ocl_catalog *catalog, cl_kernel kernel, cl_uint count)
{
    const size_t length_before = catalog->entries.length;
    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; i < count && !status; i++)
        status = add_described(catalog, kernel, i);
    if (status && !catalog->entries.failed)
        krt_text_set_length(&catalog->entries, length_before);
    return status;
}

static cl_int add_from_stand_in(ocl_device *device, const krt_source *source, stand_in *twin, const char *name,
                                cl_uint count, ocl_catalog *catalog)
{
    cl_int status = CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    if (!twin->was_tried) {
        twin->was_tried = true;
        krt_text text = {};
        ocl_drop_bare_kernels(source->text, &text);
        krt_source reduced = *source;
        reduced.text = text.data;
        status = text.failed ? CL_OUT_OF_HOST_MEMORY : ocl_compile(device, &reduced, OCL_DESCRIBED, "", &twin->program);
        krt_text_free(&text);
    }
    cl_kernel kernel = twin->program ? cl.clCreateKernel(twin->program, name, &status) : NULL;
    if (kernel) {
        status = add_all_described(catalog, kernel, count);
        cl.clReleaseKernel(kernel);
    }
    return status;
}

static cl_int add_kernel(ocl_device *device, const krt_source *source, cl_kernel kernel, stand_in *twin,
                         ocl_catalog *catalog)
{
    char *name = NULL;
    cl_uint count = 0;
    cl_int status = ask_text(kernel, -1, CL_KERNEL_FUNCTION_NAME, &name);
    status = status ? status : ask(kernel, -1, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (!status) {
        const ocl_entry entry = {.name = add_string(catalog, name), .is_kernel = true};
        krt_text_append(&catalog->entries, &entry, sizeof entry);
    }
    if (!status && count) {
        const bool describes = ocl_describes_arguments(device);
        status = describes ? add_all_described(catalog, kernel, count) : CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
        if (status == CL_KERNEL_ARG_INFO_NOT_AVAILABLE && describes && device->facts->platform->is_nvidia)
            status = add_from_stand_in(device, source, twin, name, count, catalog);
        if (status && status != CL_OUT_OF_HOST_MEMORY)
            status = add_from_source(catalog, source, kernel, name, count);
    }
    free(name);
    return status;
}

krt_status ocl_make_catalog(ocl_device *device, const krt_source *source, cl_program program, ocl_catalog *catalog)
{
    cl_uint count = 0;
    cl_int status = cl.clCreateKernelsInProgram(program, 0, NULL, &count);
    cl_kernel *kernels = status ? NULL : (cl_kernel *)calloc(count + 1, sizeof(cl_kernel));
    if (!status && !kernels)
        return ocl_no_memory("listing a program's kernels");
    if (!status && count)
        status = cl.clCreateKernelsInProgram(program, count, kernels, NULL);
    const cl_uint created = status ? 0 : count;
    stand_in twin = {};
    for (cl_uint i = 0; i < created; i++) {
        status = status ? status : add_kernel(device, source, kernels[i], &twin, catalog);
        cl.clReleaseKernel(kernels[i]);
    }
    if (twin.program)
        cl.clReleaseProgram(twin.program);
    free((void *)kernels);
    if (status)
        return ocl_driver_failed(device, "listing a program's kernels", status);
    if (catalog->entries.failed || catalog->strings.failed)
        return ocl_no_memory("listing a program's kernels");
    return ocl_probe_types(device, source, catalog);
}
