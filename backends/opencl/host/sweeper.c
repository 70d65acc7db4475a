/* sweeper.c: gives idle device memory and builders back, so that other libraries and programs can have the GPU. */
#include "backends/opencl/host/host.h"
#include "support/thread.h"

enum {
    IDLE_SECONDS = 2
};

static bool sweep(ocl_device *device, uint64_t moment)
{
    if (!ocl_try_enter())
        return false;
    /* So that a caller who finds nothing idle knows that the memory is free. */
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&one_at_a_time);
    const bool freed = ocl_free_idle_blocks(device, moment);
    const bool stopped = ocl_stop_idle_builders(device, moment);
    pthread_mutex_unlock(&one_at_a_time);
    ocl_leave();
    return freed || stopped;
}

bool ocl_sweep_now(ocl_device *device)
{
    return sweep(device, UINT64_MAX);
}

static bool is_still_needed(ocl_device *device)
{
    pthread_mutex_lock(&device->lock);
    bool needed = device->idle_blocks != NULL;
    for (size_t i = 0; i < OCL_MAX_BUILDERS; i++)
        needed |= device->builders.all[i].is_running;
    device->has_sweeper = needed;
    pthread_mutex_unlock(&device->lock);
    return needed;
}

static void *keep_sweeping(void *device)
{
    pthread_setname_np(pthread_self(), "krt-sweeper");
    do {
        const uint64_t start = krt_now_ns();
        nanosleep(&(struct timespec){.tv_sec = IDLE_SECONDS}, NULL);
        sweep(device, start);
    } while (is_still_needed(device));
    return NULL;
}

bool ocl_sweep_later(ocl_device *device)
{
    pthread_t thread;
    if (!device->has_sweeper && krt_thread_start(&thread, 0, keep_sweeping, device) == 0) {
        pthread_detach(thread);
        device->has_sweeper = true;
    }
    return device->has_sweeper;
}
