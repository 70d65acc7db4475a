/* main.c: builds and runs very large kernels within 1 GiB, compares the results, and shows how long that took. */
#include "common/setup.h"
#include "shapes.h"
#include "support/clock.h"
#include "testing.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* The compiler inherits this limit. Half a GiB of it is the stack that it reserves. */
#define MEMORY_LIMIT ((rlim_t)3 << 29)

typedef struct result {
    const char *source;
    bool is_limited;
    double seconds;
    uint32_t out[ITEMS];
} result;

static void build_and_run(void *context)
{
    result *run = context;
    uint32_t in[ITEMS];
    for (uint32_t i = 0; i < ITEMS; i++)
        in[i] = i * 0x9e3779b9u;
    if (run->is_limited && setrlimit(RLIMIT_DATA, &(struct rlimit){MEMORY_LIMIT, MEMORY_LIMIT}) != 0)
        err(1, "cannot limit memory");
    krt_device *device = NULL;
    krt_kernel *kernel = NULL;
    const krt_status found = krt_best(NULL, &device);
    const uint64_t start = krt_now_ns();
    if (found != KRT_OK || krt_kernel_create(device, run->source, "large", &kernel) != KRT_OK ||
        krt_run(kernel, krt_with_local(krt_range1(ITEMS), GROUP_ITEMS, 1, 1), krt_array(in, ITEMS),
                krt_array(run->out, ITEMS)) != KRT_OK)
        errx(1, "%s", krt_last_error());
    run->seconds = (double)(krt_now_ns() - start) / 1e9;
    krt_kernel_release(kernel);
}

static bool try_shape(const char *name, const char *source, const setup_list *setups)
{
    result *runs = shared_memory(setups->count * sizeof *runs);
    bool passed = true;
    printf("%-10s", name);
    for (size_t i = 0; i < setups->count; i++) {
        runs[i] = (result){.source = source, .is_limited = strcmp(setups->items[i]->backend, "cpu") == 0};
        const char *problem = run_in_setup(setups->items[i], build_and_run, &runs[i]);
        if (!problem && memcmp(runs[i].out, runs[0].out, sizeof runs[0].out) != 0)
            problem = "the results differ";
        printf("  %s %6.2f s%s%s", setups->items[i]->name, runs[i].seconds, problem ? " FAIL: " : "",
               problem ? problem : "");
        passed &= !problem;
    }
    puts("");
    return passed;
}

int main(int argc, char **argv)
{
    const unsigned percent = argc > 2 ? (unsigned)strtoul(argv[2], NULL, 10) : 0;
    if (argc > 4 || percent == 0)
        errx(2, "usage: SETUPS|print PERCENT_OF_FULL_SIZE [SHAPE]");
    const bool prints = strcmp(argv[1], "print") == 0;
    const setup_list setups = prints ? (setup_list){} : parse_setups(argv[1]);
    size_t tried = 0, failures = 0;
    for (const large_shape *shape = large_shapes; shape < large_shapes + large_shape_count; shape++) {
        if (argc > 3 && strcmp(argv[3], shape->name) != 0)
            continue;
        krt_text source = {};
        shape->write(&source, shape->size * percent / 100);
        if (prints)
            fputs(krt_text_string(&source), stdout);
        else
            failures += !try_shape(shape->name, krt_text_string(&source), &setups);
        krt_text_free(&source);
        tried++;
    }
    return failures > 0 || tried == 0;
}
