/* plugin.c: the cpu backend's descriptor and its one device. */
#include "builtins/extensions.h"
#include "check/check.h"
#include "cpu.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LOCAL_MEMORY_BYTES ((uint64_t)4 << 20)
#define MAX_PARAMETER_BYTES 65536u
/* Beyond a kernel's own stack, for the pool's frames and the thread's variables. */
#define WORKER_STACK_BYTES (KRT_CPU_STACK_BYTES + ((size_t)1 << 20))

cpu_device cpu;

krt_status cpu_out_of_memory(const char *what_for)
{
    return cpu.host->fail(KRT_ERROR_OUT_OF_MEMORY, "out of memory for %s; free some, or raise the process's limit",
                          what_for);
}

/* The device still runs precompiled kernels and C functions, but any other should get the source. */
static void report_missing_compiler(krt_sink *sink)
{
    char reason[1024];
    snprintf(reason, sizeof reason, "it cannot compile source: %s", cpu.host->last_error());
    char *fix = strrchr(reason, ';');
    if (fix)
        *fix = '\0';
    sink->reject(sink, &(krt_rejection){.reason = reason, .fix = fix ? fix + 2 : NULL});
}

static krt_status list_devices(const krt_host *host, krt_sink *sink)
{
    cpu.host = host;
    krt_status status = cpu_find_target(&cpu.target);
    if (status == KRT_OK)
        status = cpu_find_machine(&cpu.machine);
    if (status == KRT_OK)
        status = cpu_compilers_find();
    const bool compiles = status == KRT_OK;
    if (status == KRT_ERROR_DEVICE_UNAVAILABLE)
        report_missing_compiler(sink);
    else if (status != KRT_OK)
        return status;

    const unsigned asked = host->settings->threads;
    const char *limit = asked ? "KRT_THREADS" : cpu.machine.limit;
    cpu.threads = asked ? asked : cpu.machine.usable;
    if (cpu.threads > POOL_MAX_THREADS)
        cpu.threads = POOL_MAX_THREADS;
    char detail[128];
    snprintf(detail, sizeof detail, "%u thread%s%s%s%s, %s%s", cpu.threads, cpu.threads == 1 ? "" : "s",
             limit ? " (set by " : "", limit ? limit : "", limit ? ")" : "", cpu.target.vectors,
             compiles ? "" : ", precompiled kernels only");

    const uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    const krt_info info = {
        .name = cpu.machine.name,
        .vendor = cpu.machine.vendor,
        .version = "OpenCL 1.2 KRT",
        .driver_version = KRT_CPU_VERSION,
        .extensions = BUILTINS_EXTENSIONS,
        .detail = detail,
        .kind = KRT_KIND_CPU,
        .rank = compiles ? KRT_RANK_NATIVE_CPU : KRT_RANK_POCL - 1,
        .compute_units = cpu.threads,
        .fp64 = true,
        .host_memory = true,
        .global_memory_bytes = memory,
        .max_alloc_bytes = memory,
        .local_memory_bytes = LOCAL_MEMORY_BYTES,
        .max_constant_bytes = memory,
        .max_constant_args = KRT_MAX_PARAMS,
        .max_parameter_bytes = MAX_PARAMETER_BYTES,
        .max_group_items = CPU_MAX_GROUP_ITEMS,
        .max_local = {CPU_MAX_GROUP_ITEMS, CPU_MAX_GROUP_ITEMS, CPU_MAX_GROUP_ITEMS},
    };
    sink->device(sink, &info, &cpu);
    return KRT_OK;
}

/* Each step can be repeated after a later one has failed. */
static krt_status open_device(void *device)
{
    (void)device;
    const pool_settings pool = {cpu.threads, WORKER_STACK_BYTES, cpu.machine.cpus, sizeof cpu.machine.cpus};
    krt_status status = cpu_compilers_open();
    if (status == KRT_OK)
        status = cpu_workspaces_open();
    if (status == KRT_OK && pool_init(&pool) != 0)
        status = cpu_out_of_memory("the thread pool");
    return status;
}

static void spread(void *device, const krt_tasks *tasks)
{
    (void)device;
    pool_run(&(pool_job){tasks->run, tasks->context, tasks->count, tasks->items, tasks->memo, 0});
}

static void *address(void *device, void *buffer)
{
    (void)device;
    return ((cpu_buffer *)buffer)->data;
}

static const krt_device_ops operations = {
    .open = open_device,
    .build = cpu_build,
    .release_program = cpu_release_program,
    .create_kernel = cpu_create_kernel,
    .release_kernel = cpu_release_kernel,
    .create_buffer = cpu_create_buffer,
    .release_buffer = cpu_release_buffer,
    .read = cpu_read,
    .write = cpu_write,
    .copy = cpu_copy,
    .launch = cpu_launch,
    .check = cpu_check,
    .prepare = cpu_prepare,
    .precompile = cpu_precompile,
    .spread = spread,
    .address = address,
};

KRT_API const krt_backend_descriptor krt_backend = {
    .abi_version = KRT_BACKEND_ABI_VERSION,
    .name = "cpu",
    .top_rank = KRT_RANK_NATIVE_CPU,
    .list_devices = list_devices,
    .ops = &operations,
};
