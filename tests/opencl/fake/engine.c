/* engine.c: runs the fake driver's kernels on pocl, which it reaches without the loader. */
#include "driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

fake_engine engine;

static void require(bool condition, const char *what)
{
    if (condition)
        return;
    (void)fprintf(stderr, "fake OpenCL driver: cannot %s; it runs kernels on pocl-opencl-icd\n", what);
    abort();
}

static void start(void)
{
    void *pocl = dlopen("libpocl.so.2", RTLD_NOW);
    require(pocl, "load libpocl.so.2");
    void *(*look_up)(const char *) = (void *(*)(const char *))dlsym(pocl, "clGetExtensionFunctionAddress");
    cl_platform_id platform = NULL;
    ((cl_api_clGetPlatformIDs)look_up("clIcdGetPlatformIDsKHR"))(1, &platform, NULL);
    require(platform, "find pocl's platform");
    engine.cl = ((const fake_object *)platform)->dispatch;
    require(engine.cl->clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &engine.device, NULL) == CL_SUCCESS,
            "find pocl's device");
    engine.context = engine.cl->clCreateContext(NULL, 1, &engine.device, NULL, NULL, NULL);
    engine.queue = engine.cl->clCreateCommandQueue(engine.context, engine.device, 0, NULL);
    require(engine.queue, "open pocl's device");
}

void fake_start_engine(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
}

/* Lends the fake's device memory to pocl for one launch. */
static cl_int bind(cl_kernel real, cl_uint index, const fake_argument *argument, cl_mem *lent)
{
    if (argument->space == CL_KERNEL_ARG_ADDRESS_PRIVATE || argument->space == CL_KERNEL_ARG_ADDRESS_LOCAL)
        return engine.cl->clSetKernelArg(real, index, argument->size, argument->value);
    cl_int status = CL_SUCCESS;
    if (argument->buffer)
        *lent = engine.cl->clCreateBuffer(engine.context, CL_MEM_USE_HOST_PTR, argument->buffer->size,
                                          fake_address(argument->buffer), &status);
    return status ? status : engine.cl->clSetKernelArg(real, index, sizeof(cl_mem), (const void *)lent);
}

cl_int fake_execute(const fake_launch *launch)
{
    cl_kernel real = launch->kernel->real;
    if (!real)
        return CL_SUCCESS;
    const cl_uint count = launch->kernel->argument_count;
    cl_mem *lent = (cl_mem *)fake_alloc(count * sizeof(cl_mem));
    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; i < count && !status; i++)
        status = bind(real, i, &launch->arguments[i], &lent[i]);
    if (!status)
        status =
            engine.cl->clEnqueueNDRangeKernel(engine.queue, real, launch->dimensions, launch->offset, launch->global,
                                              launch->local[0] ? launch->local : NULL, 0, NULL, NULL);
    engine.cl->clFinish(engine.queue);
    for (cl_uint i = 0; i < count; i++)
        if (lent[i])
            engine.cl->clReleaseMemObject(lent[i]);
    free((void *)lent);
    return status;
}
