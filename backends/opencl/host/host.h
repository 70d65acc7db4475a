/* host.h: what the files of the OpenCL host implementation share. */
#ifndef KRT_OPENCL_HOST_H
#define KRT_OPENCL_HOST_H

#include "backends/opencl/driver/listing.h"
#include "backends/opencl/host/backend.h"
#include "support/text.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    OCL_MAX_QUEUES = 8,
    OCL_NAME_TEXT = 128,
};

extern const krt_host *ocl_host;

typedef struct ocl_queue {
    cl_command_queue handle;
    unsigned users;
} ocl_queue;

typedef struct ocl_device {
    const ocl_facts *facts;
    cl_context context;
    atomic_bool compiler_works;

    pthread_mutex_t lock; /* Guards the rest. */
    ocl_queue queues[OCL_MAX_QUEUES];
    char faulted_kernel[OCL_NAME_TEXT]; /* The last one, unless a later run went well. */
} ocl_device;

/* ---- errors.c ---- */

/* Returns KRT_ERROR_OUT_OF_MEMORY, and says "out of memory while <doing>". */
krt_status ocl_no_memory(const char *doing);

/* For a driver call that failed with no cause that the caller knows better. */
krt_status ocl_driver_failed(ocl_device *device, const char *doing, cl_int code);

/* Whether `code`, from a call that needs device memory, means that there is too little. */
bool ocl_is_full(ocl_device *device, cl_int code);
krt_status ocl_device_full(ocl_device *device, uint64_t bytes, cl_int code);

/* Reports the two texts, and frees them. */
krt_status ocl_reject(krt_sink *sink, krt_text *reason, krt_text *fix, bool hides_gpu);

/* ---- lifetime.c: fork and exit ---- */

/* Call before any driver starts. */
krt_status ocl_watch_forks(void);

/* Makes exit() wait for driver calls in flight, ahead of every exit handler that drivers have added so far. */
void ocl_delay_exit(void);

/* Brackets all use of a driver. Fails where it can no longer work. */
krt_status ocl_enter(void);
void ocl_leave(void);

/* The same for a release, which skips the driver in silence instead. */
bool ocl_try_enter(void);

/* ---- shield.c: keeps drivers from changing the application's process ---- */

/*
 * Runs `task` on a new thread with a large stack, and carries its error message back. Threads that a driver starts
 * there inherit blocked signals and the default floating-point mode. With `starts_driver`, signal handlers that the
 * driver installs meanwhile are taken down again.
 */
krt_status ocl_shielded(krt_status (*task)(void *), void *argument, bool starts_driver);

/* Between these, a driver that traps integer division by zero gets its own threads' SIGFPE. */
bool ocl_lend_sigfpe(void);
void ocl_return_sigfpe(bool lent);

/* ---- discover.c ---- */

/* Empty until a backend has listed its devices. */
const ocl_listing *ocl_known_listing(void);

/* ---- device.c ---- */

/* The queue with the fewest users, so that threads do not wait for each other's kernels. */
cl_int ocl_take_queue(ocl_device *device, ocl_queue **queue);
void ocl_return_queue(ocl_device *device, ocl_queue *queue);

#endif
