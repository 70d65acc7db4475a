/* program.c: the fake driver's programs and kernels. A binary is the driver's version and the source. */
#include "driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define INERT_KERNEL "kernel void "
#define REGISTER_OPTION "-cl-nv-maxrregcount="
#define WITHOUT_FP64 "#undef cl_khr_fp64\n#define double this_device_has_no_double\n#line 1\n"

struct _cl_program {
    fake_object object;
    char *source;
    bool from_binary, describes_arguments;
    bool is_garbled; /* As by NVIDIA's compiler, when it describes a kernel that has no parameters. */
    size_t registers;
    cl_program real;
};

static char *join(const char *first, const char *between, const char *second)
{
    char *text = NULL;
    if (asprintf(&text, "%s%s%s", first, between, second) < 0)
        abort();
    return text;
}

static void append_source(cl_program program, const char *text, size_t length)
{
    char *piece = memcpy(fake_alloc(length + 1), text, length);
    char *joined = join(program->source ? program->source : "", "", piece);
    free(piece);
    free(program->source);
    program->source = joined;
}

static cl_program create_program(const char *function, cl_int *error)
{
    const bool too_many = fake.max_programs && fake.programs >= fake.max_programs;
    if (fake_failed(fake_enter(function), error) || fake_failed(too_many ? CL_OUT_OF_RESOURCES : CL_SUCCESS, error))
        return NULL;
    return fake_create(sizeof(struct _cl_program), &fake.programs);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings, const size_t *lengths,
                                     cl_int *error)
{
    (void)context;
    cl_program program = create_program(__func__, error);
    for (cl_uint i = 0; program && i < count; i++)
        append_source(program, strings[i], lengths && lengths[i] ? lengths[i] : strlen(strings[i]));
    return program;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries, cl_int *statuses,
                                     cl_int *error)
{
    (void)context, (void)count, (void)devices;
    const char *binary = (const char *)binaries[0];
    const size_t tag = strlen(fake.driver_version);
    const bool ours = !fake.refuse_binaries && lengths[0] > tag && memcmp(binary, fake.driver_version, tag) == 0;
    fake_failed(ours ? CL_SUCCESS : CL_INVALID_BINARY, statuses);
    if (fake_failed(ours ? CL_SUCCESS : CL_INVALID_BINARY, error))
        return NULL;
    cl_program program = create_program(__func__, error);
    if (program) {
        program->from_binary = true;
        append_source(program, binary + tag + 1, lengths[0] - tag - 1);
    }
    return program;
}

static bool has_kernel_without_parameters(cl_program real)
{
    cl_uint count = 0;
    engine.cl->clCreateKernelsInProgram(real, 0, NULL, &count);
    cl_kernel *kernels = (cl_kernel *)fake_alloc(count * sizeof(cl_kernel));
    engine.cl->clCreateKernelsInProgram(real, count, kernels, NULL);
    bool found = false;
    for (cl_uint i = 0; i < count; i++) {
        cl_uint parameters = 0;
        engine.cl->clGetKernelInfo(kernels[i], CL_KERNEL_NUM_ARGS, sizeof parameters, &parameters, NULL);
        engine.cl->clReleaseKernel(kernels[i]);
        found |= parameters == 0;
    }
    free((void *)kernels);
    return found;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      void (*notify)(cl_program, void *), void *user)
{
    (void)count, (void)devices, (void)notify, (void)user;
    FAKE_ENTER();
    options = options ? options : "";
    program->describes_arguments = strstr(options, "-cl-kernel-arg-info");
#ifdef FAKE_OPENCL_1_1
    if (program->describes_arguments || strstr(options, "-cl-std=CL1.2"))
        return CL_INVALID_BUILD_OPTIONS;
#endif
    ++*(program->from_binary ? &fake.binary_loads : &fake.builds);
    const char *limit = strstr(options, REGISTER_OPTION);
    program->registers = limit ? strtoul(limit + strlen(REGISTER_OPTION), NULL, 10) : (size_t)fake.registers;
    if (!program->from_binary)
        usleep((useconds_t)fake.build_ms * 1000);
    if (fake.inert)
        return CL_SUCCESS;

    fake_start_engine();
    char *text = join(program->source, "", "");
    const bool ignores_markers = strcmp(fake.suffix, "NV") == 0;
    for (char *marker = text; ignores_markers && (marker = strstr(marker, "#line "));)
        marker[0] = marker[1] = '/';
    const char *strings[] = {fake.fp64 ? "" : WITHOUT_FP64, ignores_markers ? "#line 1 \"<kernel>\"\n" : "", text};
    char *real_options = join(options, " -cl-kernel-arg-info", strstr(options, "-cl-std=") ? "" : " -cl-std=CL1.2");
    if (limit)
        memset(real_options + (limit - options), ' ', strcspn(limit, " "));
    cl_int status = CL_SUCCESS;
    program->real = engine.cl->clCreateProgramWithSource(engine.context, 3, strings, NULL, &status);
    if (!status)
        status = engine.cl->clBuildProgram(program->real, 0, NULL, real_options, NULL, NULL);
    free(real_options);
    free(text);
    program->is_garbled = !status && !program->from_binary && program->describes_arguments &&
                          strcmp(fake.suffix, "NV") == 0 && has_kernel_without_parameters(program->real);
    return program->is_garbled ? CL_BUILD_PROGRAM_FAILURE : status;
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name, size_t capacity,
                             void *value, size_t *size)
{
    (void)device;
    FAKE_ENTER();
    if (program->is_garbled)
        return fake_answer_text((fake_query){capacity, value, size}, "ptxas fatal: Parsing error near '}'");
    if (program->real)
        return engine.cl->clGetProgramBuildInfo(program->real, engine.device, name, capacity, value, size);
    return name == CL_PROGRAM_BUILD_LOG ? fake_answer_text((fake_query){capacity, value, size}, "") : CL_INVALID_VALUE;
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t capacity, void *value, size_t *size)
{
    FAKE_ENTER();
    char *binary = join(fake.driver_version, "\n", program->source);
    cl_int status = CL_INVALID_VALUE;
    if (name == CL_PROGRAM_BINARY_SIZES)
        status = FAKE_ANSWER(((fake_query){capacity, value, size}), size_t, strlen(binary));
    else if (name == CL_PROGRAM_BINARIES && capacity >= sizeof(void *))
        status = fake_answer((fake_query){strlen(binary), *(void **)value, NULL}, binary, strlen(binary));
    free(binary);
    return status;
}

cl_int clReleaseProgram(cl_program program)
{
    if (!fake_release(program))
        return CL_SUCCESS;
    if (program->real)
        engine.cl->clReleaseProgram(program->real);
    free(program->source);
    free(program);
    return CL_SUCCESS;
}

static cl_uint count_inert_parameters(const char *list)
{
    cl_uint count = 0;
    for (; *list && *list != ')'; list++)
        count += *list == '*';
    return count;
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *error)
{
    cl_kernel real = NULL;
    cl_uint count = 0;
    if (program->real) {
        real = engine.cl->clCreateKernel(program->real, name, error);
        if (!real)
            return NULL;
        engine.cl->clGetKernelInfo(real, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    } else {
        char *heading = join(INERT_KERNEL, name, "(");
        const char *found = strstr(program->source, heading);
        free(heading);
        if (!found) {
            fake_failed(CL_INVALID_KERNEL_NAME, error);
            return NULL;
        }
        count = count_inert_parameters(found);
    }

    cl_kernel kernel = fake_create(sizeof *kernel, &fake.kernels);
    fake_retain(program);
    kernel->program = program;
    kernel->real = real;
    kernel->registers = program->registers;
    kernel->name = join(name, "", "");
    kernel->argument_count = count;
    kernel->arguments = fake_alloc(count * sizeof(fake_argument));
    for (cl_uint i = 0; i < count; i++) {
        cl_kernel_arg_address_qualifier *space = &kernel->arguments[i].space;
        *space = CL_KERNEL_ARG_ADDRESS_GLOBAL;
        if (real)
            engine.cl->clGetKernelArgInfo(real, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof *space, space, NULL);
    }
    return kernel;
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *error)
{
    return fake_failed(fake_enter(__func__), error) ? NULL : create_kernel(program, name, error);
}

/* Separated by semicolons. */
static char *kernel_names(cl_program program)
{
    size_t size = strlen(program->source);
    if (program->real && engine.cl->clGetProgramInfo(program->real, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size))
        size = 0;
    char *names = fake_alloc(size + 1);
    if (program->real) {
        engine.cl->clGetProgramInfo(program->real, CL_PROGRAM_KERNEL_NAMES, size, names, NULL);
        return names;
    }
    char *end = names;
    for (const char *at = strstr(program->source, INERT_KERNEL); at; at = strstr(at, INERT_KERNEL)) {
        at += strlen(INERT_KERNEL);
        end = mempcpy(end, at, strcspn(at, "("));
        *end++ = ';';
    }
    return names;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint capacity, cl_kernel *kernels, cl_uint *count)
{
    FAKE_ENTER();
    char *names = kernel_names(program);
    char *rest = NULL;
    cl_uint found = 0;
    for (const char *name = strtok_r(names, ";", &rest); name; name = strtok_r(NULL, ";", &rest), found++)
        if (kernels && found < capacity)
            kernels[found] = create_kernel(program, name, NULL);
    free(names);
    if (count)
        *count = found;
    return CL_SUCCESS;
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t capacity, void *value, size_t *size)
{
    FAKE_ENTER();
    const fake_query query = {capacity, value, size};
    if (name == CL_KERNEL_FUNCTION_NAME)
        return fake_answer_text(query, kernel->name);
    return name == CL_KERNEL_NUM_ARGS ? FAKE_ANSWER(query, cl_uint, kernel->argument_count) : CL_INVALID_VALUE;
}

#ifndef FAKE_OPENCL_1_1
cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t capacity, void *value,
                          size_t *size)
{
    FAKE_ENTER();
    if (!kernel->program->describes_arguments)
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    if (kernel->real)
        return engine.cl->clGetKernelArgInfo(kernel->real, index, name, capacity, value, size);
    const fake_query query = {capacity, value, size};
    switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return FAKE_ANSWER(query, cl_uint, CL_KERNEL_ARG_ADDRESS_GLOBAL);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return FAKE_ANSWER(query, cl_uint, CL_KERNEL_ARG_ACCESS_NONE);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return FAKE_ANSWER(query, cl_bitfield, CL_KERNEL_ARG_TYPE_NONE);
    default:
        return fake_answer_text(query, name == CL_KERNEL_ARG_TYPE_NAME ? "int*" : "data");
    }
}
#endif

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t capacity,
                                void *value, size_t *size)
{
    (void)device;
    FAKE_ENTER();
    const fake_query query = {capacity, value, size};
    if (name == CL_KERNEL_WORK_GROUP_SIZE)
        return FAKE_ANSWER(query, size_t, (size_t)fake.kernel_group);
    if (name == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
        return FAKE_ANSWER(query, size_t, 32);
    if (kernel->real)
        return engine.cl->clGetKernelWorkGroupInfo(kernel->real, engine.device, name, capacity, value, size);
    return fake_answer(query, (size_t[3]){}, sizeof(size_t) * (name == CL_KERNEL_COMPILE_WORK_GROUP_SIZE ? 3 : 1));
}

static cl_int check_argument(cl_kernel_arg_address_qualifier space, size_t size, const void *value)
{
    if (space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT)
        return size == sizeof(cl_mem) ? CL_SUCCESS : CL_INVALID_ARG_SIZE;
    if ((space == CL_KERNEL_ARG_ADDRESS_LOCAL) != !value)
        return CL_INVALID_ARG_VALUE;
    return size ? CL_SUCCESS : CL_INVALID_ARG_SIZE;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    FAKE_ENTER();
    if (index >= kernel->argument_count)
        return CL_INVALID_ARG_INDEX;
    fake_argument *argument = &kernel->arguments[index];
    const cl_int status = check_argument(argument->space, size, value);
    if (status)
        return status;
    argument->size = size;
    if (argument->space == CL_KERNEL_ARG_ADDRESS_PRIVATE) {
        free(argument->value);
        argument->value = fake_copy(value, size);
    } else {
        argument->buffer = value ? *(const cl_mem *)value : NULL;
    }
    return CL_SUCCESS;
}

cl_int clReleaseKernel(cl_kernel kernel)
{
    if (!fake_release(kernel))
        return CL_SUCCESS;
    if (kernel->real)
        engine.cl->clReleaseKernel(kernel->real);
    for (cl_uint i = 0; i < kernel->argument_count; i++)
        free(kernel->arguments[i].value);
    clReleaseProgram(kernel->program);
    free(kernel->arguments);
    free(kernel->name);
    free(kernel);
    return CL_SUCCESS;
}
