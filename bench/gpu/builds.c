/* builds.c: many new programs at once, and the same again from the cache. */
#include "bench.h"
#include "support/child.h"

#include <stdio.h>
#include <time.h>

enum {
    PROGRAMS = 60,
    RELOAD_MS = 120000,
};

typedef struct program_text {
    char text[512];
} program_text;

/* The salt keeps every cache from knowing it. */
static program_text source_of(const char *salt, int number)
{
    program_text source;
    snprintf(source.text, sizeof source.text,
             "kernel void work(global float *a, global ulong *salt) {"
             "    size_t i = get_global_id(0);"
             "    for (int k = 0; k < %d; k++) a[i] = sin(a[i]) + exp(a[i + 1]) * k;"
             "    *salt = %sUL;"
             "}",
             number + 100, salt);
    return source;
}

static void create_all(const char *salt)
{
    for (int i = 0; i < PROGRAMS; i++)
        krt_kernel_release(make_kernel(source_of(salt, i).text, "work"));
}

void measure_reload(const char *salt)
{
    krt_device *device;
    require_ok(krt_best(NULL, &device));
    const double start = timing_now_ms();
    create_all(salt);
    fputs(timing_format(timing_now_ms() - start).text, stdout);
}

void measure_builds(void)
{
    char salt[32];
    snprintf(salt, sizeof salt, "%lld", (long long)time(NULL));
    const double start = timing_now_ms();
    for (int i = 0; i < PROGRAMS; i++)
        clReleaseKernel(plain_kernel(plain_context, source_of(salt, PROGRAMS + i).text, "work"));
    const double middle = timing_now_ms();
    for (int i = 0; i < PROGRAMS; i++)
        require_ok(krt_build_ahead(NULL, source_of(salt, i).text, NULL));
    create_all(salt);
    const double together = timing_now_ms() - middle;

    krt_child_result second;
    const char *const argv[] = {"/proc/self/exe", "--reload", salt, NULL};
    if (krt_child_run(argv, NULL, krt_deadline_in_ms(RELOAD_MS), &second) != 0 || second.status != 0)
        die("the second process failed: %s", krt_text_string(&second.errors));
    printf("\n60 new programs: %s handed over together, %s in turn with plain OpenCL (%.2fx)\n"
           "The same 60 in a second process: %s\n",
           timing_format(together).text, timing_format(middle - start).text, (middle - start) / together,
           krt_text_string(&second.output));
    krt_child_result_free(&second);
}
