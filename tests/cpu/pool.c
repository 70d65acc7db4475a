/* pool.c: the thread pool by itself, with more threads than most machines that test it have cores. */
#include "pool.h"
#include "support/file.h"
#include "testing.h"

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define THREADS 6u
#define MAX_TASKS 5000u
#define COSTLY 1e9F /* Nanoseconds per unit: always worth sharing. */

typedef struct tally {
    uint8_t runs[MAX_TASKS]; /* Not atomic, so that ThreadSanitizer checks that the pool orders them. */
    atomic_bool busy[THREADS];
    atomic_bool misnumbered;
} tally;

typedef struct meeting {
    _Atomic unsigned arrived;
    pid_t threads[THREADS];
    bool rounds_up[THREADS];
    bool takes_signals[THREADS];
} meeting;

static void start_pool(size_t stack_bytes)
{
    assert_int_equal(pool_init(&(pool_settings){.threads = THREADS, .stack_bytes = stack_bytes}), 0);
}

static void count_tasks(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    tally *counts = context;
    if (worker >= THREADS || begin >= end || atomic_exchange(&counts->busy[worker], true)) {
        counts->misnumbered = true;
        return;
    }
    for (uint32_t i = begin; i < end; i++)
        counts->runs[i]++;
    counts->busy[worker] = false;
}

/* Jobs of every size, and of costs that make the pool share all, some or none of them. */
static bool runs_random_jobs(uint64_t seed, unsigned jobs)
{
    static const float costs[] = {0, 1, 30, 1000, COSTLY};
    for (unsigned job = 0; job < jobs; job++) {
        tally counts = {};
        const uint32_t count = 1 + (uint32_t)seeded_below(&seed, job % 2 ? MAX_TASKS : 2 * THREADS);
        pool_cost cost = costs[seeded_below(&seed, COUNT_OF(costs))];
        pool_run(&(pool_job){count_tasks, &counts, count, count, &cost, 0});
        for (uint32_t i = 0; i < MAX_TASKS; i++)
            if (counts.runs[i] != (i < count) || counts.misnumbered)
                return false;
    }
    return true;
}

static bool rounds_up(void)
{
    volatile float one = 1;
    return one + 1e-20F > 1;
}

/* No task ends until every thread has begun one. */
static void meet(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)begin, (void)end;
    meeting *all = context;
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    all->threads[worker] = gettid();
    all->rounds_up[worker] = rounds_up();
    all->takes_signals[worker] = !sigismember(&blocked, SIGINT) || !sigismember(&blocked, SIGUSR1);
    for (all->arrived++; all->arrived < THREADS;)
        usleep(100);
}

static void hold_meeting(meeting *all)
{
    pool_cost cost = COSTLY;
    memset(all, 0, sizeof *all);
    pool_run(&(pool_job){meet, all, THREADS, THREADS, &cost, 0});
}

static void each_task_runs_once(void **state)
{
    (void)state;
    start_pool(0);
    assert_true(runs_random_jobs(1, 3000));
}

static void *call_many_times(void *seed)
{
    return runs_random_jobs((uintptr_t)seed, 300) ? seed : NULL;
}

static void callers_share_the_pool(void **state)
{
    (void)state;
    pthread_t callers[12];
    start_pool(0);
    for (uintptr_t i = 0; i < COUNT_OF(callers); i++)
        assert_int_equal(pthread_create(&callers[i], NULL, call_many_times, (void *)(i + 1)), 0);
    for (size_t i = 0; i < COUNT_OF(callers); i++) {
        void *succeeded;
        assert_int_equal(pthread_join(callers[i], &succeeded), 0);
        assert_non_null(succeeded);
    }
}

static void dawdle_then_meet(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    if (begin)
        meet(context, begin, end, worker);
    else
        usleep(20000);
}

/* It would never end on one thread. */
static void a_job_that_was_cheap_last_time_is_shared_when_it_is_not(void **state)
{
    (void)state;
    start_pool(0);
    for (int round = 0; round < 5; round++) {
        meeting all = {};
        pool_cost cost = 1;
        pool_run(&(pool_job){dawdle_then_meet, &all, THREADS + 1, THREADS + 1, &cost, 0});
        assert_int_equal(all.arrived, THREADS);
    }
}

static void workers_block_signals_and_round_to_nearest(void **state)
{
    (void)state;
    meeting all;
    start_pool(0);
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
    hold_meeting(&all);
    assert_int_equal(fetestexcept(FE_ALL_EXCEPT), 0);
    assert_true(rounds_up());
    assert_false(all.rounds_up[0]);
    assert_int_equal(all.threads[0], gettid());
    for (unsigned worker = 1; worker < THREADS; worker++) {
        assert_false(all.rounds_up[worker]);
        assert_false(all.takes_signals[worker]);
    }
}

/* Grows each time that the thread falls asleep, and is 0 while it runs. */
static unsigned long sleeps_of(pid_t thread)
{
    char path[64];
    krt_text status = {};
    snprintf(path, sizeof path, "/proc/self/task/%d/status", (int)thread);
    assert_int_equal(krt_read_file(path, SIZE_MAX, &status), 0);
    const char *switches = strstr(status.data, "voluntary_ctxt_switches:");
    const unsigned long sleeps =
        strstr(status.data, "(sleeping)") ? 1 + strtoul(strchr(switches, ':') + 1, NULL, 10) : 0;
    krt_text_free(&status);
    return sleeps;
}

static void idle_workers_sleep_until_the_next_job(void **state)
{
    (void)state;
    meeting all;
    start_pool(0);
    hold_meeting(&all);
    /* One that polled would never get through a pause undisturbed, and the test would time out. */
    for (unsigned quiet = 0; quiet < THREADS - 1;) {
        unsigned long before[THREADS];
        for (unsigned worker = 1; worker < THREADS; worker++)
            before[worker] = sleeps_of(all.threads[worker]);
        usleep(200000);
        quiet = 0;
        for (unsigned worker = 1; worker < THREADS; worker++)
            quiet += before[worker] && before[worker] == sleeps_of(all.threads[worker]);
    }
    const pid_t last = all.threads[THREADS - 1];
    hold_meeting(&all);
    assert_int_equal(all.threads[THREADS - 1], last);
}

static void caller_works_alone_if_no_thread_starts(void **state)
{
    (void)state;
    start_pool((size_t)1 << 60);
    assert_true(runs_random_jobs(2, 200));
}

static void child_of_a_fork_gets_workers_of_its_own(void **state)
{
    (void)state;
    meeting all;
    int status;
    start_pool(0);
    hold_meeting(&all);
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        hold_meeting(&all);
        _exit(!runs_random_jobs(3, 200));
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_task_runs_once),
        cmocka_unit_test(callers_share_the_pool),
        cmocka_unit_test(a_job_that_was_cheap_last_time_is_shared_when_it_is_not),
        cmocka_unit_test(workers_block_signals_and_round_to_nearest),
        cmocka_unit_test(idle_workers_sleep_until_the_next_job),
        cmocka_unit_test(caller_works_alone_if_no_thread_starts),
        cmocka_unit_test(child_of_a_fork_gets_workers_of_its_own),
    };
    return run_isolated_tests(tests);
}
