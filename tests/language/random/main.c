/* main.c: runs, prints and reduces random kernels. */
#include "sample.h"
#include "support/file.h"
#include "testing.h"
#include "trial.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: run SETUPS FIRST_SEED COUNT    compare each setup with the first\n"
    "       files SETUPS FILE...           the same for kept kernels\n"
    "       reduce SETUPS SEED             print the smallest kernel that fails alike\n"
    "       print SEED                     print a whole program\n"
    "SETUPS is a list such as cpu-1,cpu,pocl. There are also checked, sse2, avx2, avx512 and opencl.";

static sample generated;

static unsigned long parse_number(const char *text)
{
    char *end = NULL;
    const unsigned long number = strtoul(text, &end, 10);
    if (end == text || *end)
        errx(2, "'%s' is not a number", text);
    return number;
}

/* Frees the texts, and returns how many failed. */
static size_t try_and_report(char **texts, size_t count, const setup_list *setups)
{
    static verdict verdicts[MAX_BATCH];
    try_samples((const char *const *)texts, count, setups, verdicts);
    size_t failures = 0;
    for (size_t i = 0; i < count; i++) {
        if (verdicts[i].outcome != AGREED) {
            const char *name = texts[i] + strspn(texts[i], "/ ");
            printf("FAIL %.*s on %s: %s\n", (int)strcspn(name, ":\n"), name, verdicts[i].culprit->name,
                   verdicts[i].detail);
            failures++;
        }
        free(texts[i]);
    }
    return failures;
}

static char *load_text(const char *path)
{
    krt_text text = {};
    const int error = krt_read_file(path, (size_t)1 << 20, &text);
    if (error)
        errx(2, "%s: %s", path, krt_errno_text(error));
    return krt_text_take(&text);
}

static char *generate_text(unsigned long seed)
{
    generate_sample(seed, &generated);
    return krt_text_take(&generated.text);
}

/* Takes the kernels from `paths`, or with NULL from the seeds. */
static int run_all(const char *setup_names, char *const *paths, unsigned long first_seed, size_t count)
{
    const setup_list setups = parse_setups(setup_names);
    size_t failures = 0;
    for (size_t done = 0; done < count;) {
        char *texts[MAX_BATCH];
        size_t taken = 0;
        for (; taken < MAX_BATCH && done < count; done++)
            texts[taken++] = paths ? load_text(paths[done]) : generate_text(first_seed + done);
        failures += try_and_report(texts, taken, &setups);
    }
    printf("%zu of %zu kernels agree on %s\n", count - failures, count, setup_names);
    return failures > 0;
}

static verdict try_generated(const setup_list *setups)
{
    krt_text text = {};
    render_sample(&generated, &text);
    verdict result;
    try_samples((const char *const[]){krt_text_string(&text)}, 1, setups, &result);
    krt_text_free(&text);
    return result;
}

/* Tries each cut that is not inside an applied one. Returns whether any kept the failure. */
static bool cut_once(const setup_list *setups, bool statements, verdict *failure)
{
    bool shrank = false;
    size_t covered = 0;
    for (size_t i = 0; i < generated.cut_count; i++) {
        cut *next = &generated.cuts[i];
        if (next->begin < covered)
            continue;
        if (!next->applied && statements == (next->replacement[0] == '\0') &&
            next->end - next->begin > strlen(next->replacement) + 2) {
            next->applied = true;
            const verdict result = try_generated(setups);
            next->applied = result.outcome == failure->outcome && result.culprit == failure->culprit;
            if (next->applied)
                *failure = result;
            shrank |= next->applied;
        }
        if (next->applied)
            covered = next->end;
    }
    return shrank;
}

static int reduce(const char *setup_names, unsigned long seed)
{
    const setup_list setups = parse_setups(setup_names);
    generate_sample(seed, &generated);
    verdict failure = try_generated(&setups);
    if (failure.outcome == AGREED)
        errx(1, "seed %lu does not fail", seed);
    while (cut_once(&setups, true, &failure) || cut_once(&setups, false, &failure))
        continue;

    krt_text text = {};
    render_sample(&generated, &text);
    fputs(krt_text_string(&text), stdout);
    fprintf(stderr, "on %s: %s\n", failure.culprit->name, failure.detail);
    krt_text_free(&text);
    return 0;
}

int main(int argc, char **argv)
{
    const char *command = argc > 1 ? argv[1] : "";
    if (strcmp(command, "run") == 0 && argc == 5)
        return run_all(argv[2], NULL, parse_number(argv[3]), parse_number(argv[4]));
    if (strcmp(command, "files") == 0 && argc > 3)
        return run_all(argv[2], argv + 3, 0, (size_t)argc - 3);
    if (strcmp(command, "reduce") == 0 && argc == 4)
        return reduce(argv[2], parse_number(argv[3]));
    if (strcmp(command, "print") == 0 && argc == 3) {
        generate_sample(parse_number(argv[2]), &generated);
        return printf("%s%s", sample_prelude, krt_text_string(&generated.text)) < 0;
    }
    errx(2, "\n%s", usage);
}
