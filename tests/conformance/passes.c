/* passes.c: the same runs many times. */
#include "conformance.h"

#include <pthread.h>
#include <sched.h>

static int mixed(uint64_t passes)
{
    uint32_t value = 0;
    for (uint64_t pass = 0; pass < passes; pass++)
        value = value * 3 + (uint32_t)pass;
    return (int)value;
}

static krt_status repeat_mix(krt_passes *passes)
{
    return krt_repeat(passes, stock_kernel("mix_in"), krt_range1(4), krt_buf(passes->swap[0]), krt_buf(passes->swap[1]),
                      krt_pass());
}

static krt_passes swapping(uint64_t count)
{
    return (krt_passes){.count = count, .swap = {test_buffer(16, NULL), test_buffer(16, NULL)}};
}

TEST(buffers_trade_places_and_the_result_is_named)
{
    const uint64_t counts[] = {0, 1, 2, 1001};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        krt_passes passes = swapping(counts[i]);
        assert_ok(repeat_mix(&passes));
        assert_int_equal(passes.done, counts[i]);
        assert_ptr_equal(passes.result, passes.swap[counts[i] % 2]);
        assert_int_equal(read_int(passes.result, 3), mixed(counts[i]));
    }
}

TEST(steps_share_host_arrays_even_where_they_overlap)
{
    uint32_t data[6] = {};
    uint32_t last[4];
    krt_kernel *bump = stock_kernel("bump");
    const krt_step steps[] = {
        {bump, krt_range1(4), krt_args(krt_array(data, 4), krt_val(1))},
        {bump, krt_range1(4), krt_args(krt_array(data + 2, 4), krt_pass())},
        {stock_kernel("mix_in"), krt_range1(4), krt_args(krt_array(data + 1, 4), krt_out(last, 4), krt_val(0))},
    };
    krt_passes passes = {.count = 5};
    assert_ok(krt_repeat_steps(&passes, steps, COUNT_OF(steps)));
    assert_memory_equal(data, ((uint32_t[]){5, 5, 15, 15, 10, 10}), sizeof data);
    assert_memory_equal(last, ((uint32_t[]){15, 45, 45, 30}), sizeof last);
    assert_null(passes.result);
}

TEST(a_const_array_is_scratch_that_lasts_for_all_passes)
{
    static const uint32_t start[4] = {1, 1, 1, 1};
    uint32_t seen[4];
    const krt_step steps[] = {
        {stock_kernel("bump"), krt_range1(4), krt_args(krt_array(start, 4), krt_val(1))},
        {stock_kernel("mix_in"), krt_range1(4), krt_args(krt_array(start, 4), krt_out(seen, 4), krt_val(0))},
    };
    assert_ok(krt_repeat_steps(&(krt_passes){.count = 3}, steps, COUNT_OF(steps)));
    assert_int_equal(seen[0], 12);
}

static void *cancel_after_some(void *passes)
{
    while (krt_progress(passes) < 10)
        sched_yield();
    krt_cancel(passes);
    return NULL;
}

TEST(a_cancel_stops_between_passes)
{
    krt_passes passes = swapping(UINT32_MAX);
    pthread_t watcher;
    assert_int_equal(pthread_create(&watcher, NULL, cancel_after_some, &passes), 0);
    assert_fails(repeat_mix(&passes), KRT_ERROR_CANCELLED, "of 4294967295");
    pthread_join(watcher, NULL);
    assert_in_range(passes.done, 10, UINT32_MAX - 1);
    assert_int_equal(read_int(passes.result, 0), mixed(passes.done));
}

TEST(an_early_cancel_runs_nothing_and_is_used_up)
{
    int data[4] = {};
    krt_passes passes = {.count = 3};
    const krt_step step = {stock_kernel("bump"), krt_range1(4), krt_args(krt_array(data, 4), krt_val(1))};
    krt_cancel(&passes);
    assert_fails(krt_repeat_steps(&passes, &step, 1), KRT_ERROR_CANCELLED, "after 0 of 3");
    assert_int_equal(data[0], 0);
    assert_ok(krt_repeat_steps(&passes, &step, 1));
    assert_int_equal(data[0], 3);
}

TEST(mistakes_are_refused_before_the_first_pass)
{
    krt_kernel *bump = stock_kernel("bump");
    krt_passes passes = swapping(UINT64_C(1) << 33);
    assert_fails(repeat_mix(&passes), KRT_ERROR_INVALID_ARGUMENT, "8589934591 does not fit");
    passes.count = 2;
    krt_buffer *other = test_buffer(32, NULL);
    assert_fails(krt_repeat(&passes, bump, krt_range1(4), krt_buf(other), krt_val(1)), KRT_ERROR_INVALID_ARGUMENT,
                 "neither buffer");
    passes.swap[1] = other;
    assert_fails(repeat_mix(&passes), KRT_ERROR_INVALID_ARGUMENT, "16 and 32 bytes");
    const krt_step steps[] = {{bump, krt_range1(4), krt_args(krt_buf(other), krt_val(1))},
                              {bump, krt_range1(4), krt_args(krt_buf(other))}};
    assert_fails(krt_repeat_steps(&(krt_passes){.count = 1}, steps, 2), KRT_ERROR_INVALID_ARGUMENT, "2 arguments");
    assert_fails(krt_run(bump, krt_range1(4), krt_buf(other), krt_pass()), KRT_ERROR_INVALID_ARGUMENT, "krt_repeat");
    assert_int_equal(read_int(other, 0), 0);
}

TEST_GROUP(passes, CASE(buffers_trade_places_and_the_result_is_named),
           CASE(steps_share_host_arrays_even_where_they_overlap),
           CASE(a_const_array_is_scratch_that_lasts_for_all_passes), CASE(a_cancel_stops_between_passes),
           CASE(an_early_cancel_runs_nothing_and_is_used_up), CASE(mistakes_are_refused_before_the_first_pass));
