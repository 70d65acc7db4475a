#include "conformance.h"

#include <stdlib.h>

enum {
    MAX_OBJECTS = 64
};

const char stock_source[] = "kernel void add(global const float *a, global const float *b, global float *sum) {\n"
                            "    size_t i = get_global_id(0);\n"
                            "    sum[i] = a[i] + b[i];\n"
                            "}\n"
                            "kernel void bump(global int *data, int by) { data[get_global_id(0)] += by; }\n"
                            /* The order of two of these shows in the result. */
                            "kernel void mix_in(global const uint *from, global uint *to, uint salt) {\n"
                            "    size_t i = get_global_id(0);\n"
                            "    to[i] = from[i] * 3 + salt;\n"
                            "}\n"
                            "kernel void sum_groups(global const int *data, global int *sums, local int *part) {\n"
                            "    size_t me = get_local_id(0);\n"
                            "    part[me] = data[get_global_id(0)];\n"
                            "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                            "    if (me == 0) {\n"
                            "        int sum = 0;\n"
                            "        for (size_t i = 0; i < get_local_size(0); i++) sum += part[i];\n"
                            "        sums[get_group_id(0)] = sum;\n"
                            "    }\n"
                            "}\n"
                            "kernel void nothing(void) {}\n";

static krt_kernel *kernels[MAX_OBJECTS];
static krt_buffer *buffers[MAX_OBJECTS];
static void *blocks[MAX_OBJECTS];
static size_t used;

static size_t next_slot(void)
{
    assert_true(used < MAX_OBJECTS);
    return used++;
}

krt_kernel *test_kernel(const char *source, const char *name)
{
    krt_kernel **kernel = &kernels[next_slot()];
    assert_ok(krt_kernel_create(NULL, source, name, kernel));
    return *kernel;
}

krt_kernel *test_kernel_with(krt_kernel_spec spec)
{
    krt_kernel **kernel = &kernels[next_slot()];
    assert_ok(krt_kernel_create_with(&spec, kernel));
    return *kernel;
}

krt_kernel *stock_kernel(const char *name)
{
    return test_kernel(stock_source, name);
}

krt_buffer *test_buffer(size_t bytes, const void *initial)
{
    krt_buffer **buffer = &buffers[next_slot()];
    assert_ok(krt_buffer_create(NULL, bytes, initial, buffer));
    return *buffer;
}

void *test_memory(size_t bytes)
{
    void **block = &blocks[next_slot()];
    *block = calloc(1, bytes);
    if (!*block)
        abort();
    return *block;
}

int *test_counting(int first, size_t count)
{
    int *numbers = test_memory(count * sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = first + (int)i;
    return numbers;
}

int read_int(krt_buffer *buffer, size_t index)
{
    int value = 0;
    assert_ok(krt_buffer_read(buffer, index * sizeof value, sizeof value, &value));
    return value;
}

int release_test_objects(void **state)
{
    (void)state;
    while (used > 0) {
        used--;
        krt_kernel_release(kernels[used]);
        krt_buffer_release(buffers[used]);
        free(blocks[used]);
        kernels[used] = NULL;
        buffers[used] = NULL;
        blocks[used] = NULL;
    }
    return 0;
}
