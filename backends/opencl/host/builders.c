/*
 * builders.c: child processes that compile side by side, since NVIDIA's driver builds one program at a time.
 *
 * A builder takes as long to start as several small builds do, so one is started only for a queue.
 */
#include "backends/opencl/host/report.h"

#include <stdlib.h>
#include <string.h>

enum {
    QUEUE_WORTH_A_BUILDER = 4,
    MAX_STARTING = 3, /* The kernel's driver opens contexts in turn, so with more the first is only ready later. */
    START_MS = 30000,
    BUILD_MS = 3600000,
};

static void stop(ocl_builder *builder)
{
    krt_child_stop(&builder->process, 0, NULL);
}

static bool start(const ocl_device *device, ocl_builder *builder)
{
    char *program = ocl_probe_program();
    const krt_info *info = &device->facts->info;
    const char *const argv[] = {program, "build", ocl_reported(OCL_TAG_LOADER), info->name, info->driver_version, NULL};
    const bool started = program && krt_child_start(&builder->process, argv, NULL) == 0;
    free(program);
    char greeting = 0;
    const bool ready = started && krt_child_receive(&builder->process, &greeting, 1, krt_deadline_in_ms(START_MS)) == 0;
    if (started && !ready)
        stop(builder);
    ocl_host->log(KRT_LOG_INFO, "%s a process to build for %s", ready ? "started" : "could not start", info->name);
    return ready;
}

static ocl_builder *find_free(ocl_builders *builders, bool running)
{
    const unsigned spare_processors = ocl_processors() - 1;
    for (unsigned i = 0; i < OCL_MAX_BUILDERS && i < spare_processors; i++)
        if (!builders->all[i].is_busy && builders->all[i].is_running == running)
            return &builders->all[i];
    return NULL;
}

/* Lets go of the lock meanwhile. A failure is final: a GPU in exclusive mode will refuse every builder. */
static ocl_builder *start_another(ocl_device *device)
{
    ocl_builders *builders = &device->builders;
    const bool wanted =
        !builders->broken && builders->waiting >= QUEUE_WORTH_A_BUILDER && builders->starting < MAX_STARTING;
    ocl_builder *builder = wanted ? find_free(builders, false) : NULL;
    if (!builder)
        return NULL;
    builder->is_busy = true;
    builders->starting++;
    builders->waiting--;
    pthread_mutex_unlock(&device->lock);
    const bool ready = start(device, builder);
    pthread_mutex_lock(&device->lock);
    builders->waiting++;
    builders->starting--;
    builders->broken |= !ready;
    builder->is_running = builder->is_busy = ready;
    pthread_cond_broadcast(&builders->changed);
    return ready ? builder : NULL;
}

ocl_builder *ocl_take_compiler(ocl_device *device)
{
    ocl_builders *builders = &device->builders;
    ocl_builder *builder = NULL;
    pthread_mutex_lock(&device->lock);
    builders->waiting++;
    while (builders->compiling_here && !(builder = find_free(builders, true)) && !(builder = start_another(device)))
        if (builders->compiling_here && !find_free(builders, true))
            pthread_cond_wait(&builders->changed, &device->lock);
    builders->waiting--;
    *(builder ? &builder->is_busy : &builders->compiling_here) = true;
    pthread_mutex_unlock(&device->lock);
    return builder;
}

void ocl_return_compiler(ocl_device *device, ocl_builder *builder)
{
    pthread_mutex_lock(&device->lock);
    if (builder) {
        builder->is_busy = false;
        builder->is_running = !builder->has_failed;
        builder->has_failed = false;
        builder->idle_since = krt_now_ns();
        ocl_sweep_later(device);
    } else {
        device->builders.compiling_here = false;
    }
    pthread_cond_broadcast(&device->builders.changed);
    pthread_mutex_unlock(&device->lock);
}

static bool send_text(const krt_child *process, const char *text, uint64_t deadline)
{
    const uint64_t bytes = strlen(text);
    return !krt_child_send(process, &bytes, sizeof bytes, deadline) && !krt_child_send(process, text, bytes, deadline);
}

bool ocl_compile_in_builder(ocl_builder *builder, const char *text, const char *options, krt_text *binary)
{
    const krt_child *process = &builder->process;
    const uint64_t deadline = krt_deadline_in_ms(BUILD_MS);
    uint64_t bytes = 0;
    char *room = NULL;
    builder->has_failed = !send_text(process, options, deadline) || !send_text(process, text, deadline) ||
                          krt_child_receive(process, &bytes, sizeof bytes, deadline) ||
                          !(room = krt_text_reserve(binary, bytes)) ||
                          krt_child_receive(process, room, bytes, deadline);
    if (builder->has_failed)
        stop(builder);
    else
        krt_text_set_length(binary, bytes);
    return binary->length > 0;
}

bool ocl_stop_idle_builders(ocl_device *device, uint64_t moment)
{
    bool any = false;
    pthread_mutex_lock(&device->lock);
    for (ocl_builder *each = device->builders.all; each < device->builders.all + OCL_MAX_BUILDERS; each++) {
        if (!each->is_running || each->is_busy || each->idle_since > moment)
            continue;
        any = each->is_busy = true;
        /* Closing a context takes a tenth of a second, which runs must not wait for. */
        pthread_mutex_unlock(&device->lock);
        stop(each);
        pthread_mutex_lock(&device->lock);
        each->is_running = each->is_busy = false;
    }
    pthread_mutex_unlock(&device->lock);
    return any;
}
