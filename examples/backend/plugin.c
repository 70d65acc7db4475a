/* plugin.c: the descriptor, the device, its buffers and its launches. Core has checked every argument. */
#include "serial.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const krt_host *core;
const char *compiler;

static krt_status list_devices(const krt_host *host, krt_sink *sink)
{
    static const krt_info info = {
        .name = "Plain C",
        .detail = "1 thread",
        .kind = KRT_KIND_CPU,
        .rank = KRT_RANK_POCL / 2,
        .compute_units = 1,
        .fp64 = true,
        .host_memory = true,
        .global_memory_bytes = 1 << 30,
        .max_alloc_bytes = 1 << 30,
        .max_parameter_bytes = 1024,
        .max_group_items = 1,
        .max_local = {1, 1, 1},
    };
    core = host;
    compiler = secure_getenv("SERIAL_CC") ? secure_getenv("SERIAL_CC") : DEFAULT_COMPILER;
    if (access(compiler, X_OK) == 0)
        sink->device(sink, &info, NULL);
    else
        sink->reject(sink, &(krt_rejection){.reason = "its C compiler is missing", .fix = "set SERIAL_CC to its path"});
    return KRT_OK;
}

static krt_status open_device(void *device)
{
    (void)device;
    return KRT_OK;
}

static krt_status create_kernel(void *device, void *handle, const char *name, void **created, krt_signature *signature)
{
    (void)device;
    program *from = handle;
    size_t index = 0;
    while (strcmp(from->names[index], name) != 0)
        index++;
    kernel *found = &from->kernels[index];
    *signature = (krt_signature){
        .params = found->params, .param_count = found->param_count, .max_group_items = 1, .group_multiple = 1};
    *created = found;
    return KRT_OK;
}

/* A kernel is a part of its program. */
static void release_kernel(void *device, void *handle)
{
    (void)device, (void)handle;
}

static krt_status create_buffer(void *device, size_t bytes, const void *initial, void **buffer)
{
    (void)device;
    if (!(*buffer = calloc(1, bytes)))
        return core->fail(KRT_ERROR_OUT_OF_DEVICE_MEMORY, "no room for %zu bytes; release some buffers", bytes);
    if (initial)
        memcpy(*buffer, initial, bytes);
    return KRT_OK;
}

static void release_buffer(void *device, void *buffer)
{
    (void)device;
    free(buffer);
}

static krt_status read_buffer(void *device, void *buffer, size_t offset, size_t bytes, void *to, krt_completion *done)
{
    (void)device, (void)done;
    memcpy(to, (char *)buffer + offset, bytes);
    return KRT_OK;
}

static krt_status write_buffer(void *device, void *buffer, size_t offset, size_t bytes, const void *from,
                               krt_completion *done)
{
    (void)device, (void)done;
    memcpy((char *)buffer + offset, from, bytes);
    return KRT_OK;
}

/* The work is done on return, so `done` is left alone. With info.host_memory, host arrays are used in place. */
static krt_status launch_kernel(void *device, void *handle, const krt_launch *launch, krt_completion *done)
{
    (void)device, (void)done;
    const void *arguments[MAX_PARAMS];
    for (size_t i = 0; i < launch->binding_count; i++) {
        const krt_binding *binding = &launch->bindings[i];
        arguments[i] = binding->value;
        if (binding->kind == KRT_BIND_MEMORY) {
            const krt_memory *memory = &launch->memories[binding->memory];
            arguments[i] = memory->buffer ? (char *)memory->buffer + memory->offset : memory->host;
        }
    }
    ((const kernel *)handle)->run(launch->range.offset, launch->range.global, arguments);
    return KRT_OK;
}

static const krt_device_ops operations = {
    .open = open_device,
    .build = build_program,
    .release_program = release_program,
    .create_kernel = create_kernel,
    .release_kernel = release_kernel,
    .create_buffer = create_buffer,
    .release_buffer = release_buffer,
    .read = read_buffer,
    .write = write_buffer,
    .launch = launch_kernel,
};

const krt_backend_descriptor krt_backend = {
    .abi_version = KRT_BACKEND_ABI_VERSION,
    .name = "serial",
    .top_rank = KRT_RANK_POCL / 2,
    .list_devices = list_devices,
    .ops = &operations,
};
