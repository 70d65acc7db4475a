/* process.c: the cpu backend as a guest in a process that forks, takes signals and has habits of its own. */
#include "fresh.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define DESCRIPTORS 256

static void assert_child_succeeds(pid_t child)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void both_sides_of_a_fork_compile_and_run(void **state)
{
    (void)state;
    krt_kernel *kernel;
    assert_ok(create_fresh(&kernel));
    assert_true(runs_right(kernel));
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(!(runs_right(kernel) && fresh_kernel_runs_right()));
    }
    assert_true(fresh_kernel_runs_right());
    assert_child_succeeds(child);
    krt_kernel_release(kernel);
}

static atomic_bool stopping;

static void *keep_compiling(void *kernel)
{
    while (!stopping)
        if (!fresh_kernel_runs_right() || !runs_right(kernel))
            return NULL;
    return kernel;
}

static void a_fork_works_while_another_thread_compiles_and_runs(void **state)
{
    (void)state;
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    print_message("the sanitizers' own locks do not survive such a fork\n");
    skip();
#endif
    krt_kernel *kernel;
    pthread_t other;
    void *succeeded;
    assert_ok(create_fresh(&kernel));
    assert_int_equal(pthread_create(&other, NULL, keep_compiling, kernel), 0);
    for (unsigned round = 0; round < 12; round++) {
        usleep(round * 1700);
        const pid_t child = fork();
        if (child == 0) {
            alarm(60);
            _exit(!(runs_right(kernel) && (round % 3 || fresh_kernel_runs_right())));
        }
        assert_child_succeeds(child);
    }
    stopping = true;
    assert_int_equal(pthread_join(other, &succeeded), 0);
    assert_non_null(succeeded);
    krt_kernel_release(kernel);
}

static _Atomic unsigned signals_taken;

static void count_signal(int number)
{
    (void)number;
    signals_taken++;
}

static void handlers_and_the_mask_stay_as_they_were(void **state)
{
    (void)state;
    static const int numbers[] = {SIGSEGV, SIGFPE, SIGINT, SIGTERM, SIGPIPE, SIGCHLD, SIGBUS, SIGUSR1};
    struct sigaction action = {.sa_handler = count_signal};
    sigset_t mask;
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        assert_int_equal(sigaction(numbers[i], &action, NULL), 0);
    assert_true(fresh_kernel_runs_right());
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        assert_int_equal(sigaction(numbers[i], NULL, &action), 0);
        assert_true(action.sa_handler == count_signal);
        assert_false(sigismember(&mask, numbers[i]));
    }
}

static void signals_do_not_interrupt_a_compile_or_a_run(void **state)
{
    (void)state;
    timer_t timer;
    assert_int_equal(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = count_signal}, NULL), 0);
    assert_int_equal(
        timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1}, &timer),
        0);
    assert_int_equal(timer_settime(timer, 0, &(struct itimerspec){{0, 300000}, {0, 300000}}, NULL), 0);
    const bool right = fresh_kernel_runs_right();
    timer_delete(timer);
    assert_true(right);
    assert_true(signals_taken > 0);
}

static void works_when_sigchld_is_ignored(void **state)
{
    (void)state;
    signal(SIGCHLD, SIG_IGN);
    assert_true(fresh_kernel_runs_right());
    assert_true(fresh_kernel_runs_right());
}

static void leaves_no_child_to_wait_for_and_no_descriptor_to_inherit(void **state)
{
    (void)state;
    int before[DESCRIPTORS];
    for (int i = 0; i < DESCRIPTORS; i++)
        before[i] = fcntl(i, F_GETFD);
    assert_true(fresh_kernel_runs_right());
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    assert_int_equal(errno, ECHILD);
    for (int i = 0; i < DESCRIPTORS; i++)
        assert_true(fcntl(i, F_GETFD) == before[i] || fcntl(i, F_GETFD) == FD_CLOEXEC);
}

static void works_in_a_daemon_with_no_streams_and_no_environment(void **state)
{
    (void)state;
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        close_range(STDIN_FILENO, STDERR_FILENO, 0);
        clearenv();
        setenv("KRT_BACKEND", "cpu", 1);
        setenv("KRT_CACHE_DIR", "/dev/null/cache", 1);
        _exit(!fresh_kernel_runs_right());
    }
    assert_child_succeeds(child);
}

static void works_after_the_application_closes_every_descriptor(void **state)
{
    (void)state;
    int pipes[8][2];
    assert_true(fresh_kernel_runs_right());
    close_range(STDERR_FILENO + 1, DESCRIPTORS, 0);
    for (size_t i = 0; i < COUNT_OF(pipes); i++)
        assert_int_equal(pipe2(pipes[i], O_NONBLOCK), 0);
    assert_true(fresh_kernel_runs_right());
    for (size_t i = 0; i < COUNT_OF(pipes); i++) {
        char bytes[2];
        assert_int_equal(write(pipes[i][1], "x", 1), 1);
        assert_int_equal(read(pipes[i][0], bytes, sizeof bytes), 1);
    }
}

static void a_limit_on_file_sizes_does_not_kill_the_process(void **state)
{
    (void)state;
    const pid_t child = fork();
    if (child == 0) {
        krt_kernel *kernel;
        alarm(60);
        const bool built = create_fresh(&kernel) == KRT_OK;
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0});
        _exit(!(built && !runs_right(kernel) && strstr(krt_last_error(), "ulimit -f")));
    }
    assert_child_succeeds(child);
}

static void *sum_large_private_array(void *sums)
{
    static const char source[] = "kernel void k(global uint *out, uint n) {"
                                 "    uint all[200000], sum = 0, id = get_global_id(0);"
                                 "    for (uint i = 0; i < n; i++) all[i] = i ^ id;"
                                 "    for (uint i = 0; i < n; i += 1000) sum += all[n - 1 - i] & 1;"
                                 "    out[id] = sum;"
                                 "}";
    krt_kernel *kernel;
    const bool ran = krt_kernel_create(NULL, source, "k", &kernel) == KRT_OK &&
                     krt_run(kernel, krt_range1(64), krt_out((uint32_t *)sums, 64), krt_val(200000)) == KRT_OK;
    krt_kernel_release(kernel);
    return ran ? sums : NULL;
}

static void a_thread_with_a_small_stack_runs_a_kernel_with_a_large_one(void **state)
{
    (void)state;
    uint32_t sums[64];
    pthread_attr_t small;
    pthread_t thread;
    void *succeeded;
    pthread_attr_init(&small);
    assert_int_equal(pthread_attr_setstacksize(&small, (size_t)128 << 10), 0);
    assert_int_equal(pthread_create(&thread, &small, sum_large_private_array, sums), 0);
    assert_int_equal(pthread_join(thread, &succeeded), 0);
    assert_non_null(succeeded);
    for (size_t i = 0; i < COUNT_OF(sums); i++)
        assert_int_equal(sums[i], i % 2 ? 0 : 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_sides_of_a_fork_compile_and_run),
        cmocka_unit_test(a_fork_works_while_another_thread_compiles_and_runs),
        cmocka_unit_test(handlers_and_the_mask_stay_as_they_were),
        cmocka_unit_test(signals_do_not_interrupt_a_compile_or_a_run),
        cmocka_unit_test(works_when_sigchld_is_ignored),
        cmocka_unit_test(leaves_no_child_to_wait_for_and_no_descriptor_to_inherit),
        cmocka_unit_test(works_in_a_daemon_with_no_streams_and_no_environment),
        cmocka_unit_test(works_after_the_application_closes_every_descriptor),
        cmocka_unit_test(a_limit_on_file_sizes_does_not_kill_the_process),
        cmocka_unit_test(a_thread_with_a_small_stack_runs_a_kernel_with_a_large_one),
    };
    return run_isolated_tests(tests);
}
