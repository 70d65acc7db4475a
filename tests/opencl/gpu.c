/* gpu.c: what the fast paths for GPUs must not change. usage: test_opencl_gpu [PATTERN] */
#include "testing.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEST(name) static void name([[maybe_unused]] void **state)

/* Sanitizers make each byte dear. An eighth of the size still goes round the smaller rings. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SHRINK_BITS 3
#else
#define SHRINK_BITS 0
#endif

static krt_kernel *kernel_from(const char *source)
{
    krt_kernel *kernel = NULL;
    assert_ok(krt_kernel_create(NULL, source, "k", &kernel));
    return kernel;
}

/* ---- Transfers ---- */

enum {
    THREADS = 10, /* More than there are queues and stages. */
};

static const char mix[] =
    "kernel void k(global const uchar *a, global uchar *b, global uchar *c, ulong na, ulong nb, ulong nc) {"
    "    for (ulong i = get_global_id(0); i < nb; i += get_global_size(0)) b[i] += i < na ? a[i] : 1;"
    "    for (ulong i = get_global_id(0); i < nc; i += get_global_size(0)) c[i] = i < na ? ~a[i] : 2;"
    "}";

static unsigned char noise(size_t index, unsigned seed)
{
    return (unsigned char)(((index + seed) * 0x9E3779B97F4A7C15U) >> 56);
}

/* Three arrays of unrelated sizes, at odd addresses, with a guard byte on either side. */
static bool survives_trip(krt_kernel *kernel, unsigned *seed, int most_bits)
{
    size_t sizes[3];
    unsigned char *arrays[3];
    const unsigned salt = (unsigned)rand_r(seed);
    for (unsigned which = 0; which < 3; which++) {
        const size_t scale = (size_t)1 << (most_bits - rand_r(seed) % 3 * (rand_r(seed) % 8));
        sizes[which] = scale / 2 + (size_t)rand_r(seed) % (scale / 2 + 1);
        arrays[which] = malloc(sizes[which] + 2);
        for (size_t i = 0; i < sizes[which] + 2; i++)
            arrays[which][i] = noise(i, salt + which);
    }
    bool right =
        krt_run(kernel, krt_range1(64), krt_array(arrays[0] + 1, sizes[0]), krt_array(arrays[1] + 1, sizes[1]),
                krt_out(arrays[2] + 1, sizes[2]), krt_val(sizes[0]), krt_val(sizes[1]), krt_val(sizes[2])) == KRT_OK;
    for (size_t i = 1; i <= sizes[1]; i++)
        right &= arrays[1][i] == (unsigned char)(noise(i, salt + 1) + (i <= sizes[0] ? arrays[0][i] : 1));
    for (size_t i = 1; i <= sizes[2]; i++)
        right &= arrays[2][i] == (unsigned char)(i <= sizes[0] ? ~arrays[0][i] : 2);
    for (unsigned which = 0; which < 3; which++) {
        const size_t end = sizes[which] + 1;
        right &= arrays[which][0] == noise(0, salt + which) && arrays[which][end] == noise(end, salt + which);
        free(arrays[which]);
    }
    return right;
}

TEST(arrays_of_any_size_survive_the_trip)
{
    krt_kernel *kernel = kernel_from(mix);
    unsigned seed = 1;
    for (int bits = 15; bits <= 24 - SHRINK_BITS; bits++)
        for (int round = 0; round < (bits < 22 - SHRINK_BITS ? 6 : 2); round++)
            assert_true(survives_trip(kernel, &seed, bits));
    krt_kernel_release(kernel);
}

static void *make_trips(void *seed)
{
    krt_kernel *kernel = NULL;
    bool right = krt_kernel_create(NULL, mix, "k", &kernel) == KRT_OK;
    for (int round = 0; round < 6 && right; round++)
        right = survives_trip(kernel, seed, 20 - SHRINK_BITS);
    krt_kernel_release(kernel);
    return right ? seed : NULL;
}

TEST(threads_keep_their_arrays_apart)
{
    pthread_t threads[THREADS];
    unsigned seeds[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        seeds[i] = i;
        assert_int_equal(pthread_create(&threads[i], NULL, make_trips, &seeds[i]), 0);
    }
    int right = 0;
    for (int i = 0; i < THREADS; i++) {
        void *result = NULL;
        pthread_join(threads[i], &result);
        right += result != NULL;
    }
    assert_int_equal(right, THREADS);
}

TEST(a_buffer_larger_than_the_pinned_memory_is_written_and_read_whole)
{
    const size_t bytes = (70 << (20 - SHRINK_BITS)) + 3;
    unsigned char *there = malloc(bytes);
    unsigned char *back = calloc(1, bytes);
    for (size_t i = 0; i < bytes; i++)
        there[i] = noise(i, 0);
    krt_buffer *buffer = NULL;
    assert_ok(krt_buffer_create(NULL, bytes, there, &buffer));
    assert_ok(krt_buffer_write(buffer, 5, bytes - 5, there));
    assert_ok(krt_buffer_read(buffer, 1, bytes - 1, back));
    assert_true(memcmp(back, there + 1, 4) == 0 && memcmp(back + 4, there, bytes - 5) == 0);
    krt_buffer_release(buffer);
    free(there);
    free(back);
}

TEST(many_small_arrays_go_in_one_call)
{
    enum {
        ARRAYS = 100
    };
    char source[ARRAYS * 40] = "kernel void k(global int *a0";
    for (int i = 1; i < ARRAYS; i++)
        snprintf(source + strlen(source), 40, ", global int *a%d", i);
    snprintf(source + strlen(source), 80, ") { *a0 += *a99; *a99 = *a50; }");
    krt_kernel *kernel = kernel_from(source);
    int numbers[ARRAYS];
    krt_arg args[ARRAYS];
    for (int i = 0; i < ARRAYS; i++) {
        numbers[i] = i;
        args[i] = krt_array(numbers + i, 1);
    }
    assert_ok(krt_runv(kernel, krt_range1(1), args, ARRAYS));
    for (int i = 0; i < ARRAYS; i++)
        assert_int_equal(numbers[i], i == 0 ? 99 : i == 99 ? 50 : i);
    krt_kernel_release(kernel);
}

TEST(kept_slices_see_what_the_whole_buffer_was_given)
{
    enum {
        SLICES = 20,
        STRIDE = 1024,
    };
    static int numbers[SLICES * STRIDE];
    krt_kernel *kernel = kernel_from("kernel void k(global int *a) { a[get_global_id(0)]++; }");
    krt_buffer *buffer = NULL;
    assert_ok(krt_buffer_create(NULL, sizeof numbers, NULL, &buffer));
    for (int round = 1; round <= 3; round++) {
        assert_ok(krt_buffer_fill(buffer, 0, sizeof numbers, &round, sizeof round));
        assert_ok(krt_run(kernel, krt_range1(COUNT_OF(numbers)), krt_buf(buffer)));
        for (size_t i = 0; i < SLICES; i++)
            assert_ok(krt_run(kernel, krt_range1(1), krt_slice(buffer, i * STRIDE * sizeof(int), sizeof(int))));
        assert_ok(krt_buffer_read(buffer, 0, sizeof numbers, numbers));
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            assert_int_equal(numbers[i], round + 1 + (i % STRIDE == 0));
    }
    krt_buffer_release(buffer);
    krt_kernel_release(kernel);
}

static void assert_bytes_at(krt_buffer *buffer, size_t offset, const char expected[4])
{
    char found[4];
    assert_ok(krt_buffer_read(buffer, offset, sizeof found, found));
    assert_memory_equal(found, expected, sizeof found);
}

TEST(the_largest_buffer_is_filled_to_its_end)
{
    const krt_info *info = krt_device_info(NULL);
    const uint64_t share = info->global_memory_bytes / 4;
    const size_t end = (size_t)((info->max_alloc_bytes < share ? info->max_alloc_bytes : share) >> SHRINK_BITS) / 8 * 8;
    krt_buffer *buffer = NULL;
    assert_ok(krt_buffer_create(NULL, end, NULL, &buffer));
    assert_bytes_at(buffer, end - 4, "\0\0\0\0");
    assert_ok(krt_buffer_fill(buffer, 1, end - 2, "x", 1));
    assert_bytes_at(buffer, 0, "\0xxx");
    for (size_t offset = 4; offset < end - 4; offset *= 2)
        assert_bytes_at(buffer, offset - 2, "xxxx");
    assert_bytes_at(buffer, end - 4, "xxx\0");
    assert_ok(krt_buffer_fill(buffer, end - 10002, 10000, "ab", 2));
    assert_bytes_at(buffer, end - 10004, "xxab");
    assert_bytes_at(buffer, end - 4, "abx\0");
    krt_buffer_release(buffer);
}

/* ---- Ranges ---- */

/* Each work-item counts itself in its own cell, and the last reports the range. Any other would hit the spare cell. */
#define CENSUS(extra)                                                                                                  \
    "#define SIZE(d) get_global_size(d)\n"                                                                             \
    "size_t along(uint d) { return get_global_id(d) - get_global_offset(d); }\n"                                       \
    "kernel void k(global int *cells, global ulong *seen, ulong n) {\n" extra                                          \
    "    bool inside = along(0) < SIZE(0) && along(1) < SIZE(1) && along(2) < SIZE(2);\n"                              \
    "    size_t i = (along(2) * SIZE(1) + along(1)) * SIZE(0) + along(0);\n"                                           \
    "    atomic_inc(cells + (inside && i < n ? i : n));\n"                                                             \
    "    for (uint d = 0; d < 3 && i == n - 1; d++)\n"                                                                 \
    "        vstore3((ulong3)(SIZE(d), get_global_offset(d), get_global_id(d)), d, seen);\n"                           \
    "}\n"

static void take_census(const char *source, krt_range range)
{
    const size_t n = range.global[0] * range.global[1] * range.global[2];
    int *cells = calloc(n + 1, sizeof *cells);
    uint64_t seen[9] = {};
    krt_kernel *kernel = kernel_from(source);
    assert_ok(krt_run(kernel, range, krt_array(cells, n + 1), krt_array(seen, 9), krt_val(n)));
    for (size_t i = 0; i <= n; i++)
        assert_int_equal(cells[i], i < n);
    for (size_t axis = 0; axis < 3; axis++) {
        assert_int_equal(seen[3 * axis], range.global[axis]);
        assert_int_equal(seen[3 * axis + 1], range.offset[axis]);
        assert_int_equal(seen[3 * axis + 2], range.offset[axis] + range.global[axis] - 1);
    }
    krt_kernel_release(kernel);
    free(cells);
}

TEST(awkward_ranges_look_as_the_caller_gave_them)
{
    const krt_range ranges[] = {
        {.global = {100003, 1, 1}, .dimensions = 1},
        {.global = {2000003, 1, 1}, .offset = {12345}, .dimensions = 1},
        {.global = {1009, 1013, 1}, .offset = {7, 1000000}, .dimensions = 2},
        {.global = {3, 100003, 1}, .dimensions = 2},
        {.global = {67, 71, 73}, .offset = {1, 2, 3}, .dimensions = 3},
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        take_census(CENSUS(""), ranges[i]);
}

TEST(offsets_may_pass_32_bits)
{
    take_census(CENSUS(""), (krt_range){.global = {512, 1, 1}, .offset = {UINT64_C(3) << 30}, .dimensions = 1});
    take_census(CENSUS(""), (krt_range){.global = {100003, 1, 1}, .offset = {UINT64_C(0x5FFFFFFF0)}, .dimensions = 1});
}

TEST(a_kernel_that_sees_its_groups_is_never_padded)
{
    static const char *const sources[] = {
        "#define JOIN(a, b) a##b\n" CENSUS("if (JOIN(get_lo, cal_size)(0) != 1) return;\n"),
        "size_t group(void) { return get_local_size(0); }\n" CENSUS("if (group() != 1) return;\n"),
        CENSUS("if (get_lo\\\ncal_size(0) != 1) return;\n"),
        "#if 0\nkernel void k(global int *a) {}\n#endif\n#define NAME k\n"
        "kernel void NAME(global int *cells, global ulong *seen, ulong n) {\n"
        "    atomic_inc(cells + min((ulong)get_global_id(0), n));\n"
        "    if (get_global_id(0) == 0) vstore8((ulong8)(n, 0, n - 1, 1, 0, 0, 1, 0), 0, seen);\n"
        "}",
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        take_census(sources[i], krt_range1(10007));
}

TEST(the_largest_group_runs_whatever_registers_the_kernel_wants)
{
    krt_kernel *kernel =
        kernel_from("kernel void k(global float *a, int rounds) {"
                    "    float r[96], sum = 0;"
                    "    _Pragma(\"unroll\") for (int i = 0; i < 96; i++) r[i] = a[get_global_id(0)] + i;"
                    "    while (rounds--)"
                    "        _Pragma(\"unroll\") for (int i = 0; i < 96; i++) r[i] *= r[(i + 1) % 96];"
                    "    _Pragma(\"unroll\") for (int i = 0; i < 96; i++) sum += r[i];"
                    "    a[get_global_id(0)] = sum + get_local_size(0);"
                    "}");
    const size_t most = krt_kernel_signature(kernel)->max_group_items;
    float *sums = calloc(most, sizeof *sums);
    assert_in_range(most, 256, krt_device_info(NULL)->max_group_items);
    assert_ok(krt_run(kernel, krt_with_local(krt_range1(most), most, 1, 1), krt_array(sums, most), krt_val(0)));
    assert_int_equal((size_t)sums[most - 1], 95 * 96 / 2 + most);
    free(sums);
    krt_kernel_release(kernel);
}

TEST(a_kernel_without_parameters_spoils_nothing)
{
    krt_kernel *kernel = kernel_from("#define INPUT(type) global const type *\n"
                                     "typedef short level;\n"
                                     "kernel void nothing(void) {}\n"
                                     "kernel void k(INPUT(level) in) {}\n"
                                     "kernel void neither() {}\n");
    const krt_param *param = krt_kernel_signature(kernel)->params;
    assert_true(param->type == KRT_TYPE_SHORT && param->is_const && param->space == KRT_SPACE_GLOBAL);
    krt_kernel_release(kernel);
    kernel = kernel_from("kernel void k(void) {}");
    assert_ok(krt_runv(kernel, krt_range1(100003), NULL, 0));
    krt_kernel_release(kernel);
}

TEST(an_error_is_placed_in_the_users_own_file)
{
    scratch_file("odd \"folder\"/helper.h", "\n\nint helper(void) { return first; }\n");
    const char *path = scratch_file("odd \"folder\"/main.cl", "#include \"helper.h\"\nint x(void) { return second; }");
    assert_fails(krt_program_load(NULL, path, "-DA=1 -DB=2", &(krt_program *){NULL}), KRT_ERROR_COMPILE,
                 "odd \"folder\"/helper.h:3:", "main.cl:2:");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_of_any_size_survive_the_trip),
        cmocka_unit_test(threads_keep_their_arrays_apart),
        cmocka_unit_test(a_buffer_larger_than_the_pinned_memory_is_written_and_read_whole),
        cmocka_unit_test(many_small_arrays_go_in_one_call),
        cmocka_unit_test(kept_slices_see_what_the_whole_buffer_was_given),
        cmocka_unit_test(the_largest_buffer_is_filled_to_its_end),
        cmocka_unit_test(awkward_ranges_look_as_the_caller_gave_them),
        cmocka_unit_test(offsets_may_pass_32_bits),
        cmocka_unit_test(a_kernel_that_sees_its_groups_is_never_padded),
        cmocka_unit_test(the_largest_group_runs_whatever_registers_the_kernel_wants),
        cmocka_unit_test(a_kernel_without_parameters_spoils_nothing),
        cmocka_unit_test(an_error_is_placed_in_the_users_own_file),
    };
    if (!krt_device_info(NULL)) {
        fprintf(stderr, "%s\n", krt_last_error());
        return getenv("FAKE_CL") ? EXIT_FAILURE : TEST_SKIPPED;
    }
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
