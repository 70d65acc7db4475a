/*
 * serial.h: an example backend. It compiles a kernel as plain C and runs its work-items one after another.
 * That serves kernels with scalar types and <math.h> functions, and no work-groups.
 */
#ifndef SERIAL_H
#define SERIAL_H

#include <krt/backend.h>

enum {
    MAX_KERNELS = 32,
    MAX_PARAMS = 32
};

typedef struct kernel {
    krt_param params[MAX_PARAMS];
    size_t param_count;
    void (*run)(const size_t *offset, const size_t *size, const void *const *arguments);
} kernel;

typedef struct program {
    char *text; /* Cut into the names that the other fields point at. */
    void *library;
    const char *names[MAX_KERNELS];
    kernel kernels[MAX_KERNELS];
    size_t kernel_count;
} program;

extern const krt_host *core;
extern const char *compiler;

krt_status build_program(void *device, const krt_source *source, krt_built *built);
void release_program(void *device, void *handle);

#endif
