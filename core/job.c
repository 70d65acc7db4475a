/*
 * job.c: runs that the caller does not wait for.
 *
 * A job is a queue of orders. It is handed to a thread only while its first order's turn has come, so no thread sits
 * waiting for another job.
 */
#include "chain.h"
#include "crew.h"
#include "errors.h"
#include "profile.h"

#include <stdlib.h>
#include <string.h>

#define NO_JOB "there is no job, as after a krt_start that failed"

enum {
    /* Others get at a chain's buffers only when it ends. */
    MAX_CHAIN_ORDERS = 2048,
    MAX_CHAIN_BUFFERS = 2 * KRT_MAX_PARAMS,
    CACHE_LINE_BYTES = 64,
    MAX_PREFETCH_BYTES = 2048,
};

/* One block: the arguments are followed by the uses of buffers, by what krt_bytes pointed at, and by `bound`. */
typedef struct order {
    STAILQ_ENTRY(order) link;
    krt_step step;
    bound_arguments *bound; /* May be NULL. */
    size_t bytes;
    turn turn;
    krt_arg args[];
} order;

STAILQ_HEAD(orders, order);

typedef enum job_state {
    JOB_IDLE,
    JOB_POSTED,
    JOB_RUNNING,
} job_state;

/* Under the state lock, but for `profile`, which belongs to whoever runs it. */
struct krt_job {
    errand errand; /* Stays first. */
    unsigned generation;
    job_state state;
    struct orders orders;
    pthread_cond_t is_over;
    krt_status status;
    char *message;
    bool has_stopped; /* A run failed. After a mere refusal, the orders before it still run. */
    krt_profile profile;
};

/* The orders that one thread has started and not yet retired. */
typedef struct stretch {
    struct orders started;
    size_t length;
    chain links;
    buffer_use uses[MAX_CHAIN_BUFFERS];
} stretch;

static crew runners;

static bool is_ready(const order *next)
{
    return next && next->turn.waiting == 0;
}

static void post_if_ready(void *context)
{
    krt_job *job = context;
    if (job->state == JOB_IDLE && is_ready(STAILQ_FIRST(&job->orders))) {
        job->state = JOB_POSTED;
        crew_post(&runners, &job->errand);
    }
}

static void record_failure(krt_job *job, krt_status status, bool stops)
{
    char *message = strdup(krt_last_error());
    state_lock();
    if (job->status == KRT_OK || (stops && !job->has_stopped)) {
        char *old = job->message;
        job->status = status;
        job->message = message;
        job->has_stopped = stops;
        message = old;
    }
    state_unlock();
    free(message);
}

static krt_status repeat_failure(const krt_job *job)
{
    return fail(job->status, "%s", job->message ? job->message : "a run failed, and memory ran out for its message");
}

static void free_order(order *self)
{
    krt_kernel_release(self->step.kernel);
    free(self);
}

static bool is_locked_for(const chain *links, const buffer_use *wanted)
{
    for (size_t i = 0; i < links->use_count; i++)
        if (links->uses[i].buffer == wanted->buffer)
            return links->uses[i].writes || !wanted->writes;
    return false;
}

static bool extends(const stretch *self, const order *next)
{
    const chain *links = &self->links;
    bool fits = is_ready(next) && links->device && self->length < MAX_CHAIN_ORDERS &&
                chain_device(&next->step) == links->device;
    for (size_t i = 0; fits && i < next->turn.count; i++)
        fits = is_locked_for(links, &next->turn.uses[i]);
    return fits;
}

/* Lists the buffers of the orders that can follow `next` on `device`, so that one chain can lock them all. */
static size_t look_ahead(const order *next, const krt_device *device, buffer_use *uses)
{
    size_t count = 0;
    for (size_t seen = 0; seen < MAX_CHAIN_ORDERS && is_ready(next); seen++, next = STAILQ_NEXT(next, link)) {
        if ((seen > 0 && chain_device(&next->step) != device) || count + next->turn.count > MAX_CHAIN_BUFFERS)
            break;
        for (size_t i = 0; i < next->turn.count; i++)
            count = add_use(uses, count, next->turn.uses[i].buffer, next->turn.uses[i].writes);
    }
    return count;
}

static const order *start_next(krt_job *job, stretch *self)
{
    order *next = STAILQ_FIRST(&job->orders);
    STAILQ_REMOVE_HEAD(&job->orders, link);
    STAILQ_INSERT_TAIL(&self->started, next, link);
    self->length++;
    return next;
}

/* Takes all the orders that can join the chain by now, and gives the first of them, or NULL. */
static const order *start_more(krt_job *job, stretch *self)
{
    const order *first = NULL;
    state_lock();
    while (extends(self, STAILQ_FIRST(&job->orders))) {
        const order *next = start_next(job, self);
        first = first ? first : next;
    }
    state_unlock();
    return first;
}

static void retire(stretch *self)
{
    order *each = NULL;
    state_lock();
    for (each = STAILQ_FIRST(&self->started); each; each = STAILQ_NEXT(each, link))
        turn_step_out(&each->turn);
    state_unlock();
    while ((each = STAILQ_FIRST(&self->started))) {
        STAILQ_REMOVE_HEAD(&self->started, link);
        turn_clean_up(&each->turn);
        free_order(each);
    }
}

/* Another core wrote it. `bytes` is a guess, since reading its own size would be the wait that this avoids. */
static void prefetch_order(const order *next, size_t bytes)
{
    for (size_t offset = 0; next && offset < bytes && offset < MAX_PREFETCH_BYTES; offset += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)next + offset, 1);
}

/* Runs the first order, and as many more as can share its chain. Starts and ends with the state lock held. */
static void run_stretch(krt_job *job, stretch *self)
{
    STAILQ_INIT(&self->started);
    self->length = 0;
    self->links = (chain){};
    const bool is_skipped = job->has_stopped;
    krt_device *device = is_skipped ? NULL : chain_device(&STAILQ_FIRST(&job->orders)->step);
    const size_t use_count = device ? look_ahead(STAILQ_FIRST(&job->orders), device, self->uses) : 0;
    const order *next = start_next(job, self);
    state_unlock();

    if (device)
        chain_open(&self->links, device, self->uses, use_count);
    krt_status status = KRT_OK;
    while (next && !is_skipped) {
        prefetch_order(STAILQ_NEXT(next, link), next->bytes);
        status = chain_run(&self->links, &next->step, next->bound, is_profiling() ? &job->profile : NULL);
        if (status != KRT_OK)
            break;
        next = STAILQ_NEXT(next, link);
        if (!next && self->links.device)
            next = start_more(job, self);
    }
    status = chain_close(&self->links, status);
    if (status != KRT_OK)
        record_failure(job, status, true);
    retire(self);
    state_lock();
}

static void run_ready_orders(krt_job *job, bool is_in_background)
{
    stretch current;
    job->state = JOB_RUNNING;
    while (is_ready(STAILQ_FIRST(&job->orders))) {
        if (is_in_background)
            crew_rest_if_exiting();
        run_stretch(job, &current);
    }
    job->state = JOB_IDLE;
    if (STAILQ_EMPTY(&job->orders))
        pthread_cond_signal(&job->is_over);
}

static void run_job(errand *task)
{
    run_ready_orders((krt_job *)task, true);
}

static size_t padded(size_t bytes)
{
    return (bytes + sizeof(max_align_t) - 1) / sizeof(max_align_t) * sizeof(max_align_t);
}

static order *copy_step(const krt_step *step)
{
    const size_t fixed_bytes = padded(sizeof(order) + step->count * (sizeof(krt_arg) + sizeof(buffer_use)));
    size_t bytes = fixed_bytes;
    for (size_t i = 0; i < step->count; i++)
        bytes += step->args[i].kind == KRT_ARG_BYTES ? padded(step->args[i].size) : 0;
    const bool is_link = chain_device(step) != NULL;
    bytes += is_link ? binding_room(step) : 0;
    order *copy = malloc(bytes);
    if (!copy)
        return NULL;

    char *values = (char *)copy + fixed_bytes;
    for (size_t i = 0; i < step->count; i++) {
        copy->args[i] = step->args[i];
        if (step->args[i].kind == KRT_ARG_BYTES) {
            copy->args[i].data.host = memcpy(values, step->args[i].data.host, step->args[i].size);
            values += padded(step->args[i].size);
        }
    }
    copy->step = (krt_step){step->kernel, step->range, copy->args, step->count};
    copy->bound = is_link ? bind_ahead(&copy->step, values) : NULL;
    copy->bytes = bytes;
    buffer_use *uses = (buffer_use *)(copy->args + step->count);
    copy->turn = (turn){.uses = uses, .count = add_uses(uses, 0, step), .on_ready = post_if_ready};
    kernel_retain(step->kernel);
    return copy;
}

static krt_status add_order(krt_job *job, const krt_step *step)
{
    if (!step->kernel || (!step->args && step->count))
        return fail(KRT_ERROR_INVALID_ARGUMENT, "a job's `%s` is NULL; pass a valid one",
                    step->kernel ? "args" : "kernel");
    krt_device *device = NULL;
    krt_status status = check_step(step, &device);
    if (status != KRT_OK || !device)
        return status;
    order *added = copy_step(step);
    if (!added)
        return fail_no_memory();
    added->turn.party = job;
    added->turn.wakes = job;

    state_lock();
    status = job->status == KRT_OK ? crew_muster(&runners) : repeat_failure(job);
    if (status == KRT_OK) {
        turn_join(&added->turn);
        STAILQ_INSERT_TAIL(&job->orders, added, link);
        post_if_ready(job);
    }
    state_unlock();
    if (status != KRT_OK)
        free_order(added);
    return status;
}

krt_status krt_startv(krt_job **job, krt_kernel *kernel, krt_range range, const krt_arg *args, size_t count)
{
    if (!job)
        return fail_null("job");
    *job = malloc(sizeof **job);
    if (!*job)
        return fail_no_memory();
    **job = (krt_job){.errand.run = run_job, .generation = process_generation(), .is_over = PTHREAD_COND_INITIALIZER};
    STAILQ_INIT(&(*job)->orders);
    const krt_status status = add_order(*job, &(krt_step){kernel, range, args, count});
    if (status != KRT_OK) {
        free(*job);
        *job = NULL;
    }
    return status;
}

/* For a NULL job, the error before this one is likely to say why. */
static krt_status check_job(const krt_job *job)
{
    if (job && job->generation != process_generation())
        return fail(KRT_ERROR_INVALID_ARGUMENT,
                    "the job was started before a fork, and only the parent has it; wait for it before forking");
    if (job)
        return KRT_OK;
    const char *before = krt_last_error();
    if (strncmp(before, NO_JOB, strlen(NO_JOB)) != 0)
        set_error(NO_JOB "%s%s", before[0] ? ". The error before this: " : "", before);
    return KRT_ERROR_INVALID_ARGUMENT;
}

krt_status krt_thenv(krt_job *job, krt_kernel *kernel, krt_range range, const krt_arg *args, size_t count)
{
    krt_status status = check_job(job);
    if (status == KRT_OK && (status = add_order(job, &(krt_step){kernel, range, args, count})) != KRT_OK)
        record_failure(job, status, false);
    return status;
}

static bool is_over(const krt_job *job)
{
    return job->state == JOB_IDLE && STAILQ_EMPTY(&job->orders);
}

bool krt_job_done(const krt_job *job)
{
    state_lock();
    crews_resume();
    const bool is_done = !job || job->generation != process_generation() || is_over(job);
    state_unlock();
    return is_done;
}

krt_status krt_wait(krt_job *job)
{
    krt_status status = check_job(job);
    if (status != KRT_OK)
        return status;
    state_lock();
    /* Quicker than waking a thread, only to be woken by it. */
    if (job->state == JOB_POSTED) {
        crew_withdraw(&runners, &job->errand);
        run_ready_orders(job, false);
    }
    while (!is_over(job)) {
        crews_resume();
        state_wait(&job->is_over);
    }
    state_unlock();

    if (is_profiling())
        *fresh_profile() = job->profile;
    status = job->status == KRT_OK ? KRT_OK : repeat_failure(job);
    pthread_cond_destroy(&job->is_over);
    free(job->message);
    free(job);
    return status;
}
