/* platform.c: the fake driver's platform, devices and contexts, and the table that the loader calls through. */
#include "driver.h"

#include <fenv.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#ifdef FAKE_OPENCL_1_1
#define VERSION "OpenCL 1.1 CUDA 6.5.21"
#define C_VERSION "OpenCL C 1.1 "
#else
#define VERSION "OpenCL 1.2 fake"
#define C_VERSION "OpenCL C 1.2 "
#endif
#define EXTENSIONS                                                                                                     \
    "cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics "             \
    "cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics "                   \
    "cl_khr_int64_extended_atomics cl_khr_pci_bus_info"

static fake_object the_platform = {.dispatch = &fake_dispatch};
static fake_object the_devices[FAKE_MAX_DEVICES] = {{.dispatch = &fake_dispatch},
                                                    {.dispatch = &fake_dispatch},
                                                    {.dispatch = &fake_dispatch},
                                                    {.dispatch = &fake_dispatch}};

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    FAKE_ENTER();
    if (platforms && num_entries)
        platforms[0] = (cl_platform_id)&the_platform;
    if (num_platforms)
        *num_platforms = 1;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity, void *value, size_t *size)
{
    (void)platform;
    FAKE_ENTER();
    const fake_query query = {capacity, value, size};
    switch (name) {
    case CL_PLATFORM_NAME:
        return fake_answer_text(query, fake.platform);
    case CL_PLATFORM_VENDOR:
        return fake_answer_text(query, fake.vendor);
    case CL_PLATFORM_VERSION:
        return fake_answer_text(query, VERSION);
    case CL_PLATFORM_PROFILE:
        return fake_answer_text(query, "FULL_PROFILE");
    case CL_PLATFORM_EXTENSIONS:
        return fake_answer_text(query, "cl_khr_icd");
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return fake_answer_text(query, fake.suffix);
    default:
        return CL_INVALID_VALUE;
    }
}

static void meddle(void)
{
    for (int number = 1; number < NSIG; number++)
        if (number != SIGCHLD)
            (void)signal(number, _Exit);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    fesetround(FE_UPWARD);
    cpu_set_t here;
    CPU_ZERO(&here);
    CPU_SET(sched_getcpu(), &here);
    sched_setaffinity(0, sizeof here, &here);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id *devices,
                      cl_uint *count)
{
    (void)platform;
    FAKE_ENTER();
    if (fake.meddle)
        meddle();
    if (!fake.devices || !(type & (cl_device_type)(fake.type | CL_DEVICE_TYPE_DEFAULT)))
        return CL_DEVICE_NOT_FOUND;
    for (cl_uint i = 0; devices && i < capacity && i < fake.devices; i++)
        devices[i] = (cl_device_id)&the_devices[i];
    if (count)
        *count = (cl_uint)fake.devices;
    return CL_SUCCESS;
}

static cl_int device_limit(cl_device_info name, fake_query query)
{
    switch (name) {
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return FAKE_ANSWER(query, cl_uint, (cl_uint)fake.units);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
        return FAKE_ANSWER(query, cl_uint, 1500);
    case CL_DEVICE_ADDRESS_BITS:
        return FAKE_ANSWER(query, cl_uint, 64);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS:
        return FAKE_ANSWER(query, cl_uint, 3);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return FAKE_ANSWER(query, size_t, FAKE_MAX_GROUP);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return fake_answer(query, (size_t[]){FAKE_MAX_GROUP, FAKE_MAX_GROUP, FAKE_MAX_GROUP_DEPTH}, sizeof(size_t[3]));
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return FAKE_ANSWER(query, cl_ulong, (cl_ulong)fake.memory);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return FAKE_ANSWER(query, cl_ulong, (cl_ulong)fake.max_alloc);
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return FAKE_ANSWER(query, cl_ulong, FAKE_LOCAL_BYTES);
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
        return FAKE_ANSWER(query, cl_ulong, 65536);
    case CL_DEVICE_MAX_CONSTANT_ARGS:
        return FAKE_ANSWER(query, cl_uint, 9);
    case CL_DEVICE_MAX_PARAMETER_SIZE:
        return FAKE_ANSWER(query, size_t, 4352);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN:
        return FAKE_ANSWER(query, cl_uint, FAKE_ALIGNMENT * 8);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t capacity, void *value, size_t *size)
{
    FAKE_ENTER();
    const fake_query query = {capacity, value, size};
    const cl_uint bus = (cl_uint)(fake.pci_bus + ((fake_object *)device - the_devices));
    switch (name) {
    case CL_DEVICE_NAME:
        return fake_answer_text(query, fake.name);
    case CL_DEVICE_VENDOR:
        return fake_answer_text(query, fake.vendor);
    case CL_DEVICE_VERSION:
        return fake_answer_text(query, VERSION);
    case CL_DEVICE_OPENCL_C_VERSION:
        return fake_answer_text(query, C_VERSION);
    case CL_DRIVER_VERSION:
        return fake_answer_text(query, fake.driver_version);
    case CL_DEVICE_PROFILE:
        return fake_answer_text(query, "FULL_PROFILE");
    case CL_DEVICE_EXTENSIONS:
        return fake_answer_text(query, fake.fp64 ? EXTENSIONS " cl_khr_fp64" : EXTENSIONS);
    case CL_DEVICE_TYPE:
        return FAKE_ANSWER(query, cl_device_type, (cl_device_type)fake.type);
    case CL_DEVICE_PLATFORM:
        return FAKE_ANSWER(query, void *, &the_platform);
    case CL_DEVICE_VENDOR_ID:
        return FAKE_ANSWER(query, cl_uint, 0xfa4e);
    case CL_DEVICE_AVAILABLE:
        return FAKE_ANSWER(query, cl_bool, fake.available != 0);
    case CL_DEVICE_COMPILER_AVAILABLE:
        return FAKE_ANSWER(query, cl_bool, fake.compiler != 0);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return FAKE_ANSWER(query, cl_bool, fake.integrated != 0);
    case CL_DEVICE_ENDIAN_LITTLE:
        return FAKE_ANSWER(query, cl_bool, CL_TRUE);
    case CL_DEVICE_PCI_BUS_INFO_KHR:
        return fake.pci_bus ? FAKE_ANSWER(query, cl_device_pci_bus_info_khr, .pci_bus = bus) : CL_INVALID_VALUE;
    default:
        return device_limit(name, query);
    }
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *user, cl_int *error)
{
    (void)properties, (void)count, (void)devices, (void)notify, (void)user;
    if (fake_failed(fake_enter(__func__), error) ||
        fake_failed(fake.contexts >= fake.max_contexts ? CL_OUT_OF_RESOURCES : CL_SUCCESS, error))
        return NULL;
    fake.contexts_created++;
    return fake_create(sizeof(fake_object), &fake.contexts);
}

cl_int clReleaseContext(cl_context context)
{
    if (fake_release(context))
        free(context);
    return CL_SUCCESS;
}

void *clGetExtensionFunctionAddress(const char *name)
{
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? (void *)clGetPlatformIDs : NULL;
}

/* What is left out stays NULL, so calling it crashes, as it does on a real driver that is too old. */
#define ENTRY(name) .name = name
const cl_icd_dispatch fake_dispatch = {
    ENTRY(clGetPlatformIDs),
    ENTRY(clGetPlatformInfo),
    ENTRY(clGetDeviceIDs),
    ENTRY(clGetDeviceInfo),
    ENTRY(clGetExtensionFunctionAddress),
    ENTRY(clCreateContext),
    ENTRY(clReleaseContext),
    ENTRY(clCreateCommandQueue),
    ENTRY(clReleaseCommandQueue),
    ENTRY(clCreateBuffer),
    ENTRY(clCreateSubBuffer),
    ENTRY(clReleaseMemObject),
    ENTRY(clCreateProgramWithSource),
    ENTRY(clCreateProgramWithBinary),
    ENTRY(clBuildProgram),
    ENTRY(clGetProgramInfo),
    ENTRY(clGetProgramBuildInfo),
    ENTRY(clReleaseProgram),
    ENTRY(clCreateKernel),
    ENTRY(clCreateKernelsInProgram),
    ENTRY(clGetKernelInfo),
    ENTRY(clGetKernelWorkGroupInfo),
    ENTRY(clSetKernelArg),
    ENTRY(clReleaseKernel),
    ENTRY(clEnqueueReadBuffer),
    ENTRY(clEnqueueWriteBuffer),
    ENTRY(clEnqueueCopyBuffer),
    ENTRY(clEnqueueNDRangeKernel),
    ENTRY(clEnqueueMapBuffer),
    ENTRY(clEnqueueUnmapMemObject),
    ENTRY(clFlush),
    ENTRY(clFinish),
    ENTRY(clWaitForEvents),
    ENTRY(clGetEventInfo),
    ENTRY(clGetEventProfilingInfo),
    ENTRY(clReleaseEvent),
#ifndef FAKE_OPENCL_1_1
    ENTRY(clEnqueueFillBuffer),
    ENTRY(clGetKernelArgInfo),
#endif
};
