/* run.c: `krt run`. */
#include "array_file.h"
#include "cli.h"
#include "timing.h"

#include <stdlib.h>
#include <string.h>

/* By argument: where it is saved, or NULL. */
typedef const char *destinations[LAUNCH_MAX_ARGUMENTS];

static int add_save(const launch *from, const krt_signature *signature, const char *save, destinations paths)
{
    const size_t length = strcspn(save, "=");
    for (size_t i = 0; i < signature->param_count && i < from->argument_count; i++) {
        const char *name = signature->params[i].name;
        if (strlen(name) == length && strncmp(name, save, length) == 0 && !paths[i] &&
            launch_is_array(&from->arguments[i])) {
            paths[i] = save + length + 1;
            return 0;
        }
    }
    return fail("--save %s: the kernel has no array parameter '%.*s', or it is saved already", save, (int)length, save);
}

/* Before the run, so that a mistyped folder does not waste it. */
static int plan_outputs(const request *asked, const krt_signature *signature, destinations paths)
{
    const launch *from = &asked->launch;
    int status = asked->png ? staging_check(asked->png) : 0;
    for (size_t i = 0; i < from->argument_count; i++)
        paths[i] = from->arguments[i].role == LAUNCH_OUTPUT ? from->arguments[i].path : NULL;
    for (size_t i = 0; i < asked->save_count && status == 0; i++)
        status = add_save(from, signature, asked->saves[i], paths);
    for (size_t i = 0; i < from->argument_count && status == 0; i++)
        status = paths[i] ? staging_check(paths[i]) : 0;
    return status;
}

static int save_outputs(const request *asked, destinations paths)
{
    const launch *from = &asked->launch;
    staging files = {};
    int status = asked->png ? image_write(from, &files, asked->png) : 0;
    for (size_t i = 0; i < from->argument_count && status == 0; i++) {
        if (!paths[i])
            continue;
        krt_text header = {};
        array_file_header(&from->arguments[i], paths[i], &header);
        status = staging_add(&files, paths[i], &header, from->arguments[i].data, from->arguments[i].bytes);
        krt_text_free(&header);
    }
    status = staging_finish(&files, status);
    if (status == 0 && asked->png)
        printf("picture   %s\n", asked->png);
    for (size_t i = 0; i < from->argument_count && status == 0; i++)
        if (paths[i])
            printf("saved     %s\n", paths[i]);
    return status;
}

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

static int run_once(const request *asked, bound_launch *bound, double start_ms)
{
    progress_start("building", asked->path, 0);
    if (krt_preparev(bound->kernel, bound->range, bound->args, asked->launch.argument_count) != KRT_OK)
        return fail("%s", krt_last_error());
    progress_start("running on", krt_device_info(krt_kernel_device(bound->kernel))->name, 0);
    const double built_ms = timing_now_ms();
    if (!bound_run(bound))
        return fail("%s", krt_last_error());
    const double ran_ms = timing_now_ms();
    progress_stop();

    const krt_info *info = krt_device_info(krt_kernel_device(bound->kernel));
    printf("device    %s  %s%s%s\n", info->backend, info->name, *info->detail ? ", " : "", info->detail);
    printf("build     %s\n", timing_format(built_ms - start_ms).text);
    printf("time      %s\n", timing_format(ran_ms - built_ms).text);
    print_checksums(&asked->launch, krt_kernel_signature(bound->kernel));
    return 0;
}

static bool run_and_count(void *bound)
{
    const bool ran = bound_run(bound);
    progress_step();
    return ran;
}

static int time_repeats(bound_launch *bound, unsigned count)
{
    double median_ms;
    progress_start("repeating on", krt_device_info(krt_kernel_device(bound->kernel))->name, count);
    if (!timing_median(run_and_count, bound, count, 0, &median_ms))
        return fail("%s", krt_last_error());
    progress_stop();
    printf("repeated  %s  (median of %u)\n", timing_format(median_ms).text, count);
    return 0;
}

static int run(request *asked, krt_kernel *kernel, double start_ms)
{
    bound_launch bound;
    destinations paths = {};
    bound_to_arrays(&bound, &asked->launch, kernel);
    int status = plan_outputs(asked, krt_kernel_signature(kernel), paths);
    if (status == 0)
        status = run_once(asked, &bound, start_ms);
    if (status == 0 && asked->compare)
        status = compare_with_others(asked, kernel);
    if (status == 0)
        status = save_outputs(asked, paths);
    return status == 0 && asked->repeat ? time_repeats(&bound, asked->repeat) : status;
}

int command_run(int argc, char **argv)
{
    request asked;
    int status = request_parse(&asked, argc, argv, true);
    if (status == 0 && asked.png)
        status = image_check(&asked.launch);
    if (status == 0) {
        const double start_ms = timing_now_ms();
        krt_kernel *kernel = request_kernel(&asked, NULL);
        status = kernel ? run(&asked, kernel, start_ms) : EXIT_FAILURE;
        krt_kernel_release(kernel);
    }
    request_release(&asked);
    return status;
}
