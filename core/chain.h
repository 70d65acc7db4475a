/* chain.h: runs on buffers that follow each other on one device, with one wait for them all. */
#ifndef KRT_CORE_CHAIN_H
#define KRT_CORE_CHAIN_H

#include "run.h"

/* Closed when zeroed. One thread uses it from opening to closing. */
typedef struct chain {
    krt_device *device;
    const buffer_use *uses;
    size_t use_count;
    krt_completion done;
    const char *names[4]; /* The first few kernels that are not waited for yet. */
    size_t name_count;
} chain;

/* The device on which the step could be a link, or NULL. */
krt_device *chain_device(const krt_step *step);

/* Locks the buffers there. If that fails it stays closed, and the runs meet the cause one by one. */
void chain_open(chain *self, krt_device *device, const buffer_use *uses, size_t count);

/*
 * Adds a link. Where the chain is closed or the device will not take one, closes it and runs the step by itself.
 * `bound` is NULL, or from bind_ahead and used in no other chain. It spares time between two calls of the driver.
 */
krt_status chain_run(chain *self, const krt_step *step, bound_arguments *bound, krt_profile *profile);

krt_status chain_wait(chain *self);

/* Gives the failure of the links, which came first, or else `status`. */
krt_status chain_close(chain *self, krt_status status);

#endif
