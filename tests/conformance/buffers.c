/* buffers.c: data that stays on the device. */
#include "conformance.h"

#include <string.h>

TEST(a_new_buffer_is_zeroed_even_where_another_was)
{
    const size_t bytes = 100003;
    char *contents = memset(test_memory(bytes), 0xFF, bytes);
    krt_buffer *earlier = NULL;
    assert_ok(krt_buffer_create(NULL, bytes, contents, &earlier));
    krt_buffer_release(earlier);
    krt_buffer *buffer = test_buffer(bytes, NULL);
    assert_int_equal(krt_buffer_size(buffer), bytes);
    assert_ok(krt_buffer_read(buffer, 0, bytes, contents));
    assert_memory_equal(contents, test_memory(bytes), bytes);
}

TEST(results_stay_in_the_buffer_between_runs)
{
    krt_kernel *bump = stock_kernel("bump");
    krt_buffer *buffer = test_buffer(4 * sizeof(int), test_counting(0, 4));
    for (int i = 0; i < 3; i++)
        assert_ok(krt_run(bump, krt_range1(4), krt_buf(buffer), krt_val(10)));
    assert_int_equal(read_int(buffer, 3), 33);
}

TEST(a_refused_access_changes_nothing)
{
    char text[] = "abcd";
    krt_buffer *buffer = test_buffer(4, text);
    assert_fails(krt_buffer_write(buffer, 3, 2, "xx"), KRT_ERROR_OUT_OF_RANGE, "4-byte buffer");
    assert_fails(krt_buffer_write(buffer, SIZE_MAX, 2, "xx"), KRT_ERROR_OUT_OF_RANGE, "4-byte buffer");
    assert_fails(krt_buffer_read(buffer, 5, 0, text), KRT_ERROR_OUT_OF_RANGE, "offset 5");
    assert_fails(krt_buffer_copy(buffer, 0, 4, buffer, 1), KRT_ERROR_OUT_OF_RANGE, "`from`");
    assert_fails(krt_buffer_fill(buffer, 0, 4, "xxx", 3), KRT_ERROR_INVALID_ARGUMENT, "3-byte patterns");
    assert_ok(krt_buffer_read(buffer, 0, 4, text));
    assert_string_equal(text, "abcd");
}

/* Seeded writes, fills and copies, some of which overlap, beside the same in host memory. */
TEST(buffers_behave_like_host_memory)
{
    enum {
        BYTES = 4096
    };
    krt_buffer *buffers[2] = {test_buffer(BYTES, NULL), test_buffer(BYTES, NULL)};
    char *models[2] = {test_memory(BYTES), test_memory(BYTES)};
    const char *noise = (const char *)test_counting(0x12345678, BYTES);
    char *contents = test_memory(BYTES);
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        const size_t to = seeded_below(&seed, 2), from = seeded_below(&seed, 2);
        const size_t unit = (size_t[]){1, 3, 4, 16, 24, 128}[seeded_below(&seed, 6)];
        const size_t bytes = seeded_below(&seed, BYTES / 2 / unit) * unit;
        const size_t offset = seeded_below(&seed, BYTES / 32) * (round % 2 ? 16 : 13);
        const size_t source = seeded_below(&seed, BYTES / 2);
        if (round % 3 == 0) {
            assert_ok(krt_buffer_write(buffers[to], offset, bytes, noise + source));
            memcpy(models[to] + offset, noise + source, bytes);
        } else if (round % 3 == 1) {
            assert_ok(krt_buffer_fill(buffers[to], offset, bytes, noise + source, unit));
            for (size_t i = 0; i < bytes; i++)
                models[to][offset + i] = noise[source + i % unit];
        } else {
            assert_ok(krt_buffer_copy(buffers[to], offset, bytes, buffers[from], source));
            memmove(models[to] + offset, models[from] + source, bytes);
        }
        assert_ok(krt_buffer_read(buffers[to], 0, BYTES, contents));
        assert_memory_equal(contents, models[to], BYTES);
    }
}

TEST(a_slice_starts_at_any_element)
{
    krt_kernel *bump = stock_kernel("bump");
    krt_buffer *buffer = test_buffer(1024 * sizeof(int), NULL);
    const size_t starts[] = {0, 5, 256, 1020};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        assert_ok(krt_run(bump, krt_range1(4), krt_slice(buffer, starts[i] * sizeof(int), 16), krt_val(i + 1)));
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        assert_int_equal(read_int(buffer, starts[i] + 3), i + 1);
    assert_int_equal(read_int(buffer, 4), 0);
    assert_fails(krt_run(bump, krt_range1(1), krt_slice(buffer, 2, 4), krt_val(1)), KRT_ERROR_INVALID_ARGUMENT,
                 "inside an element");
    assert_fails(krt_run(bump, krt_range1(1), krt_slice(buffer, 4096, 4), krt_val(1)), KRT_ERROR_OUT_OF_RANGE,
                 "4096-byte buffer");
}

TEST(slices_of_one_buffer_may_not_partly_overlap)
{
    krt_kernel *mix = stock_kernel("mix_in");
    krt_buffer *buffer = test_buffer(8 * sizeof(int), test_counting(0, 8));
    assert_fails(krt_run(mix, krt_range1(4), krt_slice(buffer, 0, 16), krt_slice(buffer, 12, 16), krt_val(0)),
                 KRT_ERROR_INVALID_ARGUMENT, "overlap");
    assert_ok(krt_run(mix, krt_range1(4), krt_slice(buffer, 0, 16), krt_slice(buffer, 16, 16), krt_val(1)));
    assert_int_equal(read_int(buffer, 3), 3);
    assert_int_equal(read_int(buffer, 7), 10);
}

TEST(empty_buffers_work)
{
    krt_buffer *empty = test_buffer(0, NULL);
    assert_ok(krt_buffer_read(empty, 0, 0, NULL));
    assert_ok(krt_buffer_write(empty, 0, 0, NULL));
    assert_ok(krt_buffer_copy(empty, 0, 0, empty, 0));
    assert_ok(krt_buffer_fill(empty, 0, 0, "x", 1));
    assert_ok(krt_run(stock_kernel("bump"), krt_range1(0), krt_buf(empty), krt_val(1)));
}

TEST(too_large_a_buffer_is_refused_with_the_limit)
{
    krt_device *device = NULL;
    assert_ok(krt_best(NULL, &device));
    krt_buffer *buffer = (krt_buffer *)device;
    assert_fails(krt_buffer_create(device, krt_device_info(device)->max_alloc_bytes + 1, NULL, &buffer),
                 KRT_ERROR_LIMIT, "largest allocation");
    assert_null(buffer);
    assert_ptr_equal(krt_buffer_device(test_buffer(16, NULL)), device);
}

TEST_GROUP(buffers, CASE(a_new_buffer_is_zeroed_even_where_another_was), CASE(results_stay_in_the_buffer_between_runs),
           CASE(a_refused_access_changes_nothing), CASE(buffers_behave_like_host_memory),
           CASE(a_slice_starts_at_any_element), CASE(slices_of_one_buffer_may_not_partly_overlap),
           CASE(empty_buffers_work), CASE(too_large_a_buffer_is_refused_with_the_limit));
