/* launch.c: puts a kernel's memory on the device, runs it, and brings the results back only if it ran. */
#include "backends/opencl/host/program.h"
#include "backends/opencl/host/work.h"

#include <stdlib.h>

enum {
    SMALL_CALL_BYTES = 512 << 10
};

typedef enum step {
    PLACING,
    ENQUEUEING,
    RUNNING,
} step;

typedef struct run {
    ocl_device *device;
    ocl_work *work;
    ocl_kernel *kernel;
    const krt_launch *launch;
    krt_completion *done;
    step step; /* Stays where the first failure was. */
    uint64_t lap_start;
    cl_mem handles[KRT_MAX_PARAMS];
    bool is_copy[KRT_MAX_PARAMS];
} run;

/* Launches that share one wait. Core keeps their kernels alive until then. */
typedef struct chain {
    ocl_work work;
    bool lent_sigfpe;
    const char *last_kernel; /* NULL until one is enqueued. */
} chain;

/* ---- Memory ---- */

static bool can_use_in_place(const run *job, const krt_memory *memory)
{
    const ocl_facts *facts = job->device->facts;
    if (memory->buffer)
        return memory->offset % facts->alignment == 0;
    return facts->info.host_memory && (uintptr_t)memory->host % job->kernel->program->alignment == 0;
}

static cl_mem place(ocl_work *work, const krt_memory *memory, bool is_copy)
{
    ocl_buffer *buffer = memory->buffer;
    if (!is_copy && buffer)
        return memory->bytes == buffer->bytes ? buffer->handle
                                              : ocl_work_slice(work, buffer, memory->offset, memory->bytes);
    if (!is_copy)
        return ocl_work_wrap(work, memory->host, memory->bytes, memory->written);
    cl_mem copy = ocl_work_scratch(work, memory->bytes);
    if (buffer)
        ocl_work_copy(work, copy, 0, memory->bytes, buffer->handle, memory->offset);
    else if (memory->copy_in)
        ocl_work_upload(work, copy, 0, memory->bytes, memory->host);
    return copy;
}

static void place_memories(run *job)
{
    const krt_memory *memories = job->launch->memories;
    size_t upload_bytes = 0;
    size_t download_bytes = 0;
    for (size_t i = 0; i < job->launch->memory_count; i++) {
        upload_bytes += memories[i].host && memories[i].copy_in ? memories[i].bytes : 0;
        download_bytes += memories[i].host && memories[i].copy_out ? memories[i].bytes : 0;
    }
    ocl_work_expect(job->work, upload_bytes, download_bytes);
    for (size_t i = 0; i < job->launch->memory_count; i++) {
        job->is_copy[i] = memories[i].bytes && !can_use_in_place(job, &memories[i]);
        job->handles[i] = memories[i].bytes ? place(job->work, &memories[i], job->is_copy[i]) : NULL;
    }
}

static void collect_results(run *job)
{
    for (size_t i = 0; i < job->launch->memory_count; i++) {
        const krt_memory *memory = &job->launch->memories[i];
        const ocl_buffer *buffer = memory->buffer;
        if (buffer && memory->written && job->is_copy[i])
            ocl_work_copy(job->work, buffer->handle, memory->offset, memory->bytes, job->handles[i], 0);
        else if (memory->host && memory->copy_out && job->is_copy[i])
            ocl_work_download(job->work, job->handles[i], 0, memory->bytes, memory->host);
        else if (memory->host && memory->copy_out)
            ocl_work_publish(job->work, job->handles[i], memory->bytes);
    }
}

/* ---- Failures ---- */

static bool has_changed_nothing(const run *job)
{
    for (size_t i = 0; i < job->launch->memory_count && job->step == RUNNING; i++) {
        const krt_memory *memory = &job->launch->memories[i];
        if (memory->written && (memory->buffer || !job->is_copy[i]))
            return false;
    }
    return !job->work->wrote_host;
}

static bool lacked_memory(const run *job)
{
    const cl_int code = job->work->code;
    return code == CL_MEM_OBJECT_ALLOCATION_FAILURE || (job->step < RUNNING && ocl_is_full(job->device, code));
}

/* Core puts the names of the kernels in front. */
static krt_status explain_fault(ocl_device *device, const char *last_kernel, cl_int code)
{
    const bool was_lost_before = device->has_faulted && device->facts->platform->is_nvidia;
    if (code == CL_OUT_OF_HOST_MEMORY || code == CL_MEM_OBJECT_ALLOCATION_FAILURE || was_lost_before)
        return ocl_driver_failed(device, "running it", code);
    ocl_note_fault(device, last_kernel);
    return ocl_host->fail(KRT_ERROR_DEVICE_FAILED,
                          "it failed on %s after it had started: %s, so its results are not valid; check that it stays "
                          "within the bounds of its arrays (KRT_CHECK=1 does), and that a display's watchdog does not "
                          "stop it",
                          device->facts->info.name, ocl_code(code).text);
}

static krt_status explain_failure(const run *job)
{
    ocl_device *device = job->device;
    const cl_int code = job->work->code;
    const bool is_full = lacked_memory(job);
    if (job->step == ENQUEUEING && (code == CL_INVALID_WORK_GROUP_SIZE || (is_full && code == CL_OUT_OF_RESOURCES)))
        return ocl_host->fail(KRT_ERROR_LIMIT,
                              "%s lacks the registers or memory to start it on this range: %s; use a smaller "
                              "local size, or less local or private memory",
                              device->facts->info.name, ocl_code(code).text);
    if (is_full) {
        uint64_t bytes = 0;
        for (size_t i = 0; i < job->launch->memory_count; i++)
            bytes += job->launch->memories[i].bytes;
        const krt_status status = ocl_device_full(device, bytes, code);
        return has_changed_nothing(job) ? status
                                        : ocl_host->fail(KRT_ERROR_DEVICE_FAILED, "%s", ocl_host->last_error());
    }
    return job->step == RUNNING ? explain_fault(device, job->kernel->name, code)
                                : ocl_driver_failed(device, "starting it", code);
}

/* ---- Launches ---- */

static void begin_step(run *job, step next)
{
    if (!job->work->code)
        job->step = next;
}

/* In a timed run, waits and returns the time since the last lap. */
static uint64_t lap(run *job)
{
    if (!job->lap_start)
        return 0;
    ocl_work_wait(job->work);
    const uint64_t start = job->lap_start;
    job->lap_start = krt_now_ns();
    return job->lap_start - start;
}

static bool take_whole_buffers(run *job)
{
    for (size_t i = 0; i < job->launch->memory_count; i++) {
        const krt_memory *memory = &job->launch->memories[i];
        const ocl_buffer *buffer = memory->buffer;
        if (!buffer || memory->bytes != buffer->bytes)
            return false;
        job->handles[i] = buffer->handle;
        job->is_copy[i] = false;
    }
    return true;
}

static krt_status enqueue(run *job, uint64_t *build_ns)
{
    begin_step(job, ENQUEUEING);
    const krt_status status = ocl_enqueue_kernel(job->work, job->kernel, job->launch, job->handles, build_ns);
    if (!status)
        begin_step(job, RUNNING);
    job->done->timings.build += *build_ns;
    return status;
}

static krt_status enqueue_and_collect(run *job)
{
    uint64_t build_ns = 0;
    const krt_status status = enqueue(job, &build_ns);
    if (status)
        return status;
    job->done->timings.run = job->done->timed ? lap(job) - build_ns : 0;
    collect_results(job);
    job->done->timings.copy_out = lap(job);
    return KRT_OK;
}

static bool is_small(const krt_launch *launch)
{
    size_t bytes = 0;
    for (size_t i = 0; i < launch->memory_count; i++)
        bytes += launch->memories[i].host ? launch->memories[i].bytes : 0;
    return bytes <= SMALL_CALL_BYTES;
}

/* A failure of the driver is left in the work's `code`. */
static krt_status submit(run *job)
{
    krt_completion *done = job->done;
    job->step = PLACING;
    if (!done->timed && take_whole_buffers(job))
        return enqueue(job, &(uint64_t){});

    /* A thread that must wait for its turn copies its arrays to pinned memory first, and so keeps its turn short. */
    const bool wants_turn = done->waited && !done->timed && is_small(job->launch);
    const bool is_contended = wants_turn && job->device->is_submitting;
    bool has_turn = wants_turn && !is_contended && ocl_take_turn(job->device);
    job->lap_start = done->timed ? krt_now_ns() : 0;
    job->work->holds_uploads = is_contended;
    place_memories(job);
    if (is_contended) {
        has_turn = ocl_take_turn(job->device);
        ocl_work_send_uploads(job->work);
    }
    done->timings.copy_in = lap(job);
    const krt_status status = enqueue_and_collect(job);
    ocl_end_turn(job->device, has_turn);
    return status;
}

static krt_status launch_and_wait(void *argument)
{
    run *job = argument;
    ocl_device *device = job->device;
    for (bool frugal = false;; frugal = true) {
        krt_status status = ocl_work_begin(job->work, device);
        if (status)
            return status;
        job->work->frugal = frugal;
        const bool lent = ocl_lend_sigfpe(device);
        status = submit(job);
        const cl_int code = ocl_work_end(job->work);
        ocl_return_sigfpe(lent);
        if (!status && !code)
            ocl_note_fault(device, NULL);
        if (status || !code)
            return status;
        if (frugal || !lacked_memory(job) || !has_changed_nothing(job))
            return explain_failure(job);
        ocl_sweep_now(device);
    }
}

/* ---- Chains ---- */

static krt_status start_chain(ocl_device *device, krt_completion *done)
{
    chain *links = malloc(sizeof *links);
    const krt_status status = links ? ocl_work_begin(&links->work, device) : ocl_no_memory("starting a job");
    if (status) {
        free(links);
        return status;
    }
    links->last_kernel = NULL;
    links->lent_sigfpe = ocl_lend_sigfpe(device);
    done->pending = links;
    return KRT_OK;
}

static krt_status explain_chain(const chain *links)
{
    return explain_fault(links->work.device, links->last_kernel, links->work.code);
}

/* A refused link may only be the first to hear of an earlier one's fault. If not, the chain stays sound. */
static krt_status explain_link(chain *links, run *job)
{
    ocl_work *work = &links->work;
    const cl_int refusal = work->code;
    if (!work->has_failed_command)
        work->code = CL_SUCCESS;
    ocl_work_finish(work);
    if (work->code && links->last_kernel)
        return explain_chain(links);
    work->code = refusal;
    const krt_status status = explain_failure(job);
    work->code = CL_SUCCESS;
    ocl_free_blocks(work->spare_blocks);
    work->spare_blocks = NULL;
    return status;
}

static krt_status add_link(chain *links, run *job)
{
    ocl_work *work = job->work = &links->work;
    for (bool retried = false; !work->code; retried = true) {
        work->frugal = retried;
        const krt_status status = submit(job);
        if (job->step == RUNNING)
            links->last_kernel = job->kernel->name;
        ocl_work_recycle(work);
        if (status || !work->code)
            return status;
        const bool may_retry = !retried && lacked_memory(job) && has_changed_nothing(job);
        const krt_status failure = explain_link(links, job);
        if (!may_retry)
            return failure;
        ocl_sweep_now(work->device);
    }
    return explain_chain(links);
}

krt_status ocl_wait(void *device, krt_completion *done)
{
    chain *links = done->pending;
    const cl_int code = ocl_work_end(&links->work);
    ocl_return_sigfpe(links->lent_sigfpe);
    if (!code && links->last_kernel)
        ocl_note_fault(device, NULL);
    const krt_status status = code ? explain_chain(links) : KRT_OK;
    free(links);
    done->pending = NULL;
    return status;
}

krt_status ocl_launch(void *device, void *kernel, const krt_launch *launch, krt_completion *done)
{
    run job; /* Large, so not zeroed. */
    job.kernel = kernel;
    job.launch = launch;
    job.device = device;
    job.done = done;
    const ocl_facts *facts = job.device->facts;
    /* Intel's CPU driver runs kernels on the thread that waits, whose stack may be too small. */
    const bool borrows_thread = facts->info.kind == KRT_KIND_CPU && !facts->is_pocl_cpu;
    if (done->waited || borrows_thread) {
        ocl_work work;
        job.work = &work;
        return borrows_thread ? ocl_shielded(launch_and_wait, &job, false) : launch_and_wait(&job);
    }
    const krt_status status = done->pending ? KRT_OK : start_chain(device, done);
    return status ? status : add_link(done->pending, &job);
}
