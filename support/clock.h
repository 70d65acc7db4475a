/* clock.h: monotonic time. */
#ifndef KRT_SUPPORT_CLOCK_H
#define KRT_SUPPORT_CLOCK_H

#include <stdint.h>
#include <time.h>

#define KRT_NS_PER_MS UINT64_C(1000000)
#define KRT_NS_PER_SECOND UINT64_C(1000000000)

static inline uint64_t krt_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * KRT_NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static inline uint64_t krt_deadline_in_ms(uint64_t milliseconds)
{
    return krt_now_ns() + milliseconds * KRT_NS_PER_MS;
}

#endif
