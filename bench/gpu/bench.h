/* bench.h: KRT beside plain OpenCL, on the device that KRT chooses and in one process. Any failure ends it. */
#ifndef BENCH_GPU_H
#define BENCH_GPU_H

#define CL_TARGET_OPENCL_VERSION 120

#include "bench/plain_calls.h"
#include "timing.h"

#include <CL/cl.h>
#include <krt/krt.h>

/* ---- main.c ---- */

void require_ok(krt_status status);

/* Never NULL. */
void *allocate(size_t bytes);

krt_kernel *make_kernel(const char *source, const char *name);
krt_buffer *make_buffer(size_t bytes);

typedef struct contender {
    timing_work *work;
    void *context;
    double ms;
} contender;

/* Warms each up, then times them in turns, so that a drift in the machine touches all alike. */
void race(contender *contenders, size_t count);

/* ---- plain.c ---- */

/* On KRT's device. Each baseline has its own context, or one's buffers would keep the driver's heap warm for another.
 */
void plain_open(void);
extern cl_context plain_context, keeping_context;

cl_command_queue plain_queue(cl_context context);

/* `host` goes with CL_MEM_COPY_HOST_PTR or CL_MEM_USE_HOST_PTR. */
cl_mem plain_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host);

/* ---- The measures. Each prints a table. ---- */

void measure_arrays(void);
void measure_threads(void);
void measure_huge_array(void);
void measure_kernels(void);
void measure_awkward_ranges(void);
void measure_chain(void);
void measure_creation(void);
void measure_builds(void);

/* The second process of measure_builds. */
void measure_reload(const char *salt);

#endif
