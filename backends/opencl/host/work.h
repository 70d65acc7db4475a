/*
 * work.h: the commands of one call or one chain on a device, and the operations that are made of them.
 *
 * All device memory that lasts for one call comes from ocl_work_scratch, and all host data moves through
 * ocl_work_upload and ocl_work_download. Commands may only be enqueued until ocl_work_wait. After the first failure the
 * other calls do nothing, so a caller checks `code` once.
 */
#ifndef KRT_OPENCL_WORK_H
#define KRT_OPENCL_WORK_H

#include "backends/opencl/host/host.h"

enum {
    OCL_MAX_EVENTS = 256,
    OCL_MAX_SLICES = 16,
};

typedef struct ocl_slice {
    size_t offset, bytes;
    cl_mem handle;
} ocl_slice;

typedef struct ocl_buffer {
    cl_mem handle;
    size_t bytes;
    size_t slice_count; /* A new sub-buffer costs a GPU twice a launch, so the first few are kept. */
    ocl_slice slices[OCL_MAX_SLICES];
} ocl_buffer;

typedef struct ocl_work {
    ocl_device *device;
    ocl_queue *queue;
    cl_int code;
    bool in_flight;
    bool has_failed_command; /* `code` is the outcome of a command that the driver had accepted. */
    bool frugal;             /* Scratch memory is exactly as large as asked. */
    bool holds_uploads;      /* Those that go through pinned memory wait there for ocl_work_send_uploads. */
    bool wrote_host;         /* A download has begun to change the caller's memory. */

    ocl_block *blocks, *spare_blocks;
    ocl_stage *stage;
    size_t download_bytes; /* Expected, and not yet enqueued. */

    size_t events_made, events_checked;
    cl_event events[OCL_MAX_EVENTS];
    size_t temporary_count;
    cl_mem temporaries[KRT_MAX_PARAMS];
} ocl_work;

/* ---- work.c ---- */

/* If this succeeds, ocl_work_end must follow. */
krt_status ocl_work_begin(ocl_work *work, ocl_device *device);

/* Each of these three lasts until ocl_work_recycle or the end. */
cl_mem ocl_work_scratch(ocl_work *work, size_t bytes);
cl_mem ocl_work_wrap(ocl_work *work, void *host, size_t bytes, bool written);
cl_mem ocl_work_slice(ocl_work *work, ocl_buffer *buffer, size_t offset, size_t bytes);

/* Lets later commands use the scratch memory of earlier ones, which the queue finishes first. */
void ocl_work_recycle(ocl_work *work);

void ocl_work_copy(ocl_work *work, cl_mem to, size_t to_offset, size_t bytes, cl_mem from, size_t from_offset);

/* Makes what a kernel wrote to wrapped memory visible to the host. */
void ocl_work_publish(ocl_work *work, cl_mem wrapped, size_t bytes);

/* Where the next command puts its event. NULL if it needs none. */
cl_event *ocl_work_next_event(ocl_work *work);

/* Keeps `code` if it is the first failure. */
void ocl_work_note(ocl_work *work, cl_int code);

/* Waits for one command, whose event this releases, and checks the `events_made` that came before it. */
void ocl_work_await(ocl_work *work, cl_event event, size_t events_made);

/* Waits for all commands, even after a failure, so that the device has let go of host memory. */
void ocl_work_finish(ocl_work *work);

/* The same, and completes the downloads. */
void ocl_work_wait(ocl_work *work);

/* Waits, gives everything back and returns `code`. */
cl_int ocl_work_end(ocl_work *work);

/* ---- transfer.c ---- */

/* Says how much will be moved in all. Only then do transfers go through pinned memory. */
void ocl_work_expect(ocl_work *work, size_t upload_bytes, size_t download_bytes);

void ocl_work_upload(ocl_work *work, cl_mem to, size_t offset, size_t bytes, const void *from);
void ocl_work_send_uploads(ocl_work *work);

/* Leaves `to` alone if an earlier command is known to have failed. */
void ocl_work_download(ocl_work *work, cl_mem from, size_t offset, size_t bytes, void *to);

/* For ocl_work_wait and ocl_work_end. */
void ocl_drain_stage(ocl_work *work);
void ocl_return_stage(ocl_work *work);

/* ---- buffer.c ---- */

krt_status ocl_create_buffer(void *device, size_t bytes, const void *initial, void **buffer);
void ocl_release_buffer(void *device, void *buffer);
krt_status ocl_read(void *device, void *buffer, size_t offset, size_t bytes, void *to, krt_completion *done);
krt_status ocl_write(void *device, void *buffer, size_t offset, size_t bytes, const void *from, krt_completion *done);
krt_status ocl_copy(void *device, void *to, size_t to_offset, size_t bytes, void *from, size_t from_offset,
                    krt_completion *done);
krt_status ocl_fill(void *device, void *buffer, size_t offset, size_t bytes, const void *pattern, size_t pattern_bytes,
                    krt_completion *done);

/* ---- enqueue.c ---- */

typedef struct ocl_kernel ocl_kernel;

/* `memories` has a handle for each of the launch's. A refusal by the driver is left in the work's `code`. */
krt_status ocl_enqueue_kernel(ocl_work *work, ocl_kernel *kernel, const krt_launch *launch, const cl_mem *memories,
                              uint64_t *build_ns);

krt_status ocl_prepare(void *device, void *kernel, const krt_launch *launch);

/* ---- launch.c ---- */

krt_status ocl_launch(void *device, void *kernel, const krt_launch *launch, krt_completion *done);
krt_status ocl_wait(void *device, krt_completion *done);

#endif
