/* plain_calls.h: OpenCL calls that end the benchmark when they fail. */
#ifndef KRT_BENCH_PLAIN_CALLS_H
#define KRT_BENCH_PLAIN_CALLS_H

#include "die.h"

#include <CL/cl.h>

#define CHECK(call) check_code((call), #call)

static inline void check_code(cl_int code, const char *call)
{
    if (code != CL_SUCCESS)
        die("%s failed with error %d", call, code);
}

static inline cl_kernel plain_kernel(cl_context context, const char *source, const char *name)
{
    cl_int code;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
    check_code(code, "clCreateProgramWithSource");
    CHECK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, name, &code);
    check_code(code, "clCreateKernel");
    clReleaseProgram(program);
    return kernel;
}

#endif
