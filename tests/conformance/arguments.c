/* arguments.c: what each kind of krt_arg means, and which mistakes are refused. */
#include "conformance.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>

static const char typed[] =
    "typedef float real;\n"
    "typedef struct { float x, y; int id; } point;\n"
    "kernel void scalars(global long *out, char c, ushort us, int i, ulong ul, real r) {\n"
    "    out[0] = c; out[1] = us; out[2] = i; out[3] = (long)ul; out[4] = (long)(r * 4);\n"
    "}\n"
    "kernel void shift(global point *points, point by, float4 scale, constant real *bias) {\n"
    "    global point *p = points + get_global_id(0);\n"
    "    p->x = (p->x + by.x) * scale.x + bias[0]; p->y = (p->y + by.y) * scale.w; p->id += by.id;\n"
    "}\n"
    "kernel void twice8(global float8 *data) { data[get_global_id(0)] *= 2; }\n";

typedef struct point {
    float x, y;
    int id;
} point;

TEST(arrays_go_in_and_results_come_back)
{
    const float a[4] = {1, 2, 3, 4};
    float b[4] = {10, 20, 30, 40};
    float sum[5] = {-1, -1, -1, -1, -1};
    assert_ok(krt_run(stock_kernel("add"), krt_range1(4), krt_array(a, 4), krt_array(b, 4), krt_out(sum, 4)));
    assert_memory_equal(sum, ((float[]){11, 22, 33, 44, -1}), sizeof sum);
}

TEST(what_the_kernel_leaves_alone_is_kept)
{
    int *data = test_counting(0, 100);
    assert_ok(krt_run(stock_kernel("bump"), krt_range1(4), krt_array(data, 100), krt_val(5)));
    assert_int_equal(data[3], 8);
    assert_int_equal(data[4], 4);
    assert_int_equal(data[99], 99);
}

TEST(large_arrays_survive_the_trip)
{
    const size_t count = (5 << 20) + 4;
    int *data = test_counting(0, count);
    assert_ok(krt_run(stock_kernel("bump"), krt_range1(count), krt_array(data, count), krt_val(7)));
    assert_true(memcmp(data, test_counting(7, count), count * sizeof *data) == 0);
}

TEST(values_are_converted_to_the_parameter)
{
    int64_t out[5];
    assert_ok(krt_run(test_kernel(typed, "scalars"), krt_range1(1), krt_out(out, 5), krt_val(-128), krt_val(65535L),
                      krt_val(-3.0), krt_val(UINT64_MAX), krt_val(2)));
    assert_memory_equal(out, ((int64_t[]){-128, 65535, -3, -1, 8}), sizeof out);
}

TEST(a_value_that_does_not_fit_is_refused)
{
    int64_t out[5];
    const struct {
        size_t index;
        krt_arg value;
        const char *named;
    } cases[] = {
        {1, krt_val(128), "char c"},  {2, krt_val(-1), "ushort us"},   {3, krt_val(1.5), "int i"},
        {3, krt_val(NAN), "int i"},   {3, krt_val(1U << 31), "int i"}, {4, krt_val(-1), "ulong ul"},
        {5, krt_val(1e39), "real r"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        krt_arg args[] = {krt_out(out, 5), krt_val(0), krt_val(0), krt_val(0), krt_val(0), krt_val(0)};
        args[cases[i].index] = cases[i].value;
        assert_fails(krt_runv(test_kernel(typed, "scalars"), krt_range1(1), args, COUNT_OF(args)),
                     KRT_ERROR_INVALID_ARGUMENT, "kernel scalars", cases[i].named, "does not fit");
    }
}

TEST(structs_vectors_and_constants_arrive)
{
    point points[2] = {{1, 2, 3}, {4, 5, 6}};
    const point by = {1, 1, 10};
    const float scale[4] = {2, 0, 0, 3};
    const float bias = 0.5F;
    assert_ok(krt_run(test_kernel(typed, "shift"), krt_range1(2), krt_array(points, 2), krt_bytes(&by, sizeof by),
                      krt_bytes(scale, sizeof scale), krt_array(&bias, 1)));
    assert_memory_equal(points, ((point[]){{4.5F, 9, 13}, {10.5F, 18, 16}}), sizeof points);
}

TEST(constant_tables_of_any_size_are_read_to_their_ends)
{
    static const char source[] =
        "kernel void look_up(global const int *places, constant int *words, constant uchar *bytes, global int *out) {\n"
        "    int i = get_global_id(0), at = places[i];\n"
        "    int2 pair = vload2(0, words + at / 2);\n"
        "    out[i] = words[at] + 3 * pair.x + 5 * pair.y + 7 * bytes[at];\n"
        "}\n";
    krt_kernel *kernel = test_kernel(source, "look_up");
    int words[260], places[260], out[260];
    uint8_t bytes[260];
    for (int size = 2; size <= 260; size += size < 70 ? 1 : 19) {
        for (int i = 0; i < 260; i++) {
            words[i] = i * i + size;
            bytes[i] = (uint8_t)(i * 7 + size);
            places[i] = (259 - i) % size;
        }
        assert_ok(krt_run(kernel, krt_range1(260), krt_array(places, 260), krt_array(words, size),
                          krt_array(bytes, size), krt_out(out, 260)));
        for (int i = 0; i < 260; i++) {
            const int at = places[i];
            assert_int_equal(out[i], words[at] + 3 * words[at / 2] + 5 * words[at / 2 + 1] + 7 * bytes[at]);
        }
    }
}

TEST(a_small_count_may_change_from_run_to_run)
{
    static const char source[] = "kernel void first_of(global const int *in, global int *out, int channels) {\n"
                                 "    out[get_global_id(0)] = in[get_global_id(0) * channels];\n"
                                 "}\n";
    static const int counts[] = {3, 4, 3, 1, 0, 17, 4};
    krt_kernel *kernel = test_kernel(source, "first_of");
    int in[1700], out[100];
    for (int i = 0; i < 1700; i++)
        in[i] = i;
    for (size_t run = 0; run < sizeof counts / sizeof *counts; run++) {
        assert_ok(krt_run(kernel, krt_range1(100), krt_array(in, 1700), krt_out(out, 100), krt_val(counts[run])));
        for (int i = 0; i < 100; i++)
            assert_int_equal(out[i], i * counts[run]);
    }
}

TEST(a_wrong_type_is_named_through_typedefs_and_structs)
{
    krt_kernel *shift = test_kernel(typed, "shift");
    point points[1] = {{0}};
    struct {
        double x, y;
    } wide[1] = {{0}};
    const float floats[4] = {};
    const double doubles[1] = {};
    const struct {
        size_t index;
        krt_arg wrong;
        const char *named;
        const char *wanted;
    } cases[] = {
        {0, krt_array(wide, 1), "point *points", "struct (12 bytes)"},
        {0, krt_val(1), "point *points", "wants an array"},
        {1, krt_bytes(wide, sizeof wide), "point by", "struct (12 bytes)"},
        {1, krt_val(1), "point by", "krt_bytes"},
        {1, krt_array(points, 1), "point by", "wants a value"},
        {2, krt_bytes(floats, 12), "float4 scale", "16 bytes"},
        {3, krt_array(doubles, 1), "real *bias", "array of float"},
        {3, krt_local(4), "real *bias", "krt_local"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        krt_arg args[] = {krt_array(points, 1), krt_bytes(points, sizeof *points), krt_bytes(floats, sizeof floats),
                          krt_array(floats, 1)};
        args[cases[i].index] = cases[i].wrong;
        assert_fails(krt_runv(shift, krt_range1(1), args, COUNT_OF(args)), KRT_ERROR_INVALID_ARGUMENT, cases[i].named,
                     cases[i].wanted);
    }
}

TEST(a_wrong_count_lists_the_parameters)
{
    assert_fails(krt_run(stock_kernel("bump"), krt_range1(1), krt_val(1)), KRT_ERROR_INVALID_ARGUMENT,
                 "takes 2 arguments, and got 1", "global int *data, int by");
}

TEST(null_and_negative_arrays_are_refused)
{
    krt_kernel *bump = stock_kernel("bump");
    int one = 0;
    const int count = -1;
    assert_fails(krt_run(bump, krt_range1(1), krt_array((int *)NULL, 1), krt_val(1)), KRT_ERROR_INVALID_ARGUMENT,
                 "NULL");
    assert_fails(krt_run(bump, krt_range1(1), krt_buf(NULL), krt_val(1)), KRT_ERROR_INVALID_ARGUMENT, "NULL");
    assert_fails(krt_run(bump, krt_range1(1), krt_array(&one, count), krt_val(1)), KRT_ERROR_LIMIT, "negative");
    assert_fails(krt_run(NULL, krt_range1(1)), KRT_ERROR_INVALID_ARGUMENT, "kernel");
}

TEST(an_array_passed_twice_is_one_memory)
{
    float data[4] = {1, 2, 3, 4};
    assert_ok(krt_run(stock_kernel("add"), krt_range1(4), krt_array(data, 4), krt_array(data, 4), krt_out(data, 4)));
    assert_memory_equal(data, ((float[]){2, 4, 6, 8}), sizeof data);
}

TEST(arrays_may_overlap_only_if_none_is_written)
{
    krt_kernel *add = stock_kernel("add");
    float data[5] = {1, 2, 3, 4, 5};
    float sum[4];
    assert_ok(krt_run(add, krt_range1(4), krt_array(data, 4), krt_array(data + 1, 4), krt_out(sum, 4)));
    assert_memory_equal(sum, ((float[]){3, 5, 7, 9}), sizeof sum);
    assert_fails(krt_run(add, krt_range1(4), krt_array(data, 4), krt_array(sum, 4), krt_out(data + 1, 4)),
                 KRT_ERROR_INVALID_ARGUMENT, "argument 1", "argument 3", "overlap");
}

TEST(const_memory_is_never_written)
{
    const int *frozen = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(frozen, MAP_FAILED);
    assert_ok(krt_run(stock_kernel("bump"), krt_range1(4), krt_array(frozen, 1024), krt_val(1)));
    assert_int_equal(frozen[0], 0);
    assert_fails(krt_run(stock_kernel("bump"), krt_range1(4), krt_out(frozen, 4), krt_val(1)),
                 KRT_ERROR_INVALID_ARGUMENT, "const");
    munmap((void *)frozen, 4096);
}

TEST(vectors_need_only_the_alignment_of_a_lane)
{
    krt_kernel *twice = test_kernel(typed, "twice8");
    float *block = test_memory(48 * sizeof *block);
    for (size_t start = 0; start < 9; start++) {
        for (size_t i = 0; i < 48; i++)
            block[i] = (float)i;
        assert_ok(krt_run(twice, krt_range1(4), krt_array(block + start, 32)));
        for (size_t i = 0; i < 48; i++)
            assert_int_equal((size_t)block[i], i >= start && i < start + 32 ? 2 * i : i);
    }
    assert_fails(krt_run(twice, krt_range1(1), krt_array(block, 9)), KRT_ERROR_INVALID_ARGUMENT, "whole number");
}

TEST(local_memory_needs_a_local_size_and_room)
{
    krt_kernel *sum = stock_kernel("sum_groups");
    const int *data = test_counting(0, 32);
    int sums[2];
    const krt_range range = krt_with_local(krt_range1(32), 16, 1, 1);
    assert_fails(krt_run(sum, krt_range1(32), krt_array(data, 32), krt_out(sums, 2), krt_local(64)),
                 KRT_ERROR_INVALID_ARGUMENT, "local size");
    const size_t too_much = krt_device_info(NULL)->local_memory_bytes + 1;
    assert_fails(krt_run(sum, range, krt_array(data, 32), krt_out(sums, 2), krt_local(too_much)), KRT_ERROR_LIMIT,
                 "local memory");
    assert_ok(krt_run(sum, range, krt_array(data, 32), krt_out(sums, 2), krt_local(64)));
    assert_memory_equal(sums, ((int[]){120, 376}), sizeof sums);
}

TEST(the_signature_resolves_types)
{
    const krt_signature *signature = krt_kernel_signature(test_kernel(typed, "shift"));
    assert_int_equal(signature->param_count, 4);
    assert_int_equal(signature->params[1].bytes, sizeof(point));
    assert_int_equal(signature->params[2].lanes, 4);
    assert_string_equal(signature->params[3].name, "bias");
    assert_int_equal(signature->params[3].type, KRT_TYPE_FLOAT);
    assert_int_equal(signature->params[3].space, KRT_SPACE_CONSTANT);
    assert_in_range(signature->max_group_items, 1, krt_device_info(NULL)->max_group_items);
}

TEST_GROUP(arguments, CASE(arrays_go_in_and_results_come_back), CASE(what_the_kernel_leaves_alone_is_kept),
           CASE(large_arrays_survive_the_trip), CASE(values_are_converted_to_the_parameter),
           CASE(a_value_that_does_not_fit_is_refused), CASE(structs_vectors_and_constants_arrive),
           CASE(constant_tables_of_any_size_are_read_to_their_ends), CASE(a_small_count_may_change_from_run_to_run),
           CASE(a_wrong_type_is_named_through_typedefs_and_structs), CASE(a_wrong_count_lists_the_parameters),
           CASE(null_and_negative_arrays_are_refused), CASE(an_array_passed_twice_is_one_memory),
           CASE(arrays_may_overlap_only_if_none_is_written), CASE(const_memory_is_never_written),
           CASE(vectors_need_only_the_alignment_of_a_lane), CASE(local_memory_needs_a_local_size_and_room),
           CASE(the_signature_resolves_types));
