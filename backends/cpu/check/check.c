/*
 * check.c: builds a kernel again with checks, and runs it.
 *
 * One thread runs every work-item in order, so the same fault is reported every time.
 */
#include "check.h"

#include "cells.h"
#include "float_mode.h"
#include "run.h"
#include "support/hash.h"
#include "support/thread.h"

#include <dlfcn.h>
#include <stdlib.h>

/* For one work-item, and the backend's own frames. */
#define STACK_BYTES (4 * KRT_CPU_MAX_PRIVATE_BYTES)

typedef struct checked_kernel {
    krt_source source;
    char *options;
    void *program;
    void *kernel;
} checked_kernel;

void cpu_release_checked(checked_kernel *checked)
{
    if (!checked)
        return;
    if (checked->kernel)
        cpu_release_kernel(NULL, checked->kernel);
    if (checked->program)
        cpu_release_program(NULL, checked->program);
    free(checked->options);
    free(checked);
}

static krt_status build_checked(cpu_kernel *plain)
{
    const krt_source *source = plain->program->source;
    checked_kernel *checked = calloc(1, sizeof *checked);
    if (!checked ||
        !(checked->options = krt_format("%s%s" CHECK_OPTION, source->options, *source->options ? " " : ""))) {
        free(checked);
        cpu_out_of_memory("a checked kernel");
        return KRT_ERROR_OUT_OF_MEMORY;
    }
    checked->source = *source;
    checked->source.options = checked->options;
    checked->source.key = krt_hash_string(source->key, CHECK_OPTION);
    checked->source.binary_count = 0;

    krt_built built = {};
    krt_signature signature;
    krt_status status = cpu_build(NULL, &checked->source, &built);
    checked->program = built.program;
    if (status == KRT_OK)
        status = cpu_create_kernel(NULL, built.program, plain->name, &checked->kernel, &signature);
    if (status == KRT_OK)
        plain->checked = checked;
    else
        cpu_release_checked(checked);
    return status;
}

static void run_box(check_run *run, const krt_cpu_box *box)
{
    for (int i = 0; i < 2; i++) {
        check_clock *clock = &run->state->clocks[i];
        clock->group = clock->phase += run->group ? run->state->group_items : 1;
        if (clock->group > CELL_MAX_STAMP / 2)
            stop_run(run, KRT_ERROR_LIMIT,
                     "the checker follows at most 2^39 work-items times barriers; check a smaller run");
    }
    if (run->group_starts)
        run->group_starts[run->group] = run->state->clocks[CHECK_GLOBAL].group;
    run->code->forms[0].entry(&run->range, run->arguments, run->scratch, box);
    if (run->has_early_read)
        report_early_read(run);
}

static void run_range(check_run *run)
{
    const uint64_t *global = run->range.global, *groups = run->range.groups;
    if (!run->group_starts) {
        run_box(run, &(krt_cpu_box){.end = {global[0], global[1], global[2]}});
        return;
    }
    for (uint64_t z = 0; z < groups[2]; z++)
        for (uint64_t y = 0; y < groups[1]; y++)
            for (uint64_t x = 0; x < groups[0]; x++, run->group++)
                run_box(run, &(krt_cpu_box){{x, y, z}, {x + 1, y + 1, z + 1}});
}

static void *run_until_fault(void *context)
{
    check_run *run = context;
    const float_mode callers = float_mode_get();
    float_mode_set(run->kernel->program->flushes_denormals ? FLOAT_MODE_NO_DENORMALS : FLOAT_MODE_DEFAULT);
    connect_printing(run);
    if (setjmp(run->stop) == 0) {
        run_range(run);
        require_outputs_written(run);
    }
    float_mode_set(callers);
    return NULL;
}

static bool has_enough_stack(void)
{
    static thread_local void *bottom;
    static thread_local size_t bytes;
    pthread_attr_t attributes;
    if (!bottom && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &bytes);
        pthread_attr_destroy(&attributes);
    }
    const uintptr_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)bottom;
    return left >= STACK_BYTES && left <= bytes;
}

/* A fault leaves by a jump, which sanitizers can follow only on a thread's own stack. */
static krt_status run_on_enough_stack(check_run *run)
{
    pthread_t thread;
    if (has_enough_stack())
        run_until_fault(run);
    else if (krt_thread_start(&thread, 2 * STACK_BYTES, run_until_fault, run) != 0 || pthread_join(thread, NULL) != 0)
        return cpu_out_of_memory("the checker's thread");
    if (run->status == KRT_OK)
        return KRT_OK;
    return run->message.failed ? cpu_out_of_memory("the checker's report")
                               : cpu.host->fail(run->status, "%s", krt_text_string(&run->message));
}

static uint64_t volume(const uint64_t size[3])
{
    return size[0] * size[1] * size[2];
}

static krt_status prepare_run(check_run *run)
{
    const uint64_t *global = run->range.global;
    if (global[0] > CELL_MAX_STAMP / 2 / global[1] / global[2])
        return cpu.host->fail(KRT_ERROR_LIMIT, "the checker follows at most 2^39 work-items; check a smaller run");
    run->state = dlsym(run->code->library, CHECK_STATE_SYMBOL);
    run->objects = dlsym(run->code->library, CHECK_OBJECTS_SYMBOL);
    run->table = dlsym(run->code->library, CHECK_TABLE_SYMBOL);
    run->variables = (const check_variable *)(run->table + 1);
    run->sites = (const check_site *)(run->variables + run->table->variable_count);
    *run->state = (check_state){.group_items = volume(run->range.local),
                                .run = run,
                                .track = track_access,
                                .refuse_access = report_access,
                                .refuse_subscript = report_subscript,
                                .refuse_stop = report_stop};
    if (run->code->forms[0].layout.counts_groups &&
        !(run->group_starts = malloc(volume(run->range.groups) * sizeof *run->group_starts)))
        return cpu_out_of_memory("a checked run");
    const cpu_workspace *workspace;
    const krt_status status =
        cpu_find_workspace(krt_cpu_scratch_bytes(&run->code->forms[0].layout, run->state->group_items), &workspace);
    if (status != KRT_OK)
        return status;
    run->scratch = workspace->scratch;
    return bind_objects(run);
}

static krt_status run_checked(const cpu_kernel *kernel, const cpu_variant *code, const krt_launch *launch)
{
    check_run *run = calloc(1, sizeof *run);
    if (!run)
        return cpu_out_of_memory("a checked run");
    run->kernel = kernel;
    run->code = code;
    run->launch = launch;
    cpu_describe_range(kernel, &launch->range, &run->range);
    krt_status status = prepare_run(run);
    if (status == KRT_OK)
        status = run_on_enough_stack(run);
    release_objects(run);
    krt_text_free(&run->message);
    free(run->group_starts);
    free(run);
    return status;
}

krt_status cpu_check(void *device, void *kernel, const krt_launch *launch, krt_completion *done)
{
    (void)device;
    cpu_kernel *plain = kernel;
    cpu_variant *code = NULL;
    uint64_t code_ns = 0;
    /* The guards keep their state in the kernel's library, so its runs take turns. */
    cpu_take_turn(&plain->check_turn);
    const uint64_t start = krt_now_ns();
    krt_status status = plain->checked ? KRT_OK : build_checked(plain);
    if (status == KRT_OK)
        status = cpu_find_variant(plain->checked->kernel, (krt_cpu_variant){.lanes = 1}, &code, &code_ns);
    const uint64_t built = krt_now_ns();
    if (status == KRT_OK)
        status = run_checked(plain, code, launch);
    cpu_end_turn(&plain->check_turn);
    done->timings.build = code_ns ? built - start : 0;
    done->timings.run = krt_now_ns() - built;
    return status;
}
