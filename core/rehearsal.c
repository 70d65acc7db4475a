#include "rehearsal.h"

#include "discovery.h"
#include "errors.h"
#include "range.h"

#include <stdlib.h>
#include <string.h>

static bool checks(const krt_device_ops *ops)
{
    return ops->check != NULL;
}

static krt_status find_checked(const instance *kernel, instance **checked)
{
    krt_device *checker = NULL;
    setback why = SETBACK_NONE;
    krt_status status = next_able_device(checks, NULL, &checker);
    if (status == KRT_OK && !checker)
        return fail(KRT_ERROR_UNSUPPORTED, "KRT_CHECK is on, and the checker is not installed; it is a part of the cpu "
                                           "backend, so install that, or unset KRT_CHECK");
    if (status == KRT_OK)
        status = unit_instance(kernel->origin->unit, checker, kernel->name, checked, &why);
    return status == KRT_OK ? KRT_OK : fail(status, "KRT_CHECK cannot check it: %s", krt_last_error());
}

/* Turns `memory` into a host array of its own, which the caller frees whatever this returns. */
static krt_status copy_memory(const krt_device *device, krt_memory *memory)
{
    const krt_memory real = *memory;
    if (real.bytes == 0)
        return KRT_OK;
    *memory = (krt_memory){.host = malloc(real.bytes),
                           .bytes = real.bytes,
                           .written = real.written,
                           .copy_in = real.copy_in || real.buffer,
                           .copy_out = real.copy_out || real.buffer};
    if (!memory->host)
        return fail_no_memory();
    if (real.buffer)
        return device_read(device, real.buffer, real.offset, real.bytes, memory->host);
    if (real.copy_in)
        memcpy(memory->host, real.host, real.bytes);
    return KRT_OK;
}

krt_status rehearse(const bound_arguments *bound)
{
    instance *checked = NULL;
    krt_status status = find_checked(bound->kernel, &checked);
    krt_memory copies[bound->launch.memory_count + 1];
    size_t copied = 0;
    for (; copied < bound->launch.memory_count && status == KRT_OK; copied++) {
        copies[copied] = bound->memories[copied];
        status = copy_memory(bound->kernel->device, &copies[copied]);
    }
    if (status == KRT_OK) {
        krt_launch launch = bound->launch;
        launch.memories = copies;
        launch.rehearsal = true;
        fill_local(bound->kernel->device, bound->signature, &launch.range);
        const krt_device *checker = checked->device;
        status = checker->ops->check(checker->handle, checked->handle, &launch, &(krt_completion){.waited = true});
    }
    while (copied > 0)
        free(copies[--copied].host);
    return status;
}
