/* compile.c: `krt compile`. */
#include "cli.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct order {
    const char *path, *output, *depfile;
    krt_text build_options;
    char *source_path, *header_path, *symbol;
} order;

static int parse(order *self, int argc, char **argv)
{
    static const struct option known[] = {
        {"output", required_argument, NULL, 'o'}, {"depfile", required_argument, NULL, 'd'}, {0}};
    for (int letter; (letter = next_option(argc, argv, "o:", known, &self->build_options)) != -1;) {
        if (letter == OPTION_MISTAKE)
            return EXIT_USAGE;
        *(letter == 'o' ? &self->output : &self->depfile) = optarg;
    }
    if (optind + 1 != argc)
        return fail_usage("compile takes one .cl file");
    self->path = argv[optind];
    return 0;
}

/* The output is a stem, either of the two files, or a folder. */
static int name_outputs(order *self)
{
    struct stat status;
    const char *output = self->output ? self->output : basename(self->path), *dot = strrchr(output, '.');
    const bool is_folder = self->output && stat(output, &status) == 0 && S_ISDIR(status.st_mode);
    const bool has_extension = !is_folder && dot && (strcmp(dot, ".c") == 0 || strcmp(dot, ".h") == 0);
    char *stem = is_folder ? krt_format("%s/%s", output, basename(self->path))
                           : strndup(output, strlen(output) - (has_extension && self->output ? 2 : 0));
    if (stem) {
        self->source_path = krt_format("%s.c", stem);
        self->header_path = krt_format("%s.h", stem);
        self->symbol = krt_format("%s%s", isalpha((unsigned char)*basename(stem)) ? "" : "cl_", basename(stem));
    }
    free(stem);
    if (!self->source_path || !self->header_path || !self->symbol)
        return fail("out of memory");
    for (char *letter = self->symbol; *letter; letter++)
        *letter = isalnum((unsigned char)*letter) ? *letter : '_';
    return staging_check(self->source_path);
}

static void add_make_word(krt_text *rule, const char *path)
{
    for (; *path; path++)
        krt_text_printf(rule, "%s%c", *path == '$' ? "$" : strchr(" #", *path) ? "\\" : "", *path);
}

static void write_rule(krt_text *rule, const char *target, const krt_embedded *embedded)
{
    add_make_word(rule, target);
    krt_text_add(rule, ":");
    for (size_t i = 0; i < embedded->file_count; i++) {
        char *absolute = realpath(embedded->files[i], NULL);
        krt_text_add(rule, " \\\n  ");
        add_make_word(rule, absolute ? absolute : embedded->files[i]);
        free(absolute);
    }
    krt_text_add(rule, "\n");
}

static int write_files(const order *self, const krt_embedded *embedded, krt_program *program)
{
    const char *const paths[] = {self->source_path, self->header_path, self->depfile};
    krt_text texts[3] = {{0}};
    staging files = {};
    write_embedding(&texts[0], self->symbol, embedded, program);
    int status = write_wrappers(&texts[1], self->symbol, program) == KRT_OK ? 0 : fail("%s", krt_last_error());
    write_rule(&texts[2], self->source_path, embedded);
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        if (status == 0 && paths[i])
            status = staging_add(&files, paths[i], &texts[i], NULL, 0);
        krt_text_free(&texts[i]);
    }
    return staging_finish(&files, status);
}

static int compile(const order *self)
{
    /* They steer runs, and what a build makes must not depend on them. */
    static const char *const settings[] = {"KRT_BACKEND", "KRT_DEVICE", "KRT_LIMITS", "KRT_CHECK", "KRT_TRACE"};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        unsetenv(settings[i]);

    krt_embedded *embedded = NULL;
    krt_device *device;
    krt_program *program = NULL;
    progress_start("compiling", self->path, 0);
    const bool built = krt_embed(self->path, krt_text_string(&self->build_options), &embedded) == KRT_OK &&
                       krt_best(&(krt_need){.backend = "cpu"}, &device) == KRT_OK &&
                       krt_program_embedded(device, embedded, &program) == KRT_OK;
    progress_stop();
    int status = built ? 0 : fail("%s", krt_last_error());
    if (built && !krt_program_kernel_name(program, 0))
        status = fail("%s has no kernels; mark a function with `kernel`", self->path);
    else if (built)
        status = write_files(self, embedded, program);
    krt_program_release(program);
    free(embedded);
    return status;
}

int command_compile(int argc, char **argv)
{
    order asked = {};
    int status = parse(&asked, argc, argv);
    if (status == 0)
        status = name_outputs(&asked);
    if (status == 0)
        status = compile(&asked);
    krt_text_free(&asked.build_options);
    free(asked.source_path);
    free(asked.header_path);
    free(asked.symbol);
    return status;
}
