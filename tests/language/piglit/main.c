/* main.c: runs piglit's OpenCL C execution tests through KRT's public API. */
#include "common/setup.h"
#include "script.h"
#include "support/file.h"
#include "testing.h"

#include <err.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_ARGUMENTS = 64
};

typedef enum outcome {
    FAILED,
    DIFFERED,
    PASSED,
    SKIPPED
} outcome;

typedef struct attempt {
    const char *path;
    outcome outcome;
    size_t tests;
    mismatches wrong;
    char why[2048];
} attempt;

typedef struct launch {
    argument in[MAX_ARGUMENTS];
    argument out[MAX_ARGUMENTS];
    krt_buffer *buffers[MAX_ARGUMENTS];
    krt_arg args[MAX_ARGUMENTS];
} launch;

static bool give_up(attempt *file, const char *why)
{
    snprintf(file->why, sizeof file->why, "%s", why);
    return false;
}

static bool read_arguments(const section *test, launch *run)
{
    for (size_t i = 0; i < test->count; i++) {
        const setting *line = &test->settings[i];
        argument parsed;
        if (strncmp(line->key, "arg_", strlen("arg_")) != 0)
            continue;
        if (!parse_argument(line->value, &parsed) || parsed.index >= MAX_ARGUMENTS) {
            free(parsed.data);
            return false;
        }
        argument *slot = strcmp(line->key, "arg_in") == 0 ? &run->in[parsed.index] : &run->out[parsed.index];
        free(slot->data);
        *slot = parsed;
    }
    return true;
}

static krt_range read_range(const section *test, const section *config)
{
    static const char *const keys[] = {"global_size", "local_size", "global_offset"};
    krt_range range = {.global = {1, 1, 1}};
    range.dimensions = (unsigned)strtoul(lookup(test, config, "dimensions", "1"), NULL, 10);
    size_t *const fields[] = {range.global, range.local, range.offset};
    for (size_t k = 0; k < COUNT_OF(keys); k++) {
        char *text = (char *)lookup(test, config, keys[k], k == 0 ? "1 1 1" : "");
        for (unsigned d = 0; d < range.dimensions && d < 3; d++)
            fields[k][d] = strtoul(text, &text, 10);
    }
    return range;
}

/* piglit's types need not be the kernel's, so arrays go in as buffers and values as bytes. */
static krt_status bind_and_run(krt_kernel *kernel, krt_range range, launch *run)
{
    const krt_signature *signature = krt_kernel_signature(kernel);
    krt_status status = KRT_OK;
    size_t count = 0;
    for (; status == KRT_OK && count < signature->param_count && count < MAX_ARGUMENTS; count++) {
        const argument *given = run->in[count].bytes ? &run->in[count] : &run->out[count];
        if (signature->params[count].space == KRT_SPACE_LOCAL) {
            run->args[count] = krt_local(given->bytes);
            status = krt_kernel_range(kernel, range, &range);
        } else if (given->is_buffer) {
            status = krt_buffer_create(NULL, given->bytes, run->in[count].data, &run->buffers[count]);
            run->args[count] = krt_buf(run->buffers[count]);
        } else {
            run->args[count] = krt_bytes(given->data, given->bytes);
        }
    }
    return status == KRT_OK ? krt_runv(kernel, range, run->args, count) : status;
}

static bool check_outputs(const launch *run, attempt *file)
{
    bool passed = true;
    for (size_t i = 0; passed && i < MAX_ARGUMENTS; i++) {
        if (!run->out[i].data)
            continue;
        unsigned char *got = malloc(run->out[i].bytes);
        passed =
            krt_buffer_read(run->buffers[i], 0, run->out[i].bytes, got) == KRT_OK || give_up(file, krt_last_error());
        if (passed)
            find_mismatches(&run->out[i], got, &file->wrong);
        free(got);
    }
    return passed;
}

static bool run_section(krt_program *program, const section *test, const section *config, attempt *file)
{
    launch run = {};
    krt_kernel *kernel = NULL;
    const char *name = lookup(test, config, "kernel_name", "");
    bool passed = false;
    if (!read_arguments(test, &run))
        give_up(file, "the runner cannot read an argument");
    else if (krt_program_kernel(program, name, &kernel) != KRT_OK ||
             bind_and_run(kernel, read_range(test, config), &run) != KRT_OK)
        give_up(file, krt_last_error());
    else
        passed = check_outputs(&run, file);

    if (passed && file->wrong.count && !*file->why)
        snprintf(file->why, sizeof file->why, "%s (in %s)", file->wrong.first, name);
    for (size_t i = 0; i < MAX_ARGUMENTS; i++) {
        free(run.in[i].data);
        free(run.out[i].data);
        krt_buffer_release(run.buffers[i]);
    }
    krt_kernel_release(kernel);
    return passed;
}

static const char *reason_to_skip(const char *path, const section *config)
{
    krt_device *device = NULL;
    if (krt_best(NULL, &device) != KRT_OK)
        errx(1, "%s", krt_last_error());
    if (lookup(config, config, "need_image_support", NULL))
        return "it needs images";
    if (strstr(path, "should-skip"))
        return "it tests piglit's own runner";
    if (lookup(config, config, "device_regex", NULL))
        return "it is for one vendor's GPUs";
    if (strcmp(lookup(config, config, "clc_version_min", ""), "12") > 0)
        return "it needs OpenCL C 2.0";
    const krt_need need = {.extensions = lookup(config, config, "require_device_extensions", NULL)};
    return krt_best(&need, &device) == KRT_OK ? NULL : need.extensions;
}

static bool run_sections(char *script, const section *config, attempt *file)
{
    const char *source = lookup(config, config, "program_source_file", NULL);
    char *path = source ? krt_format("%.*s/%s", (int)(strrchr(file->path, '/') - file->path), file->path, source)
                        : strdup(file->path);
    krt_program *program = NULL;
    bool passed = krt_program_load(NULL, path, lookup(config, config, "build_options", NULL), &program) == KRT_OK ||
                  give_up(file, krt_last_error());
    for (section test; passed && next_section(&script, &test); file->tests++)
        passed = run_section(program, &test, config, file);
    krt_program_release(program);
    free(path);
    return passed;
}

static void run_file(void *context)
{
    attempt *file = context;
    krt_text text = {};
    if (krt_read_file(file->path, (size_t)1 << 26, &text) != 0 || !text.data)
        errx(1, "cannot read %s", file->path);
    char *script = strstr(text.data, "/*!");
    char *end = script ? strstr(script, "!*/") : NULL;
    if (end)
        *end = '\0';
    script = script ? script : text.data;

    section config;
    if (!next_section(&script, &config))
        errx(1, "%s has no [config]", file->path);
    const char *skip = reason_to_skip(file->path, &config);
    if (skip)
        give_up(file, skip);
    file->outcome = skip ? SKIPPED : run_sections(script, &config, file) ? PASSED : FAILED;
    if (file->outcome == PASSED && file->wrong.count)
        file->outcome = DIFFERED;
    krt_text_free(&text);
}

static outcome try_file(const setup *chosen, const char *path, attempt *file)
{
    *file = (attempt){.path = path};
    const char *death = run_in_setup(chosen, run_file, file);
    if (death)
        give_up(file, death);
    return file->outcome = death ? FAILED : file->outcome;
}

static glob_t find_files(void)
{
    glob_t found;
    if (glob(PIGLIT_DIR "/{tests/cl/program/execute,generated_tests/cl}/{,*/,*/*/}*.{cl,program_test}", GLOB_BRACE,
             NULL, &found) != 0) {
        puts("skipped: piglit is not installed in " PIGLIT_DIR);
        exit(TEST_SKIPPED);
    }
    return found;
}

/* A few files expect values that the specification does not give. */
static bool pocl_agrees(const attempt *file, attempt *again)
{
    return try_file(parse_setups("pocl").items[0], file->path, again) == DIFFERED &&
           again->wrong.digest == file->wrong.digest;
}

/* Returns the failures. */
static size_t run_share(const setup *chosen, const glob_t *files, size_t first, size_t stride, const char *filter)
{
    static const char *const labels[] = {[FAILED] = "FAIL", [DIFFERED] = "as on pocl:", [SKIPPED] = "skip"};
    attempt *file = shared_memory(2 * sizeof *file);
    size_t counts[COUNT_OF(labels)] = {};
    size_t tests = 0;
    for (size_t i = first; i < files->gl_pathc; i += stride) {
        const char *path = files->gl_pathv[i];
        if (!strstr(path, filter))
            continue;
        outcome result = try_file(chosen, path, file);
        if (result == DIFFERED && !pocl_agrees(file, file + 1))
            result = FAILED;
        if (result != PASSED)
            printf("%s %s: %s\n", labels[result], strrchr(path, '/') + 1, file->why);
        counts[result]++;
        tests += result == PASSED ? file->tests : 0;
    }
    printf("%s: %zu files pass (%zu tests), %zu are skipped, %zu differ from piglit exactly as pocl does, %zu fail\n",
           chosen->name, counts[PASSED], tests, counts[SKIPPED], counts[DIFFERED], counts[FAILED]);
    return counts[FAILED] + (counts[PASSED] == 0);
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 4)
        errx(2, "usage: SETUPS [PART_OF_A_PATH | FIRST STRIDE]");
    const setup_list setups = parse_setups(argv[1]);
    const size_t first = argc == 4 ? strtoul(argv[2], NULL, 10) : 0;
    const size_t stride = argc == 4 ? strtoul(argv[3], NULL, 10) : 1;
    glob_t files = find_files();
    size_t failures = 0;
    for (size_t i = 0; i < setups.count; i++)
        failures += run_share(setups.items[i], &files, first, stride ? stride : 1, argc == 3 ? argv[2] : "");
    globfree(&files);
    return failures > 0;
}
