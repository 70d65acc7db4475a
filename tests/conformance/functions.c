/* functions.c: C functions as kernels, beside whichever backend runs the rest. */
#include "conformance.h"

static void bump_in_c(const krt_work *work)
{
    int *data = work->args[0].data;
    for (size_t i = work->begin[0]; i < work->end[0]; i++)
        data[i] += (int)work->args[1].as_long;
}

static void visit_in_c(const krt_work *work)
{
    const krt_range *range = work->user;
    int *visits = work->args[0].data;
    for (size_t z = work->begin[2] - range->offset[2]; z < work->end[2] - range->offset[2]; z++)
        for (size_t y = work->begin[1] - range->offset[1]; y < work->end[1] - range->offset[1]; y++)
            for (size_t x = work->begin[0] - range->offset[0]; x < work->end[0] - range->offset[0]; x++)
                visits[(z * range->global[1] + y) * range->global[0] + x]++;
}

static void keep_arguments(const krt_work *work)
{
    for (size_t i = 0; i < work->arg_count; i++)
        ((krt_value *)work->user)[i] = work->args[i];
}

TEST(a_function_sees_each_id_once)
{
    krt_range ranges[] = {krt_range1(1000003), krt_range2(5001, 3), krt_range3(7, 301, 2), krt_range3(5, 5, 700)};
    ranges[2].offset[0] = 11;
    ranges[2].offset[1] = 1000;
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        const size_t count = ranges[i].global[0] * ranges[i].global[1] * ranges[i].global[2];
        int *visits = test_memory(count * sizeof *visits);
        krt_kernel *visit = test_kernel_with((krt_kernel_spec){.function = visit_in_c, .user = &ranges[i]});
        assert_ok(krt_run(visit, ranges[i], krt_array(visits, count)));
        size_t right = 0;
        while (right < count && visits[right] == 1)
            right++;
        assert_int_equal(right, count);
    }
}

TEST(a_function_gets_each_kind_of_argument)
{
    krt_value seen[4];
    const short array[3] = {};
    const char name[] = "text";
    krt_kernel *keep = test_kernel_with((krt_kernel_spec){.function = keep_arguments, .user = seen});
    assert_ok(krt_run(keep, krt_range1(1), krt_array(array, 3), krt_val(-7), krt_val(2.5), krt_bytes(name, 5)));
    assert_ptr_equal(seen[0].data, array);
    assert_int_equal(seen[0].bytes, sizeof array);
    assert_true(seen[1].as_long == -7 && seen[1].as_double == -7.0);
    assert_true(seen[2].as_long == 2 && seen[2].as_double == 2.5);
    assert_string_equal(seen[3].data, "text");
}

TEST(functions_and_kernels_share_buffers_in_jobs_and_passes)
{
    krt_kernel *in_c = test_kernel_with((krt_kernel_spec){.name = "bump", .function = bump_in_c});
    krt_kernel *bump = stock_kernel("bump");
    krt_buffer *buffer = test_buffer(16, NULL);
    const krt_step steps[] = {{bump, krt_range1(4), krt_args(krt_buf(buffer), krt_val(1))},
                              {in_c, krt_range1(2), krt_args(krt_slice(buffer, 8, 8), krt_pass())}};
    assert_ok(krt_repeat_steps(&(krt_passes){.count = 4}, steps, 2));
    krt_job *job = NULL;
    assert_ok(krt_start(&job, in_c, krt_range1(4), krt_buf(buffer), krt_val(100)));
    assert_ok(krt_then(job, bump, krt_range1(4), krt_buf(buffer), krt_val(1000)));
    assert_ok(krt_wait(job));
    assert_int_equal(read_int(buffer, 1), 1104);
    assert_int_equal(read_int(buffer, 2), 1110);
    assert_ptr_equal(krt_buffer_device(buffer), krt_kernel_device(bump));
}

TEST(an_alternative_hides_no_compile_error)
{
    krt_kernel *kernel = NULL;
    assert_fails(
        krt_kernel_create_with(&(krt_kernel_spec){.name = "k", .source = "kernel k", .function = bump_in_c}, &kernel),
        KRT_ERROR_COMPILE, "<source>:1");
    assert_fails(krt_kernel_create_with(&(krt_kernel_spec){.name = "k"}, &kernel), KRT_ERROR_INVALID_ARGUMENT,
                 "what to run");
}

TEST_GROUP(functions, CASE(a_function_sees_each_id_once), CASE(a_function_gets_each_kind_of_argument),
           CASE(functions_and_kernels_share_buffers_in_jobs_and_passes), CASE(an_alternative_hides_no_compile_error));
