/* plugin.c: the opencl backend, which takes every OpenCL device but pocl's CPU. */
#include "backends/opencl/host/backend.h"

static krt_status probe(const krt_host *host, krt_sink *sink)
{
    return ocl_probe(OCL_SHARE_OPENCL, host, sink);
}

static krt_status list_devices(const krt_host *host, krt_sink *sink)
{
    (void)host;
    return ocl_list_devices(OCL_SHARE_OPENCL, sink);
}

const krt_backend_descriptor krt_backend = {
    .abi_version = KRT_BACKEND_ABI_VERSION,
    .name = "opencl",
    .top_rank = KRT_RANK_DISCRETE_GPU,
    .probe = probe,
    .list_devices = list_devices,
    .diagnose = ocl_find_unclaimed,
    .ops = &ocl_device_ops,
};
