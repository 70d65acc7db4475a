/* run.c: `krt run`. */
#include "cli.h"
#include "timing.h"

#include <stdlib.h>

static void print_checksums(const launch *from, const krt_signature *signature)
{
    size_t outputs = 0;
    for (size_t i = 0; i < from->argument_count; i++) {
        const launch_argument *argument = &from->arguments[i];
        if (argument->role != LAUNCH_OUTPUT)
            continue;
        const char *name = signature->params[i].name;
        printf("checksum  %.10g  %s%s%s[%zu]\n", launch_argument_checksum(argument), name, *name ? ": " : "",
               launch_type_name(argument->type), argument->count);
        outputs++;
    }
    if (outputs > 1)
        printf("total     %.10g\n", launch_checksum(from));
}

static int run(const request *asked, krt_kernel *kernel, double build_ms)
{
    bound_launch bound;
    bound_to_arrays(&bound, &asked->launch, kernel);
    const double start = timing_now_ms();
    if (!bound_run(&bound))
        return fail("%s", krt_last_error());
    const double first_ms = timing_now_ms() - start;

    const krt_info *info = krt_device_info(krt_kernel_device(kernel));
    printf("device    %s  %s%s%s\n", info->backend, info->name, *info->detail ? ", " : "", info->detail);
    printf("build     %s\n", timing_format(build_ms).text);
    printf("time      %s  (first run, with any compiling for this launch)\n", timing_format(first_ms).text);
    print_checksums(&asked->launch, krt_kernel_signature(kernel));
    if (asked->png && image_write(&asked->launch, asked->png) != 0)
        return EXIT_FAILURE;

    double median_ms;
    if (!asked->repeat)
        return EXIT_SUCCESS;
    if (!timing_median(bound_run, &bound, asked->repeat, 0, &median_ms))
        return fail("%s", krt_last_error());
    printf("repeated  %s  (median of %u)\n", timing_format(median_ms).text, asked->repeat);
    return EXIT_SUCCESS;
}

int command_run(int argc, char **argv)
{
    request asked;
    int status = request_parse(&asked, argc, argv, true);
    if (status == 0 && asked.png)
        status = image_check(&asked.launch);
    if (status == 0) {
        const double start = timing_now_ms();
        krt_kernel *kernel = request_kernel(&asked, NULL);
        status = kernel ? run(&asked, kernel, timing_now_ms() - start) : fail("%s", krt_last_error());
        krt_kernel_release(kernel);
    }
    launch_release(&asked.launch);
    return status;
}
