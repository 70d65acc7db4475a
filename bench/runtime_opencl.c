/* Plain OpenCL at its best: one context, and for each job a queue, a kernel and arguments that are set once. */
#define CL_TARGET_OPENCL_VERSION 120

#include "plain_calls.h"
#include "runtime.h"

#include <stdio.h>
#include <stdlib.h>

struct runtime_job {
    const launch *launch;
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem buffers[LAUNCH_MAX_ARGUMENTS];
};

static cl_device_id device;
static cl_context context;

void runtime_open(void)
{
    cl_platform_id platform;
    cl_int error;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    check_code(error, "clCreateContext");
}

void runtime_describe(char *text, size_t size)
{
    CHECK(clGetDeviceInfo(device, CL_DRIVER_VERSION, size, text, NULL));
}

runtime_job *runtime_prepare(const char *source, const char *name, const launch *from, bool in_place)
{
    cl_int error;
    runtime_job *job = malloc(sizeof *job);
    if (!job)
        die("out of memory");
    *job = (runtime_job){.launch = from, .kernel = plain_kernel(context, source, name)};
    job->queue = clCreateCommandQueue(context, device, 0, &error);
    check_code(error, "clCreateCommandQueue");
    for (cl_uint i = 0; i < from->argument_count; i++) {
        const launch_argument *argument = &from->arguments[i];
        if (argument->role == LAUNCH_SCALAR || argument->role == LAUNCH_LOCAL) {
            CHECK(clSetKernelArg(job->kernel, i, argument->bytes, argument->data));
            continue;
        }
        job->buffers[i] = clCreateBuffer(context, in_place ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR,
                                         argument->bytes, argument->data, &error);
        check_code(error, "clCreateBuffer");
        CHECK(clSetKernelArg(job->kernel, i, sizeof(cl_mem), &job->buffers[i]));
    }
    return job;
}

bool runtime_run(void *job)
{
    const runtime_job *self = job;
    const launch *range = self->launch;
    CHECK(clEnqueueNDRangeKernel(self->queue, self->kernel, range->dimensions, NULL, range->global,
                                 range->local[0] ? range->local : NULL, 0, NULL, NULL));
    CHECK(clFinish(self->queue));
    return true;
}

void runtime_fetch(runtime_job *job)
{
    for (size_t i = 0; i < job->launch->argument_count; i++) {
        const launch_argument *argument = &job->launch->arguments[i];
        if (argument->role == LAUNCH_OUTPUT)
            CHECK(clEnqueueReadBuffer(job->queue, job->buffers[i], CL_TRUE, 0, argument->bytes, argument->data, 0, NULL,
                                      NULL));
    }
}
