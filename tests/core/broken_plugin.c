/* broken_plugin.c: a backend with the one flaw that its build defines. */
#include <krt/backend.h>

#ifdef FLAW_nameless
KRT_API const int krt_something_else = 1;
#else

static krt_status list_devices(const krt_host *host, krt_sink *sink)
{
    (void)sink;
    return host->fail(KRT_ERROR_DEVICE_FAILED, "its cable is loose; plug it in");
}

#ifdef FLAW_failing
/* With no device, core calls none of these. */
static void never_called(void)
{
    __builtin_trap();
}
#define ANY(name) .name = (typeof(operations.name))never_called
static const krt_device_ops operations = {
    ANY(open),           ANY(build), ANY(release_program), ANY(create_kernel), ANY(release_kernel), ANY(create_buffer),
    ANY(release_buffer), ANY(read),  ANY(write),           ANY(launch),
};
#else
static const krt_device_ops operations = {};
#endif

KRT_API const krt_backend_descriptor krt_backend = {
#ifdef FLAW_future
    .abi_version = KRT_BACKEND_ABI_VERSION + 1,
#else
    .abi_version = KRT_BACKEND_ABI_VERSION,
#endif
    .name = "failing",
    .list_devices = list_devices,
    .ops = &operations,
};
#endif
