/* buffer.c: data that stays on the device. */
#include "backends/opencl/host/work.h"

#include <stdlib.h>
#include <string.h>

/* NVIDIA's driver hangs or faults on a fill that reaches 2^31 patterns into a buffer. */
#define FILL_REACH ((size_t)1 << 30)

enum {
    SEED_BYTES = 4096
};

/*
 * What the driver cannot fill is copied from what is already filled. That also serves OpenCL 1.1, which has no fill.
 * `seed` repeats a pattern, and must last until the wait.
 */
static void enqueue_fill(ocl_work *work, cl_mem buffer, size_t offset, size_t bytes, const char seed[SEED_BYTES],
                         size_t pattern_bytes)
{
    const bool can_fill = work->device->facts->version >= 12 && cl.clEnqueueFillBuffer;
    const size_t reach = can_fill && offset < FILL_REACH ? FILL_REACH - offset : 0;
    size_t done = (bytes < reach ? bytes : reach) / pattern_bytes * pattern_bytes;
    if (work->code)
        return;
    if (done) {
        ocl_work_note(work, cl.clEnqueueFillBuffer(work->queue->handle, buffer, seed, pattern_bytes, offset, done, 0,
                                                   NULL, ocl_work_next_event(work)));
    } else {
        done = bytes < SEED_BYTES ? bytes : SEED_BYTES;
        ocl_work_upload(work, buffer, offset, done, seed);
    }
    for (; done < bytes; done *= 2)
        ocl_work_copy(work, buffer, offset + done, done < bytes - done ? done : bytes - done, buffer, offset);
}

static void enqueue_zeros(ocl_work *work, cl_mem buffer, size_t bytes)
{
    static const char zeros[SEED_BYTES];
    const size_t wide = 16;
    if (bytes > sizeof zeros)
        enqueue_fill(work, buffer, 0, bytes, zeros, wide);
    else
        ocl_work_upload(work, buffer, 0, bytes, zeros);
}

static cl_int allocate(ocl_work *work, ocl_buffer *buffer, const void *initial)
{
    buffer->handle = cl.clCreateBuffer(work->device->context, CL_MEM_READ_WRITE, buffer->bytes, NULL, &work->code);
    const bool created = !work->code;
    /* Most drivers find the memory only now, at the first use. */
    if (initial) {
        ocl_work_expect(work, buffer->bytes, 0);
        ocl_work_upload(work, buffer->handle, 0, buffer->bytes, initial);
    } else {
        enqueue_zeros(work, buffer->handle, buffer->bytes);
    }
    ocl_work_wait(work);
    if (work->code && created)
        ocl_release_memory(buffer->handle);
    return work->code;
}

krt_status ocl_create_buffer(void *device, size_t bytes, const void *initial, void **buffer)
{
    ocl_buffer *created = calloc(1, sizeof *created);
    ocl_work work;
    const krt_status status = created ? ocl_work_begin(&work, device) : ocl_no_memory("creating a buffer");
    if (status) {
        free(created);
        return status;
    }
    created->bytes = bytes;
    if (allocate(&work, created, initial) && ocl_is_full(device, work.code)) {
        ocl_sweep_now(device);
        work.code = CL_SUCCESS;
        allocate(&work, created, initial);
    }
    const cl_int code = ocl_work_end(&work);
    if (!code) {
        *buffer = created;
        return KRT_OK;
    }
    free(created);
    return ocl_is_full(device, code) ? ocl_device_full(device, bytes, code)
                                     : ocl_driver_failed(device, "creating a buffer", code);
}

void ocl_release_buffer(void *device, void *buffer)
{
    (void)device;
    ocl_buffer *released = buffer;
    if (ocl_try_enter()) {
        for (size_t i = 0; i < released->slice_count; i++)
            ocl_release_memory(released->slices[i].handle);
        ocl_release_memory(released->handle);
        ocl_leave();
    }
    free(released);
}

static krt_status finish(ocl_work *work, const char *doing, size_t bytes)
{
    const cl_int code = ocl_work_end(work);
    if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE)
        return ocl_device_full(work->device, bytes, code);
    return code ? ocl_driver_failed(work->device, doing, code) : KRT_OK;
}

static cl_mem handle_of(const void *buffer)
{
    return ((const ocl_buffer *)buffer)->handle;
}

krt_status ocl_read(void *device, void *buffer, size_t offset, size_t bytes, void *to, krt_completion *done)
{
    (void)done;
    ocl_work work;
    const krt_status status = ocl_work_begin(&work, device);
    if (status)
        return status;
    ocl_work_expect(&work, 0, bytes);
    ocl_work_download(&work, handle_of(buffer), offset, bytes, to);
    return finish(&work, "reading a buffer", bytes);
}

krt_status ocl_write(void *device, void *buffer, size_t offset, size_t bytes, const void *from, krt_completion *done)
{
    (void)done;
    ocl_work work;
    const krt_status status = ocl_work_begin(&work, device);
    if (status)
        return status;
    ocl_work_expect(&work, bytes, 0);
    ocl_work_upload(&work, handle_of(buffer), offset, bytes, from);
    return finish(&work, "writing a buffer", bytes);
}

krt_status ocl_copy(void *device, void *to, size_t to_offset, size_t bytes, void *from, size_t from_offset,
                    krt_completion *done)
{
    (void)done;
    ocl_work work;
    const krt_status status = ocl_work_begin(&work, device);
    if (status)
        return status;
    ocl_work_copy(&work, handle_of(to), to_offset, bytes, handle_of(from), from_offset);
    return finish(&work, "copying between buffers", bytes);
}

krt_status ocl_fill(void *device, void *buffer, size_t offset, size_t bytes, const void *pattern, size_t pattern_bytes,
                    krt_completion *done)
{
    (void)done;
    ocl_work work;
    const krt_status status = ocl_work_begin(&work, device);
    if (status)
        return status;
    char seed[SEED_BYTES];
    memcpy(seed, pattern, pattern_bytes);
    for (size_t filled = pattern_bytes; filled < sizeof seed; filled *= 2)
        memcpy(seed + filled, seed, filled);
    enqueue_fill(&work, handle_of(buffer), offset, bytes, seed, pattern_bytes);
    return finish(&work, "filling a buffer", bytes);
}
