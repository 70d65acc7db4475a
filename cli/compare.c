/* compare.c: `krt run --compare`. It looks at every array, since a kernel may change its inputs too. */
#include "cli.h"
#include "timing.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SHOWN_DIFFERENCES 5u

typedef struct comparison {
    const char *first, *other; /* The two backends. */
    double tolerance;
} comparison;

typedef struct differences {
    size_t inexact, beyond; /* Elements that are not equal, and those among them that pass the tolerance. */
    size_t shown[SHOWN_DIFFERENCES];
    double largest;
} differences;

/* The median magnitude of a sample. Where terms cancel, a result near 0 keeps the rounding errors of typical ones. */
static double typical_magnitude(const launch_argument *array)
{
    double sample[255];
    unsigned count = 0;
    for (size_t i = 0; i < array->count; i += array->count / (sizeof sample / sizeof *sample) + 1)
        if (isfinite(launch_element(array, i)))
            sample[count++] = fabs(launch_element(array, i));
    return count ? timing_middle(sample, count) : 0;
}

static differences find_differences(const launch_argument *expected, const launch_argument *got, double tolerance)
{
    differences found = {};
    const size_t bytes = launch_type_bytes(got->type);
    const bool floating = launch_type_is_floating(got->type);
    const double typical = typical_magnitude(expected);
    for (size_t i = 0; i < got->count; i++) {
        if (memcmp((const char *)expected->data + i * bytes, (const char *)got->data + i * bytes, bytes) == 0)
            continue;
        const double a = launch_element(expected, i), b = launch_element(got, i), gap = fabs(a - b);
        if (floating && (a == b || (isnan(a) && isnan(b))))
            continue;
        found.inexact++;
        found.largest = fmax(found.largest, gap);
        if (floating && isfinite(gap) && gap <= tolerance * fmax(typical, fmax(fabs(a), fabs(b))))
            continue;
        if (found.beyond < SHOWN_DIFFERENCES)
            found.shown[found.beyond] = i;
        found.beyond++;
    }
    return found;
}

static void print_element(const launch_argument *array, size_t index, const char *backend)
{
    if (array->type == LAUNCH_i64)
        printf("%" PRId64, ((const int64_t *)array->data)[index]);
    else if (array->type == LAUNCH_u64)
        printf("%" PRIu64, ((const uint64_t *)array->data)[index]);
    else
        printf("%.*g", array->type == LAUNCH_f32 ? 9 : 17, launch_element(array, index));
    printf(" on %s", backend);
}

static bool compare_array(const comparison *self, const char *name, const launch_argument *expected,
                          const launch_argument *got)
{
    const differences found = find_differences(expected, got, self->tolerance);
    if (found.beyond)
        printf("  %s: %zu of %zu values differ\n", name, found.beyond, got->count);
    else if (found.inexact)
        printf("  %s: within the tolerance; %zu of %zu values differ, by at most %.3g\n", name, found.inexact,
               got->count, found.largest);
    else if (got->role == LAUNCH_OUTPUT)
        printf("  %s: identical\n", name);
    for (size_t i = 0; i < found.beyond && i < SHOWN_DIFFERENCES; i++) {
        printf("    %s[%zu] is ", name, found.shown[i]);
        print_element(expected, found.shown[i], self->first);
        fputs(", and ", stdout);
        print_element(got, found.shown[i], self->other);
        putchar('\n');
    }
    return !found.beyond;
}

static int compare_on(request *asked, krt_device *device, krt_kernel *first, void *const *results)
{
    const krt_info *info = krt_device_info(device);
    const comparison between = {krt_device_info(krt_kernel_device(first))->backend, info->backend, asked->tolerance};
    krt_kernel *kernel = request_kernel(asked, device);
    if (!kernel)
        return EXIT_FAILURE;
    bound_launch bound;
    launch_fill(&asked->launch);
    bound_to_arrays(&bound, &asked->launch, kernel);
    progress_start("running on", info->name, 0);
    const bool ran = bound_run(&bound);
    progress_stop();
    krt_kernel_release(kernel);
    if (!ran)
        return fail("on %s: %s", info->backend, krt_last_error());

    bool agree = true;
    printf("compared  %s  %s\n", info->backend, info->name);
    for (size_t i = 0; i < asked->launch.argument_count; i++) {
        const launch_argument *got = &asked->launch.arguments[i];
        const char *name = krt_kernel_signature(first)->params[i].name;
        launch_argument expected = *got;
        expected.data = results[i];
        agree &= !results[i] || compare_array(&between, *name ? name : "an array", &expected, got);
    }
    return agree ? 0
                 : fail("the results on %s and %s differ; look for a race or an index out of range with KRT_CHECK=1, "
                        "or allow more rounding with --tolerance",
                        between.first, between.other);
}

int compare_with_others(request *asked, krt_kernel *first)
{
    launch_argument *arguments = asked->launch.arguments;
    void *results[LAUNCH_MAX_ARGUMENTS] = {};
    krt_candidate *candidates = NULL;
    size_t count = 0;
    int status = usable_devices(&candidates, &count);
    if (status == 0 && count < 2)
        status = fail("only one device is usable, so there is nothing to compare with; unset KRT_BACKEND and "
                      "KRT_DEVICE, or install pocl-opencl-icd");
    for (size_t i = 0; i < asked->launch.argument_count && status == 0; i++) {
        if (launch_is_array(&arguments[i]) && !(results[i] = malloc(arguments[i].bytes + 1)))
            status = fail("out of memory for a copy of the results; use smaller arrays");
        if (results[i])
            memcpy(results[i], arguments[i].data, arguments[i].bytes);
    }
    const bool ready = status == 0;
    for (size_t i = 0; i < count && ready; i++)
        if (candidates[i].device != krt_kernel_device(first))
            status |= compare_on(asked, candidates[i].device, first, results);
    for (size_t i = 0; i < asked->launch.argument_count; i++) {
        if (results[i])
            memcpy(arguments[i].data, results[i], arguments[i].bytes);
        free(results[i]);
    }
    free(candidates);
    return status;
}
