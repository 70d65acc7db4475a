/* plain.c: OpenCL with nothing in between. */
#include "bench.h"

#include <stdio.h>

static cl_device_id device;
cl_context plain_context, keeping_context;

static cl_context create_context(void)
{
    cl_int code;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    check_code(code, "clCreateContext");
    return context;
}

void plain_open(void)
{
    krt_device *chosen;
    require_ok(krt_best(NULL, &chosen));
    const krt_info *info = krt_device_info(chosen);
    cl_platform_id platform;
    if (krt_device_query(chosen, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void *)&platform, NULL) != KRT_OK)
        die("%s has no OpenCL driver to compare with; use a GPU, or KRT_BACKEND=pocl", info->name);
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    plain_context = create_context();
    keeping_context = create_context();
    printf("%s, driver %s\n", info->name, info->driver_version);
}

cl_command_queue plain_queue(cl_context context)
{
    cl_int code;
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &code);
    check_code(code, "clCreateCommandQueue");
    return queue;
}

cl_mem plain_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host)
{
    cl_int code;
    cl_mem buffer = clCreateBuffer(context, flags, bytes, host, &code);
    check_code(code, "clCreateBuffer");
    return buffer;
}
