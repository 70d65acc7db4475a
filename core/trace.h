/* trace.h: KRT_TRACE, in Chrome's trace format. The file is whole after each event, so it survives a crash. */
#ifndef KRT_CORE_TRACE_H
#define KRT_CORE_TRACE_H

#include "device.h"
#include "support/clock.h"

extern atomic_bool has_trace;

static inline bool is_tracing(void)
{
    return atomic_load_explicit(&has_trace, memory_order_relaxed);
}

/* The time, or 0 if there is no trace. */
static inline uint64_t trace_start(void)
{
    return is_tracing() ? krt_now_ns() : 0;
}

/* `pattern` lasts as long as the process. */
krt_status trace_open(const char *pattern);

/* An event on the calling thread. Does nothing if there is no trace. */
void trace_span(const char *category, const char *name, const krt_device *device, uint64_t start, uint64_t ns,
                uint64_t bytes);

#endif
