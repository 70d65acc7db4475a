/* device.h: one device: opening it, remembering why it would not work, and sharing its memory. */
#ifndef KRT_CORE_DEVICE_H
#define KRT_CORE_DEVICE_H

#include "plugins.h"
#include "support/text.h"
#include "sync.h"

/* How messages name a device. */
#define DEVICE_FORMAT "%s (%s)"
#define DEVICE_NAMES(device) (device)->info.name, (device)->info.backend

/* How they name the one that a limit comes from, which under KRT_LIMITS may be on another machine. */
#define LIMIT_NAMES(device, field)                                                                                     \
    DEVICE_NAMES(imitated && imitated->info.field <= (device)->info.field ? imitated : (device))

struct krt_device {
    krt_info info;
    const krt_device_ops *ops;
    void *handle;
    const plugin *owner;
    size_t position; /* Among its plugin's devices. */
    krt_device *next;

    claim opening;
    atomic_bool is_open;
    atomic_bool is_refused; /* It failed as a whole, so selection passes over it while another will do. */
    char *refusal;          /* Under the state lock. */

    _Atomic uint64_t buffer_bytes;
    shared_lock memory_turns;
    _Atomic uint64_t uses_begun;
    _Atomic uint64_t uses_ended;
};

/* The device of KRT_LIMITS, of which only `info` is filled in, or NULL. Constant once devices have been listed. */
extern const krt_device *imitated;

krt_status device_open(krt_device *device);

/* Remembers this thread's last error as the reason. */
void device_refuse(krt_device *device);
void device_add_refusal(const krt_device *device, krt_text *text);

/* Waits for what an operation that returned `submitted` left pending. */
static inline krt_status device_finish(const krt_device *device, krt_status submitted, krt_completion *done)
{
    return submitted == KRT_OK && done->pending ? device->ops->wait(device->handle, done) : submitted;
}

static inline krt_status device_read(const krt_device *device, void *buffer, size_t offset, size_t bytes, void *to)
{
    krt_completion done = {.waited = true};
    return device_finish(device, device->ops->read(device->handle, buffer, offset, bytes, to, &done), &done);
}

/* Fails unless `bytes` more fit beside the device's buffers. */
krt_status device_check_room(const krt_device *device, uint64_t bytes);

/* Runs `use`, which takes device memory. If other uses in flight left too little, runs it again once they are over. */
krt_status device_use_memory(krt_device *device, krt_status (*use)(void *context), void *context);

#endif
