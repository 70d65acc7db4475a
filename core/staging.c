#include "staging.h"

#include "support/clock.h"

#include <stdlib.h>

/* Equal arrays end up side by side, the written ones first. */
static int by_place(const void *a, const void *b)
{
    const staged_array *first = a;
    const staged_array *second = b;
    if (first->host != second->host)
        return (uintptr_t)first->host < (uintptr_t)second->host ? -1 : 1;
    if (first->bytes != second->bytes)
        return first->bytes < second->bytes ? -1 : 1;
    return second->is_written - first->is_written;
}

/* Makes one buffer for the first array and all that overlap it. Gives their number in `taken`. */
static krt_status stage_region(krt_device *device, staged_array *arrays, size_t count, size_t *taken,
                               krt_profile *copies)
{
    size_t bytes = arrays->bytes;
    bool is_read = false;
    for (*taken = 0; *taken < count && (uintptr_t)arrays[*taken].host - (uintptr_t)arrays->host < bytes; ++*taken) {
        staged_array *each = &arrays[*taken];
        each->offset = (uintptr_t)each->host - (uintptr_t)arrays->host;
        bytes = each->offset + each->bytes > bytes ? each->offset + each->bytes : bytes;
        is_read |= each->is_read;
    }
    const uint64_t start = krt_now_ns();
    const krt_status status = krt_buffer_create(device, bytes, is_read ? arrays->host : NULL, &arrays->buffer);
    for (size_t i = 1; i < *taken; i++)
        arrays[i].buffer = arrays->buffer;
    if (status == KRT_OK && is_read) {
        copies->copy_in_ns += krt_now_ns() - start;
        copies->copy_in_bytes += bytes;
    }
    return status;
}

krt_status stage_arrays(krt_device *device, staged_array *arrays, size_t count, krt_profile *copies)
{
    qsort(arrays, count, sizeof *arrays, by_place);
    for (size_t done = 0, taken = 0; done < count; done += taken) {
        const krt_status status = stage_region(device, arrays + done, count - done, &taken, copies);
        if (status != KRT_OK) {
            release_arrays(arrays, done);
            return status;
        }
    }
    for (size_t i = 0; i < count; i++)
        *arrays[i].arg = krt_slice(arrays[i].buffer, arrays[i].offset, arrays[i].bytes);
    return KRT_OK;
}

krt_status collect_arrays(const staged_array *arrays, size_t count, krt_profile *copies)
{
    krt_status status = KRT_OK;
    for (size_t i = 0; i < count && status == KRT_OK; i++) {
        const staged_array *each = &arrays[i];
        if (!each->is_written || (i > 0 && each->host == each[-1].host && each->bytes == each[-1].bytes))
            continue;
        const uint64_t start = krt_now_ns();
        status = krt_buffer_read(each->buffer, each->offset, each->bytes, each->host);
        copies->copy_out_ns += krt_now_ns() - start;
        copies->copy_out_bytes += each->bytes;
    }
    return status;
}

void release_arrays(const staged_array *arrays, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (i == 0 || arrays[i].buffer != arrays[i - 1].buffer)
            krt_buffer_release(arrays[i].buffer);
}
