#include "testing.h"

#include "support/file.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TEST_SECONDS = 120,
    OPEN_FOLDERS = 16,
};

typedef struct kept_path {
    struct kept_path *next;
    char text[PATH_MAX];
} kept_path;

static char scratch_dir[PATH_MAX / 2];
static pid_t scratch_owner;
static kept_path *kept_paths;

void check_contains(const char *text, const char *const *parts, const char *file, int line)
{
    for (; *parts; parts++) {
        if (!text || !strstr(text, *parts)) {
            fprintf(stderr, "expected \"%s\" in:\n%s\n", *parts, text ? text : "(null)");
            _fail(file, line);
        }
    }
}

void check_status(krt_status got, krt_status expected, const char *const *parts, const char *file, int line)
{
    if (got != expected) {
        fprintf(stderr, "expected %s, got %s: %s\n", krt_status_name(expected), krt_status_name(got),
                got == KRT_OK ? "" : krt_last_error());
        _fail(file, line);
    }
    check_contains(krt_last_error(), parts, file, line);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status;
    (void)kind;
    (void)position;
    remove(path);
    return 0;
}

static void remove_scratch(void)
{
    if (scratch_owner == getpid())
        nftw(scratch_dir, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    if (!scratch_owner) {
        const char *parent = getenv("TMPDIR");
        snprintf(scratch_dir, sizeof scratch_dir, "%s/krt-test-XXXXXX", parent && *parent ? parent : "/tmp");
        if (!mkdtemp(scratch_dir))
            abort();
        scratch_owner = getpid();
        atexit(remove_scratch);
    }
    kept_path *path = malloc(sizeof *path);
    if (!path)
        abort();
    snprintf(path->text, sizeof path->text, "%s%s%s", scratch_dir, *name ? "/" : "", name);
    path->next = kept_paths;
    kept_paths = path;
    return path->text;
}

const char *scratch_file(const char *name, const char *contents)
{
    const char *path = scratch_path(name);
    char parent[PATH_MAX];
    snprintf(parent, sizeof parent, "%.*s", (int)(strrchr(path, '/') - path), path);
    FILE *file = krt_make_dirs(parent) == 0 ? fopen(path, "we") : NULL;
    if (!file || fputs(contents, file) < 0 || fclose(file) != 0)
        abort();
    return path;
}

int run_each_in_a_process(const struct CMUnitTest *tests, size_t count)
{
    const char *filter = getenv("TEST_FILTER");
    int failures = 0;
    for (size_t i = 0; i < count; i++) {
        if (filter && !strstr(tests[i].name, filter))
            continue;
        fflush(NULL);
        const pid_t pid = fork();
        if (pid == 0) {
            alarm(TEST_SECONDS);
            exit(_cmocka_run_group_tests(tests[i].name, &tests[i], 1, NULL, NULL));
        }
        int status = -1;
        if (pid < 0 || waitpid(pid, &status, 0) != pid || status != 0) {
            fprintf(stderr, "[  FAILED  ] %s (wait status %#x)\n", tests[i].name, (unsigned)status);
            failures++;
        }
    }
    return failures;
}
