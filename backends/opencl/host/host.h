/* host.h: what the files of the OpenCL host implementation share. */
#ifndef KRT_OPENCL_HOST_H
#define KRT_OPENCL_HOST_H

#include "backends/opencl/driver/listing.h"
#include "backends/opencl/host/backend.h"
#include "support/child.h"
#include "support/text.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    OCL_MAX_QUEUES = 8,
    OCL_MAX_STAGES = 8,
    OCL_MAX_BUILDERS = 6,
    OCL_NAME_TEXT = 128,
};

extern const krt_host *ocl_host;

typedef struct ocl_queue {
    cl_command_queue handle;
    atomic_uint users; /* Needs no lock to fall, or to rise from 0 in the first queue. */
} ocl_queue;

/* Device memory that serves one call after another. */
typedef struct ocl_block {
    struct ocl_block *next;
    cl_mem handle;
    size_t bytes;
    uint64_t idle_since;
} ocl_block;

/* A child process that compiles for a device. */
typedef struct ocl_builder {
    krt_child process;
    bool is_running, is_busy;
    bool has_failed; /* Belongs to the thread that took it. */
    uint64_t idle_since;
} ocl_builder;

typedef struct ocl_builders {
    pthread_cond_t changed;
    unsigned waiting, starting;
    bool compiling_here, broken;
    ocl_builder all[OCL_MAX_BUILDERS];
} ocl_builders;

typedef struct ocl_stage ocl_stage;

typedef struct ocl_device {
    const ocl_facts *facts;
    cl_context context;
    atomic_bool compiler_works;
    atomic_bool has_faulted;
    atomic_bool is_submitting;

    pthread_mutex_t lock; /* Guards the rest. */
    ocl_queue queues[OCL_MAX_QUEUES];
    char faulted_kernel[OCL_NAME_TEXT]; /* The last one, unless a later run went well. */
    ocl_block *idle_blocks;             /* The most recently used first. */
    ocl_stage *idle_stages;
    unsigned stage_count;
    ocl_builders builders;
    bool has_sweeper;
} ocl_device;

/* ---- errors.c ---- */

static inline krt_status ocl_no_memory(const char *doing)
{
    ocl_host->fail(KRT_ERROR_OUT_OF_MEMORY, "out of memory while %s; free some and try again", doing);
    return KRT_ERROR_OUT_OF_MEMORY;
}

/* For a driver call that failed with no cause that the caller knows better. */
krt_status ocl_driver_failed(ocl_device *device, const char *doing, cl_int code);

/* Whether `code`, from a call that needs device memory, means that there is too little. */
bool ocl_is_full(ocl_device *device, cl_int code);
krt_status ocl_device_full(ocl_device *device, uint64_t bytes, cl_int code);

/* Remembers the kernel that faulted, as the likely cause of later failures. NULL forgets it. */
void ocl_note_fault(ocl_device *device, const char *kernel);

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
bool ocl_lend_sigfpe(const ocl_device *device);
void ocl_return_sigfpe(bool lent);

/* ---- discover.c ---- */

/* Empty until a backend has listed its devices. */
const ocl_listing *ocl_known_listing(void);

/* ---- device.c ---- */

/* The queue with the fewest users, so that threads do not wait for each other's kernels. */
cl_int ocl_take_queue(ocl_device *device, ocl_queue **queue);
void ocl_return_queue(ocl_queue *queue);

/*
 * Lets threads enqueue small calls in turn, which spares them sleeping on the driver's own lock. It is only a courtesy:
 * one that has waited too long goes ahead, and gets false.
 */
bool ocl_take_turn(ocl_device *device);
void ocl_end_turn(ocl_device *device, bool taken);

/* ---- blocks.c: the pool of device memory ---- */

/* Counts releases of memory. While it stands still, equal handles are the same memory. */
extern _Atomic uint64_t ocl_memory_epoch;
void ocl_release_memory(cl_mem handle);

/* At least `bytes`, from the pool or else the driver. With `exact`, always new and never larger. */
ocl_block *ocl_take_block(ocl_device *device, size_t bytes, bool exact, cl_int *code);

/* Unlinks the smallest block that would serve, if there is one. */
ocl_block *ocl_unlink_block(const ocl_device *device, ocl_block **list, size_t bytes);

/* Each takes a list. */
void ocl_return_blocks(ocl_device *device, ocl_block *blocks);
void ocl_free_blocks(ocl_block *blocks);

/* Returns whether any had been idle since `moment` or earlier. */
bool ocl_free_idle_blocks(ocl_device *device, uint64_t moment);

/* ---- builders.c ---- */

/* For a driver that compiles one program at a time: waits for its compiler or a builder. NULL is the former. */
ocl_builder *ocl_take_compiler(ocl_device *device);
void ocl_return_compiler(ocl_device *device, ocl_builder *builder);

/* False if the source does not compile or the builder has gone. */
bool ocl_compile_in_builder(ocl_builder *builder, const char *text, const char *options, krt_text *binary);

/* Returns whether any had been idle since `moment` or earlier. */
bool ocl_stop_idle_builders(ocl_device *device, uint64_t moment);

/* ---- sweeper.c: gives back what KRT keeps on a device only for speed ---- */

/* Call with the device's lock held, when something falls idle. False if nothing will sweep it up. */
bool ocl_sweep_later(ocl_device *device);

/* For when the device is short of memory. Returns whether there was anything to give back. */
bool ocl_sweep_now(ocl_device *device);

/* ---- copy.c: the host's side of a transfer, on several threads ---- */

/* The processors that this process may use. */
unsigned ocl_processors(void);

void ocl_copy_to_pinned(void *pinned, const void *from, size_t bytes);
void ocl_copy_from_pinned(void *to, const void *pinned, size_t bytes);

#endif
