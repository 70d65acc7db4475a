/* process.c: KRT as a guest: forks, signals, descriptors, exits and racing first calls. */
#include "common.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    /* Enough to wake every thread of the pool. */
    MANY = 1 << 22
};

static krt_kernel *bump;
static krt_buffer *buffer;
static krt_job *job;

static void start_long_job(void)
{
    bump = create_bump();
    assert_ok(krt_buffer_create(NULL, MANY * sizeof(int), NULL, &buffer));
    assert_ok(krt_start(&job, bump, krt_range1(MANY), krt_buf(buffer)));
    for (int i = 0; i < 50; i++)
        assert_ok(krt_then(job, bump, krt_range1(MANY), krt_buf(buffer)));
}

static void use_everything_again(void)
{
    assert_fails(krt_wait(job), KRT_ERROR_INVALID_ARGUMENT, "before a fork");
    assert_bumps(bump, MANY);
    assert_ok(krt_buffer_fill(buffer, 0, 4, "\0\0\0", 4));
    krt_start(&job, bump, krt_range1(MANY), krt_buf(buffer));
    assert_ok(krt_wait(job));
    int first = 0;
    assert_ok(krt_buffer_read(buffer, 0, sizeof first, &first));
    assert_int_equal(first, 1);
    /* What the parent's other threads held is out of reach here, and would pass for leaks. */
    _exit(0);
}

TEST(cpu_works_in_the_child_of_a_fork_made_in_mid_job)
{
#ifdef __SANITIZE_THREAD__
    print_message("ThreadSanitizer cannot follow threads that start after such a fork\n");
    skip();
#endif
    setenv("KRT_BACKEND", "cpu", 1);
    assert_bumps(create_bump(), MANY);
    start_long_job();
    assert_child_succeeds(start_child(use_everything_again));
    assert_ok(krt_wait(job));
}

static void be_refused_or_moved(void)
{
    int first = 0;
    capture_log();
    assert_fails(krt_buffer_read(buffer, 0, sizeof first, &first), KRT_ERROR_DEVICE_UNAVAILABLE, "fork", "exec");
    assert_bumps(bump, 10);
    assert_runs_on(bump, "cpu");
    assert_contains(captured_log(), "fork");
    _exit(0);
}

TEST(a_driver_is_refused_after_a_fork_and_the_work_moves)
{
    use_fake_gpu("inert=1");
    setenv("KRT_THREADS", "1", 1);
    bump = create_bump();
    assert_ok(krt_buffer_create(NULL, 4, NULL, &buffer));
    assert_child_succeeds(start_child(be_refused_or_moved));
}

static void leave_work_in_flight(void)
{
    start_long_job();
    for (int number = 0; number < 3; number++) {
        char source[128];
        snprintf(source, sizeof source, BUMP_SOURCE "// %d %d", (int)getpid(), number);
        assert_ok(krt_build_ahead(NULL, source, NULL));
    }
    usleep(20000);
}

TEST(a_program_may_exit_with_work_in_flight)
{
    const char *const backends[] = {"cpu", "pocl", "opencl"};
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        if (strcmp(backends[i], "opencl") == 0)
            use_fake_gpu("");
        setenv("KRT_BACKEND", backends[i], 1);
        assert_child_succeeds(start_child(leave_work_in_flight));
    }
}

static void finish_the_job(void)
{
    int first = 0;
    if (krt_wait(job) != KRT_OK || krt_buffer_read(buffer, 0, sizeof first, &first) != KRT_OK || first != 51)
        _exit(1);
}

static void leave_the_job_to_an_exit_handler(void)
{
    assert_int_equal(atexit(finish_the_job), 0);
    start_long_job();
}

TEST(an_exit_handler_may_wait_for_a_job)
{
    setenv("KRT_BACKEND", "cpu", 1);
    assert_child_succeeds(start_child(leave_the_job_to_an_exit_handler));
}

TEST(a_host_that_ignores_sigchld_can_compile)
{
    use_fake_gpu("inert=1,devices=0");
    use_empty_cache();
    krt_set_log_level(KRT_LOG_ERROR);
    signal(SIGCHLD, SIG_IGN);
    assert_bumps(create_bump(), 10);
}

static int next_number(DIR *listing)
{
    for (const struct dirent *item = readdir(listing); item; item = readdir(listing))
        if (item->d_name[0] != '.')
            return (int)strtol(item->d_name, NULL, 10);
    return -1;
}

static size_t count_inheritable(void)
{
    size_t count = 0;
    DIR *listing = opendir("/proc/self/fd");
    for (int file; listing && (file = next_number(listing)) >= 0;)
        count += !(fcntl(file, F_GETFD) & FD_CLOEXEC);
    assert_true(listing && closedir(listing) == 0);
    return count;
}

TEST(its_threads_take_no_signals_and_its_descriptors_close_on_exec)
{
    setenv("KRT_BACKEND", "cpu", 1);
    setenv("KRT_THREADS", "4", 1);
    setenv("KRT_TRACE", scratch_path("trace.json"), 1);
    use_empty_cache();
    const size_t inheritable = count_inheritable();
    start_long_job();
    assert_ok(krt_wait(job));
    assert_int_equal(count_inheritable(), inheritable);

    /* If any other thread took this signal, it would end the process. */
    sigset_t set;
    int got = 0;
    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGTERM);
    assert_bumps(bump, MANY);
    assert_int_equal(sigwait(&set, &got), 0);
}

static void *first_call(void *result)
{
    krt_kernel *kernel = NULL;
    if (krt_kernel_create(NULL, BUMP_SOURCE, "bump", &kernel) == KRT_OK)
        krt_run(kernel, krt_range1(1), krt_array((int *)result, 1));
    krt_kernel_release(kernel);
    return NULL;
}

TEST(threads_that_race_to_the_first_call_share_one_discovery_and_build)
{
    use_fake_gpu("");
    use_empty_cache();
    setenv("POCL_STARTUP_DELAY", "1", 1);
    pthread_t threads[16];
    int results[16];
    for (int i = 0; i < 16; i++) {
        results[i] = i;
        assert_int_equal(pthread_create(&threads[i], NULL, first_call, &results[i]), 0);
        usleep(1000);
    }
    for (int i = 0; i < 16; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(results[i], i + 1);
    }
    assert_int_equal(fake_cl_count("launches"), 16);
    assert_int_equal(fake_cl_count("contexts_created"), 1);
    assert_int_equal(fake_cl_count("builds") + fake_cl_count("binary_loads"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cpu_works_in_the_child_of_a_fork_made_in_mid_job),
        cmocka_unit_test(a_driver_is_refused_after_a_fork_and_the_work_moves),
        cmocka_unit_test(a_program_may_exit_with_work_in_flight),
        cmocka_unit_test(an_exit_handler_may_wait_for_a_job),
        cmocka_unit_test(a_host_that_ignores_sigchld_can_compile),
        cmocka_unit_test(its_threads_take_no_signals_and_its_descriptors_close_on_exec),
        cmocka_unit_test(threads_that_race_to_the_first_call_share_one_discovery_and_build),
    };
    return run_isolated_tests(tests);
}
