/*
 * conformance.h: one suite for every backend. KRT_BACKEND chooses which.
 *
 * A test uses only the public API, never asks which backend it has, and is named for its promise. The program reads
 * no files of the source tree, so it runs wherever it is copied.
 */
#ifndef KRT_CONFORMANCE_H
#define KRT_CONFORMANCE_H

#include "testing.h"

typedef struct test_group {
    const char *name;
    const struct CMUnitTest *tests;
    size_t count;
} test_group;

/* Ends a file of tests. Add the name to main.c. */
#define TEST_GROUP(name, ...)                                                                                          \
    static const struct CMUnitTest name##_list[] = {__VA_ARGS__};                                                      \
    const test_group name##_tests = {#name, name##_list, COUNT_OF(name##_list)}

#define TEST(name) static void name([[maybe_unused]] void **state)
#define CASE(name) cmocka_unit_test_teardown(name, release_test_objects)

/* These fail the test if they cannot deliver, and what they give is released when it ends. */
krt_kernel *test_kernel(const char *source, const char *name);
krt_kernel *test_kernel_with(krt_kernel_spec spec);
krt_buffer *test_buffer(size_t bytes, const void *initial);
void *test_memory(size_t bytes);
int release_test_objects(void **state);

/* One of the kernels in fixture.c, which share a program because some drivers take long over each. */
krt_kernel *stock_kernel(const char *name);
extern const char stock_source[];

/* `count` ints from `first` upwards. */
int *test_counting(int first, size_t count);
int read_int(krt_buffer *buffer, size_t index);

#endif
