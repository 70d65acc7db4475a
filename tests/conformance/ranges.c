/* ranges.c: the ids and sizes that a kernel sees, and what a device and its limits allow. */
#include "conformance.h"

#include <limits.h>
#include <string.h>

static const char shapes[] =
    "kernel void visit(global int *visits, constant ulong *want) {\n"
    "    size_t at = 0;\n"
    "    int ok = get_work_dim() == want[6];\n"
    "    for (int axis = 2; axis >= 0; axis--) {\n"
    "        ok &= get_global_size(axis) == want[axis] && get_global_offset(axis) == want[3 + axis];\n"
    "        at = at * want[axis] + get_global_id(axis) - want[3 + axis];\n"
    "    }\n"
    "    visits[at] += ok ? 1 : 100;\n"
    "}\n"
    "kernel void groups(global int *ok) {\n"
    "    size_t x = get_global_id(0), y = get_global_id(1);\n"
    "    ok[y * get_global_size(0) + x] = x == get_group_id(0) * get_local_size(0) + get_local_id(0) &&\n"
    "        get_num_groups(1) * get_local_size(1) == get_global_size(1) ? get_local_size(0) : -1;\n"
    "}\n"
    "__attribute__((reqd_work_group_size(4, 1, 1)))\n"
    "kernel void fours(global int *size) { size[get_global_id(0)] = get_local_size(0); }\n"
    "kernel void ignore(global int *unused, global int *mark) { mark[0] = 1; }\n"
    "kernel void divide(global int *x, int zero, int minus_one) {\n"
    "    x[0] = x[0] / zero + x[1] % zero;\n"
    "    x[1] = x[2] / minus_one;\n"
    "    vstore4(vload4(1, x) / (int4)zero, 1, x);\n"
    "    x[3] = 42;\n"
    "}\n";

TEST(each_work_item_runs_once_with_the_sizes_asked_for)
{
    const krt_range ranges[] = {
        krt_range1(1),
        krt_range1(100003),
        krt_range2(67, 5),
        krt_range3(3, 1, 29),
        {.global = {37, 3, 1}, .offset = {1000, 7, 0}, .dimensions = 2},
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        const krt_range *range = &ranges[i];
        const uint64_t want[] = {range->global[0], range->global[1], range->global[2], range->offset[0],
                                 range->offset[1], range->offset[2], range->dimensions};
        const size_t count = want[0] * want[1] * want[2];
        int *visits = test_memory((count + 1) * sizeof *visits);
        assert_ok(krt_run(test_kernel(shapes, "visit"), *range, krt_array(visits, count + 1), krt_array(want, 7)));
        for (size_t item = 0; item <= count; item++)
            assert_int_equal(visits[item], item < count);
    }
}

TEST(groups_tile_the_range)
{
    int sizes[24 * 6] = {};
    krt_kernel *groups = test_kernel(shapes, "groups");
    assert_ok(krt_run(groups, krt_with_local(krt_range2(24, 6), 8, 2, 1), krt_out(sizes, COUNT_OF(sizes))));
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        assert_int_equal(sizes[i], 8);
    assert_ok(krt_run(groups, krt_range2(24, 6), krt_out(sizes, COUNT_OF(sizes))));
    assert_true(sizes[0] > 0 && 24 % sizes[0] == 0);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        assert_int_equal(sizes[i], sizes[0]);
}

TEST(a_required_local_size_is_used_and_enforced)
{
    int sizes[8] = {};
    krt_kernel *fours = test_kernel(shapes, "fours");
    assert_ok(krt_run(fours, krt_range1(8), krt_out(sizes, 8)));
    assert_int_equal(sizes[7], 4);
    assert_fails(krt_run(fours, krt_with_local(krt_range1(8), 2, 1, 1), krt_out(sizes, 8)), KRT_ERROR_INVALID_ARGUMENT,
                 "reqd_work_group_size");
    assert_fails(krt_run(fours, krt_range1(6), krt_out(sizes, 6)), KRT_ERROR_INVALID_ARGUMENT, "multiple of 4");
}

TEST(empty_ranges_arrays_and_kernels_succeed)
{
    int mark = 0;
    krt_kernel *ignore = test_kernel(shapes, "ignore");
    assert_ok(krt_run(ignore, krt_range2(5, 0), krt_array(&mark, 0), krt_array(&mark, 1)));
    assert_int_equal(mark, 0);
    assert_ok(krt_run(ignore, krt_range1(1), krt_array((int *)NULL, 0), krt_array(&mark, 1)));
    assert_int_equal(mark, 1);
    assert_ok(krt_run(stock_kernel("nothing"), krt_range1(1)));
}

TEST(an_impossible_range_is_refused_with_the_way_out)
{
    krt_kernel *nothing = stock_kernel("nothing");
    const size_t too_many = 2 * krt_device_info(NULL)->max_group_items;
    assert_fails(krt_run(nothing, krt_with_local(krt_range1(100), 16, 1, 1)), KRT_ERROR_INVALID_ARGUMENT,
                 "does not divide", "10, 20", "112");
    assert_fails(krt_run(nothing, krt_with_local(krt_range1(too_many), too_many, 1, 1)), KRT_ERROR_LIMIT, "work-group");
    assert_fails(krt_run(nothing, krt_range1((size_t)-1)), KRT_ERROR_LIMIT, "negative");
    assert_fails(krt_run(nothing, krt_with_local(krt_range1(4), 2, 2, 1)), KRT_ERROR_INVALID_ARGUMENT, "krt_range2");
}

TEST(devices_and_kernels_make_valid_ranges)
{
    const krt_info *info = krt_device_info(NULL);
    uint64_t seed = 2;
    krt_range valid;
    for (int round = 0; round < 1000; round++) {
        const krt_range range =
            krt_range3(1 + seeded_below(&seed, 5000), 1 + seeded_below(&seed, 300), 1 + seeded_below(&seed, 300));
        assert_ok(krt_device_range(NULL, range, &valid));
        assert_in_range(valid.local[0] * valid.local[1] * valid.local[2], 1, info->max_group_items);
        for (int axis = 0; axis < 3; axis++) {
            assert_int_equal(valid.global[axis], range.global[axis]);
            assert_true(valid.local[axis] <= info->max_local[axis] && range.global[axis] % valid.local[axis] == 0);
        }
    }
    assert_ok(krt_kernel_range(test_kernel(shapes, "fours"), krt_range1(1024), &valid));
    assert_int_equal(valid.local[0], 4);
}

TEST(raw_queries_agree_with_the_info)
{
    enum {
        MAX_MEM_ALLOC_SIZE = 0x1010
    };
    uint64_t most = 0;
    size_t bytes = 0;
    assert_ok(krt_device_query(NULL, MAX_MEM_ALLOC_SIZE, sizeof most, &most, &bytes));
    assert_int_equal(bytes, sizeof most);
    assert_int_equal(most, krt_device_info(NULL)->max_alloc_bytes);
    assert_int_not_equal(krt_device_query(NULL, MAX_MEM_ALLOC_SIZE, 1, &most, NULL), KRT_OK);
    assert_int_not_equal(krt_device_query(NULL, 0x7FFF, sizeof most, &most, NULL), KRT_OK);
}

TEST(integer_division_by_zero_finishes)
{
    int x[8] = {7, 7, INT_MIN, 0, 1, 2, 3, 4};
    assert_ok(krt_run(test_kernel(shapes, "divide"), krt_range1(1), krt_array(x, 8), krt_val(0), krt_val(-1)));
    assert_int_equal(x[3], 42);
}

TEST_GROUP(ranges, CASE(each_work_item_runs_once_with_the_sizes_asked_for), CASE(groups_tile_the_range),
           CASE(a_required_local_size_is_used_and_enforced), CASE(empty_ranges_arrays_and_kernels_succeed),
           CASE(an_impossible_range_is_refused_with_the_way_out), CASE(devices_and_kernels_make_valid_ranges),
           CASE(raw_queries_agree_with_the_info), CASE(integer_division_by_zero_finishes));
