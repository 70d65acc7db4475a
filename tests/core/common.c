#include "common.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CHILD_SECONDS = 120
};

static char log_text[1 << 16];

void use_fake_gpu(const char *settings)
{
    setenv("OCL_ICD_VENDORS", FAKE_VENDORS, 1);
    unsetenv("OCL_ICD_FILENAMES");
    setenv("FAKE_CL", settings, 1);
}

void use_empty_cache(void)
{
    setenv("KRT_CACHE_DIR", scratch_path("cache"), 1);
}

static void keep_message(krt_log_level level, const char *message, void *user)
{
    (void)level;
    (void)user;
    const size_t length = strlen(log_text);
    snprintf(log_text + length, sizeof log_text - length, "%s\n", message);
}

void capture_log(void)
{
    krt_set_log_callback(keep_message, NULL);
}

const char *captured_log(void)
{
    return log_text;
}

size_t count_occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

krt_kernel *create_bump(void)
{
    krt_kernel *bump = NULL;
    assert_ok(krt_kernel_create(NULL, BUMP_SOURCE, "bump", &bump));
    return bump;
}

void assert_bumps(krt_kernel *bump, size_t count)
{
    int *data = calloc(count, sizeof *data);
    if (!data)
        abort();
    const krt_status status = krt_run(bump, krt_range1(count), krt_array(data, count));
    size_t right = 0;
    while (right < count && data[right] == 1)
        right++;
    free(data);
    assert_ok(status);
    assert_int_equal(right, count);
}

void assert_runs_on(const krt_kernel *kernel, const char *backend)
{
    assert_string_equal(krt_device_info(krt_kernel_device(kernel))->backend, backend);
}

pid_t start_child(void (*body)(void))
{
    fflush(NULL);
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        alarm(CHILD_SECONDS);
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        body();
        exit(0);
    }
    return child;
}

void assert_child_succeeds(pid_t child)
{
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}
