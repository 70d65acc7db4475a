/* arrays.c: the call that people write first, with two host arrays in and one out. */
#include "bench.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    THREADS = 8,
    THREAD_MS = 400,
};

static const char source[] = "kernel void add(global const int *a, global const int *b, global int *sum)"
                             "{ size_t i = get_global_id(0); sum[i] = a[i] + b[i]; }";

typedef struct baseline {
    cl_command_queue queue;
    cl_kernel kernel;
} baseline;

typedef struct addition {
    size_t count;
    int *arrays[3];
    krt_kernel *kernel;
    baseline fresh, keeping;
    cl_mem kept[3];
} addition;

static addition prepare(size_t bytes)
{
    addition self = {.count = bytes / sizeof(int),
                     .kernel = make_kernel(source, "add"),
                     .fresh = {plain_queue(plain_context), plain_kernel(plain_context, source, "add")},
                     .keeping = {plain_queue(keeping_context), plain_kernel(keeping_context, source, "add")}};
    for (size_t which = 0; which < 3; which++) {
        self.arrays[which] = allocate(bytes);
        for (size_t i = 0; i < self.count; i++)
            self.arrays[which][i] = (int)((i * (which + 3)) & 0xFFFFFFF);
        self.kept[which] = plain_buffer(keeping_context, CL_MEM_READ_WRITE, bytes, NULL);
    }
    return self;
}

static bool add_with_krt(void *context)
{
    const addition *self = context;
    const size_t n = self->count;
    require_ok(krt_run(self->kernel, krt_range1(n), krt_array(self->arrays[0], n), krt_array(self->arrays[1], n),
                       krt_out(self->arrays[2], n)));
    return true;
}

static void launch_plain(const addition *self, baseline plain, const cl_mem buffers[3])
{
    for (cl_uint i = 0; i < 3; i++)
        CHECK(clSetKernelArg(plain.kernel, i, sizeof(cl_mem), (const void *)&buffers[i]));
    CHECK(clEnqueueNDRangeKernel(plain.queue, plain.kernel, 1, NULL, &self->count, NULL, 0, NULL, NULL));
}

static void add_through(const addition *self, baseline plain, const cl_mem buffers[3])
{
    const size_t bytes = self->count * sizeof(int);
    for (int i = 0; i < 2; i++)
        CHECK(clEnqueueWriteBuffer(plain.queue, buffers[i], CL_FALSE, 0, bytes, self->arrays[i], 0, NULL, NULL));
    launch_plain(self, plain, buffers);
    CHECK(clEnqueueReadBuffer(plain.queue, buffers[2], CL_TRUE, 0, bytes, self->arrays[2], 0, NULL, NULL));
}

static bool add_with_kept_buffers(void *context)
{
    const addition *self = context;
    add_through(self, self->keeping, self->kept);
    return true;
}

/* A device that shares the host's memory is given the arrays themselves, as an expert would. */
static bool add_with_new_buffers(void *context)
{
    const addition *self = context;
    const bool in_place = krt_device_info(krt_kernel_device(self->kernel))->host_memory;
    cl_mem buffers[3];
    for (int i = 0; i < 3; i++)
        buffers[i] = plain_buffer(plain_context, in_place ? CL_MEM_USE_HOST_PTR : CL_MEM_READ_WRITE,
                                  self->count * sizeof(int), in_place ? self->arrays[i] : NULL);
    if (in_place) {
        launch_plain(self, self->fresh, buffers);
        CHECK(clFinish(self->fresh.queue));
    } else {
        add_through(self, self->fresh, buffers);
    }
    for (int i = 0; i < 3; i++)
        clReleaseMemObject(buffers[i]);
    return true;
}

static void verify_and_release(addition *self)
{
    memset(self->arrays[2], -1, self->count * sizeof(int));
    add_with_krt(self);
    for (size_t i = 0; i < self->count; i++)
        if (self->arrays[2][i] != self->arrays[0][i] + self->arrays[1][i])
            die("sum %zu of %zu is wrong", i, self->count);
    for (int i = 0; i < 3; i++) {
        free(self->arrays[i]);
        clReleaseMemObject(self->kept[i]);
    }
    clReleaseKernel(self->fresh.kernel);
    clReleaseKernel(self->keeping.kernel);
    clReleaseCommandQueue(self->fresh.queue);
    clReleaseCommandQueue(self->keeping.queue);
    krt_kernel_release(self->kernel);
}

static void print_size(size_t bytes)
{
    printf(bytes < 1 << 20 ? "| %zu KiB " : "| %zu MiB ", bytes >> (bytes < 1 << 20 ? 10 : 20));
}

void measure_arrays(void)
{
    const bool in_place = krt_device_info(NULL)->host_memory;
    const size_t count = in_place ? 2 : 3;
    puts(in_place
             ? "\n| Each array | KRT | Plain OpenCL, in place | Speed-up |\n|---|--:|--:|--:|"
             : "\n| Each array | KRT | New buffers | Speed-up | Kept buffers | Speed-up |\n|---|--:|--:|--:|--:|--:|");
    double log_sum = 0;
    int sizes = 0;
    for (size_t bytes = 4096; bytes <= (in_place ? 1 << 26 : 1 << 30); bytes *= 4, sizes++) {
        addition sum = prepare(bytes);
        contender all[] = {{add_with_krt, &sum, 0}, {add_with_new_buffers, &sum, 0}, {add_with_kept_buffers, &sum, 0}};
        race(all, count);
        verify_and_release(&sum);
        print_size(bytes);
        printf("| %s ", timing_format(all[0].ms).text);
        for (size_t i = 1; i < count; i++)
            printf("| %s | %.2fx ", timing_format(all[i].ms).text, all[i].ms / all[0].ms);
        puts("|");
        log_sum += log(all[1].ms / all[0].ms);
    }
    printf("| Geometric mean | | | %.2fx |%s\n", exp(log_sum / sizes), in_place ? "" : " | |");
}

typedef struct runner {
    addition sum;
    timing_work *work;
    double calls_per_second;
} runner;

static void *keep_adding(void *argument)
{
    runner *self = argument;
    const double start = timing_now_ms();
    double calls = 0;
    while (timing_now_ms() - start < THREAD_MS)
        calls += self->work(&self->sum);
    self->calls_per_second = 1000 * calls / (timing_now_ms() - start);
    return NULL;
}

/* The second of two rounds. */
static double throughput(runner *runners, timing_work *work)
{
    double total = 0;
    for (int round = 0; round < 2; round++) {
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++) {
            runners[i].work = work;
            if (pthread_create(&threads[i], NULL, keep_adding, &runners[i]) != 0)
                die("cannot start a thread");
        }
        total = 0;
        for (int i = 0; i < THREADS; i++) {
            pthread_join(threads[i], NULL);
            total += runners[i].calls_per_second;
        }
    }
    return total;
}

void measure_threads(void)
{
    puts("\n| Each array, on each of 8 threads | KRT, calls/s | New buffers | Speed-up |\n|---|--:|--:|--:|");
    for (size_t bytes = 4096; bytes <= 16 << 20; bytes *= 16) {
        runner runners[THREADS];
        for (int i = 0; i < THREADS; i++)
            runners[i].sum = prepare(bytes);
        const double ours = throughput(runners, add_with_krt);
        const double plain = throughput(runners, add_with_new_buffers);
        for (int i = 0; i < THREADS; i++)
            verify_and_release(&runners[i].sum);
        print_size(bytes);
        printf("| %.0f | %.0f | %.2fx |\n", ours, plain, ours / plain);
    }
}

void measure_huge_array(void)
{
    const size_t count = ((size_t)5 << 30) + 3;
    if (krt_device_info(NULL)->host_memory || krt_device_info(NULL)->max_alloc_bytes < count) {
        puts("\nAn array of 5 GiB is left out: it needs a GPU with that much memory of its own.");
        return;
    }
    krt_kernel *kernel = make_kernel("kernel void mark(global uchar *a)"
                                     "{ size_t i = get_global_id(0); a[i] += (get_global_size(0) - i) % 251; }",
                                     "mark");
    unsigned char *array = memset(allocate(count), 1, count);
    double ms = 0;
    for (int run = 0; run < 2; run++) {
        const double start = timing_now_ms();
        require_ok(krt_run(kernel, krt_range1(count), krt_array(array, count)));
        ms = timing_now_ms() - start;
    }
    for (size_t i = 0; i < count; i += i + 4096 < count ? 1021 : 1)
        if (array[i] != (unsigned char)(1 + 2 * ((count - i) % 251)))
            die("byte %zu of the huge array is wrong", i);
    printf("\nAn array of 5 GiB, in and out, with a work-item for each byte: %s\n", timing_format(ms).text);
    free(array);
    krt_kernel_release(kernel);
}
