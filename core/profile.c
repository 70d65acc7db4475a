#include "profile.h"

#include <string.h>

atomic_bool wants_profiles;

static thread_local krt_profile last_profile;

void krt_set_profiling(bool on)
{
    wants_profiles = on;
}

krt_profile *fresh_profile(void)
{
    last_profile = (krt_profile){};
    return &last_profile;
}

krt_profile krt_last_profile(void)
{
    return last_profile;
}

static void add(krt_profile *sum, const krt_profile *part)
{
    sum->runs += part->runs;
    sum->build_ns += part->build_ns;
    sum->copy_in_ns += part->copy_in_ns;
    sum->run_ns += part->run_ns;
    sum->copy_out_ns += part->copy_out_ns;
    sum->copy_in_bytes += part->copy_in_bytes;
    sum->copy_out_bytes += part->copy_out_bytes;
}

void add_to_totals(instance *kernel, const krt_profile *part, krt_profile *profile)
{
    add(profile, part);
    state_lock();
    add(&kernel->totals, part);
    state_unlock();
}

/* Backends give only durations, so the stages are laid end to end. */
static void trace_run(const instance *kernel, uint64_t start, uint64_t build_ns, const krt_profile *run)
{
    const struct {
        const char *category;
        const char *name;
        uint64_t ns;
        uint64_t bytes;
    } stages[] = {
        {"build", "build", build_ns, 0},
        {"copy", "copy in", run->copy_in_bytes ? run->copy_in_ns : 0, run->copy_in_bytes},
        {"run", kernel->name, run->run_ns, 0},
        {"copy", "copy out", run->copy_out_bytes ? run->copy_out_ns : 0, run->copy_out_bytes},
    };
    for (size_t i = 0; i < sizeof stages / sizeof *stages; start += stages[i++].ns)
        if (stages[i].ns > 0)
            trace_span(stages[i].category, stages[i].name, kernel->device, start, stages[i].ns, stages[i].bytes);
}

void record_run(const bound_arguments *bound, uint64_t start, const krt_timings *timings, uint64_t build_ns,
                krt_profile *profile)
{
    const uint64_t elapsed = krt_now_ns() - start;
    const uint64_t others = timings->build + timings->copy_in + timings->copy_out;
    const uint64_t rest = elapsed > others ? elapsed - others : 1;
    krt_profile run = {
        .runs = 1,
        .build_ns = build_ns + timings->build,
        .copy_in_ns = timings->copy_in,
        .run_ns = timings->run ? timings->run : rest,
        .copy_out_ns = timings->copy_out,
    };
    for (size_t i = 0; i < bound->launch.memory_count && !bound->kernel->device->info.host_memory; i++) {
        run.copy_in_bytes += bound->memories[i].copy_in ? bound->memories[i].bytes : 0;
        run.copy_out_bytes += bound->memories[i].copy_out ? bound->memories[i].bytes : 0;
    }
    add_to_totals(bound->kernel, &run, profile);
    if (is_tracing())
        trace_run(bound->kernel, start, timings->build, &run);
}

krt_profile krt_kernel_profile(const krt_kernel *kernel, const krt_device *device)
{
    krt_profile sum = {};
    if (!kernel)
        return sum;
    state_lock();
    for (build *on = kernel->unit ? kernel->unit->builds : NULL; on; on = on->next)
        for (const instance *each = on->instances; each; each = each->next)
            if ((!device || each->device == device) && strcmp(each->name, kernel->name) == 0)
                add(&sum, &each->totals);
    if (kernel->function && (!device || kernel->function->device == device))
        add(&sum, &kernel->function->totals);
    state_unlock();
    return sum;
}
