/* profile.h: where the time of runs went, by thread and by kernel. */
#ifndef KRT_CORE_PROFILE_H
#define KRT_CORE_PROFILE_H

#include "arguments.h"
#include "trace.h"

extern atomic_bool wants_profiles;

static inline bool is_profiling(void)
{
    return atomic_load_explicit(&wants_profiles, memory_order_relaxed) || is_tracing();
}

/* This thread's last profile, zeroed. */
krt_profile *fresh_profile(void);

/* Adds `part` to both. */
void add_to_totals(instance *kernel, const krt_profile *part, krt_profile *profile);

/* Adds a run that began at `start` and has just ended to `profile`, to its kernel's totals and to the trace. */
void record_run(const bound_arguments *bound, uint64_t start, const krt_timings *timings, uint64_t build_ns,
                krt_profile *profile);

#endif
