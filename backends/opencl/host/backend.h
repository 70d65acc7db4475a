/*
 * backend.h: the OpenCL host implementation, as the opencl and pocl plugins see it.
 *
 * It is one shared library, since a process has one loader and one set of signal handlers: whichever plugin lists
 * devices first starts the drivers of both.
 */
#ifndef KRT_OPENCL_BACKEND_H
#define KRT_OPENCL_BACKEND_H

#include <krt/backend.h>

typedef enum ocl_share {
    OCL_SHARE_OPENCL, /* Every device but pocl's CPU. */
    OCL_SHARE_POCL,
} ocl_share;

KRT_API krt_status ocl_probe(ocl_share share, const krt_host *services, krt_sink *sink);
KRT_API krt_status ocl_list_devices(ocl_share share, krt_sink *sink);

/* Reports GPUs that no driver claims, and GPU drivers that nothing registers. */
KRT_API krt_status ocl_find_unclaimed(const krt_host *services, krt_sink *sink);

/* Reports pocl if it is installed and nothing registers it, or else that it is missing. */
KRT_API krt_status ocl_find_missing_pocl(const krt_host *services, krt_sink *sink);

KRT_API extern const krt_device_ops ocl_device_ops;

#endif
