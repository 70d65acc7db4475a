/* profiles.c: where a run's time went. */
#include "conformance.h"

static int stop_profiling(void **state)
{
    krt_set_profiling(false);
    return release_test_objects(state);
}

TEST(a_profile_counts_only_the_copies_that_are_needed)
{
    enum {
        COUNT = 1000
    };
    const float *in = test_memory(COUNT * sizeof *in);
    float *out = test_memory(COUNT * sizeof *out);
    krt_kernel *add = stock_kernel("add");
    assert_ok(krt_run(add, krt_range1(4), krt_array(in, COUNT), krt_array(in, COUNT), krt_array(out, COUNT)));
    krt_set_profiling(true);
    assert_ok(krt_run(add, krt_range1(COUNT), krt_array(in, COUNT), krt_array(in, COUNT), krt_out(out, COUNT)));
    const krt_profile last = krt_last_profile();
    const size_t copied = krt_device_info(NULL)->host_memory ? 0 : COUNT * sizeof *in;
    assert_int_equal(last.runs, 1);
    assert_true(last.run_ns > 0);
    assert_int_equal(last.copy_in_bytes, copied);
    assert_int_equal(last.copy_out_bytes, copied);
}

TEST(totals_cover_runs_jobs_and_passes_while_profiling_is_on)
{
    krt_kernel *kernel = test_kernel("kernel void timed(global int *x) { x[0]++; }", "timed");
    krt_buffer *buffer = test_buffer(4, NULL);
    krt_job *job = NULL;
    krt_set_profiling(true);
    assert_ok(krt_run(kernel, krt_range1(1), krt_buf(buffer)));
    assert_true(krt_last_profile().build_ns > 0);
    assert_ok(krt_repeat(&(krt_passes){.count = 5}, kernel, krt_range1(1), krt_buf(buffer)));
    assert_int_equal(krt_last_profile().runs, 5);
    assert_int_equal(krt_last_profile().build_ns, 0);
    assert_ok(krt_start(&job, kernel, krt_range1(1), krt_buf(buffer)));
    assert_ok(krt_then(job, kernel, krt_range1(1), krt_buf(buffer)));
    assert_ok(krt_wait(job));
    assert_int_equal(krt_last_profile().runs, 2);
    krt_set_profiling(false);
    assert_ok(krt_run(kernel, krt_range1(1), krt_buf(buffer)));

    assert_int_equal(read_int(buffer, 0), 9);
    assert_int_equal(krt_kernel_profile(kernel, NULL).runs, 8);
    assert_int_equal(krt_kernel_profile(kernel, krt_kernel_device(kernel)).runs, 8);
}

TEST_GROUP(profiles, cmocka_unit_test_teardown(a_profile_counts_only_the_copies_that_are_needed, stop_profiling),
           cmocka_unit_test_teardown(totals_cover_runs_jobs_and_passes_while_profiling_is_on, stop_profiling));
