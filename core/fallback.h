/* fallback.h: doing something on the best device that can, and saying why the better ones could not. */
#ifndef KRT_CORE_FALLBACK_H
#define KRT_CORE_FALLBACK_H

#include "device.h"

/* The failures that let work move on. Each means that nothing was started. */
typedef enum setback {
    SETBACK_NONE,
    SETBACK_UNAVAILABLE,
    SETBACK_FP64,
    SETBACK_SIZE,
} setback;

/* Gets an open device. On a failure that another device might not have, sets `why`. */
typedef krt_status device_task(krt_device *device, void *context, setback *why);

/* A task that has just failed on a device. Its message is this thread's last error. */
typedef struct failed_try {
    krt_device *device;
    krt_status status;
    setback why;
} failed_try;

/* For an operation of the device in hand. */
static inline krt_status note_unavailable(krt_status status, setback *why)
{
    if (status == KRT_ERROR_DEVICE_UNAVAILABLE)
        *why = SETBACK_UNAVAILABLE;
    return status;
}

static inline bool precompiles(const krt_device_ops *ops)
{
    return ops->precompile != NULL;
}

/* A task, and where it may go. */
typedef struct itinerary {
    device_task *task;
    void *context;
    krt_device *const *devices; /* NULL for all, by rank. */
    size_t device_count;
    const krt_need *need;     /* Or NULL. With `devices`, it only explains why there are none. */
    device_task *last_resort; /* Or NULL. Gets the device that runs C functions, if no other will do. */
    bool has_binaries;        /* The program is embedded with precompiled code. */
} itinerary;

/* Runs the task on `device`, or with NULL on each candidate in turn until one has no setback. */
krt_status run_task(krt_device *device, device_task *task, void *context);

/* Goes on with the other candidates, or starts if `failed` is NULL. If none can, the first failure is the result. */
krt_status move_task(const failed_try *failed, const itinerary *plan);

#endif
