/*
 * main.c: runs the kernels of a file, and compares each outcome with the comments above it.
 *
 *     // run:    its launch words
 *     // pass:   "krt_out", "const inputs", or "one array" for the second argument as the first too
 *     // says:   parts of the error, between " | ". The line that ends in "// fault" must be named too.
 *     // gives:  the checksum, for a kernel that must pass
 *
 * With a kernel's name after the file's, it only runs that one, for another checker to watch.
 */
#include "bound.h"
#include "support/file.h"
#include "testing.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Copies what follows `label`, up to one of `ends`. Gives "" if the label is not there. */
static char *find_field(const char *section, const char *label, const char *ends)
{
    const char *start = strstr(section, label);
    start = start ? start + strlen(label) : "";
    return strndup(start, strcspn(start, ends));
}

static void read_launch(const char *section, launch *words)
{
    char *line = find_field(section, "// run: ", "\n"), *rest = line;
    const char *parts[LAUNCH_MAX_ARGUMENTS];
    size_t count = 0;
    while (count < COUNT_OF(parts) && (parts[count] = strsep(&rest, " ")))
        count++;
    if (!launch_from_words(words, parts, count))
        errx(2, "%s", words->error);
    free(line);
}

static bool run_section(krt_kernel *kernel, const char *section, const launch *words)
{
    static bound_launch bound;
    bound_to_arrays(&bound, words, kernel);
    for (size_t i = 0; i < words->argument_count; i++) {
        if (words->arguments[i].role == LAUNCH_OUTPUT && strstr(section, "// pass: krt_out"))
            bound.args[i].kind = KRT_ARG_OUT;
        if (words->arguments[i].role == LAUNCH_INPUT && strstr(section, "// pass: const inputs"))
            bound.args[i].kind = KRT_ARG_CONST_ARRAY;
    }
    if (strstr(section, "// pass: one array"))
        bound.args[0] = bound.args[1];
    return bound_run(&bound);
}

static size_t count_lines(const char *start, const char *end)
{
    size_t lines = 0;
    for (; start < end; start++)
        lines += *start == '\n';
    return lines;
}

static bool has_expected_error(const char *path, const char *section, size_t first_line)
{
    char *says = find_field(section, "// says: ", "\n");
    const char *mark = strstr(section, "// fault\n");
    char *place = krt_format("%s:%zu: ", strrchr(path, '/') + 1, mark ? first_line + count_lines(section, mark) : 0);
    bool matches = *says && (!mark || strstr(krt_last_error(), place));
    for (char *part = says, *next = NULL; part; part = next ? next + strlen(" | ") : NULL) {
        if ((next = strstr(part, " | ")))
            *next = '\0';
        matches &= strstr(krt_last_error(), part) != NULL;
    }
    free(place);
    free(says);
    return matches;
}

static bool check_section(krt_program *program, const char *path, const char *section, size_t first_line,
                          const char *name)
{
    static launch words;
    krt_kernel *kernel = NULL;
    if (krt_program_kernel(program, name, &kernel) != KRT_OK)
        errx(2, "%s", krt_last_error());
    read_launch(section, &words);
    const bool ran = run_section(kernel, section, &words);
    const char *gives = strstr(section, "// gives: ");
    const bool passed = ran ? gives && strtod(gives + strlen("// gives: "), NULL) == launch_checksum(&words)
                            : has_expected_error(path, section, first_line);
    if (ran)
        printf("%s kernel %s: checksum %g\n", passed ? "ok  " : "FAIL", name, launch_checksum(&words));
    else
        printf("%s %s\n", passed ? "ok  " : "FAIL", krt_last_error());
    launch_release(&words);
    krt_kernel_release(kernel);
    return passed;
}

int main(int argc, char **argv)
{
    krt_text text = {};
    if (argc < 2 || argc > 3 || !strchr(argv[1], '/') || krt_read_file(argv[1], (size_t)1 << 20, &text) != 0)
        errx(2, "usage: FOLDER/FILE.cl [KERNEL]");
    krt_program *program = NULL;
    if (krt_program_load(NULL, argv[1], "-w", &program) != KRT_OK)
        errx(2, "%s", krt_last_error());
    size_t count = 0, failures = 0;
    for (const char *start = strstr(text.data, "// run: "), *next = NULL; start; start = next) {
        next = strstr(start + 1, "// run: ");
        char *section = strndup(start, next ? (size_t)(next - start) : strlen(start));
        char *name = find_field(section, "kernel void ", "(");
        if (argc == 2 || strcmp(argv[2], name) == 0) {
            failures += !check_section(program, argv[1], section, 1 + count_lines(text.data, start), name);
            count++;
        }
        free(name);
        free(section);
    }
    krt_program_release(program);
    krt_text_free(&text);
    return failures > 0 || count == 0;
}
