/* passes.c: the same runs many times, as one chain where the device allows. */
#include "buffer.h"
#include "chain.h"
#include "errors.h"
#include "profile.h"
#include "settings.h"
#include "staging.h"
#include "support/clock.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A chain is waited for about this often, to report progress and to keep a cancel prompt. */
#define WINDOW_NS (10 * KRT_NS_PER_MS)

typedef struct repetition {
    krt_passes *passes;
    krt_step *steps; /* Copies, whose arguments are in `args`. One block holds all of the lists. */
    size_t step_count;
    krt_arg *args;
    size_t arg_count;
    krt_device *device; /* That of every step, or NULL. */
    staged_array *arrays;
    size_t array_count;
    buffer_use *uses;
    bound_arguments **bound; /* For each step, in even and in odd passes. One is NULL if it differs in each pass. */
    krt_profile *profile;
    krt_profile copies; /* Of the staged arrays. They count toward the first step's kernel. */
} repetition;

/* `args` has room for the step's. */
static krt_step step_in_pass(const krt_passes *passes, const krt_step *step, uint64_t pass, krt_arg *args)
{
    for (size_t i = 0; i < step->count; i++) {
        args[i] = step->args[i].kind == KRT_ARG_PASS ? krt_ulong_(pass) : step->args[i];
        for (int side = 0; side < 2 && pass % 2 && is_buffer(&args[i]); side++)
            if (step->args[i].data.buffer == passes->swap[side])
                args[i].data.buffer = passes->swap[!side];
    }
    return (krt_step){step->kernel, step->range, args, step->count};
}

static krt_status check_swap(const krt_passes *passes, const krt_arg *args, size_t count)
{
    krt_buffer *const *swap = passes->swap;
    if (!swap[0] && !swap[1])
        return KRT_OK;
    if (!swap[0] || !swap[1] || swap[0] == swap[1])
        return fail(KRT_ERROR_INVALID_ARGUMENT, "krt_passes.swap does not hold two buffers; give two, or none");
    if (swap[0]->bytes != swap[1]->bytes)
        return fail(KRT_ERROR_INVALID_ARGUMENT,
                    "krt_passes.swap holds buffers of %zu and %zu bytes, which cannot trade places; make them equal",
                    swap[0]->bytes, swap[1]->bytes);
    for (size_t i = 0; i < count; i++)
        if (is_buffer(&args[i]) && (args[i].data.buffer == swap[0] || args[i].data.buffer == swap[1]))
            return KRT_OK;
    return fail(KRT_ERROR_INVALID_ARGUMENT,
                "neither buffer of krt_passes.swap is among the arguments; pass them with krt_buf");
}

/* The last pass has the largest number, and a swap changes nothing that is checked. */
static krt_status check_steps(repetition *self)
{
    const uint64_t last = self->passes->count ? self->passes->count - 1 : 0;
    bool is_on_one_device = true;
    krt_status status = check_swap(self->passes, self->args, self->arg_count);
    for (size_t i = 0; i < self->step_count && status == KRT_OK; i++) {
        krt_arg args[self->steps[i].count + 1];
        const krt_step step = step_in_pass(self->passes, &self->steps[i], last, args);
        krt_device *device = NULL;
        status = check_step(&step, &device);
        if (!self->device)
            self->device = device;
        is_on_one_device &= !device || (device == self->device && device == krt_kernel_device(step.kernel));
    }
    if (!is_on_one_device)
        self->device = NULL;
    return status;
}

static krt_status copy_steps(repetition *self, const krt_step *steps)
{
    size_t binding_bytes = 0;
    for (size_t i = 0; i < self->step_count; i++) {
        if (!steps[i].kernel || (!steps[i].args && steps[i].count))
            return fail(KRT_ERROR_INVALID_ARGUMENT, "step %zu: `%s` is NULL; pass a valid one", i + 1,
                        steps[i].kernel ? "args" : "kernel");
        if (steps[i].count > KRT_MAX_PARAMS)
            return refuse_too_many_arguments(steps[i].count);
        self->arg_count += steps[i].count;
        binding_bytes += 2 * binding_room(&steps[i]);
    }
    /* The swap may name one buffer that no argument does. */
    self->steps = calloc(1, self->step_count * (sizeof *self->steps + 2 * sizeof(bound_arguments *)) + binding_bytes +
                                sizeof *self->uses +
                                self->arg_count * (sizeof *self->args + sizeof *self->arrays + sizeof *self->uses));
    if (!self->steps)
        return fail_no_memory();
    self->args = (krt_arg *)(self->steps + self->step_count);
    self->arrays = (staged_array *)(self->args + self->arg_count);
    self->uses = (buffer_use *)(self->arrays + self->arg_count);
    self->bound = (bound_arguments **)(self->uses + self->arg_count + 1);
    krt_arg *args = self->args;
    for (size_t i = 0; i < self->step_count; i++) {
        self->steps[i] = (krt_step){steps[i].kernel, steps[i].range, args, steps[i].count};
        for (size_t j = 0; j < steps[i].count; j++)
            *args++ = steps[i].args[j];
    }
    return KRT_OK;
}

/* Arrays that do not fit stay in the host, and each run then finds a device for them. */
static krt_status stage(repetition *self)
{
    if (!self->device || settings.check || self->passes->count == 0)
        return KRT_OK;
    bool pays = !self->device->info.host_memory || self->device->ops->wait;
    size_t count = 0;
    krt_arg *arg = self->args;
    for (const krt_step *step = self->steps; step < self->steps + self->step_count; step++) {
        for (size_t i = 0; i < step->count; i++, arg++) {
            if (!is_host_array(arg) || arg->size * arg->extra == 0)
                continue;
            const bool is_const = arg->kind == KRT_ARG_CONST_ARRAY;
            self->arrays[count++] = (staged_array){.arg = arg,
                                                   .host = (char *)arg->data.host,
                                                   .bytes = arg->size * arg->extra,
                                                   .is_read = arg->kind != KRT_ARG_OUT,
                                                   .is_written = !is_const && writes_argument(step, i)};
            /* Each run would get a copy of its own. */
            pays |= is_const && step->kernel->current->origin && writes_argument(step, i);
        }
    }
    const krt_status status = pays ? stage_arrays(self->device, self->arrays, count, &self->copies) : KRT_OK;
    self->array_count = pays && status == KRT_OK ? count : 0;
    const bool may_go_elsewhere =
        status == KRT_ERROR_LIMIT || status == KRT_ERROR_OUT_OF_DEVICE_MEMORY || status == KRT_ERROR_DEVICE_UNAVAILABLE;
    return may_go_elsewhere ? KRT_OK : status;
}

static void bind_steps(const repetition *self)
{
    char *room = (char *)(self->bound + 2 * self->step_count);
    for (size_t i = 0; i < 2 * self->step_count; i++) {
        const krt_step *step = &self->steps[i / 2];
        bool is_numbered = false;
        for (size_t j = 0; j < step->count; j++)
            is_numbered |= step->args[j].kind == KRT_ARG_PASS;
        krt_arg args[step->count + 1];
        const krt_step in_pass = step_in_pass(self->passes, step, i % 2, args);
        self->bound[i] = is_numbered ? NULL : bind_ahead(&in_pass, room);
        room += binding_room(step);
    }
}

static krt_status run_pass(const repetition *self, chain *links, uint64_t pass)
{
    krt_status status = KRT_OK;
    for (size_t i = 0; i < self->step_count && status == KRT_OK; i++) {
        krt_arg args[self->steps[i].count + 1];
        const krt_step step = step_in_pass(self->passes, &self->steps[i], pass, args);
        status = chain_run(links, &step, self->bound[2 * i + pass % 2], self->profile);
    }
    return status;
}

static void report(krt_passes *passes, uint64_t done)
{
    passes->result = passes->swap[done % 2];
    __atomic_store_n(&passes->done, done, __ATOMIC_RELEASE);
}

static krt_status run_passes(const repetition *self, chain *links)
{
    krt_passes *passes = self->passes;
    uint64_t pass = 0;
    for (uint64_t window = 1; pass < passes->count;) {
        const uint64_t first = pass;
        const uint64_t start = links->device ? krt_now_ns() : 0;
        krt_status status = KRT_OK;
        while (pass < passes->count && pass - first < window && status == KRT_OK &&
               !__atomic_load_n(&passes->cancelled_, __ATOMIC_RELAXED))
            status = run_pass(self, links, pass++);
        if (status == KRT_OK)
            status = chain_wait(links);
        if (status != KRT_OK)
            return status;
        if (pass == first)
            break;
        report(passes, pass);
        /* Passes may get slower as they go, so the window grows only by steps. */
        const uint64_t fitting = links->device ? window * WINDOW_NS / (krt_now_ns() - start + 1) + 1 : 1;
        window = fitting < 16 * window ? fitting : 16 * window;
    }
    return KRT_OK;
}

static krt_status run_in_turn(const repetition *self)
{
    turn place = {.uses = self->uses};
    bool is_chain = self->device != NULL;
    for (size_t i = 0; i < self->step_count; i++) {
        place.count = add_uses(self->uses, place.count, &self->steps[i]);
        is_chain &= chain_device(&self->steps[i]) == self->device;
    }
    for (int side = 0; side < 2 && self->passes->swap[side]; side++)
        place.count = add_use(self->uses, place.count, self->passes->swap[side], true);

    chain links = {};
    turn_take(&place);
    if (is_chain) {
        bind_steps(self);
        chain_open(&links, self->device, self->uses, place.count);
    }
    const krt_status status = chain_close(&links, run_passes(self, &links));
    turn_leave(&place);
    return status;
}

krt_status krt_repeat_steps(krt_passes *passes, const krt_step *steps, size_t count)
{
    if (!passes || (!steps && count))
        return fail_null(passes ? "steps" : "passes");
    report(passes, 0);
    repetition self = {.passes = passes, .step_count = count, .profile = is_profiling() ? fresh_profile() : NULL};
    krt_status status = copy_steps(&self, steps);
    if (status == KRT_OK)
        status = check_steps(&self);
    if (status == KRT_OK)
        status = stage(&self);
    if (status == KRT_OK)
        status = run_in_turn(&self);
    if (status == KRT_OK && passes->done > 0)
        status = collect_arrays(self.arrays, self.array_count, &self.copies);
    if (self.profile && self.array_count > 0)
        add_to_totals(steps->kernel->current, &self.copies, self.profile);
    release_arrays(self.arrays, self.array_count);
    free(self.steps);

    /* The cancel is used up, so the same krt_passes can go on. */
    __atomic_store_n(&passes->cancelled_, false, __ATOMIC_RELAXED);
    if (status == KRT_OK && passes->done < passes->count)
        return fail(KRT_ERROR_CANCELLED, "krt_cancel stopped the passes after %" PRIu64 " of %" PRIu64, passes->done,
                    passes->count);
    return status;
}

krt_status krt_repeatv(krt_passes *passes, krt_kernel *kernel, krt_range range, const krt_arg *args, size_t count)
{
    return krt_repeat_steps(passes, &(krt_step){kernel, range, args, count}, 1);
}

uint64_t krt_progress(const krt_passes *passes)
{
    return passes ? __atomic_load_n(&passes->done, __ATOMIC_ACQUIRE) : 0;
}

void krt_cancel(krt_passes *passes)
{
    if (passes)
        __atomic_store_n(&passes->cancelled_, true, __ATOMIC_RELAXED);
}
