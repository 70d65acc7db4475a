/* main.c: krt-bench-gpu [MEASURE...]. See docs/gpu-performance.md. */
#include "bench.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROUNDS = 7,
    ROUND_MS = 10,
    WARM_UP_CALLS = 8,
    WARM_UP_MS = 200,
    MAX_CONTENDERS = 3,
};

static const struct {
    const char *name;
    void (*run)(void);
} measures[] = {
    {"arrays", measure_arrays},   {"threads", measure_threads},        {"huge", measure_huge_array},
    {"kernels", measure_kernels}, {"awkward", measure_awkward_ranges}, {"chain", measure_chain},
    {"create", measure_creation}, {"builds", measure_builds},
};

enum {
    MEASURE_COUNT = sizeof measures / sizeof *measures
};

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("krt-bench-gpu: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void require_ok(krt_status status)
{
    if (status != KRT_OK)
        die("%s", krt_last_error());
}

void *allocate(size_t bytes)
{
    void *memory = malloc(bytes);
    if (!memory)
        die("no memory for %zu bytes", bytes);
    return memory;
}

krt_kernel *make_kernel(const char *source, const char *name)
{
    krt_kernel *kernel;
    require_ok(krt_kernel_create(NULL, source, name, &kernel));
    return kernel;
}

krt_buffer *make_buffer(size_t bytes)
{
    krt_buffer *buffer;
    require_ok(krt_buffer_create(NULL, bytes, NULL, &buffer));
    return buffer;
}

void race(contender *contenders, size_t count)
{
    double times[MAX_CONTENDERS][ROUNDS];
    for (size_t i = 0; i < count; i++) {
        const double start = timing_now_ms();
        for (int call = 0; call < WARM_UP_CALLS && timing_now_ms() - start < WARM_UP_MS; call++)
            contenders[i].work(contenders[i].context);
    }
    for (int round = 0; round < ROUNDS; round++)
        for (size_t i = 0; i < count; i++)
            timing_median(contenders[i].work, contenders[i].context, 1, ROUND_MS, &times[i][round]);
    for (size_t i = 0; i < count; i++)
        contenders[i].ms = timing_middle(times[i], ROUNDS);
}

static size_t find_measure(const char *name)
{
    for (size_t i = 0; i < MEASURE_COUNT; i++)
        if (strcmp(measures[i].name, name) == 0)
            return i;
    fputs("usage: krt-bench-gpu [MEASURE...], from:", stderr);
    for (size_t i = 0; i < MEASURE_COUNT; i++)
        fprintf(stderr, " %s", measures[i].name);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc == 3 && strcmp(argv[1], "--reload") == 0) {
        measure_reload(argv[2]);
        return EXIT_SUCCESS;
    }
    bool wanted[MEASURE_COUNT] = {};
    for (int i = 1; i < argc; i++)
        wanted[find_measure(argv[i])] = true;
    plain_open();
    for (size_t i = 0; i < MEASURE_COUNT; i++)
        if (wanted[i] || argc == 1)
            measures[i].run();
    return EXIT_SUCCESS;
}
