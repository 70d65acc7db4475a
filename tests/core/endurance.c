/* endurance.c: nothing runs out, however often a program asks. */
#include "common.h"

#include <malloc.h>
#include <pthread.h>
#include <stdio.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
size_t __sanitizer_get_current_allocated_bytes(void); /* NOLINT(bugprone-reserved-identifier) */
#define HEAP_BYTES() __sanitizer_get_current_allocated_bytes()
#define ROUNDS(count) ((count) / 20)
#else
#define HEAP_BYTES() (mallinfo2().uordblks + mallinfo2().hblkhd)
#define ROUNDS(count) (count)
#endif

enum {
    HEAP_NOISE_BYTES = 64 << 10,
    WARM_ROUNDS = 500, /* By then, the backend has filled its pools. */
};

static krt_kernel *create_and_run(const char *source)
{
    int data = 0;
    krt_kernel *kernel = NULL;
    assert_ok(krt_kernel_create(NULL, source, "bump", &kernel));
    assert_ok(krt_run(kernel, krt_range1(1), krt_array(&data, 1)));
    assert_runs_on(kernel, "opencl");
    return kernel;
}

TEST(kernels_that_are_never_released_share_one_context_and_one_build)
{
    use_fake_gpu("inert=1");
    size_t heap = 0;
    for (int round = 0; round < ROUNDS(100000); round++) {
        create_and_run(BUMP_SOURCE);
        heap = round == WARM_ROUNDS ? HEAP_BYTES() : heap;
    }
    assert_true(HEAP_BYTES() <= heap + HEAP_NOISE_BYTES);
    assert_int_equal(fake_cl_count("launches"), ROUNDS(100000));
    assert_int_equal(fake_cl_count("contexts_created"), 1);
    assert_int_equal(fake_cl_count("builds") + fake_cl_count("binary_loads"), 1);
}

TEST(memory_stays_flat_over_a_million_rounds)
{
    use_fake_gpu("inert=1");
    size_t heap = 0;
    for (int round = 0; round < ROUNDS(1000000); round++) {
        krt_kernel_release(create_and_run(BUMP_SOURCE));
        heap = round == WARM_ROUNDS ? HEAP_BYTES() : heap;
    }
    assert_true(HEAP_BYTES() <= heap + HEAP_NOISE_BYTES);
    assert_int_equal(fake_cl_count("builds") + fake_cl_count("binary_loads"), 1);
}

TEST(memory_stays_flat_over_two_thousand_sources)
{
    use_fake_gpu("inert=1,max_programs=200");
    use_empty_cache();
    size_t heap = 0;
    for (int number = 0; number < 2000; number++) {
        char source[128];
        snprintf(source, sizeof source, BUMP_SOURCE "// %d", number);
        krt_kernel_release(create_and_run(source));
        heap = number == WARM_ROUNDS ? HEAP_BYTES() : heap;
    }
    assert_true(HEAP_BYTES() <= heap + HEAP_NOISE_BYTES);
    assert_int_equal(fake_cl_count("contexts_created"), 1);
}

TEST(an_empty_kernel_runs_every_time)
{
    use_fake_gpu("");
    for (int round = 0; round < 1000; round++) {
        krt_kernel *empty = NULL;
        assert_ok(krt_kernel_create(NULL, "kernel void empty(void) {}", "empty", &empty));
        assert_ok(krt_run(empty, krt_range1(1)));
    }
    assert_int_equal(fake_cl_count("launches"), 1000);
}

TEST(a_lack_of_memory_is_never_called_a_compile_error)
{
    use_fake_gpu("inert=1,fail=clBuildProgram:-6");
    use_empty_cache();
    setenv("KRT_BACKEND", "opencl", 1);
    krt_kernel *kernel = NULL;
    assert_fails(krt_kernel_create(NULL, BUMP_SOURCE, "bump", &kernel), KRT_ERROR_OUT_OF_MEMORY, "memory");
}

TEST(limits_can_be_asked_before_anything_is_opened)
{
    use_fake_gpu("inert=1,max_alloc=12345678");
    krt_device *const *devices = NULL;
    size_t count = 0;
    char vendor[32];
    assert_ok(krt_devices(&devices, &count));
    assert_int_equal(krt_device_info(devices[0])->max_alloc_bytes, 12345678);
    assert_ok(krt_device_query(devices[0], 0x102C, sizeof vendor, vendor, NULL));
    assert_string_equal(vendor, "KRT tests");
    assert_int_equal(fake_cl_count("contexts_created"), 0);
}

static size_t largest_buffer(void)
{
    size_t fits = 0;
    for (size_t step = 1 << 22; step > 0; step /= 2) {
        krt_buffer *buffer = NULL;
        fits += krt_buffer_create(NULL, fits + step, NULL, &buffer) == KRT_OK ? step : 0;
        krt_buffer_release(buffer);
    }
    return fits;
}

TEST(failed_allocations_cost_nothing)
{
    enum {
        TOO_MANY = 1 << 20
    };
    static int data[TOO_MANY];
    use_fake_gpu("inert=1");
    setenv("KRT_BACKEND", "opencl", 1);
    krt_kernel *bump = create_and_run(BUMP_SOURCE);
    /* As if another process had taken the rest, so only the driver knows. */
    fake_cl_configure("memory=3000000");
    const size_t before = largest_buffer();
    assert_in_range(before, 2000000, 3000000);
    for (int round = 0; round < 500; round++) {
        krt_buffer *buffer = NULL;
        assert_fails(krt_buffer_create(NULL, sizeof data, NULL, &buffer), KRT_ERROR_OUT_OF_DEVICE_MEMORY, "4194304");
        assert_fails(krt_run(bump, krt_range1(1), krt_array(data, TOO_MANY)), KRT_ERROR_OUT_OF_DEVICE_MEMORY,
                     "4194304");
    }
    assert_int_equal(largest_buffer(), before);
}

static void *run_large(void *kernel)
{
    enum {
        COUNT = 1 << 20
    };
    int *data = calloc(COUNT, sizeof *data);
    krt_status status = KRT_OK;
    for (int round = 0; round < 10 && status == KRT_OK; round++)
        status = krt_run(kernel, krt_range1(1), krt_array(data, COUNT));
    free(data);
    return status == KRT_OK ? kernel : NULL;
}

TEST(runs_that_do_not_fit_together_take_turns)
{
    use_fake_gpu("inert=1,memory=6000000");
    setenv("KRT_BACKEND", "opencl", 1);
    krt_kernel *bump = create_bump();
    pthread_t threads[4];
    void *results[COUNT_OF(threads)];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run_large, bump), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], &results[i]);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_non_null(results[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_that_are_never_released_share_one_context_and_one_build),
        cmocka_unit_test(memory_stays_flat_over_a_million_rounds),
        cmocka_unit_test(memory_stays_flat_over_two_thousand_sources),
        cmocka_unit_test(an_empty_kernel_runs_every_time),
        cmocka_unit_test(a_lack_of_memory_is_never_called_a_compile_error),
        cmocka_unit_test(limits_can_be_asked_before_anything_is_opened),
        cmocka_unit_test(failed_allocations_cost_nothing),
        cmocka_unit_test(runs_that_do_not_fit_together_take_turns),
    };
    return run_isolated_tests(tests);
}
