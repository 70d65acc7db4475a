/* staging.h: host arrays as buffers, for as long as some passes last. */
#ifndef KRT_CORE_STAGING_H
#define KRT_CORE_STAGING_H

#include "device.h"

typedef struct staged_array {
    krt_arg *arg; /* The caller's. It becomes a slice. */
    char *host;
    size_t bytes;
    bool is_read;
    bool is_written;
    krt_buffer *buffer; /* Arrays that overlap share one, and stand side by side. */
    size_t offset;
} staged_array;

/* Sorts the arrays and copies them in. If it fails, no argument has changed. */
krt_status stage_arrays(krt_device *device, staged_array *arrays, size_t count, krt_profile *copies);

krt_status collect_arrays(const staged_array *arrays, size_t count, krt_profile *copies);
void release_arrays(const staged_array *arrays, size_t count);

#endif
