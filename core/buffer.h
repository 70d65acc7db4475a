/* buffer.h: data that lives on one device at a time. */
#ifndef KRT_CORE_BUFFER_H
#define KRT_CORE_BUFFER_H

#include "fallback.h"
#include "line.h"

/* Whoever uses `handle` holds `access` until that use has completed, and holds it alone to write or move the data. */
struct krt_buffer {
    size_t bytes;
    _Atomic(krt_device *) device;
    void *handle; /* NULL if it is empty. */
    line line;
    shared_lock access;
};

/* Locks all of the buffers or none, with their data on `device`. Sets `why` only for a failure of that device. */
krt_status buffers_lock_on(krt_device *device, const buffer_use *uses, size_t count, setback *why);
void buffers_unlock(const buffer_use *uses, size_t count);

static inline bool has_line(const krt_buffer *buffer)
{
    return atomic_load_explicit(&buffer->line.length, memory_order_acquire) > 0;
}

void buffer_destroy(krt_buffer *buffer);

/* `what` names the call or the argument. */
krt_status buffer_check_part(const char *what, const krt_buffer *buffer, size_t offset, size_t bytes);

#endif
