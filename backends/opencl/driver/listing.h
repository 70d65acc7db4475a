/* listing.h: every platform and device, with its limits. The probe's child and the application make the same calls. */
#ifndef KRT_OPENCL_LISTING_H
#define KRT_OPENCL_LISTING_H

#include "backends/opencl/driver/api.h"

#include <krt/krt.h>

enum {
    OCL_PCI_TEXT = 40,
    OCL_VENDOR_NVIDIA = 0x10de,
    OCL_VENDOR_AMD = 0x1002,
    OCL_VENDOR_INTEL = 0x8086,
};

typedef struct ocl_platform {
    cl_platform_id id;
    const char *name;
    const char *version;
    bool is_pocl, is_mesa, is_nvidia;
    size_t device_count;
    cl_int status; /* Of clGetDeviceIDs. */
} ocl_platform;

typedef struct ocl_facts {
    cl_device_id id;
    const ocl_platform *platform;
    krt_info info;
    int version, c_version; /* 12 for OpenCL 1.2. */
    cl_uint vendor_id;
    size_t alignment;       /* That a sub-buffer's offset needs, in bytes. */
    char pci[OCL_PCI_TEXT]; /* As in /sys/bus/pci/devices, or "" if the driver will not say. */
    bool available, has_compiler;
    bool is_pocl_cpu; /* It belongs to the pocl backend; all others belong to opencl. */

    const char *failed_query; /* The first one that KRT cannot do without, or NULL. */
    cl_int status;
} ocl_facts;

typedef struct ocl_listing {
    cl_int status; /* Of clGetPlatformIDs. */
    ocl_platform *platforms;
    size_t platform_count;
    ocl_facts *devices;
    size_t device_count;
    bool out_of_memory;        /* KRT's own allocation failed. */
    bool driver_out_of_memory; /* A query gave CL_OUT_OF_HOST_MEMORY. */
    struct ocl_owned *owned;
} ocl_listing;

/* Starts every driver, which may crash or hang. No string in the result is NULL. */
void ocl_list(ocl_listing *listing);
void ocl_listing_free(ocl_listing *listing);

cl_context ocl_create_context(const ocl_facts *facts, cl_int *code);

#endif
