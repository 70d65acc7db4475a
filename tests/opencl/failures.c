/* failures.c: a GPU that was listed, and then fails. */
#include "machine.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char fill[] = "kernel void fill(global int *a) { a[get_global_id(0)] = 7; }";

static krt_device *only_the_fake(const char *settings)
{
    register_fake(settings);
    krt_device *device = NULL;
    assert_ok(krt_best(NULL, &device));
    return device;
}

TEST(a_busy_gpu_gives_way_to_the_next)
{
    register_fake("fail=clCreateContext:-33,units=64");
    register_second_fake("name=Free GPU");
    assert_string_equal(run_somewhere()->name, "Free GPU");
    assert_contains(explanation(), "CL_INVALID_DEVICE (-33)", "exclusive mode", "nvidia-smi");
}

TEST(an_unknown_code_is_printed_as_a_number)
{
    register_fake("fail=clCreateContext:999");
    register_pocl();
    assert_string_equal(run_somewhere()->backend, "pocl");
    assert_contains(explanation(), "refuses a context: error 999");
}

TEST(a_compiler_that_builds_nothing_is_blamed)
{
    register_fake("fail=clBuildProgram:-11,vendor=NVIDIA Corporation");
    register_pocl();
    assert_string_equal(run_somewhere()->backend, "pocl");
    assert_contains(explanation(), "fails even on a trivial kernel", "empty log", "libnvidia-nvvm");
}

TEST(an_opencl_1_1_driver_runs_padded_ranges_too)
{
    register_driver("old.icd", FAKE_FOLDER "/old/libfake-old.so");
    assert_contains(run_somewhere()->version, "OpenCL 1.1");
    static int numbers[10007 + 1];
    assert_ok(krt_run(kernel_from(fill, "fill"), krt_range1(10007), krt_array(numbers, 10007 + 1)));
    assert_true(numbers[10006] == 7 && numbers[10007] == 0);
}

TEST(a_lack_of_memory_is_named_wherever_it_shows)
{
    static const char *const failures[] = {"fail=clCreateBuffer:-61",        "fail=clCreateBuffer:-4",
                                           "fail=clEnqueueWriteBuffer:-4",   "fail=clEnqueueWriteBuffer:-5",
                                           "fail=clEnqueueNDRangeKernel:-4", "fail=,kernel_fault=-4"};
    krt_kernel *kernel = NULL;
    assert_ok(krt_kernel_create(only_the_fake(""), fill, "fill", &kernel));
    int numbers[100] = {};
    for (size_t i = 0; i < COUNT_OF(failures); i++) {
        fake_cl_configure(failures[i]);
        assert_fails(krt_run(kernel, krt_range1(100), krt_array(numbers, 100)), KRT_ERROR_OUT_OF_DEVICE_MEMORY,
                     "out of device memory", "400 bytes", "268435456 bytes for one buffer", "smaller buffers");
        assert_int_equal(numbers[0], 0);
        assert_int_equal(fake_cl_count("buffers"), 0);
    }
    fake_cl_configure("kernel_fault=0");
    assert_ok(krt_run(kernel, krt_range1(100), krt_array(numbers, 100)));
    assert_int_equal(numbers[99], 7);
}

static void check_faults(const char *settings)
{
    enum {
        MANY = 1 << 20
    };
    static const char *const faults[] = {"kernel_fault=-5", "kernel_fault=-36", "kernel_fault=-9999"};
    static int numbers[MANY];
    only_the_fake(settings);
    krt_kernel *kernel = kernel_from(fill, "fill");
    for (size_t count = 16; count <= MANY; count *= 256)
        for (size_t i = 0; i < COUNT_OF(faults); i++) {
            fake_cl_configure("kernel_fault=0");
            assert_ok(krt_run(kernel, krt_range1(1), krt_array((int[]){0}, 1)));
            fake_cl_configure(faults[i]);
            assert_fails(krt_run(kernel, krt_range1(count), krt_out(numbers, count)), KRT_ERROR_DEVICE_FAILED,
                         "kernel fill: it failed", strchr(faults[i], '-'), "not valid", "bounds");
            assert_int_equal(numbers[0], 0);
        }
    fake_cl_configure("kernel_fault=0,fail=clEnqueueWriteBuffer:-5");
    assert_fails(krt_run(kernel, krt_range1(16), krt_array(numbers, 16)), KRT_ERROR_DEVICE_FAILED, "'fill'",
                 "faulted on it earlier");
}

TEST(a_fault_names_the_kernel_and_withholds_its_results)
{
    check_faults("inert=1");
}

TEST(a_fault_is_caught_where_launches_have_no_events)
{
    check_faults("inert=1,suffix=NV");
}

TEST(a_fault_in_a_job_names_the_pending_kernels)
{
    krt_buffer *buffer = NULL;
    assert_ok(krt_buffer_create(only_the_fake("inert=1"), 64, NULL, &buffer));
    krt_kernel *first = kernel_from(fill, "fill");
    krt_kernel *second = kernel_from("kernel void clear(global int *a) { *a = 0; }", "clear");
    const krt_step steps[] = {{first, krt_range1(16), krt_args(krt_buf(buffer))},
                              {second, krt_range1(1), krt_args(krt_buf(buffer))}};
    fake_cl_configure("kernel_fault=-36");
    assert_fails(krt_repeat_steps(&(krt_passes){.count = 1000}, steps, 2), KRT_ERROR_DEVICE_FAILED,
                 "kernel fill or clear: it failed", "-36", "bounds");
    assert_int_equal(fake_cl_count("events"), 0);
    krt_buffer_release(buffer);
}

/* Returns ten times the builds from source, plus the binaries loaded. */
static int builds_in_new_process(const char *settings)
{
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        register_fake("inert=1");
        fake_cl_configure(settings);
        kernel_from(fill, "fill");
        _exit((int)(10 * fake_cl_count("builds") + fake_cl_count("binary_loads")));
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

TEST(a_cached_binary_ends_with_its_driver)
{
    assert_int_equal(builds_in_new_process("driver_version=1.0"), 10);
    assert_int_equal(builds_in_new_process("driver_version=1.0"), 1);
    assert_int_equal(builds_in_new_process("driver_version=2.0"), 10);
    assert_int_equal(builds_in_new_process("driver_version=2.0,refuse_binaries=1"), 10);
    assert_int_equal(builds_in_new_process("driver_version=2.0"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MACHINE_TEST(a_busy_gpu_gives_way_to_the_next),
        MACHINE_TEST(an_unknown_code_is_printed_as_a_number),
        MACHINE_TEST(a_compiler_that_builds_nothing_is_blamed),
        MACHINE_TEST(an_opencl_1_1_driver_runs_padded_ranges_too),
        MACHINE_TEST(a_lack_of_memory_is_named_wherever_it_shows),
        MACHINE_TEST(a_fault_names_the_kernel_and_withholds_its_results),
        MACHINE_TEST(a_fault_is_caught_where_launches_have_no_events),
        MACHINE_TEST(a_fault_in_a_job_names_the_pending_kernels),
        MACHINE_TEST(a_cached_binary_ends_with_its_driver),
    };
    return run_isolated_tests(tests) != 0;
}
