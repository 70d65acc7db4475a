#include "submit.h"

#include "buffer.h"
#include "errors.h"
#include "function.h"
#include "profile.h"
#include "rehearsal.h"
#include "settings.h"
#include "support/clock.h"

#include <stdlib.h>
#include <string.h>

typedef struct submission {
    bound_arguments *bound;
    krt_profile *profile;
} submission;

/* A build's time belongs to the first run that uses it. */
static uint64_t claim_build_time(const instance *kernel)
{
    build *origin = kernel->origin;
    return origin && atomic_load_explicit(&origin->unclaimed_ns, memory_order_relaxed)
               ? atomic_exchange(&origin->unclaimed_ns, 0)
               : 0;
}

static krt_status launch(void *context)
{
    const submission *work = context;
    const instance *kernel = work->bound->kernel;
    const krt_device *device = kernel->device;
    const krt_device_ops *ops = device->ops;
    krt_completion done = {.waited = true, .timed = work->profile != NULL};
    const uint64_t start = done.timed ? krt_now_ns() : 0;
    krt_status status = KRT_OK;
    if (kernel->origin)
        status = (settings.check && ops->check ? ops->check : ops->launch)(device->handle, kernel->handle,
                                                                           &work->bound->launch, &done);
    else
        call_function(work->bound);
    status = device_finish(device, status, &done);
    if (status != KRT_OK)
        return status;
    const uint64_t build_ns = claim_build_time(kernel);
    if (done.timed)
        record_run(work->bound, start, &done.timings, build_ns, work->profile);
    return KRT_OK;
}

static bool needs_private_copy(const krt_memory *memory)
{
    return memory->host && memory->written && !memory->copy_out;
}

static krt_status launch_on_private_copies(submission *work)
{
    krt_memory *memories = work->bound->memories;
    size_t ready = 0;
    for (; ready < work->bound->launch.memory_count; ready++) {
        if (!needs_private_copy(&memories[ready]))
            continue;
        void *copy = malloc(memories[ready].bytes);
        if (!copy)
            break;
        memories[ready].host = memcpy(copy, memories[ready].host, memories[ready].bytes);
    }
    const krt_status status = ready == work->bound->launch.memory_count ? launch(work) : fail_no_memory();
    for (size_t i = 0; i < ready; i++)
        if (needs_private_copy(&memories[i]))
            free(memories[i].host);
    return status;
}

/* A run whose data is all in place takes no memory that others could miss, so it needs a turn only if it lacks some. */
static krt_status launch_apart_from_host(submission *work)
{
    const bound_arguments *bound = work->bound;
    bool is_in_place = bound->host_bytes == 0;
    for (size_t i = 0; i < bound->launch.memory_count; i++)
        is_in_place &= bound->memories[i].offset == 0;
    const krt_status status = is_in_place ? launch(work) : KRT_ERROR_OUT_OF_DEVICE_MEMORY;
    return status == KRT_ERROR_OUT_OF_DEVICE_MEMORY ? device_use_memory(bound->kernel->device, launch, work) : status;
}

static krt_status submit_locked(submission *work, setback *why)
{
    const bound_arguments *bound = work->bound;
    krt_device *device = bound->kernel->device;
    krt_status status = !device->info.host_memory || imitated ? device_check_room(device, bound->host_bytes) : KRT_OK;
    if (status == KRT_OK && settings.check && bound->kernel->origin && !device->ops->check) {
        /* The checker's troubles are no reason to leave this device. */
        status = rehearse(bound);
        if (status != KRT_OK)
            return status;
    }
    if (status == KRT_OK && !device->info.host_memory)
        status = launch_apart_from_host(work);
    else if (status == KRT_OK)
        status = bound->needs_private_copies ? launch_on_private_copies(work) : launch(work);
    if (status == KRT_ERROR_OUT_OF_DEVICE_MEMORY)
        *why = SETBACK_SIZE;
    return note_unavailable(status, why);
}

static void take_handles(bound_arguments *bound)
{
    for (size_t i = 0; i < bound->launch.memory_count && !bound->has_handles; i++)
        if (bound->memories[i].buffer)
            bound->memories[i].buffer = ((const krt_buffer *)bound->memories[i].buffer)->handle;
    bound->has_handles = true;
}

krt_status submit(bound_arguments *bound, void *profile, setback *why)
{
    submission work = {bound, profile};
    if (!bound->has_buffers)
        return submit_locked(&work, why);

    buffer_use uses[bound->launch.memory_count];
    size_t count = 0;
    for (const krt_memory *each = bound->memories; each < bound->memories + bound->launch.memory_count; each++)
        if (each->buffer)
            count = add_use(uses, count, each->buffer, each->written);
    krt_status status = buffers_lock_on(bound->kernel->device, uses, count, why);
    if (status != KRT_OK)
        return status;
    take_handles(bound);
    status = submit_locked(&work, why);
    buffers_unlock(uses, count);
    return status;
}

krt_status submit_link(bound_arguments *bound, void *completion, setback *why)
{
    const instance *kernel = bound->kernel;
    const krt_device *device = kernel->device;
    take_handles(bound);
    claim_build_time(kernel);
    const krt_status status = device->ops->launch(device->handle, kernel->handle, &bound->launch, completion);
    if (status == KRT_ERROR_OUT_OF_DEVICE_MEMORY)
        *why = SETBACK_SIZE;
    return note_unavailable(status, why);
}

krt_status prepare(bound_arguments *bound, void *unused, setback *why)
{
    (void)unused;
    const instance *kernel = bound->kernel;
    const krt_device *device = kernel->device;
    if (!kernel->origin || !device->ops->prepare)
        return KRT_OK;
    for (size_t i = 0; i < bound->launch.memory_count; i++)
        bound->memories[i].buffer = NULL;
    const uint64_t start = krt_now_ns();
    const krt_status status = device->ops->prepare(device->handle, kernel->handle, &bound->launch);
    kernel->origin->unclaimed_ns += krt_now_ns() - start;
    return note_unavailable(status, why);
}
