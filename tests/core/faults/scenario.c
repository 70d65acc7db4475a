#include "scenario.h"

#include "common.h"

#include <stdio.h>
#include <string.h>

#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        const krt_status status = (call);                                                                              \
        if (status != KRT_OK)                                                                                          \
            return status;                                                                                             \
    } while (0)

enum {
    COUNT = 64,
    LARGE_COUNT = 1 << 18,
};

typedef struct stage {
    char *explanation;
    krt_embedded *embedded;
    krt_program *programs[2];
    krt_kernel *bump;
    krt_kernel *embedded_bump;
    krt_kernel *in_c;
    krt_buffer *buffers[2];
    int data[COUNT];
} stage;

static const char *path;

void prepare_scenario(void)
{
    scratch_file("step.h", "#pragma once\n#define STEP ONE\n");
    path = scratch_file("bump.cl", "#include \"step.h\"\n"
                                   "kernel void bump(global int *data) { data[get_global_id(0)] += STEP; }\n");
}

static void bump_in_c(const krt_work *work)
{
    for (size_t i = work->begin[0]; i < work->end[0]; i++)
        ((int *)work->args[0].data)[i]++;
}

static krt_status ask(stage *self)
{
    krt_device *const *devices = NULL;
    krt_device *device = NULL;
    size_t count = 0;
    krt_range range;
    TRY(krt_best(&(krt_need){.alloc_bytes = 1}, &device));
    TRY(krt_devices(&devices, &count));
    TRY(krt_explain(NULL, &self->explanation));
    TRY(krt_device_query(device, 0x102B, 0, NULL, &count));
    return krt_device_range(device, krt_range1(COUNT), &range);
}

static krt_status build(stage *self)
{
    TRY(krt_build_ahead(NULL, BUMP_SOURCE, NULL));
    TRY(krt_kernel_create(NULL, BUMP_SOURCE, "bump", &self->bump));
    TRY(krt_program_load(NULL, path, "-DONE=1 -I .", &self->programs[0]));
    /* Only the cpu backend compiles ahead, and it takes long enough to be swept just once. */
    static const krt_embedded only_text = {.text = BUMP_SOURCE};
    if (krt_device_info(krt_kernel_device(self->bump))->kind == KRT_KIND_CPU)
        TRY(krt_embed(path, "-DONE=1", &self->embedded));
    TRY(krt_program_embedded(NULL, self->embedded ? self->embedded : &only_text, &self->programs[1]));
    TRY(krt_program_kernel(self->programs[1], "bump", &self->embedded_bump));
    return krt_kernel_create_with(&(krt_kernel_spec){.function = bump_in_c}, &self->in_c);
}

/* Adds 10 to each element of the data. */
static krt_status run(stage *self)
{
    const krt_range range = krt_range1(COUNT);
    const size_t bytes = sizeof self->data;
    TRY(krt_prepare(self->bump, range, krt_array(self->data, COUNT)));
    TRY(krt_run(self->bump, range, krt_array((const int *)self->data, COUNT)));
    TRY(krt_run(self->embedded_bump, range, krt_array(self->data, COUNT)));
    TRY(krt_repeat(&(krt_passes){.count = 2}, self->bump, range, krt_array(self->data, COUNT)));

    TRY(krt_buffer_create(NULL, bytes, self->data, &self->buffers[0]));
    TRY(krt_buffer_create(NULL, 2 * bytes, NULL, &self->buffers[1]));
    TRY(krt_run(self->in_c, range, krt_buf(self->buffers[0])));
    krt_job *job = NULL;
    TRY(krt_start(&job, self->bump, range, krt_buf(self->buffers[0])));
    krt_then(job, self->embedded_bump, range, krt_buf(self->buffers[0]));
    TRY(krt_wait(job));

    TRY(krt_buffer_fill(self->buffers[1], 0, 12, "abc", 3));
    TRY(krt_buffer_fill(self->buffers[1], 16, 16, "abcd", 4));
    TRY(krt_buffer_copy(self->buffers[1], 0, bytes, self->buffers[0], 0));
    TRY(krt_buffer_copy(self->buffers[1], 4, bytes, self->buffers[1], 0));
    TRY(krt_buffer_write(self->buffers[1], 0, 4, "abcd"));
    TRY(krt_repeat(&(krt_passes){.count = 3}, self->bump, range, krt_slice(self->buffers[1], 4, bytes)));
    krt_set_profiling(true);
    TRY(krt_run(self->bump, range, krt_slice(self->buffers[1], 4, bytes)));
    return krt_buffer_read(self->buffers[1], 4, bytes, self->data);
}

static krt_status play(stage *self)
{
    TRY(ask(self));
    TRY(build(self));
    return run(self);
}

static void require_all(const int *data, size_t count, int expected)
{
    for (size_t i = 0; i < count; i++) {
        if (data[i] != expected) {
            fprintf(stderr, "every call succeeded, and element %zu is %d instead of %d\n", i, data[i], expected);
            abort();
        }
    }
}

krt_status play_first_run(bool kernels_run)
{
    static int data[LARGE_COUNT];
    memset(data, 0, sizeof data);
    krt_kernel *bump = NULL;
    TRY(krt_kernel_create(NULL, BUMP_SOURCE, "bump", &bump));
    const krt_status status = krt_run(bump, krt_range1(LARGE_COUNT), krt_array(data, LARGE_COUNT));
    krt_kernel_release(bump);
    if (status == KRT_OK && kernels_run)
        require_all(data, LARGE_COUNT, 1);
    return status;
}

krt_status play_scenario(bool kernels_run)
{
    stage self = {};
    const krt_status status = play(&self);
    if (status == KRT_OK && kernels_run)
        require_all(self.data, COUNT, 10);
    krt_set_profiling(false);
    free(self.explanation);
    free(self.embedded);
    for (int i = 0; i < 2; i++) {
        krt_program_release(self.programs[i]);
        krt_buffer_release(self.buffers[i]);
    }
    krt_kernel_release(self.bump);
    krt_kernel_release(self.embedded_bump);
    krt_kernel_release(self.in_c);
    return status;
}
