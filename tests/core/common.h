/* common.h: what the tests of core share. Each test has a process of its own. */
#ifndef KRT_TESTS_CORE_COMMON_H
#define KRT_TESTS_CORE_COMMON_H

#include "fake_cl.h"
#include "testing.h"

#include <sys/types.h>

#define TEST(name) static void name([[maybe_unused]] void **state)

#define BUMP_SOURCE "kernel void bump(global int *data) { data[get_global_id(0)] += 1; }\n"

/* Makes the fake the only OpenCL driver. For its settings, see fake_cl.h. */
void use_fake_gpu(const char *settings);

/* Gives this process and its children an empty cache. */
void use_empty_cache(void);

/* Collects the log from now on, one message to a line. */
void capture_log(void);
const char *captured_log(void);
size_t count_occurrences(const char *text, const char *part);

krt_kernel *create_bump(void);

/* Runs it on `count` zeros, and checks the result. */
void assert_bumps(krt_kernel *bump, size_t count);

void assert_runs_on(const krt_kernel *kernel, const char *backend);

/* Runs `body` in a child, whose failed assertions end it. */
pid_t start_child(void (*body)(void));
void assert_child_succeeds(pid_t child);

#endif
