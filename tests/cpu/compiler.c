/* compiler.c: the compiler's limits, and what the application sees when it crashes, hangs or is killed. */
#include "fresh.h"
#include "support/clock.h"
#include "support/file.h"

#include <glob.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char mark[64];
static const char *pipe_path;

/* The compilers that this process starts inherit the mark, which tells them from anyone else's. */
static void mark_descendants(void)
{
    snprintf(mark, sizeof mark, "TEST_PARENT=%d.%" PRIu64, (int)getpid(), krt_now_ns());
    putenv(mark);
}

static bool file_holds(const char *folder, const char *name, const char *text)
{
    char path[128];
    krt_text contents = {};
    snprintf(path, sizeof path, "%s/%s", folder, name);
    const bool holds = krt_read_file(path, SIZE_MAX, &contents) == 0 &&
                       memmem(krt_text_string(&contents), contents.length, text, strlen(text));
    krt_text_free(&contents);
    return holds;
}

/* Returns how many living descendants with that name there were. */
static unsigned signal_descendants(const char *name, int number)
{
    glob_t processes;
    unsigned count = 0;
    if (glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &processes) != 0)
        return 0;
    for (char **each = processes.gl_pathv; *each; each++)
        if (file_holds(*each, "comm", name) && file_holds(*each, "environ", mark))
            count += kill((pid_t)strtol(basename(*each), NULL, 10), number) == 0;
    globfree(&processes);
    return count;
}

static void await_no_descendants(const char *name)
{
    while (signal_descendants(name, 0))
        usleep(2000);
}

static void a_crash_of_the_front_end_is_an_error(void **state)
{
    (void)state;
    krt_kernel *kernel;
    assert_fails(krt_kernel_create(NULL, "#pragma clang __debug crash\nkernel void k() {}", "k", &kernel),
                 KRT_ERROR_COMPILER_FAILED, "crashed", "<source>:1");
    assert_in_range(strlen(krt_last_error()), 1, 500);
    assert_true(fresh_kernel_runs_right());
}

static void a_compiler_that_dies_while_idle_is_replaced(void **state)
{
    (void)state;
    static const char *const names[] = {"clang", "krt-cpu-compile"};
    mark_descendants();
    assert_true(fresh_kernel_runs_right());
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_int_equal(signal_descendants(names[i], SIGKILL), 1);
        await_no_descendants(names[i]);
        usleep(50000);
        assert_true(fresh_kernel_runs_right());
    }
}

static void make_pipe(void)
{
    pipe_path = scratch_path("pipe.h");
    assert_int_equal(mkfifo(pipe_path, 0600), 0);
}

/* Opening the pipe waits until clang includes it. */
static void *signal_in_mid_build(void *number)
{
    FILE *pipe = fopen(pipe_path, "we");
    signal_descendants("krt-cpu-compile", (int)(intptr_t)number);
    return pipe;
}

static krt_status build_from_pipe(void)
{
    char source[512];
    krt_kernel *kernel;
    snprintf(source, sizeof source, "#define NAME \"%s\"\n#include NAME\nkernel void k() {}", pipe_path);
    return krt_kernel_create(NULL, source, "k", &kernel);
}

static void check_death_in_mid_build(int number, const char *words)
{
    pthread_t killer;
    void *pipe;
    mark_descendants();
    make_pipe();
    assert_int_equal(pthread_create(&killer, NULL, signal_in_mid_build, (void *)(intptr_t)number), 0);
    assert_fails(build_from_pipe(), KRT_ERROR_COMPILER_FAILED, words);
    assert_int_equal(pthread_join(killer, &pipe), 0);
    await_no_descendants("clang");
    fclose(pipe);
    assert_true(fresh_kernel_runs_right());
}

static void a_compiler_killed_in_mid_build_is_an_error(void **state)
{
    (void)state;
    check_death_in_mid_build(SIGKILL, "was killed");
}

static void a_compiler_that_aborts_in_mid_build_is_an_error(void **state)
{
    (void)state;
    check_death_in_mid_build(SIGTRAP, "the compiler crashed");
}

static void a_build_that_never_ends_is_stopped(void **state)
{
    (void)state;
    mark_descendants();
    setenv("KRT_TEST_COMPILE_SECONDS", "1", 1);
    make_pipe();
    assert_fails(build_from_pipe(), KRT_ERROR_COMPILER_FAILED, "longer than the limit of 1 second");
    await_no_descendants("krt-cpu-compile");
    await_no_descendants("clang");
}

static void too_much_source_is_refused(void **state)
{
    (void)state;
    const size_t bytes = ((size_t)64 << 20) + 1;
    krt_kernel *kernel;
    char *source = calloc(bytes + 1, 1);
    assert_non_null(source);
    assert_fails(krt_kernel_create(NULL, memset(source, ' ', bytes), "k", &kernel), KRT_ERROR_LIMIT, "64 MiB");
    free(source);
}

static void too_much_private_memory_is_refused_for_that_kernel_only(void **state)
{
    (void)state;
    static const char source[] = "int deep(int i) { int a[200000]; a[i] = i; return a[i / 2]; }"
                                 "kernel void big(global int *p) { int a[100000]; a[*p] = deep(*p); *p = a[1]; }"
                                 "kernel void small(global int *p) { *p = deep(*p); }";
    krt_kernel *kernel;
    assert_fails(krt_kernel_create(NULL, source, "big", &kernel), KRT_ERROR_LIMIT, "private memory", "1048576");
    assert_ok(krt_kernel_create(NULL, source, "small", &kernel));
    krt_kernel_release(kernel);
}

static void count_variants(krt_log_level level, const char *message, void *count)
{
    (void)level;
    *(unsigned *)count += strstr(message, "cpu: kernel 'k'") != NULL;
}

static void local_sizes_that_keep_changing_stop_compiling(void **state)
{
    (void)state;
    krt_kernel *kernel;
    unsigned variants = 0;
    krt_set_log_level(KRT_LOG_INFO);
    krt_set_log_callback(count_variants, &variants);
    assert_ok(krt_kernel_create(NULL, "kernel void k(global int *p) { p[get_global_id(0)] = get_local_id(0); }", "k",
                                &kernel));
    for (size_t local = 1; local <= 100; local++) {
        int ids[200] = {};
        assert_ok(krt_run(kernel, krt_with_local(krt_range1(2 * local), local, 1, 1), krt_out(ids, 2 * local)));
        for (size_t i = 0; i < 2 * local; i++)
            assert_int_equal(ids[i], i % local);
    }
    assert_in_range(variants, 2, 12);
    krt_set_log_callback(NULL, NULL);
    krt_kernel_release(kernel);
}

/* Returns how many variants of the kernel it took to sum rows of each length from `first` to `last`. */
static unsigned sum_rows(const char *limit, int first, int last)
{
    char source[256];
    snprintf(
        source, sizeof source,
        "kernel void k(global const int *in, global int *out, long n) {"
        "    for (int i = 0; i < %s; i++) out[get_global_id(0)] += in[get_global_id(0) + i] * (int)n; } // From %d on.",
        limit, first);
    krt_kernel *kernel;
    unsigned variants = 0;
    int in[200];
    for (int i = 0; i < 200; i++)
        in[i] = i;
    krt_set_log_level(KRT_LOG_INFO);
    krt_set_log_callback(count_variants, &variants);
    assert_ok(krt_kernel_create(NULL, source, "k", &kernel));
    for (int n = first; n <= last; n++) {
        int sums[100] = {};
        assert_ok(krt_run(kernel, krt_range1(100), krt_array(in, 200), krt_array(sums, 100), krt_val(n)));
        const int length = *limit != 'n' ? 3 : n > 0 ? n : 0;
        for (int i = 0; i < 100; i++)
            assert_int_equal(sums[i], (length * i + length * (length - 1) / 2) * n);
    }
    krt_set_log_callback(NULL, NULL);
    krt_kernel_release(kernel);
    return variants;
}

static void two_small_values_of_a_loop_limit_are_compiled_in(void **state)
{
    (void)state;
    assert_int_equal(sum_rows("n", -2, 40), 3);
    assert_int_equal(sum_rows("n", 16, 40), 2);
    assert_int_equal(sum_rows("n", 17, 40), 1);
    assert_int_equal(sum_rows("3", 1, 40), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crash_of_the_front_end_is_an_error),
        cmocka_unit_test(a_compiler_that_dies_while_idle_is_replaced),
        cmocka_unit_test(a_compiler_killed_in_mid_build_is_an_error),
        cmocka_unit_test(a_compiler_that_aborts_in_mid_build_is_an_error),
        cmocka_unit_test(a_build_that_never_ends_is_stopped),
        cmocka_unit_test(too_much_source_is_refused),
        cmocka_unit_test(too_much_private_memory_is_refused_for_that_kernel_only),
        cmocka_unit_test(local_sizes_that_keep_changing_stop_compiling),
        cmocka_unit_test(two_small_values_of_a_loop_limit_are_compiled_in),
    };
    return run_isolated_tests(tests);
}
