/* bound.h: a launch made ready for krt_runv. A failure leaves its reason in krt_last_error(). */
#ifndef KRT_BOUND_H
#define KRT_BOUND_H

#include "launch.h"

#include <krt/krt.h>

typedef struct bound_launch {
    const launch *launch;
    krt_kernel *kernel;
    krt_range range;
    krt_arg args[LAUNCH_MAX_ARGUMENTS];
    krt_buffer *buffers[LAUNCH_MAX_ARGUMENTS];
} bound_launch;

/* Runs on the launch's own arrays. */
void bound_to_arrays(bound_launch *self, const launch *from, krt_kernel *kernel);

/* Runs on copies of them that stay on the kernel's device. Call bound_release whether this succeeds or not. */
bool bound_to_buffers(bound_launch *self, const launch *from, krt_kernel *kernel);

/* Takes a bound_launch, in the form of a timing_work. */
bool bound_run(void *self);

/* Brings the outputs back into the launch's arrays. */
bool bound_fetch(const bound_launch *self);

void bound_release(bound_launch *self);

#endif
