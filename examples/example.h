/* example.h: what the examples share. Each checks its own answer, and exits with 0 only if that is right. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <krt/krt.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(krt_status status)
{
    if (status != KRT_OK) {
        fprintf(stderr, "%s\n", krt_last_error());
        exit(EXIT_FAILURE);
    }
}

/* KERNEL_DIR is this folder; CMakeLists.txt defines it. */
#define load_kernel(file, name) load_kernel_from(KERNEL_DIR "/" file, name)

static inline krt_kernel *load_kernel_from(const char *path, const char *name)
{
    krt_kernel *kernel;
    check(krt_kernel_create_with(&(krt_kernel_spec){.path = path, .name = name}, &kernel));
    return kernel;
}

static inline krt_buffer *new_buffer(size_t bytes, const void *initial)
{
    krt_buffer *buffer;
    check(krt_buffer_create(NULL, bytes, initial, &buffer));
    return buffer;
}

/* The same sequence on every run, in [0, 1). */
static inline float random_float(void)
{
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return (float)(state >> 8) * 0x1p-24f;
}

/* Prints the verdict and gives the exit status. A NaN fails. */
static inline int verdict(const char *what, double error, double allowed)
{
    const krt_info *info = krt_device_info(NULL);
    const bool right = error <= allowed;
    printf("%s on %s (%s): %s is %.3g, allowed %.3g\n", right ? "right" : "WRONG", info->backend, info->name, what,
           error, allowed);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Unlike fmax, keeps a NaN. */
static inline double worse(double a, double b)
{
    return a > b || a != a ? a : b;
}

#endif
