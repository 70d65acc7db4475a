/* jobs.c: runs that the caller does not wait for. */
#include "conformance.h"

#include <sched.h>

TEST(a_job_fills_host_arrays_by_the_time_it_is_done)
{
    int *data = test_counting(0, 4);
    krt_job *job = NULL;
    assert_ok(krt_start(&job, stock_kernel("bump"), krt_range1(4), krt_array(data, 4), krt_val(1)));
    assert_ok(krt_then(job, stock_kernel("bump"), krt_range1(0), krt_array(data, 4), krt_val(100)));
    assert_ok(krt_then(job, stock_kernel("bump"), krt_range1(4), krt_array(data, 4), krt_val(10)));
    while (!krt_job_done(job))
        sched_yield();
    assert_int_equal(data[3], 14);
    assert_ok(krt_wait(job));
}

TEST(a_long_chain_keeps_its_order_and_copies_its_values)
{
    krt_kernel *mix = stock_kernel("mix_in");
    krt_buffer *pair[2] = {test_buffer(16, NULL), test_buffer(16, NULL)};
    krt_job *job = NULL;
    uint32_t expected = 0;
    assert_ok(krt_start(&job, stock_kernel("nothing"), krt_range1(1)));
    for (uint32_t i = 0; i < 3000; i++) {
        assert_ok(
            krt_then(job, mix, krt_range1(4), krt_buf(pair[i % 2]), krt_buf(pair[!(i % 2)]), krt_bytes(&i, sizeof i)));
        expected = expected * 3 + i;
    }
    assert_int_equal(read_int(pair[0], 3), (int)expected);
    assert_ok(krt_wait(job));
}

/* Seeded calls on a few buffers, from jobs and not, beside a model that does each at once. */
TEST(calls_on_shared_buffers_take_effect_in_the_order_made)
{
    enum {
        BUFFERS = 5,
        JOBS = 4
    };
    krt_kernel *mix = stock_kernel("mix_in");
    krt_buffer *buffers[BUFFERS];
    uint32_t model[BUFFERS] = {};
    krt_job *jobs[JOBS] = {};
    for (size_t i = 0; i < BUFFERS; i++)
        buffers[i] = test_buffer(16, NULL);
    uint64_t seed = 3;
    for (uint32_t call = 0; call < 2000; call++) {
        const size_t from = seeded_below(&seed, BUFFERS), to = seeded_below(&seed, BUFFERS);
        const size_t kind = seeded_below(&seed, 40);
        const krt_arg args[] = {krt_buf(buffers[from]), krt_buf(buffers[to]), krt_val(call)};
        krt_job **job = &jobs[seeded_below(&seed, JOBS)];
        if (kind == 0) {
            assert_int_equal(read_int(buffers[from], 3), (int)model[from]);
        } else if (kind == 1) {
            assert_ok(krt_buffer_copy(buffers[to], 0, 16, buffers[from], 0));
            model[to] = model[from];
        } else if (kind == 2) {
            assert_ok(krt_buffer_fill(buffers[to], 0, 16, &call, sizeof call));
            model[to] = call;
        } else if (kind == 3 && *job) {
            assert_ok(krt_wait(*job));
            *job = NULL;
        } else {
            if (kind == 4)
                assert_ok(krt_runv(mix, krt_range1(4), args, 3));
            else
                assert_ok(*job ? krt_thenv(*job, mix, krt_range1(4), args, 3)
                               : krt_startv(job, mix, krt_range1(4), args, 3));
            model[to] = model[from] * 3 + call;
        }
    }
    for (size_t i = 0; i < BUFFERS; i++)
        assert_int_equal(read_int(buffers[i], 0), (int)model[i]);
    for (size_t i = 0; i < JOBS; i++)
        assert_true(!jobs[i] || krt_wait(jobs[i]) == KRT_OK);
}

TEST(many_jobs_may_be_outstanding_and_waited_for_backwards)
{
    enum {
        JOBS = 500
    };
    krt_kernel *bump = stock_kernel("bump");
    krt_buffer *buffer = test_buffer(16, NULL);
    krt_job *jobs[JOBS];
    for (size_t i = 0; i < JOBS; i++)
        assert_ok(krt_start(&jobs[i], bump, krt_range1(4), krt_buf(buffer), krt_val(1)));
    for (size_t i = JOBS; i-- > 0;)
        assert_ok(krt_wait(jobs[i]));
    assert_int_equal(read_int(buffer, 0), JOBS);
}

TEST(a_job_keeps_what_the_caller_releases)
{
    krt_kernel *mix = NULL;
    krt_buffer *temporary = NULL;
    krt_buffer *result = test_buffer(16, NULL);
    krt_job *job = NULL;
    assert_ok(krt_kernel_create_with(&(krt_kernel_spec){.name = "mix_in", .source = stock_source}, &mix));
    assert_ok(krt_buffer_create(NULL, 16, test_counting(1, 4), &temporary));
    assert_ok(krt_start(&job, stock_kernel("bump"), krt_range1(4), krt_buf(temporary), krt_val(1)));
    assert_ok(krt_then(job, mix, krt_range1(4), krt_buf(temporary), krt_buf(result), krt_val(0)));
    krt_buffer_release(temporary);
    krt_kernel_release(mix);
    assert_ok(krt_wait(job));
    assert_int_equal(read_int(result, 3), 15);
}

TEST(checking_the_wait_is_enough)
{
    krt_kernel *bump = stock_kernel("bump");
    krt_buffer *buffer = test_buffer(16, NULL);
    krt_job *job = NULL;
    assert_ok(krt_start(&job, bump, krt_range1(4), krt_buf(buffer), krt_val(1)));
    krt_then(job, bump, krt_range1(4), krt_buf(buffer), krt_val(0.5));
    krt_then(job, bump, krt_range1(4), krt_buf(buffer), krt_val(10));
    assert_fails(krt_wait(job), KRT_ERROR_INVALID_ARGUMENT, "kernel bump", "0.5 does not fit");
    assert_int_equal(read_int(buffer, 0), 1);

    krt_start(&job, bump, krt_range1(4), krt_buf(buffer));
    krt_then(job, bump, krt_range1(4), krt_buf(buffer), krt_val(10));
    assert_fails(krt_wait(job), KRT_ERROR_INVALID_ARGUMENT, "no job", "takes 2 arguments");
}

TEST_GROUP(jobs, CASE(a_job_fills_host_arrays_by_the_time_it_is_done),
           CASE(a_long_chain_keeps_its_order_and_copies_its_values),
           CASE(calls_on_shared_buffers_take_effect_in_the_order_made),
           CASE(many_jobs_may_be_outstanding_and_waited_for_backwards), CASE(a_job_keeps_what_the_caller_releases),
           CASE(checking_the_wait_is_enough));
