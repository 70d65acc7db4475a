/* bench.c: `krt bench`. */
#include "cli.h"
#include "timing.h"

#include <stdlib.h>

#define SAMPLES 3
#define BUDGET_MS 300

typedef struct result {
    double milliseconds;
    double checksum;
} result;

static bool measure(request *asked, krt_kernel *kernel, result *measured)
{
    bound_launch bound;
    launch_fill(&asked->launch);
    /* The first run is on host arrays, whose types are checked against the parameters'. */
    bound_to_arrays(&bound, &asked->launch, kernel);
    if (!bound_run(&bound))
        return false;
    measured->checksum = launch_checksum(&asked->launch);
    launch_fill(&asked->launch);
    const bool timed = bound_to_buffers(&bound, &asked->launch, kernel) &&
                       timing_median(bound_run, &bound, SAMPLES, BUDGET_MS, &measured->milliseconds);
    bound_release(&bound);
    return timed;
}

static int compare_devices(request *asked, const krt_candidate *candidates, size_t count)
{
    int status = EXIT_SUCCESS;
    result first = {}, measured;
    for (size_t i = 0; i < count; i++) {
        const krt_info *info = krt_device_info(candidates[i].device);
        krt_kernel *kernel = request_kernel(asked, candidates[i].device);
        progress_start("timing on", info->name, 0);
        const bool ran = kernel && measure(asked, kernel, &measured);
        progress_stop();
        krt_kernel_release(kernel);
        if (!ran) {
            status = kernel ? fail("on %s (%s): %s", info->backend, info->name, krt_last_error()) : EXIT_FAILURE;
            continue;
        }
        if (!first.milliseconds) {
            first = measured;
            printf("%-8s%12s%10s%18s  %s\n", "backend", "ms per run", "relative", "checksum", "device");
        }
        printf("%-8s%12.4g%9.2fx%18.10g  %s\n", info->backend, measured.milliseconds,
               measured.milliseconds / first.milliseconds, measured.checksum, info->name);
        fflush(stdout);
        if (!launch_checksums_agree(measured.checksum, first.checksum))
            status = fail("the checksum on %s differs from the first; look for a race or an index out of range",
                          info->backend);
    }
    return status;
}

int command_bench(int argc, char **argv)
{
    request asked;
    krt_candidate *candidates = NULL;
    size_t count = 0;
    int status = request_parse(&asked, argc, argv, false);
    if (status == 0)
        status = usable_devices(&candidates, &count);
    if (status == 0)
        status = compare_devices(&asked, candidates, count);
    free(candidates);
    request_release(&asked);
    return status;
}
