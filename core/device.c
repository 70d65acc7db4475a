#include "device.h"

#include "errors.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

krt_status device_open(krt_device *device)
{
    if (device->is_open)
        return KRT_OK;
    claim_take(&device->opening);
    const krt_status status = device->is_open ? KRT_OK : device->ops->open(device->handle);
    if (status == KRT_OK) {
        device->is_refused = false;
        device->is_open = true;
    }
    claim_drop(&device->opening);
    return status;
}

void device_refuse(krt_device *device)
{
    char *reason = strdup(krt_last_error());
    if (!reason)
        return;
    state_lock();
    char *old = device->refusal;
    device->refusal = reason;
    device->is_refused = true;
    state_unlock();
    free(old);
}

void device_add_refusal(const krt_device *device, krt_text *text)
{
    state_lock();
    krt_text_add(text, device->refusal ? device->refusal : "it will not open");
    state_unlock();
}

krt_status device_check_room(const krt_device *device, uint64_t bytes)
{
    const uint64_t total = device->info.global_memory_bytes;
    const uint64_t held = device->buffer_bytes;
    if (bytes <= total && held <= total - bytes)
        return KRT_OK;
    return fail(KRT_ERROR_OUT_OF_DEVICE_MEMORY,
                "out of device memory on " DEVICE_FORMAT ": %" PRIu64 " bytes are needed, and buffers hold %" PRIu64
                " of its %" PRIu64 "; release buffers, or use smaller ones",
                LIMIT_NAMES(device, global_memory_bytes), bytes, held, total);
}

static krt_status use_in_turn(krt_device *device, bool alone, krt_status (*use)(void *), void *context, bool *shared)
{
    shared_lock_take(&device->memory_turns, alone);
    const uint64_t ended_before = device->uses_ended;
    device->uses_begun++;
    const krt_status status = use(context);
    *shared = device->uses_begun != ended_before + 1;
    device->uses_ended++;
    shared_lock_drop(&device->memory_turns);
    return status;
}

krt_status device_use_memory(krt_device *device, krt_status (*use)(void *context), void *context)
{
    bool shared = false;
    const krt_status status = use_in_turn(device, false, use, context, &shared);
    if (status == KRT_ERROR_OUT_OF_DEVICE_MEMORY && shared)
        return use_in_turn(device, true, use, context, &shared);
    return status;
}
