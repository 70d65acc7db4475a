#include "buffer.h"

#include "errors.h"
#include "log.h"
#include "trace.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* The most host memory that a copy or fill goes through at a time. */
    STAGE_BYTES = 8 << 20,
    MAX_NATIVE_PATTERN_BYTES = 128,
};

/* A position in a backend's buffer. */
typedef struct place {
    const krt_device *device;
    void *handle;
    size_t offset;
} place;

typedef struct allocation {
    krt_device *device;
    size_t bytes;
    const void *initial;
    void *handle;
} allocation;

/* One call's hold on the buffers that it reads or writes wherever they are. */
typedef struct visit {
    buffer_use uses[2];
    turn turn;
    bool is_in_line;
    uint64_t start;
} visit;

static place place_in(const krt_buffer *buffer, size_t offset)
{
    return (place){buffer->device, buffer->handle, offset};
}

static krt_status read_at(place from, size_t skip, size_t bytes, void *to)
{
    return device_read(from.device, from.handle, from.offset + skip, bytes, to);
}

static krt_status write_at(place to, size_t skip, size_t bytes, const void *from)
{
    const krt_device *device = to.device;
    krt_completion done = {.waited = true};
    return device_finish(device, device->ops->write(device->handle, to.handle, to.offset + skip, bytes, from, &done),
                         &done);
}

/* Goes backwards where going forwards would overwrite what is yet to be read. */
static krt_status copy_through_host(place to, size_t bytes, place from)
{
    const size_t step = bytes < STAGE_BYTES ? bytes : STAGE_BYTES;
    void *stage = malloc(step);
    krt_status status = stage ? KRT_OK : fail_no_memory();
    for (size_t done = 0; done < bytes && status == KRT_OK; done += step) {
        const size_t size = bytes - done < step ? bytes - done : step;
        const size_t skip = to.offset > from.offset ? bytes - done - size : done;
        status = read_at(from, skip, size, stage);
        if (status == KRT_OK)
            status = write_at(to, skip, size, stage);
    }
    free(stage);
    return status;
}

static krt_status copy(place to, size_t bytes, place from)
{
    const krt_device *device = to.device;
    const bool overlaps =
        to.handle == from.handle && to.offset < from.offset + bytes && from.offset < to.offset + bytes;
    if (device != from.device || overlaps || !device->ops->copy)
        return copy_through_host(to, bytes, from);
    krt_completion done = {.waited = true};
    return device_finish(
        device, device->ops->copy(device->handle, to.handle, to.offset, bytes, from.handle, from.offset, &done), &done);
}

static krt_status fill_through_host(place to, size_t bytes, const void *pattern, size_t pattern_bytes)
{
    const size_t most = pattern_bytes > STAGE_BYTES ? pattern_bytes : STAGE_BYTES / pattern_bytes * pattern_bytes;
    const size_t step = bytes < most ? bytes : most;
    char *stage = malloc(step);
    if (!stage)
        return fail_no_memory();
    memcpy(stage, pattern, pattern_bytes);
    for (size_t filled = pattern_bytes; filled < step; filled *= 2)
        memcpy(stage + filled, stage, step - filled < filled ? step - filled : filled);

    krt_status status = KRT_OK;
    for (size_t done = 0; done < bytes && status == KRT_OK; done += step)
        status = write_at(to, done, bytes - done < step ? bytes - done : step, stage);
    free(stage);
    return status;
}

static krt_status fill(place to, size_t bytes, const void *pattern, size_t pattern_bytes)
{
    const krt_device *device = to.device;
    krt_status status = KRT_ERROR_UNSUPPORTED;
    if (device->ops->fill && pattern_bytes <= MAX_NATIVE_PATTERN_BYTES && (pattern_bytes & (pattern_bytes - 1)) == 0 &&
        to.offset % pattern_bytes == 0) {
        krt_completion done = {.waited = true};
        status = device->ops->fill(device->handle, to.handle, to.offset, bytes, pattern, pattern_bytes, &done);
        status = device_finish(device, status, &done);
    }
    return status == KRT_ERROR_UNSUPPORTED ? fill_through_host(to, bytes, pattern, pattern_bytes) : status;
}

static krt_status create_on_device(void *context)
{
    allocation *request = context;
    const krt_device *device = request->device;
    return device->ops->create_buffer(device->handle, request->bytes, request->initial, &request->handle);
}

static krt_status allocate(krt_device *device, void *context, setback *why)
{
    allocation *request = context;
    request->device = device;
    request->handle = NULL;
    if (request->bytes == 0)
        return KRT_OK;
    if (request->bytes > device->info.max_alloc_bytes)
        return fail(KRT_ERROR_LIMIT,
                    "a buffer of %zu bytes exceeds the largest allocation on " DEVICE_FORMAT ", %" PRIu64
                    " bytes; split the data, or choose a device with krt_need.alloc_bytes",
                    request->bytes, LIMIT_NAMES(device, max_alloc_bytes), device->info.max_alloc_bytes);
    krt_status status = device_check_room(device, request->bytes);
    if (status == KRT_OK)
        status = device_use_memory(device, create_on_device, request);
    if (status == KRT_OK)
        device->buffer_bytes += request->bytes;
    return note_unavailable(status, why);
}

static void deallocate(krt_device *device, void *handle, size_t bytes)
{
    if (bytes == 0)
        return;
    device->ops->release_buffer(device->handle, handle);
    device->buffer_bytes -= bytes;
}

/* If this fails, the data is still where it was. */
static krt_status move(krt_buffer *buffer, krt_device *device, setback *why)
{
    allocation made = {.bytes = buffer->bytes};
    krt_status status = allocate(device, &made, why);
    if (status != KRT_OK)
        return status;
    if (buffer->bytes > 0)
        status = copy_through_host((place){device, made.handle, 0}, buffer->bytes, place_in(buffer, 0));
    if (status != KRT_OK) {
        deallocate(device, made.handle, made.bytes);
        return status;
    }
    log_message(KRT_LOG_DEBUG, "moved a buffer of %zu bytes to " DEVICE_FORMAT, buffer->bytes, DEVICE_NAMES(device));
    deallocate(buffer->device, buffer->handle, buffer->bytes);
    buffer->handle = made.handle;
    buffer->device = device;
    return KRT_OK;
}

static krt_status lock_on(krt_buffer *buffer, krt_device *device, bool writes, setback *why)
{
    shared_lock_take(&buffer->access, writes);
    if (buffer->device == device)
        return KRT_OK;
    if (!writes) {
        shared_lock_drop(&buffer->access);
        shared_lock_take(&buffer->access, true);
    }
    const krt_status status = buffer->device == device ? KRT_OK : move(buffer, device, why);
    if (status != KRT_OK)
        shared_lock_drop(&buffer->access);
    return status;
}

krt_status buffers_lock_on(krt_device *device, const buffer_use *uses, size_t count, setback *why)
{
    for (size_t held = 0; held < count; held++) {
        const krt_status status = lock_on(uses[held].buffer, device, uses[held].writes, why);
        if (status != KRT_OK) {
            buffers_unlock(uses, held);
            return status;
        }
    }
    return KRT_OK;
}

void buffers_unlock(const buffer_use *uses, size_t count)
{
    while (count > 0)
        shared_lock_drop(&uses[--count].buffer->access);
}

/* Either buffer may be NULL, and they may be the same. */
static void begin_visit(visit *self, krt_buffer *written, krt_buffer *read)
{
    size_t count = written ? add_use(self->uses, 0, written, true) : 0;
    count = read ? add_use(self->uses, count, read, false) : count;
    self->turn = (turn){.uses = self->uses, .count = count};
    self->is_in_line = (written && has_line(written)) || (read && has_line(read));
    if (self->is_in_line)
        turn_take(&self->turn);
    for (size_t i = 0; i < count; i++)
        shared_lock_take(&self->uses[i].buffer->access, self->uses[i].writes);
    self->start = trace_start();
}

static void end_visit(visit *self, const char *what, size_t bytes)
{
    if (self->start)
        trace_span("buffer", what, self->uses[0].buffer->device, self->start, krt_now_ns() - self->start, bytes);
    buffers_unlock(self->uses, self->turn.count);
    if (self->is_in_line)
        turn_leave(&self->turn);
}

krt_status buffer_check_part(const char *what, const krt_buffer *buffer, size_t offset, size_t bytes)
{
    /* Subtract, because offset + bytes can wrap. */
    if (offset <= buffer->bytes && bytes <= buffer->bytes - offset)
        return KRT_OK;
    return fail(KRT_ERROR_OUT_OF_RANGE,
                "%s: %zu bytes at offset %zu overrun a %zu-byte buffer; use a smaller part or a larger buffer", what,
                bytes, offset, buffer->bytes);
}

krt_status krt_buffer_create(krt_device *device, size_t bytes, const void *initial, krt_buffer **buffer)
{
    if (!buffer)
        return fail_null("buffer");
    *buffer = NULL;
    krt_buffer *created = calloc(1, sizeof *created);
    allocation made = {.bytes = bytes, .initial = initial};
    const krt_status status = created ? run_task(device, allocate, &made) : fail_no_memory();
    if (status != KRT_OK) {
        free(created);
        return status;
    }
    created->bytes = bytes;
    created->device = made.device;
    created->handle = made.handle;
    *buffer = created;
    return KRT_OK;
}

krt_status krt_buffer_read(krt_buffer *buffer, size_t offset, size_t bytes, void *to)
{
    if (!buffer || (!to && bytes))
        return fail_null(buffer ? "to" : "buffer");
    krt_status status = buffer_check_part(__func__, buffer, offset, bytes);
    if (status != KRT_OK || bytes == 0)
        return status;
    visit held;
    begin_visit(&held, NULL, buffer);
    status = read_at(place_in(buffer, offset), 0, bytes, to);
    end_visit(&held, "read", bytes);
    return status;
}

krt_status krt_buffer_write(krt_buffer *buffer, size_t offset, size_t bytes, const void *from)
{
    if (!buffer || (!from && bytes))
        return fail_null(buffer ? "from" : "buffer");
    krt_status status = buffer_check_part(__func__, buffer, offset, bytes);
    if (status != KRT_OK || bytes == 0)
        return status;
    visit held;
    begin_visit(&held, buffer, NULL);
    status = write_at(place_in(buffer, offset), 0, bytes, from);
    end_visit(&held, "write", bytes);
    return status;
}

krt_status krt_buffer_copy(krt_buffer *to, size_t to_offset, size_t bytes, krt_buffer *from, size_t from_offset)
{
    if (!to || !from)
        return fail_null(to ? "from" : "to");
    krt_status status = buffer_check_part("krt_buffer_copy, in `to`", to, to_offset, bytes);
    if (status == KRT_OK)
        status = buffer_check_part("krt_buffer_copy, in `from`", from, from_offset, bytes);
    if (status != KRT_OK || bytes == 0)
        return status;
    visit held;
    begin_visit(&held, to, from);
    status = copy(place_in(to, to_offset), bytes, place_in(from, from_offset));
    end_visit(&held, "copy", bytes);
    return status;
}

krt_status krt_buffer_fill(krt_buffer *buffer, size_t offset, size_t bytes, const void *pattern, size_t pattern_bytes)
{
    if (!buffer || (!pattern && bytes))
        return fail_null(buffer ? "pattern" : "buffer");
    krt_status status = buffer_check_part(__func__, buffer, offset, bytes);
    if (status != KRT_OK || bytes == 0)
        return status;
    if (pattern_bytes == 0 || bytes % pattern_bytes != 0)
        return fail(KRT_ERROR_INVALID_ARGUMENT,
                    "krt_buffer_fill: %zu bytes are not a whole number of %zu-byte patterns; fill a multiple of that",
                    bytes, pattern_bytes);
    visit held;
    begin_visit(&held, buffer, NULL);
    status = fill(place_in(buffer, offset), bytes, pattern, pattern_bytes);
    end_visit(&held, "fill", bytes);
    return status;
}

size_t krt_buffer_size(const krt_buffer *buffer)
{
    return buffer ? buffer->bytes : 0;
}

krt_device *krt_buffer_device(krt_buffer *buffer)
{
    return buffer ? buffer->device : NULL;
}

void buffer_destroy(krt_buffer *buffer)
{
    /* Another thread's run may still be using it. */
    shared_lock_take(&buffer->access, true);
    deallocate(buffer->device, buffer->handle, buffer->bytes);
    shared_lock_drop(&buffer->access);
    free(buffer);
}

void krt_buffer_release(krt_buffer *buffer)
{
    if (buffer && line_close(&buffer->line))
        buffer_destroy(buffer);
}
