/* api.h: the OpenCL functions that KRT calls. They are looked up at run time, so nothing links the loader. */
#ifndef KRT_OPENCL_API_H
#define KRT_OPENCL_API_H

#include "support/text.h"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>

#define OCL_FUNCTIONS_1_1(X)                                                                                           \
    X(clGetPlatformIDs)                                                                                                \
    X(clGetPlatformInfo)                                                                                               \
    X(clGetDeviceIDs)                                                                                                  \
    X(clGetDeviceInfo)                                                                                                 \
    X(clCreateContext)                                                                                                 \
    X(clReleaseContext)                                                                                                \
    X(clCreateCommandQueue)                                                                                            \
    X(clCreateBuffer)                                                                                                  \
    X(clCreateSubBuffer)                                                                                               \
    X(clReleaseMemObject)                                                                                              \
    X(clCreateProgramWithSource)                                                                                       \
    X(clCreateProgramWithBinary)                                                                                       \
    X(clBuildProgram)                                                                                                  \
    X(clGetProgramInfo)                                                                                                \
    X(clGetProgramBuildInfo)                                                                                           \
    X(clReleaseProgram)                                                                                                \
    X(clCreateKernel)                                                                                                  \
    X(clCreateKernelsInProgram)                                                                                        \
    X(clGetKernelInfo)                                                                                                 \
    X(clGetKernelWorkGroupInfo)                                                                                        \
    X(clSetKernelArg)                                                                                                  \
    X(clReleaseKernel)                                                                                                 \
    X(clEnqueueReadBuffer)                                                                                             \
    X(clEnqueueWriteBuffer)                                                                                            \
    X(clEnqueueCopyBuffer)                                                                                             \
    X(clEnqueueNDRangeKernel)                                                                                          \
    X(clEnqueueMapBuffer)                                                                                              \
    X(clEnqueueUnmapMemObject)                                                                                         \
    X(clFlush)                                                                                                         \
    X(clFinish)                                                                                                        \
    X(clWaitForEvents)                                                                                                 \
    X(clGetEventInfo)                                                                                                  \
    X(clReleaseEvent)

/* A new loader exports these even for an old driver, and then jumps to nowhere: check the device's version too. */
#define OCL_FUNCTIONS_1_2(X)                                                                                           \
    X(clEnqueueFillBuffer)                                                                                             \
    X(clGetKernelArgInfo)

#define OCL_FUNCTION_FIELD(name) cl_api_##name name;
typedef struct ocl_api {
    OCL_FUNCTIONS_1_1(OCL_FUNCTION_FIELD)
    OCL_FUNCTIONS_1_2(OCL_FUNCTION_FIELD)
} ocl_api;

extern ocl_api cl;

/* Fills `cl` from a dlopen handle. Returns the first OpenCL 1.1 function that it lacks, or NULL. */
const char *ocl_bind(void *library);

/* "CL_INVALID_DEVICE (-33)", or "error 999". */
typedef struct ocl_code_text {
    char text[64];
} ocl_code_text;
ocl_code_text ocl_code(cl_int code);

/* Appends a built program's binary, if the driver will give it. */
void ocl_append_binary(cl_program program, krt_text *text);

#endif
