/* launches.c: runs on data that stays on the device. */
#include "bench.h"
#include "bound.h"
#include "support/file.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CHAIN_LINKS = 1000,
    SMALL_ITEMS = 1024,
    MAX_SOURCE_BYTES = 1 << 20,
};

static const char increment[] = "kernel void increment(global int *a) { a[get_global_id(0)]++; }";

typedef struct plain_launch {
    cl_command_queue queue;
    cl_kernel kernel;
    krt_range range;
    int repeats;
} plain_launch;

static bool run_plain(void *context)
{
    const plain_launch *self = context;
    const krt_range *range = &self->range;
    for (int i = 0; i < self->repeats; i++)
        CHECK(clEnqueueNDRangeKernel(self->queue, self->kernel, range->dimensions, NULL, range->global,
                                     range->local[0] ? range->local : NULL, 0, NULL, NULL));
    CHECK(clFinish(self->queue));
    return true;
}

static bool run_bound(void *context)
{
    if (!bound_run(context))
        die("%s", krt_last_error());
    return true;
}

static void print_pair(const char *label, const contender pair[2])
{
    printf("| %s | %s | %s | %+.1f%% |\n", label, timing_format(pair[0].ms).text, timing_format(pair[1].ms).text,
           100 * (pair[0].ms / pair[1].ms - 1));
}

static void set_plain_arguments(cl_kernel kernel, const launch *words, cl_mem *buffers)
{
    for (cl_uint i = 0; i < words->argument_count; i++) {
        const launch_argument *argument = &words->arguments[i];
        if (argument->role == LAUNCH_SCALAR || argument->role == LAUNCH_LOCAL) {
            CHECK(clSetKernelArg(kernel, i, argument->bytes, argument->data));
        } else {
            buffers[i] = plain_buffer(plain_context, CL_MEM_COPY_HOST_PTR, argument->bytes, argument->data);
            CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), (const void *)&buffers[i]));
        }
    }
}

static void measure_kernel_file(const char *path, cl_command_queue queue)
{
    static launch words;
    static bound_launch bound;
    char name[NAME_MAX];
    krt_text source = {};
    launch_kernel_name(path, name, sizeof name);
    if (krt_read_file(path, MAX_SOURCE_BYTES, &source) != 0 || !launch_from_file(&words, path, "run"))
        die("cannot read %s: %s", path, words.error);
    krt_kernel *kernel = make_kernel(source.data, name);
    if (!bound_to_buffers(&bound, &words, kernel))
        die("%s", krt_last_error());
    plain_launch plain = {queue, plain_kernel(plain_context, source.data, name), bound.range, 1};
    cl_mem buffers[LAUNCH_MAX_ARGUMENTS] = {};
    set_plain_arguments(plain.kernel, &words, buffers);

    contender pair[] = {{run_bound, &bound, 0}, {run_plain, &plain, 0}};
    race(pair, 2);
    print_pair(name, pair);

    for (size_t i = 0; i < words.argument_count; i++)
        if (buffers[i])
            clReleaseMemObject(buffers[i]);
    clReleaseKernel(plain.kernel);
    bound_release(&bound);
    krt_kernel_release(kernel);
    launch_release(&words);
    krt_text_free(&source);
}

void measure_kernels(void)
{
    glob_t files;
    if (glob(BENCH_KERNEL_DIR "/*.cl", 0, NULL, &files) != 0)
        die("there are no kernels in " BENCH_KERNEL_DIR);
    puts("\n| Kernel | KRT | Plain OpenCL | Difference |\n|---|--:|--:|--:|");
    cl_command_queue queue = plain_queue(plain_context);
    for (size_t i = 0; i < files.gl_pathc; i++)
        measure_kernel_file(files.gl_pathv[i], queue);
    globfree(&files);
}

typedef struct simple_run {
    krt_kernel *kernel;
    krt_range range;
    krt_buffer *buffer;
} simple_run;

static bool run_simple(void *context)
{
    const simple_run *self = context;
    require_ok(krt_run(self->kernel, self->range, krt_buf(self->buffer)));
    return true;
}

void measure_awkward_ranges(void)
{
    static const char source[] =
        "size_t index(void) {"
        "    return (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);"
        "}"
        "kernel void light(global float *a) { a[index()] += 1; }"
        "kernel void heavy(global float *a) {"
        "    float x = a[index()];"
        "    for (int i = 0; i < 2000; i++) x = sin(x) + 0.5f;"
        "    a[index()] = x;"
        "}";
    const struct {
        const char *kernel;
        krt_range awkward, round;
    } cases[] = {
        {"light", krt_range1(10007), krt_range1(10240)},
        {"light", krt_range1(1000003), krt_range1(1000448)},
        {"light", krt_range1(9999998), krt_range1(10000384)},
        {"light", krt_range1(67108859), krt_range1(67108864)},
        {"light", krt_range2(4093, 4093), krt_range2(4096, 4096)},
        {"light", krt_range2(3, 1000003), krt_range2(3, 1000448)},
        {"light", krt_range3(251, 251, 251), krt_range3(256, 256, 256)},
        {"heavy", krt_range1(8191), krt_range1(8192)},
    };
    puts("\n| Kernel and range | KRT | At the nearest round size | Difference |\n|---|--:|--:|--:|");
    krt_buffer *buffer = make_buffer(sizeof(float) << 26);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        krt_kernel *kernel = make_kernel(source, cases[i].kernel);
        contender pair[] = {{run_simple, &(simple_run){kernel, cases[i].awkward, buffer}, 0},
                            {run_simple, &(simple_run){kernel, cases[i].round, buffer}, 0}};
        race(pair, 2);
        char label[NAME_MAX];
        int length = snprintf(label, sizeof label, "%s", cases[i].kernel);
        for (unsigned axis = 0; axis < cases[i].awkward.dimensions; axis++)
            length += snprintf(label + length, sizeof label - (size_t)length, "%s%zu", axis ? " x " : ", ",
                               cases[i].awkward.global[axis]);
        print_pair(label, pair);
        krt_kernel_release(kernel);
    }
    krt_buffer_release(buffer);
}

static simple_run small_run(void)
{
    return (simple_run){make_kernel(increment, "increment"), krt_range1(SMALL_ITEMS),
                        make_buffer(SMALL_ITEMS * sizeof(int))};
}

static bool run_as_job(void *context)
{
    const simple_run *self = context;
    krt_job *job;
    require_ok(krt_start(&job, self->kernel, self->range, krt_buf(self->buffer)));
    for (int i = 1; i < CHAIN_LINKS; i++)
        krt_then(job, self->kernel, self->range, krt_buf(self->buffer));
    require_ok(krt_wait(job));
    return true;
}

static bool run_as_passes(void *context)
{
    const simple_run *self = context;
    krt_passes passes = {.count = CHAIN_LINKS};
    require_ok(krt_repeat(&passes, self->kernel, self->range, krt_buf(self->buffer)));
    return true;
}

void measure_chain(void)
{
    simple_run ours = small_run();
    plain_launch plain = {plain_queue(plain_context), plain_kernel(plain_context, increment, "increment"), ours.range,
                          CHAIN_LINKS};
    cl_mem buffer = plain_buffer(plain_context, CL_MEM_READ_WRITE, SMALL_ITEMS * sizeof(int), NULL);
    CHECK(clSetKernelArg(plain.kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    contender all[] = {{run_as_job, &ours, 0}, {run_as_passes, &ours, 0}, {run_plain, &plain, 0}};
    race(all, 3);
    puts("\n| 1,000 small launches | KRT | Plain enqueues and one finish | Difference |\n|---|--:|--:|--:|");
    print_pair("as a job", (contender[]){all[0], all[2]});
    print_pair("as passes", all + 1);
}

static bool create_run_and_release(void *context)
{
    simple_run again = *(const simple_run *)context;
    again.kernel = make_kernel(increment, "increment");
    run_simple(&again);
    krt_kernel_release(again.kernel);
    return true;
}

void measure_creation(void)
{
    simple_run ours = small_run();
    krt_kernel_release(ours.kernel);
    contender alone[] = {{create_run_and_release, &ours, 0}};
    race(alone, 1);
    ours.kernel = make_kernel(increment, "increment");
    contender pair[] = {{create_run_and_release, &ours, 0}, {run_simple, &ours, 0}};
    race(pair, 2);
    printf("\nCreate, run and release: %s, or %s if no other handle is held. The run alone: %s\n",
           timing_format(pair[0].ms).text, timing_format(alone[0].ms).text, timing_format(pair[1].ms).text);
}
