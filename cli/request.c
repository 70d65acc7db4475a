/* request.c: the file, launch and options of `krt run` and `krt bench`. */
#include "cli.h"
#include "timing.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static int parse_options(request *self, int argc, char **argv, bool has_options)
{
    static const struct option options[] = {
        {"repeat", required_argument, NULL, 'r'}, {"png", required_argument, NULL, 'p'}, {0}};
    for (int letter; (letter = getopt_long(argc, argv, ":", has_options ? options : options + 2, NULL)) != -1;) {
        char *end;
        if (letter == 'p') {
            self->png = optarg;
        } else if (letter == 'r') {
            const unsigned long count = strtoul(optarg, &end, 10);
            if (*end || count < 1 || count > TIMING_MAX_SAMPLES)
                return fail_usage("--repeat takes a number from 1 to %u, not '%s'", TIMING_MAX_SAMPLES, optarg);
            self->repeat = (unsigned)count;
        } else if (letter == ':') {
            return fail_usage("%s needs a value", argv[optind - 1]);
        } else {
            return optopt ? fail_usage("%s has no option -%c", argv[0], optopt)
                          : fail_usage("%s has no option %s", argv[0], argv[optind - 1]);
        }
    }
    return 0;
}

int request_parse(request *self, int argc, char **argv, bool has_options)
{
    memset(self, 0, sizeof *self);
    if (parse_options(self, argc, argv, has_options))
        return EXIT_USAGE;
    if (optind == argc)
        return fail_usage("%s needs a .cl file", argv[0]);
    self->path = argv[optind++];
    if (optind == argc)
        return launch_from_file(&self->launch, self->path, "run") ? 0 : fail("%s", self->launch.error);
    if (!launch_from_words(&self->launch, (const char *const *)argv + optind, (size_t)(argc - optind)))
        return fail_usage("%s", self->launch.error);
    return 0;
}

krt_kernel *request_kernel(const request *self, krt_device *device)
{
    char name[256];
    krt_program *program;
    krt_kernel *kernel = NULL;
    if (krt_program_load(device, self->path, NULL, &program) == KRT_OK) {
        const char *first = krt_program_kernel_name(program, 0);
        launch_kernel_name(self->path, name, sizeof name);
        krt_program_kernel(program, first && !krt_program_kernel_name(program, 1) ? first : name, &kernel);
        krt_program_release(program);
    }
    return kernel;
}
