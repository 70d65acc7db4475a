/* launch.c: puts a kernel's memory on the device, runs it, and brings the results back only if it ran. */
#include "backends/opencl/host/program.h"
#include "backends/opencl/host/work.h"
#include "backends/pocl/preconditions.h"
#include "support/clock.h"

#include <stdio.h>
#include <string.h>

enum {
    GOOD_GROUP_ITEMS = 256
};

typedef enum stage {
    PLACING,
    ENQUEUEING,
    RUNNING,
    COLLECTING,
} stage;

typedef struct placed {
    cl_mem handle;
    bool is_copy;
} placed;

typedef struct run {
    ocl_work work;
    ocl_kernel *kernel;
    const krt_launch *launch;
    stage stage; /* Stays where the first failure was. */
    uint64_t lap_start;
    placed memories[KRT_MAX_PARAMS];
} run;

static placed place_array(run *job, const krt_memory *memory)
{
    ocl_work *work = &job->work;
    if (work->device->facts->info.host_memory && (uintptr_t)memory->host % job->kernel->program->alignment == 0)
        return (placed){ocl_work_wrap(work, memory->host, memory->bytes, memory->written), false};
    cl_mem copy = ocl_work_scratch(work, memory->bytes);
    if (memory->copy_in)
        ocl_work_upload(work, copy, 0, memory->bytes, memory->host);
    return (placed){copy, true};
}

static placed place_slice(run *job, const krt_memory *memory)
{
    ocl_work *work = &job->work;
    const ocl_buffer *buffer = memory->buffer;
    if (memory->bytes == buffer->bytes)
        return (placed){buffer->handle, false};
    if (memory->offset % work->device->facts->alignment == 0)
        return (placed){ocl_work_part(work, buffer->handle, memory->offset, memory->bytes), false};
    cl_mem copy = ocl_work_scratch(work, memory->bytes);
    ocl_work_copy(work, copy, 0, memory->bytes, buffer->handle, memory->offset);
    return (placed){copy, true};
}

static void place_memories(run *job)
{
    for (size_t i = 0; i < job->launch->memory_count; i++) {
        const krt_memory *memory = &job->launch->memories[i];
        if (memory->bytes == 0)
            job->memories[i] = (placed){NULL, false};
        else
            job->memories[i] = memory->buffer ? place_slice(job, memory) : place_array(job, memory);
    }
}

static void collect_results(run *job)
{
    for (size_t i = 0; i < job->launch->memory_count; i++) {
        const krt_memory *memory = &job->launch->memories[i];
        const ocl_buffer *buffer = memory->buffer;
        cl_mem copy = job->memories[i].handle;
        if (job->memories[i].is_copy && buffer && memory->written)
            ocl_work_copy(&job->work, buffer->handle, memory->offset, memory->bytes, copy, 0);
        else if (job->memories[i].is_copy && !buffer && memory->copy_out)
            ocl_work_download(&job->work, copy, 0, memory->bytes, memory->host);
    }
}

static cl_int set_argument(const run *job, cl_uint index)
{
    const krt_binding *binding = &job->launch->bindings[index];
    cl_kernel kernel = job->kernel->handle;
    if (binding->kind == KRT_BIND_MEMORY)
        return cl.clSetKernelArg(kernel, index, sizeof(cl_mem), (const void *)&job->memories[binding->memory].handle);
    return cl.clSetKernelArg(kernel, index, binding->bytes, binding->kind == KRT_BIND_VALUE ? binding->value : NULL);
}

/* NULL leaves it to a CPU driver, which knows its own vector width and threads. */
static const size_t *local_size(const run *job, size_t local[3])
{
    const krt_range *range = &job->launch->range;
    const krt_info *info = &job->work.device->facts->info;
    if (range->local[0])
        return range->local;
    if (info->kind == KRT_KIND_CPU)
        return NULL;
    const size_t allowed = job->kernel->max_group_items;
    ocl_host->choose_local(range->global, info->max_local, allowed < GOOD_GROUP_ITEMS ? allowed : GOOD_GROUP_ITEMS,
                           job->kernel->group_multiple, local);
    return local;
}

static void enqueue_kernel(run *job)
{
    ocl_work *work = &job->work;
    const krt_range *range = &job->launch->range;
    size_t chosen[3] = {0};
    const size_t *local = local_size(job, chosen);
    pthread_mutex_lock(&job->kernel->lock);
    for (cl_uint i = 0; i < job->launch->binding_count && !work->code; i++)
        work->code = set_argument(job, i);
    if (!work->code)
        work->code = cl.clEnqueueNDRangeKernel(work->queue->handle, job->kernel->handle, range->dimensions,
                                               range->offset, range->global, local, 0, NULL, ocl_work_next_event(work));
    pthread_mutex_unlock(&job->kernel->lock);
}

/* pocl compiles a kernel again for each new shape of range, and aborts or skips the kernel if that fails. */
static krt_status check_pocl(ocl_kernel *kernel, const krt_range *range)
{
    pocl_problem problem;
    pthread_mutex_lock(&kernel->lock);
    const bool ready =
        memcmp(&kernel->last_range, range, offsetof(krt_range, dimensions)) == 0 || pocl_can_compile(&problem);
    if (ready)
        kernel->last_range = *range;
    pthread_mutex_unlock(&kernel->lock);
    return ready ? KRT_OK : ocl_host->fail(KRT_ERROR_DEVICE_UNAVAILABLE, "%s; %s", problem.reason, problem.fix);
}

static void note_fault(ocl_device *device, const char *kernel)
{
    pthread_mutex_lock(&device->lock);
    if (*kernel || *device->faulted_kernel)
        snprintf(device->faulted_kernel, sizeof device->faulted_kernel, "%s", kernel);
    pthread_mutex_unlock(&device->lock);
}

static krt_status explain_failure(const run *job)
{
    ocl_device *device = job->work.device;
    const char *name = device->facts->info.name;
    const cl_int code = job->work.code;
    uint64_t bytes = 0;
    bool wrote_in_place = false;
    for (size_t i = 0; i < job->launch->memory_count; i++) {
        bytes += job->launch->memories[i].bytes;
        wrote_in_place |= job->stage >= RUNNING && job->launch->memories[i].written && !job->memories[i].is_copy;
    }
    if (job->stage == PLACING && ocl_is_full(device, code))
        return ocl_device_full(device, bytes, code);
    if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE) {
        const krt_status status = ocl_device_full(device, bytes, code);
        const bool untouched = job->stage != COLLECTING && !wrote_in_place;
        return untouched ? status : ocl_host->fail(KRT_ERROR_DEVICE_FAILED, "%s", ocl_host->last_error());
    }
    if (job->stage == ENQUEUEING && (code == CL_INVALID_WORK_GROUP_SIZE || ocl_is_full(device, code)))
        return ocl_host->fail(KRT_ERROR_LIMIT,
                              "%s lacks the registers or memory to start kernel '%s' on this range: %s; use a smaller "
                              "local size, or less local or private memory",
                              name, job->kernel->name, ocl_code(code).text);
    if (job->stage < RUNNING || code == CL_OUT_OF_HOST_MEMORY) {
        char doing[2 * OCL_NAME_TEXT];
        snprintf(doing, sizeof doing, "%s kernel '%s'", job->stage < RUNNING ? "starting" : "running",
                 job->kernel->name);
        return ocl_driver_failed(device, doing, code);
    }
    note_fault(device, job->kernel->name);
    return ocl_host->fail(KRT_ERROR_DEVICE_FAILED,
                          "kernel '%s' failed on %s after it had started: %s, so its results are not valid; check that "
                          "it stays within the bounds of its arrays, and that a display's watchdog does not stop it",
                          job->kernel->name, name, ocl_code(code).text);
}

/* Ends a stage, and returns how long it took. */
static uint64_t advance(run *job, stage next)
{
    if (!job->work.code)
        job->stage = next;
    const uint64_t start = job->lap_start;
    job->lap_start = start ? krt_now_ns() : 0;
    return job->lap_start - start;
}

krt_status ocl_launch(void *device, void *kernel, const krt_launch *launch, krt_completion *done)
{
    run job; /* Large, so not zeroed. */
    ocl_work *work = &job.work;
    krt_status status = ocl_work_begin(work, device);
    if (status)
        return status;
    if (work->device->facts->platform->is_pocl && (status = check_pocl(kernel, &launch->range))) {
        ocl_work_end(work);
        return status;
    }
    job.kernel = kernel;
    job.launch = launch;
    job.stage = PLACING;
    job.lap_start = done->timed ? krt_now_ns() : 0;

    place_memories(&job);
    if (done->timed)
        ocl_work_wait(work);
    done->timings.copy_in = advance(&job, ENQUEUEING);

    const bool lent = ocl_lend_sigfpe();
    enqueue_kernel(&job);
    done->timings.run = advance(&job, RUNNING);
    ocl_work_wait(work);
    ocl_return_sigfpe(lent);
    done->timings.run += advance(&job, COLLECTING);

    collect_results(&job);
    ocl_work_end(work);
    done->timings.copy_out = advance(&job, COLLECTING);
    if (work->code)
        return explain_failure(&job);
    note_fault(device, "");
    return KRT_OK;
}
