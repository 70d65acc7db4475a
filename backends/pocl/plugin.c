/* plugin.c: the pocl backend, which takes pocl's CPU device. */
#include "backends/opencl/host/backend.h"

static krt_status probe(const krt_host *host, krt_sink *sink)
{
    return ocl_probe(OCL_SHARE_POCL, host, sink);
}

static krt_status list_devices(const krt_host *host, krt_sink *sink)
{
    (void)host;
    return ocl_list_devices(OCL_SHARE_POCL, sink);
}

const krt_backend_descriptor krt_backend = {
    .abi_version = KRT_BACKEND_ABI_VERSION,
    .name = "pocl",
    .top_rank = KRT_RANK_POCL,
    .probe = probe,
    .list_devices = list_devices,
    .diagnose = ocl_find_missing_pocl,
    .ops = &ocl_device_ops,
};
