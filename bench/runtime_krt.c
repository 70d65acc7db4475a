#include "bound.h"
#include "runtime.h"

#include <stdio.h>
#include <stdlib.h>

struct runtime_job {
    bound_launch bound;
};

static void check(bool succeeded)
{
    if (!succeeded)
        die("%s", krt_last_error());
}

void runtime_open(void)
{
    krt_device *device;
    check(krt_best(NULL, &device) == KRT_OK);
}

void runtime_describe(char *text, size_t size)
{
    const krt_info *info = krt_device_info(NULL);
    snprintf(text, size, "%s on %s, %s", krt_version(), info->name, info->detail);
}

static krt_kernel *create_kernel(const char *source, const char *name)
{
    const char *path = getenv(PRECOMPILE_VARIABLE);
    krt_embedded *embedded;
    krt_program *program;
    krt_kernel *kernel = NULL;
    if (path && *path)
        check(krt_embed(path, NULL, &embedded) == KRT_OK && krt_program_embedded(NULL, embedded, &program) == KRT_OK &&
              krt_program_kernel(program, name, &kernel) == KRT_OK);
    else
        check(krt_kernel_create(NULL, source, name, &kernel) == KRT_OK);
    return kernel;
}

runtime_job *runtime_prepare(const char *source, const char *name, const launch *from, bool in_place)
{
    krt_kernel *kernel = create_kernel(source, name);
    runtime_job *job = malloc(sizeof *job);
    if (!job)
        die("out of memory");
    if (in_place)
        bound_to_arrays(&job->bound, from, kernel);
    else
        check(bound_to_buffers(&job->bound, from, kernel));
    return job;
}

bool runtime_run(void *job)
{
    check(bound_run(&((runtime_job *)job)->bound));
    return true;
}

void runtime_fetch(runtime_job *job)
{
    check(bound_fetch(&job->bound));
}
