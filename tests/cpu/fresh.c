#include "fresh.h"

#include "support/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define ITEMS (1u << 20)

krt_status create_fresh(krt_kernel **kernel)
{
    char source[256];
    snprintf(source, sizeof source,
             "kernel void k(global uint *out) { out[get_global_id(0)] = 3 * get_global_id(0); } // %" PRIu64,
             krt_now_ns());
    return krt_kernel_create(NULL, source, "k", kernel);
}

bool runs_right(krt_kernel *kernel)
{
    uint32_t *out = calloc(ITEMS, sizeof *out);
    bool right = out && krt_run(kernel, krt_range1(ITEMS), krt_array(out, ITEMS)) == KRT_OK;
    for (uint32_t i = 0; i < ITEMS && right; i += 61)
        right = out[i] == 3 * i;
    free(out);
    return right;
}

bool fresh_kernel_runs_right(void)
{
    krt_kernel *kernel;
    const bool right = create_fresh(&kernel) == KRT_OK && runs_right(kernel);
    if (!right)
        fprintf(stderr, "%s\n", krt_last_error());
    krt_kernel_release(kernel);
    return right;
}
