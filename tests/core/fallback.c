/* fallback.c: when work moves to the next device, when it must not, and what is logged. */
#include "common.h"

#include <string.h>

enum {
    LARGE = 1 << 20
};

static void bump_in_c(const krt_work *work)
{
    for (size_t i = work->begin[0]; i < work->end[0]; i++)
        ((int *)work->args[0].data)[i]++;
}

TEST(a_refused_context_costs_one_line_and_the_results_are_right)
{
    use_fake_gpu("fail=clCreateContext:-33");
    capture_log();
    for (int i = 0; i < 100; i++) {
        krt_kernel *bump = create_bump();
        assert_bumps(bump, 10);
        assert_runs_on(bump, "cpu");
        krt_kernel_release(bump);
    }
    assert_int_equal(count_occurrences(captured_log(), "\n"), 1);
    assert_contains(captured_log(), "instead of Fake GPU", "-33", "; ");
}

TEST(a_forced_backend_fails_instead_and_recovers_with_its_device)
{
    use_fake_gpu("fail=clCreateContext:999");
    setenv("KRT_BACKEND", "opencl", 1);
    krt_kernel *bump = NULL;
    const krt_kernel_spec spec = {.name = "bump", .source = BUMP_SOURCE, .function = bump_in_c};
    assert_fails(krt_kernel_create(NULL, BUMP_SOURCE, "bump", &bump), KRT_ERROR_DEVICE_UNAVAILABLE, "999");
    assert_fails(krt_kernel_create_with(&spec, &bump), KRT_ERROR_DEVICE_UNAVAILABLE, "999");
    fake_cl_configure("fail=");
    assert_bumps(create_bump(), 10);
}

TEST(an_opencl_1_1_driver_works)
{
    use_fake_gpu("");
    setenv("OCL_ICD_VENDORS", OLD_FAKE_VENDORS, 1);
    krt_kernel *bump = create_bump();
    assert_bumps(bump, 1000);
    assert_runs_on(bump, "opencl");
    assert_contains(krt_device_info(NULL)->version, "OpenCL 1.1");
}

TEST(only_the_kernel_that_needs_fp64_moves)
{
    use_fake_gpu("fp64=0");
    capture_log();
    const char *const sources[] = {
        "kernel void bump(global int *data) { double one = 1; data[get_global_id(0)] += one; }",
        "#define real double\nkernel void bump(global int *data) { real one = 1; data[get_global_id(0)] += one; }"};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        krt_kernel *bump = NULL;
        krt_device *gpu = NULL;
        assert_ok(krt_kernel_create(NULL, sources[i], "bump", &bump));
        assert_runs_on(bump, "cpu");
        assert_bumps(bump, 10);
        assert_ok(krt_best(NULL, &gpu));
        assert_fails(krt_kernel_create(gpu, sources[i], "bump", &bump), KRT_ERROR_UNSUPPORTED, "Fake GPU", "fp64");
    }
    assert_runs_on(create_bump(), "opencl");
    assert_int_equal(count_occurrences(captured_log(), "\n"), 1);
}

TEST(a_move_for_size_lasts_for_one_run)
{
    use_fake_gpu("max_alloc=1048576");
    capture_log();
    krt_kernel *bump = create_bump();
    assert_bumps(bump, LARGE);
    assert_bumps(bump, LARGE + 1);
    assert_int_equal(fake_cl_count("launches"), 0);
    assert_bumps(bump, 10);
    assert_int_equal(fake_cl_count("launches"), 1);
    assert_runs_on(bump, "opencl");
    assert_int_equal(count_occurrences(captured_log(), "\n"), 1);
    assert_contains(captured_log(), "4194304 bytes", "1048576 bytes");
}

TEST(jobs_and_passes_move_for_size_too)
{
    use_fake_gpu("max_alloc=1048576");
    krt_set_log_level(KRT_LOG_ERROR);
    static int data[LARGE];
    krt_kernel *bump = create_bump();
    krt_job *job = NULL;
    krt_start(&job, bump, krt_range1(LARGE), krt_array(data, LARGE));
    assert_ok(krt_wait(job));
    assert_ok(krt_repeat(&(krt_passes){.count = 3}, bump, krt_range1(LARGE), krt_array(data, LARGE)));
    assert_int_equal(data[LARGE - 1], 4);
}

TEST(pinned_kernels_and_runs_on_buffers_do_not_move_for_size)
{
    use_fake_gpu("inert=1,max_alloc=1048576");
    static int data[LARGE];
    const char *source = "kernel void two(global int *a, global int *b) {}";
    krt_device *gpu = NULL;
    krt_kernel *pinned = NULL;
    krt_kernel *free_to_move = NULL;
    krt_buffer *buffer = NULL;
    assert_ok(krt_best(NULL, &gpu));
    assert_ok(krt_kernel_create(gpu, source, "two", &pinned));
    assert_ok(krt_kernel_create(NULL, source, "two", &free_to_move));
    assert_ok(krt_buffer_create(NULL, 4, NULL, &buffer));
    assert_fails(krt_run(pinned, krt_range1(1), krt_array(data, LARGE), krt_array(data, LARGE)), KRT_ERROR_LIMIT,
                 "1048576");
    assert_fails(krt_run(free_to_move, krt_range1(1), krt_buf(buffer), krt_array(data, LARGE)), KRT_ERROR_LIMIT,
                 "1048576");
    krt_buffer_release(buffer);
}

TEST(a_run_that_failed_after_it_started_is_not_run_again)
{
    use_fake_gpu("");
    int data[4] = {};
    krt_kernel *bump = create_bump();
    krt_buffer *buffer = NULL;
    krt_job *job = NULL;
    krt_passes passes = {.count = 100};
    assert_ok(krt_buffer_create(NULL, sizeof data, NULL, &buffer));
    fake_cl_configure("kernel_fault=-9999");
    assert_fails(krt_run(bump, krt_range1(4), krt_array(data, 4)), KRT_ERROR_DEVICE_FAILED, "bump", "-9999");
    assert_ok(krt_start(&job, bump, krt_range1(4), krt_buf(buffer)));
    krt_then(job, bump, krt_range1(4), krt_array(data, 4));
    assert_fails(krt_wait(job), KRT_ERROR_DEVICE_FAILED, "bump", "-9999");
    assert_fails(krt_repeat(&passes, bump, krt_range1(4), krt_buf(buffer)), KRT_ERROR_DEVICE_FAILED, "bump");
    assert_int_equal(passes.done, 0);
    assert_int_equal(data[0], 0);
    assert_runs_on(bump, "opencl");
    krt_buffer_release(buffer);
}

TEST(a_c_function_is_the_last_resort)
{
    use_fake_gpu("max_alloc=1048576");
    capture_log();
    krt_device *gpu = NULL;
    krt_kernel *bump = NULL;
    assert_ok(krt_best(NULL, &gpu));
    krt_kernel_spec spec = {
        .name = "bump", .source = BUMP_SOURCE, .devices = &gpu, .device_count = 1, .function = bump_in_c};
    assert_ok(krt_kernel_create_with(&spec, &bump));
    assert_bumps(bump, LARGE);
    assert_bumps(bump, 10);
    assert_int_equal(fake_cl_count("launches"), 1);
    assert_contains(captured_log(), "using a C function");
    krt_kernel_release(bump);

    spec.need = &(krt_need){.extensions = "cl_no_such_thing"};
    assert_ok(krt_kernel_create_with(&spec, &bump));
    assert_runs_on(bump, "cpu");
    assert_bumps(bump, 10);
    krt_kernel_release(bump);
}

TEST(a_buffer_follows_the_kernel_that_uses_it)
{
    use_fake_gpu("");
    krt_device *cpu = NULL;
    krt_kernel *kernels[2] = {create_bump()};
    krt_buffer *buffer = NULL;
    krt_buffer *copy = NULL;
    int value = 0;
    assert_ok(krt_best(&(krt_need){.backend = "cpu"}, &cpu));
    assert_ok(krt_kernel_create(cpu, BUMP_SOURCE, "bump", &kernels[1]));
    assert_ok(krt_buffer_create(cpu, 16, NULL, &buffer));
    assert_ok(krt_buffer_create(NULL, 16, NULL, &copy));
    krt_set_profiling(true);
    for (int i = 0; i < 6; i++) {
        assert_ok(krt_run(kernels[i % 2], krt_range1(4), krt_buf(buffer)));
        assert_ptr_equal(krt_buffer_device(buffer), krt_kernel_device(kernels[i % 2]));
    }
    assert_ok(krt_buffer_copy(copy, 0, 16, buffer, 0));
    assert_ok(krt_buffer_read(copy, 12, sizeof value, &value));
    assert_int_equal(value, 6);
    assert_int_equal(krt_kernel_profile(kernels[0], cpu).runs, 3);
    assert_int_equal(krt_kernel_profile(kernels[0], NULL).runs, 6);
    krt_buffer_release(buffer);
    krt_buffer_release(copy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refused_context_costs_one_line_and_the_results_are_right),
        cmocka_unit_test(a_forced_backend_fails_instead_and_recovers_with_its_device),
        cmocka_unit_test(an_opencl_1_1_driver_works),
        cmocka_unit_test(only_the_kernel_that_needs_fp64_moves),
        cmocka_unit_test(a_move_for_size_lasts_for_one_run),
        cmocka_unit_test(jobs_and_passes_move_for_size_too),
        cmocka_unit_test(pinned_kernels_and_runs_on_buffers_do_not_move_for_size),
        cmocka_unit_test(a_run_that_failed_after_it_started_is_not_run_again),
        cmocka_unit_test(a_c_function_is_the_last_resort),
        cmocka_unit_test(a_buffer_follows_the_kernel_that_uses_it),
    };
    return run_isolated_tests(tests);
}
