/* lifetime.c: keeps callers out of drivers that cannot work: after fork, and while exit() takes them apart. */
#include "backends/opencl/host/host.h"
#include "support/clock.h"

#include <stdlib.h>

enum {
    EXIT_WAIT_MS = 3000
};

static atomic_bool forked;
static atomic_bool exiting;
static thread_local bool exiting_here;
static atomic_uint callers;

static void note_fork(void)
{
    forked = true;
}

krt_status ocl_watch_forks(void)
{
    static bool watching;
    if (!watching && pthread_atfork(NULL, NULL, note_fork) != 0)
        return ocl_no_memory("starting OpenCL");
    watching = true;
    return KRT_OK;
}

static void wait_for_callers(void)
{
    exiting_here = true;
    if (forked || atomic_exchange(&exiting, true))
        return;
    const uint64_t deadline = krt_deadline_in_ms(EXIT_WAIT_MS);
    while (callers && krt_now_ns() < deadline)
        nanosleep(&(struct timespec){.tv_nsec = KRT_NS_PER_MS}, NULL);
}

void ocl_delay_exit(void)
{
    (void)atexit(wait_for_callers);
}

bool ocl_try_enter(void)
{
    callers++;
    if (!forked && (!exiting || exiting_here))
        return true;
    callers--;
    return false;
}

krt_status ocl_enter(void)
{
    if (ocl_try_enter())
        return KRT_OK;
    if (forked)
        return ocl_host->fail(KRT_ERROR_DEVICE_UNAVAILABLE,
                              "OpenCL drivers do not work in a child of fork, and the parent had started them; call "
                              "exec after fork, first use KRT after the fork, or use the cpu backend");
    /* The process normally ends meanwhile. If an exit handler is waiting for this thread, the error frees it. */
    nanosleep(&(struct timespec){.tv_sec = EXIT_WAIT_MS / 1000 + 1}, NULL);
    return ocl_host->fail(KRT_ERROR_DEVICE_FAILED, "the process is exiting; finish all runs before it calls exit");
}

void ocl_leave(void)
{
    callers--;
}
