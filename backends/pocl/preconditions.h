/*
 * preconditions.h: what pocl needs and does not check.
 *
 * It writes each kernel to its cache folder, runs a linker on it, waits for that, and maps the result. If a step fails,
 * pocl 3.1 aborts, and pocl 7.1 skips the kernel and reports success. On a full disk both exit.
 */
#ifndef KRT_POCL_PRECONDITIONS_H
#define KRT_POCL_PRECONDITIONS_H

#include <limits.h>

typedef struct pocl_problem {
    char reason[PATH_MAX + 256];
    const char *fix;
} pocl_problem;

/* Creates the folder, as pocl would. */
bool pocl_cache_is_usable(pocl_problem *problem);

/* The same, and that the process can wait for a child. */
bool pocl_can_compile(pocl_problem *problem);

#endif
