/* errors.c: turns OpenCL's codes into messages that name the real cause. */
#include "backends/opencl/host/host.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const krt_host *ocl_host;

static bool earlier_fault(ocl_device *device, char kernel[OCL_NAME_TEXT])
{
    pthread_mutex_lock(&device->lock);
    memcpy(kernel, device->faulted_kernel, OCL_NAME_TEXT);
    pthread_mutex_unlock(&device->lock);
    return *kernel;
}

void ocl_note_fault(ocl_device *device, const char *kernel)
{
    if (!kernel && !device->has_faulted)
        return;
    pthread_mutex_lock(&device->lock);
    snprintf(device->faulted_kernel, sizeof device->faulted_kernel, "%s", kernel ? kernel : "");
    device->has_faulted = kernel != NULL;
    pthread_mutex_unlock(&device->lock);
}

krt_status ocl_driver_failed(ocl_device *device, const char *doing, cl_int code)
{
    const char *name = device->facts->info.name;
    char kernel[OCL_NAME_TEXT];
    if (code == CL_OUT_OF_HOST_MEMORY)
        return ocl_host->fail(KRT_ERROR_OUT_OF_MEMORY,
                              "the driver of %s ran out of memory on the host while %s: %s; free some and try again",
                              name, doing, ocl_code(code).text);
    if (earlier_fault(device, kernel))
        return ocl_host->fail(KRT_ERROR_DEVICE_FAILED,
                              "%s failed while %s: %s. Kernel '%s', or one just before it in a job, faulted on it "
                              "earlier, and some drivers never "
                              "recover from that; check that kernel's bounds, and restart the program",
                              name, doing, ocl_code(code).text, kernel);
    if (code == CL_OUT_OF_RESOURCES || code == CL_MEM_OBJECT_ALLOCATION_FAILURE)
        return ocl_host->fail(KRT_ERROR_DEVICE_FAILED,
                              "%s ran out of memory or other resources while %s: %s; release buffers and programs, or "
                              "stop other programs that use it",
                              name, doing, ocl_code(code).text);
    return ocl_host->fail(KRT_ERROR_DEVICE_FAILED, "the driver of %s failed while %s: %s; run `krt doctor` to test it",
                          name, doing, ocl_code(code).text);
}

bool ocl_is_full(ocl_device *device, cl_int code)
{
    char kernel[OCL_NAME_TEXT];
    return code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_INVALID_BUFFER_SIZE ||
           (code == CL_OUT_OF_RESOURCES && !earlier_fault(device, kernel));
}

krt_status ocl_device_full(ocl_device *device, uint64_t bytes, cl_int code)
{
    const krt_info *info = &device->facts->info;
    return ocl_host->fail(KRT_ERROR_OUT_OF_DEVICE_MEMORY,
                          "out of device memory: %s has no room for %" PRIu64 " bytes: %s. Its limits are %" PRIu64
                          " bytes for one buffer and %" PRIu64
                          " in all, shared with other programs; use smaller buffers, or release some",
                          info->name, bytes, ocl_code(code).text, info->max_alloc_bytes, info->global_memory_bytes);
}

krt_status ocl_reject(krt_sink *sink, krt_text *reason, krt_text *fix, bool hides_gpu)
{
    const bool failed = reason->failed || fix->failed;
    if (!failed)
        sink->reject(sink, &(krt_rejection){krt_text_string(reason), fix->data, hides_gpu});
    krt_text_free(reason);
    krt_text_free(fix);
    return failed ? ocl_no_memory("explaining an OpenCL driver") : KRT_OK;
}
