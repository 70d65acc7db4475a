/* fresh.h: kernels that no cache has seen. */
#ifndef KRT_TESTS_FRESH_H
#define KRT_TESTS_FRESH_H

#include "testing.h"

/* A kernel `k(global uint *out)` that sets out[i] to 3 * i, built by the compiler each time. */
krt_status create_fresh(krt_kernel **kernel);

/* Runs it on enough items for every thread, and checks them. Asserts nothing, so that a fork's child can call it. */
bool runs_right(krt_kernel *kernel);

bool fresh_kernel_runs_right(void);

#endif
