/* testing.h: cmocka, and what KRT's tests share. */
#ifndef KRT_TESTING_H
#define KRT_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <krt/krt.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define TEST_SKIPPED 77

/* A failure shows krt_last_error(). */
#define assert_ok(call) check_status((call), KRT_OK, (const char *const[]){NULL}, __FILE__, __LINE__)

/* The call gives `status`, with a message that holds each of the strings that follow. */
#define assert_fails(call, status, ...)                                                                                \
    check_status((call), (status), (const char *const[]){__VA_ARGS__, NULL}, __FILE__, __LINE__)

#define assert_contains(text, ...) check_contains((text), (const char *const[]){__VA_ARGS__, NULL}, __FILE__, __LINE__)

void check_status(krt_status got, krt_status expected, const char *const *parts, const char *file, int line);
void check_contains(const char *text, const char *const *parts, const char *file, int line);

/* The next of a seeded sequence, from 0 up to `limit`. */
static inline size_t seeded_below(uint64_t *seed, size_t limit)
{
    *seed = *seed * UINT64_C(6364136223846793005) + 1;
    return (size_t)(*seed >> 33) % limit;
}

/* A path in a folder that is removed when this process exits. The string lasts until then. "" gives the folder. */
const char *scratch_path(const char *name);

/* Writes scratch_path(name), with its parent folders, and returns that path. */
const char *scratch_file(const char *name, const char *contents);

/*
 * Runs each test in a process of its own, since KRT reads its settings and finds its devices once per process.
 * A test that crashes or takes over two minutes fails. The caller must not have used KRT. Returns the failures.
 * TEST_FILTER in the environment keeps only the tests whose name contains it.
 */
#define run_isolated_tests(tests) run_each_in_a_process((tests), COUNT_OF(tests))
int run_each_in_a_process(const struct CMUnitTest *tests, size_t count);

#endif
