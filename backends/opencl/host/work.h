/*
 * work.h: one call's commands on a device, and the operations that are made of them.
 *
 * All device memory that lasts for one call comes from ocl_work_scratch, and all host data moves through
 * ocl_work_upload and ocl_work_download. Commands are only enqueued until ocl_work_wait. After the first failure the
 * other calls do nothing, so a caller checks `code` once.
 */
#ifndef KRT_OPENCL_WORK_H
#define KRT_OPENCL_WORK_H

#include "backends/opencl/host/host.h"

typedef struct ocl_buffer {
    cl_mem handle;
    size_t bytes;
} ocl_buffer;

typedef struct ocl_work {
    ocl_device *device;
    ocl_queue *queue;
    cl_int code;
    cl_event event; /* Of the last command. */
    bool in_flight;
    size_t temporary_count;
    cl_mem temporaries[KRT_MAX_PARAMS];
} ocl_work;

/* If this succeeds, ocl_work_end must follow. */
krt_status ocl_work_begin(ocl_work *work, ocl_device *device);

/* Each of these three lasts until the work ends. */
cl_mem ocl_work_scratch(ocl_work *work, size_t bytes);
cl_mem ocl_work_wrap(ocl_work *work, void *host, size_t bytes, bool written);
cl_mem ocl_work_part(ocl_work *work, cl_mem whole, size_t offset, size_t bytes);

void ocl_work_upload(ocl_work *work, cl_mem to, size_t offset, size_t bytes, const void *from);
void ocl_work_download(ocl_work *work, cl_mem from, size_t offset, size_t bytes, void *to);
void ocl_work_copy(ocl_work *work, cl_mem to, size_t to_offset, size_t bytes, cl_mem from, size_t from_offset);

/* Where the next command puts its event. */
cl_event *ocl_work_next_event(ocl_work *work);

/* Waits even after a failure, so that the device has let go of host memory. */
void ocl_work_wait(ocl_work *work);

/* Waits, releases the temporaries and returns `code`. */
cl_int ocl_work_end(ocl_work *work);

/* ---- buffer.c ---- */

krt_status ocl_create_buffer(void *device, size_t bytes, const void *initial, void **buffer);
void ocl_release_buffer(void *device, void *buffer);
krt_status ocl_read(void *device, void *buffer, size_t offset, size_t bytes, void *to, krt_completion *done);
krt_status ocl_write(void *device, void *buffer, size_t offset, size_t bytes, const void *from, krt_completion *done);
krt_status ocl_copy(void *device, void *to, size_t to_offset, size_t bytes, void *from, size_t from_offset,
                    krt_completion *done);
krt_status ocl_fill(void *device, void *buffer, size_t offset, size_t bytes, const void *pattern, size_t pattern_bytes,
                    krt_completion *done);

/* ---- launch.c ---- */

krt_status ocl_launch(void *device, void *kernel, const krt_launch *launch, krt_completion *done);

#endif
