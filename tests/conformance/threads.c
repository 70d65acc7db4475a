/* threads.c: many callers at once, and what KRT leaves of the application's own state. */
#include "conformance.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>

enum {
    THREADS = 16,
    ROUNDS = 40,
    SMALL_STACK_BYTES = 256 << 10,
};

typedef struct caller {
    pthread_t thread;
    int number;
    krt_buffer *shared[2];
    char failure[512];
} caller;

/* Adds 4 to each shared buffer, in an order that differs between callers. */
static krt_status bump_shared(const caller *self, krt_kernel *bump)
{
    krt_buffer *first = self->shared[self->number % 2];
    krt_buffer *second = self->shared[!(self->number % 2)];
    krt_passes passes = {.count = 4, .swap = {first, second}};
    krt_status status = krt_run(bump, krt_range1(4), krt_buf(first), krt_val(1));
    if (status == KRT_OK)
        status = krt_repeat(&passes, bump, krt_range1(4), krt_buf(first), krt_val(1));
    if (status != KRT_OK)
        return status;
    krt_job *job = NULL;
    krt_start(&job, bump, krt_range1(4), krt_buf(second), krt_val(2));
    krt_then(job, bump, krt_range1(4), krt_buf(first), krt_val(1));
    return krt_wait(job);
}

static const char *one_round(const caller *self)
{
    krt_kernel *bump = NULL;
    int own[4] = {};
    int seen[4] = {};
    krt_status status = krt_kernel_create(NULL, stock_source, "bump", &bump);
    if (status == KRT_OK)
        status = krt_run(bump, krt_range1(4), krt_array(own, 4), krt_val(self->number));
    if (status == KRT_OK)
        status = bump_shared(self, bump);
    if (status == KRT_OK)
        status = krt_buffer_read(self->shared[0], 0, sizeof seen, seen);
    krt_kernel_release(bump);
    if (status != KRT_OK)
        return krt_last_error();
    if (own[3] != self->number)
        return "it ran with another thread's arguments";
    return seen[0] == seen[3] ? "" : "it read a half-done run";
}

static void *call_all(void *context)
{
    caller *self = context;
    for (int round = 0; round < ROUNDS && !self->failure[0]; round++)
        snprintf(self->failure, sizeof self->failure, "%s", one_round(self));
    return NULL;
}

TEST(sixteen_threads_share_kernels_and_buffers)
{
    caller callers[THREADS];
    krt_buffer *shared[2] = {test_buffer(16, NULL), test_buffer(16, NULL)};
    for (int i = 0; i < THREADS; i++) {
        callers[i] = (caller){.number = i, .shared = {shared[0], shared[1]}};
        assert_int_equal(pthread_create(&callers[i].thread, NULL, call_all, &callers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(callers[i].thread, NULL);
    for (int i = 0; i < THREADS; i++)
        assert_string_equal(callers[i].failure, "");
    assert_int_equal(read_int(shared[0], 0), THREADS * ROUNDS * 4);
    assert_int_equal(read_int(shared[1], 3), THREADS * ROUNDS * 4);
}

TEST(a_kernel_ignores_and_keeps_the_callers_rounding_mode_and_affinity)
{
    const float one[4] = {1, 1, 1, 1};
    const float tiny[4] = {1e-10F, 1e-10F, 1e-10F, 1e-10F};
    float sum[4];
    cpu_set_t before;
    cpu_set_t after;
    krt_kernel *add = stock_kernel("add");
    sched_getaffinity(0, sizeof before, &before);
    fesetround(FE_UPWARD);
    const krt_status status = krt_run(add, krt_range1(4), krt_array(one, 4), krt_array(tiny, 4), krt_out(sum, 4));
    const int mode = fegetround();
    fesetround(FE_TONEAREST);
    sched_getaffinity(0, sizeof after, &after);
    assert_ok(status);
    assert_int_equal(mode, FE_UPWARD);
    assert_memory_equal(sum, one, sizeof sum);
    assert_true(CPU_EQUAL(&before, &after));
}

static void *run_deep(void *kernel)
{
    int sum = 0;
    const krt_status status = krt_run(kernel, krt_range1(1), krt_out(&sum, 1), krt_val(7));
    return status == KRT_OK && sum == 14 ? kernel : NULL;
}

TEST(a_thread_with_a_small_stack_can_run_a_kernel_with_a_large_one)
{
    krt_kernel *deep = test_kernel("kernel void deep(global int *sum, int n) {"
                                   "    int table[70000];"
                                   "    for (int i = 0; i < 70000; i++) table[i] = i ^ n;"
                                   "    *sum = table[n & 8] + table[n * n - 49];"
                                   "}",
                                   "deep");
    pthread_attr_t attributes;
    pthread_t thread;
    void *result = NULL;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SMALL_STACK_BYTES);
    assert_int_equal(pthread_create(&thread, &attributes, run_deep, deep), 0);
    pthread_join(thread, &result);
    pthread_attr_destroy(&attributes);
    assert_non_null(result);
}

TEST_GROUP(threads, CASE(sixteen_threads_share_kernels_and_buffers),
           CASE(a_kernel_ignores_and_keeps_the_callers_rounding_mode_and_affinity),
           CASE(a_thread_with_a_small_stack_can_run_a_kernel_with_a_large_one));
