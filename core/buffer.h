/* buffer.h: data that lives on one device at a time. */
#ifndef KRT_CORE_BUFFER_H
#define KRT_CORE_BUFFER_H

#include "fallback.h"

/* Whoever uses `handle` holds `turns` until that use has completed, and holds it alone to write or move the data. */
struct krt_buffer {
    size_t bytes;
    _Atomic(krt_device *) device;
    void *handle; /* NULL if it is empty. */
    shared_lock turns;
};

/* Locks the buffer, with its data on `device`. Sets `why` only for a failure of that device. */
krt_status buffer_take_on(krt_buffer *buffer, krt_device *device, bool writes, setback *why);

/* `what` names the call or the argument. */
krt_status buffer_check_part(const char *what, const krt_buffer *buffer, size_t offset, size_t bytes);

#endif
