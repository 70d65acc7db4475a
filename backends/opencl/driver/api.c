#include "backends/opencl/driver/api.h"

#include <dlfcn.h>
#include <stdio.h>

ocl_api cl;

static void *look_up(void *library, const char *name, const char **missing)
{
    void *function = dlsym(library, name);
    if (!function && missing && !*missing)
        *missing = name;
    return function;
}

const char *ocl_bind(void *library)
{
    const char *missing = NULL;
#define REQUIRED(name) cl.name = (cl_api_##name)look_up(library, #name, &missing);
#define OPTIONAL(name) cl.name = (cl_api_##name)look_up(library, #name, NULL);
    OCL_FUNCTIONS_1_1(REQUIRED)
    OCL_FUNCTIONS_1_2(OPTIONAL)
    return missing;
}

#define CODE(name) {name, #name}
static const struct {
    cl_int code;
    const char *name;
} codes[] = {
    CODE(CL_DEVICE_NOT_FOUND),
    CODE(CL_DEVICE_NOT_AVAILABLE),
    CODE(CL_COMPILER_NOT_AVAILABLE),
    CODE(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    CODE(CL_OUT_OF_RESOURCES),
    CODE(CL_OUT_OF_HOST_MEMORY),
    CODE(CL_BUILD_PROGRAM_FAILURE),
    CODE(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    CODE(CL_INVALID_VALUE),
    CODE(CL_INVALID_PLATFORM),
    CODE(CL_INVALID_DEVICE),
    CODE(CL_INVALID_CONTEXT),
    CODE(CL_INVALID_COMMAND_QUEUE),
    CODE(CL_INVALID_MEM_OBJECT),
    CODE(CL_INVALID_BINARY),
    CODE(CL_INVALID_BUILD_OPTIONS),
    CODE(CL_INVALID_PROGRAM_EXECUTABLE),
    CODE(CL_INVALID_KERNEL_NAME),
    CODE(CL_INVALID_ARG_VALUE),
    CODE(CL_INVALID_ARG_SIZE),
    CODE(CL_INVALID_KERNEL_ARGS),
    CODE(CL_INVALID_WORK_GROUP_SIZE),
    CODE(CL_INVALID_WORK_ITEM_SIZE),
    CODE(CL_INVALID_GLOBAL_OFFSET),
    CODE(CL_INVALID_OPERATION),
    CODE(CL_INVALID_BUFFER_SIZE),
    CODE(CL_INVALID_GLOBAL_WORK_SIZE),
    CODE(CL_PLATFORM_NOT_FOUND_KHR),
};

ocl_code_text ocl_code(cl_int code)
{
    ocl_code_text result;
    snprintf(result.text, sizeof result.text, "error %d", code);
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++)
        if (codes[i].code == code)
            snprintf(result.text, sizeof result.text, "%s (%d)", codes[i].name, code);
    return result;
}

void ocl_append_binary(cl_program program, krt_text *text)
{
    size_t bytes = 0;
    if (cl.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL) || !bytes)
        return;
    char *binary = krt_text_reserve(text, bytes);
    if (binary && !cl.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, (void *)&binary, NULL))
        krt_text_set_length(text, text->length + bytes);
}
