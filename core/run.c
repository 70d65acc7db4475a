/* run.c: krt_runv. A run that succeeds where its data is allocates nothing, and locks only its own buffers. */
#include "arguments.h"
#include "buffer.h"
#include "errors.h"
#include "range.h"

#include <stdlib.h>
#include <string.h>

typedef struct run_request {
    krt_kernel *kernel;
    krt_range range;
    const krt_arg *args;
    size_t count;
    bool is_lasting_move; /* The kernel stays on the device that takes this run. */
} run_request;

typedef struct submission {
    const instance *kernel;
    bound_arguments *bound;
} submission;

typedef struct buffer_use {
    krt_buffer *buffer;
    bool writes;
} buffer_use;

static krt_status launch(void *context)
{
    const submission *work = context;
    const krt_device *device = work->kernel->device;
    krt_completion done = {.waited = true};
    return device_finish(device, device->ops->launch(device->handle, work->kernel->handle, &work->bound->launch, &done),
                         &done);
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

static krt_status submit(const instance *kernel, bound_arguments *bound, setback *why)
{
    krt_device *device = kernel->device;
    submission work = {kernel, bound};
    krt_status status = KRT_OK;
    if (device->info.host_memory)
        status = bound->needs_private_copies ? launch_on_private_copies(&work) : launch(&work);
    else if ((status = device_check_room(device, bound->host_bytes)) == KRT_OK)
        status = device_use_memory(device, launch, &work);
    if (status == KRT_ERROR_OUT_OF_DEVICE_MEMORY)
        *why = SETBACK_SIZE;
    return note_unavailable(status, why);
}

/* Lists each buffer once, by address: the order in which every call locks them. */
static size_t list_buffers(const bound_arguments *bound, buffer_use *uses)
{
    size_t count = 0;
    for (size_t i = 0; i < bound->launch.memory_count; i++) {
        krt_buffer *buffer = bound->memories[i].buffer;
        if (!buffer)
            continue;
        size_t place = 0;
        while (place < count && (uintptr_t)uses[place].buffer < (uintptr_t)buffer)
            place++;
        if (place == count || uses[place].buffer != buffer) {
            for (size_t later = count++; later > place; later--)
                uses[later] = uses[later - 1];
            uses[place] = (buffer_use){buffer, false};
        }
        uses[place].writes |= bound->memories[i].written;
    }
    return count;
}

static krt_status submit_with_buffers(const instance *kernel, bound_arguments *bound, setback *why)
{
    buffer_use uses[bound->launch.memory_count];
    const size_t count = list_buffers(bound, uses);
    krt_status status = KRT_OK;
    size_t held = 0;
    while (held < count &&
           (status = buffer_take_on(uses[held].buffer, kernel->device, uses[held].writes, why)) == KRT_OK)
        held++;
    if (status == KRT_OK) {
        for (size_t i = 0; i < bound->launch.memory_count; i++)
            if (bound->memories[i].buffer)
                bound->memories[i].buffer = ((const krt_buffer *)bound->memories[i].buffer)->handle;
        status = submit(kernel, bound, why);
    }
    while (held > 0)
        shared_lock_drop(&uses[--held].buffer->turns);
    return status;
}

static krt_status check_and_submit(const instance *kernel, const run_request *request, setback *why)
{
    if (request->count != kernel->signature.param_count)
        return refuse_argument_count(kernel, request->count);
    /* Sized by the call, so that a thread with a small stack can make it. */
    krt_binding bindings[request->count + 1];
    krt_memory memories[request->count + 1];
    scalar scalars[request->count + 1];
    bound_arguments bound = {
        .launch.range = request->range, .bindings = bindings, .memories = memories, .scalars = scalars};

    krt_status status = settle_range(kernel->device, &kernel->signature, &bound.launch.range, &bound.is_local_fixed);
    if (status == KRT_OK)
        status = bind_arguments(kernel, request->args, &bound, why);
    if (status != KRT_OK || is_empty_range(&bound.launch.range))
        return status;
    return bound.has_buffers ? submit_with_buffers(kernel, &bound, why) : submit(kernel, &bound, why);
}

static krt_status run_instance(const instance *kernel, const run_request *request, setback *why)
{
    const krt_status status = check_and_submit(kernel, request, why);
    return status == KRT_OK ? KRT_OK : fail(status, "kernel %s: %s", kernel->name, krt_last_error());
}

static krt_status run_there(krt_device *device, void *context, setback *why)
{
    const run_request *request = context;
    krt_kernel *kernel = request->kernel;
    const instance *there = NULL;
    krt_status status = unit_instance(kernel->program->unit, device, kernel->name, &there, why);
    if (status == KRT_OK)
        status = run_instance(there, request, why);
    if (status == KRT_OK && request->is_lasting_move)
        kernel->current = there;
    return status;
}

static bool uses_buffers(const run_request *request)
{
    for (size_t i = 0; i < request->count; i++)
        if (request->args[i].kind == KRT_ARG_BUFFER || request->args[i].kind == KRT_ARG_SLICE)
            return true;
    return false;
}

krt_status krt_runv(krt_kernel *kernel, krt_range range, const krt_arg *args, size_t count)
{
    if (!kernel || (!args && count))
        return fail_null(kernel ? "args" : "kernel");
    const instance *current = kernel->current;
    run_request request = {kernel, range, args, count, false};
    failed_try first = {.device = current->device};
    first.status = run_instance(current, &request, &first.why);
    if (first.why == SETBACK_NONE || kernel->program->pinned || (first.why == SETBACK_SIZE && uses_buffers(&request)))
        return first.status;
    request.is_lasting_move = first.why != SETBACK_SIZE;
    return move_task(&first, run_there, &request);
}
