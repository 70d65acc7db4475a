/* request.c: the file, launch and options of `krt run` and `krt bench`. */
#include "cli.h"
#include "timing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_TOLERANCE 1e-4

static int take_option(request *self, int letter)
{
    char *end;
    switch (letter) {
    case 'k':
        self->kernel = optarg;
        return 0;
    case 'p':
        self->png = optarg;
        return 0;
    case 'C':
        self->compare = true;
        return 0;
    case 't':
        self->tolerance = strtod(optarg, &end);
        if (end == optarg || *end || !isfinite(self->tolerance) || self->tolerance < 0)
            return fail_usage("--tolerance takes a number from 0 up, such as 1e-6, not '%s'", optarg);
        return 0;
    case 's':
        if (!strchr(optarg, '=') || self->save_count == LAUNCH_MAX_ARGUMENTS)
            return fail_usage("--save takes PARAMETER=FILE, once for each array, not '%s'", optarg);
        self->saves[self->save_count++] = optarg;
        return 0;
    case 'r': {
        const unsigned long count = strtoul(optarg, &end, 10);
        if (*end || count < 1 || count > TIMING_MAX_SAMPLES)
            return fail_usage("--repeat takes a number from 1 to %u, not '%s'", TIMING_MAX_SAMPLES, optarg);
        self->repeat = (unsigned)count;
        return 0;
    }
    default:
        return EXIT_USAGE;
    }
}

int request_parse(request *self, int argc, char **argv, bool has_outputs)
{
    static const struct option for_bench[] = {{"kernel", required_argument, NULL, 'k'}, {0}};
    static const struct option for_run[] = {{"kernel", required_argument, NULL, 'k'},
                                            {"repeat", required_argument, NULL, 'r'},
                                            {"png", required_argument, NULL, 'p'},
                                            {"compare", no_argument, NULL, 'C'},
                                            {"tolerance", required_argument, NULL, 't'},
                                            {"save", required_argument, NULL, 's'},
                                            {0}};
    memset(self, 0, sizeof *self);
    self->tolerance = DEFAULT_TOLERANCE;
    const struct option *known = has_outputs ? for_run : for_bench;
    for (int letter; (letter = next_option(argc, argv, "k:", known, &self->build_options)) != -1;)
        if (take_option(self, letter))
            return EXIT_USAGE;
    if (optind == argc)
        return fail_usage("%s needs a .cl file", argv[0]);
    self->path = argv[optind++];

    launch *words = &self->launch;
    const bool from_file = optind == argc;
    if (!(from_file ? launch_from_file(words, self->path, "run")
                    : launch_from_words(words, (const char *const *)argv + optind, (size_t)(argc - optind))))
        return from_file || words->file_failed ? fail("%s", words->error) : fail_usage("%s", words->error);
    if ((self->compare || !has_outputs) && !launch_keep_inputs(words))
        return fail("%s", words->error);
    explain_crashes(words);
    return 0;
}

void request_release(request *self)
{
    explain_crashes(NULL);
    launch_release(&self->launch);
    krt_text_free(&self->build_options);
}

/* Core would refuse the same, but could not name the file. */
static bool files_fit(const launch *from, const krt_signature *signature)
{
    for (size_t i = 0; i < from->argument_count && from->argument_count == signature->param_count; i++) {
        const launch_argument *argument = &from->arguments[i];
        const krt_param *param = &signature->params[i];
        const bool is_array = param->space == KRT_SPACE_GLOBAL || param->space == KRT_SPACE_CONSTANT;
        if (!argument->path || !param->bytes || (argument->role == LAUNCH_SCALAR && param->space == KRT_SPACE_VALUE))
            continue;
        const size_t lane_bytes = param->bytes / (param->lanes == 3 ? 4 : param->lanes);
        const bool is_number = param->type >= KRT_TYPE_CHAR && param->type <= KRT_TYPE_DOUBLE;
        if (!is_array || argument->role == LAUNCH_SCALAR)
            fail("%s holds %s, and parameter '%s' is %s; check the order of the arguments", argument->path,
                 is_array ? "one number" : "an array", param->name, is_array ? "an array" : "not a global array");
        else if (is_number && param->type != KRT_TYPE_HALF &&
                 (lane_bytes != launch_type_bytes(argument->type) ||
                  (param->type >= KRT_TYPE_FLOAT) != launch_type_is_floating(argument->type)))
            fail("%s has the type %s, and parameter '%s' points to %s; convert the array, or change the kernel",
                 argument->path, launch_type_name(argument->type), param->name, param->type_name);
        else if (argument->bytes % param->bytes)
            fail("%s has the wrong length: %zu values make no whole number of the %s that parameter '%s' points to; "
                 "pad it to a multiple of %zu bytes",
                 argument->path, argument->count, param->type_name, param->name, param->bytes);
        else
            continue;
        return false;
    }
    return true;
}

static krt_kernel *choose_kernel(const request *self, krt_program *program)
{
    char like_file[256];
    krt_kernel *kernel = NULL;
    const char *first = krt_program_kernel_name(program, 0);
    const bool only = first && !krt_program_kernel_name(program, 1);
    launch_kernel_name(self->path, like_file, sizeof like_file);
    const krt_status status = krt_program_kernel(program,
                                                 self->kernel ? self->kernel
                                                 : only       ? first
                                                              : like_file,
                                                 &kernel);
    if (status != KRT_OK)
        fail("%s%s", krt_last_error(), status == KRT_ERROR_NOT_FOUND && first ? "; choose one with --kernel" : "");
    return kernel;
}

krt_kernel *request_kernel(const request *self, krt_device *device)
{
    krt_program *program;
    progress_start("building", self->path, 0);
    const krt_status status = krt_program_load(device, self->path, krt_text_string(&self->build_options), &program);
    progress_stop();
    if (status != KRT_OK) {
        fail("%s%s%s%s", device ? "on " : "", device ? krt_device_info(device)->backend : "", device ? ": " : "",
             krt_last_error());
        return NULL;
    }
    krt_kernel *kernel = choose_kernel(self, program);
    krt_program_release(program);
    if (kernel && !files_fit(&self->launch, krt_kernel_signature(kernel))) {
        krt_kernel_release(kernel);
        return NULL;
    }
    return kernel;
}

int usable_devices(krt_candidate **candidates, size_t *count)
{
    krt_device *best;
    size_t all;
    if (krt_best(NULL, &best) != KRT_OK || krt_candidates(NULL, candidates, &all) != KRT_OK)
        return fail("%s", krt_last_error());
    for (*count = 0; *count < all && (*candidates)[*count].verdict != KRT_REJECTED;)
        ++*count;
    return 0;
}
