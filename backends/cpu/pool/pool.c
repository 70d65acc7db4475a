/*
 * pool.c: work sharing without locks.
 *
 * A caller deals its tasks into one contiguous share per thread, in a slot that is never freed. Each thread eats
 * its own share from the front and then the others from the back. A thread reads the job only after it has claimed
 * a task, which keeps the job alive, so nobody waits for a worker that comes late or never.
 */
#include "pool.h"

#include "float_mode.h"
#include "support/clock.h"
#include "support/thread.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LINE_BYTES 128 /* Processors fetch cache lines in pairs. */
#define SLOT_COUNT 8u
#define CALLER_SLEEPS (1u << 31)

/* The least work that repays each thing. */
#define THREAD_WORTH_NS 1500.0F
#define CLAIM_WORTH_NS 1500.0F
#define WAKE_WORTH_NS 40000.0F
#define START_WORTH_NS 400000.0F

#define SHORTEST_TICK_NS 0.2F
#define SURPRISE_TICKS 4000u
#define TIMED_ONE_IN 32u
#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15) /* Multiplying by it makes a random number of a time. */

#define BUSY_SPIN_NS 4000
#define SPIN_NS 60000

typedef struct share {
    alignas(LINE_BYTES) _Atomic uint64_t tasks; /* The first in the low half, the end in the high half. */
} share;

typedef struct slot {
    alignas(LINE_BYTES) _Atomic uint32_t width; /* Threads that the job is dealt to. */
    _Atomic uint32_t grain;                     /* The fewest tasks to claim at once. */
    share *shares;
    pool_task *task;
    void *context;
    alignas(LINE_BYTES) _Atomic uint32_t unfinished;
} slot;

static struct {
    pool_settings settings;
    _Atomic uint32_t started; /* Workers; they are numbered from 1. */
    _Atomic uint32_t used_slots;
    atomic_bool starting;

    alignas(LINE_BYTES) _Atomic uint32_t epoch; /* Changes whenever there is new work. */
    alignas(LINE_BYTES) _Atomic uint32_t sleepers;
    alignas(LINE_BYTES) _Atomic uint32_t taken_slots;
    _Atomic float unshared_ns; /* Recent work that callers did alone because the workers were asleep. */
    _Atomic int64_t unshared_until;
    slot slots[SLOT_COUNT];
} pool;

static int64_t now_ns(void)
{
    return (int64_t)krt_now_ns();
}

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static void futex(_Atomic uint32_t *word, int operation, uint32_t value, uint32_t bits)
{
    syscall(SYS_futex, word, operation | FUTEX_PRIVATE_FLAG, value, NULL, NULL, bits);
}

/* Whether `word` stopped holding `value` in time. Yielding keeps the spin cheap when other threads want the core. */
static bool spin_while(_Atomic uint32_t *word, uint32_t value, int64_t since)
{
    for (int64_t waited = 0; waited < SPIN_NS; waited = now_ns() - since) {
        if (waited > BUSY_SPIN_NS)
            sched_yield();
        for (int i = 0; i < 32; i++) {
            if (atomic_load_explicit(word, memory_order_acquire) != value)
                return true;
#if defined(__x86_64__)
            __builtin_ia32_pause();
#else
            __asm__ volatile("isb");
#endif
        }
    }
    return false;
}

/* Claims shrink as a share empties, so that the threads finish together. Returns the number of tasks run. */
static uint32_t drain(slot *job, uint32_t owner, uint32_t worker)
{
    _Atomic uint64_t *tasks = &job->shares[owner].tasks;
    uint32_t done = 0;
    uint64_t seen = atomic_load_explicit(tasks, memory_order_relaxed);
    while ((uint32_t)seen != seen >> 32) {
        const uint32_t begin = (uint32_t)seen, end = (uint32_t)(seen >> 32), left = end - begin;
        const uint32_t grain = atomic_load_explicit(&job->grain, memory_order_relaxed);
        const bool own = owner == worker;
        /* A share that is still there to steal from is a costly one. */
        const uint32_t part = left / (own ? 8 : 16);
        const uint32_t size = left / 2 < grain ? left : part > grain ? part : grain;
        if (!atomic_compare_exchange_weak(tasks, &seen, own ? seen + size : seen - ((uint64_t)size << 32)))
            continue;
        job->task(job->context, own ? begin : end - size, own ? begin + size : end, worker);
        done += size;
        seen = atomic_load_explicit(tasks, memory_order_relaxed);
    }
    return done;
}

static uint32_t work_on(slot *job, uint32_t worker)
{
    const uint32_t width = atomic_load_explicit(&job->width, memory_order_acquire);
    uint32_t total = 0;
    for (uint32_t i = 0; worker < width && i < width; i++) {
        const uint32_t done = drain(job, worker + i < width ? worker + i : worker + i - width, worker);
        if (!done)
            continue;
        total += done;
        const uint32_t unfinished = atomic_fetch_sub(&job->unfinished, done) - done;
        if (unfinished == CALLER_SLEEPS)
            futex(&job->unfinished, FUTEX_WAKE_BITSET, 1, FUTEX_BITSET_MATCH_ANY);
        if (!(unfinished & ~CALLER_SLEEPS))
            break;
    }
    return total;
}

/* A futex has 32 bits to wake by, so the workers from 31 up share the last. */
static uint32_t sleeper_bit(uint32_t worker)
{
    return 1u << smaller(worker, 31);
}

static void *worker_main(void *number)
{
    const uint32_t worker = (uint32_t)(uintptr_t)number;
    pthread_setname_np(pthread_self(), "krt-worker");
    if (pool.settings.cpus)
        sched_setaffinity(0, pool.settings.cpus_bytes, pool.settings.cpus);
    for (int64_t last_needed = now_ns();;) {
        const uint32_t epoch = atomic_load(&pool.epoch);
        uint32_t done = 0;
        for (uint32_t i = 0; i < atomic_load(&pool.used_slots); i++)
            done += work_on(&pool.slots[i], worker);
        if (done)
            last_needed = now_ns();
        if (now_ns() - last_needed < SPIN_NS && spin_while(&pool.epoch, epoch, last_needed))
            continue;
        atomic_fetch_or(&pool.sleepers, sleeper_bit(worker));
        futex(&pool.epoch, FUTEX_WAIT_BITSET, epoch, sleeper_bit(worker));
        if (!(atomic_load(&pool.sleepers) & sleeper_bit(worker)))
            last_needed = now_ns();
    }
    return NULL;
}

/* A worker that cannot start is tried again at a later job. */
static void start_workers(uint32_t wanted)
{
    if (atomic_exchange(&pool.starting, true))
        return;
    for (pthread_t thread; pool.started < wanted; pool.started++) {
        if (krt_thread_start(&thread, pool.settings.stack_bytes, worker_main, (void *)(uintptr_t)(pool.started + 1)) !=
            0)
            break;
        pthread_detach(thread);
    }
    atomic_store(&pool.starting, false);
}

static uint32_t sleepers_among(uint32_t width)
{
    return atomic_load(&pool.sleepers) & (width >= 32 ? UINT32_MAX : (1u << width) - 1);
}

/* One small job does not repay rousing the workers, but a quick succession of them does. */
static bool worth_rousing(float work_ns, float price_ns, int64_t now)
{
    const bool in_succession = now < atomic_load_explicit(&pool.unshared_until, memory_order_relaxed);
    const float total = work_ns + (in_succession ? atomic_load_explicit(&pool.unshared_ns, memory_order_relaxed) : 0);
    const bool worth = total >= price_ns;
    atomic_store_explicit(&pool.unshared_ns, worth ? 0 : total, memory_order_relaxed);
    atomic_store_explicit(&pool.unshared_until, worth ? 0 : now + (int64_t)work_ns + SPIN_NS, memory_order_relaxed);
    return worth;
}

static uint32_t choose_width(uint32_t tasks, float work_ns, int64_t now)
{
    uint32_t width = smaller(pool.settings.threads, tasks);
    if (work_ns < THREAD_WORTH_NS * (float)width)
        width = (uint32_t)(work_ns / THREAD_WORTH_NS);
    if (width < 2)
        return 1;
    if (pool.started + 1 < width) {
        if (worth_rousing(work_ns, START_WORTH_NS, now))
            start_workers(width - 1);
        else if (work_ns < WAKE_WORTH_NS && sleepers_among(pool.started + 1))
            return 1;
        return smaller(width, pool.started + 1);
    }
    const uint32_t asleep = sleepers_among(width);
    return asleep && !worth_rousing(work_ns, WAKE_WORTH_NS, now) ? (uint32_t)__builtin_ctz(asleep) : width;
}

/* Returns SLOT_COUNT if other callers keep the cores busy already. */
static uint32_t take_slot(void)
{
    uint32_t taken = atomic_load(&pool.taken_slots), index;
    do {
        index = (uint32_t)__builtin_ctz(~taken);
        if (index >= smaller(SLOT_COUNT, pool.settings.threads - 1))
            return SLOT_COUNT;
    } while (!atomic_compare_exchange_weak(&pool.taken_slots, &taken, taken | 1u << index));
    for (uint32_t used = atomic_load(&pool.used_slots); used <= index;)
        atomic_compare_exchange_weak(&pool.used_slots, &used, index + 1);
    return index;
}

static void deal(slot *to, const pool_job *job, uint32_t first, uint32_t width, float work_ns)
{
    const uint64_t count = job->count - first;
    to->task = job->task;
    to->context = job->context;
    const float claim_ns = CLAIM_WORTH_NS + job->claim_ns;
    const float claimed = claim_ns < work_ns ? claim_ns / work_ns : 1;
    atomic_store_explicit(&to->grain, (uint32_t)((float)count * claimed) + 1, memory_order_relaxed);
    atomic_store_explicit(&to->unfinished, (uint32_t)count, memory_order_relaxed);
    atomic_store_explicit(&to->width, width, memory_order_release);
    for (uint32_t i = 0; i < width; i++)
        atomic_store_explicit(&to->shares[i].tasks,
                              (first + count * i / width) | (first + count * (i + 1) / width) << 32,
                              memory_order_release);
    atomic_fetch_add(&pool.epoch, 1);
    const uint32_t asleep = sleepers_among(width);
    if (asleep) {
        atomic_fetch_and(&pool.sleepers, ~asleep);
        /* Again, for a worker whose bit was just cleared but which has not begun to wait. */
        atomic_fetch_add(&pool.epoch, 1);
        futex(&pool.epoch, FUTEX_WAKE_BITSET, INT32_MAX, asleep);
    }
}

static void await(slot *job, int64_t since)
{
    for (uint32_t seen; (seen = atomic_load(&job->unfinished)) & ~CALLER_SLEEPS;)
        if (!spin_while(&job->unfinished, seen, since) &&
            atomic_compare_exchange_strong(&job->unfinished, &seen, seen | CALLER_SLEEPS))
            futex(&job->unfinished, FUTEX_WAIT_BITSET, seen | CALLER_SLEEPS, FUTEX_BITSET_MATCH_ANY);
}

/* Written only on a real change, since many threads may be reading it. */
static void record_cost(const pool_job *job, int64_t elapsed_ns, uint32_t tasks)
{
    const float known = atomic_load_explicit(job->cost, memory_order_relaxed);
    const float measured = (float)elapsed_ns * (float)job->count / ((float)tasks * (float)job->units);
    if (measured > 1.25F * known || measured < 0.8F * known)
        atomic_store_explicit(job->cost, measured, memory_order_relaxed);
}

/* Runs the tasks from `first` on together with the workers, unless that is impossible or would be slower. */
static bool share_out(const pool_job *job, uint32_t first, float work_ns, int64_t now)
{
    const uint32_t width = choose_width(job->count - first, work_ns, now);
    const uint32_t index = width > 1 ? take_slot() : SLOT_COUNT;
    if (index == SLOT_COUNT)
        return false;
    slot *shared = &pool.slots[index];
    deal(shared, job, first, width, work_ns);
    const int64_t start = now_ns();
    const uint32_t done = work_on(shared, 0);
    const int64_t end = now_ns();
    if (done)
        record_cost(job, end - start, done);
    await(shared, end);
    atomic_fetch_and(&pool.taken_slots, ~(1u << index));
    return true;
}

/* Counts from 25 million to 5 billion a second, and is much quicker to read than the clock. */
static uint64_t ticks(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    uint64_t count;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count;
#endif
}

/* Runs a job too small to be worth timing, unless its first piece belies that. Returns the number of tasks run. */
static uint32_t run_untimed(const pool_job *job, uint32_t piece, float *work_ns)
{
    const uint64_t start = ticks();
    if (start * GOLDEN_RATIO < UINT64_MAX / TIMED_ONE_IN)
        return 0;
    job->task(job->context, 0, piece, 0);
    const uint64_t elapsed = ticks() - start;
    if (elapsed > SURPRISE_TICKS) {
        *work_ns = SHORTEST_TICK_NS * (float)elapsed * (float)(job->count - piece) / (float)piece;
        return piece;
    }
    job->task(job->context, piece, job->count, 0);
    return job->count;
}

/* Not inlined, so that none of its arithmetic moves out into the application's floating-point mode. */
[[gnu::noinline]] static void run(const pool_job *job, bool steady)
{
    float work_ns = atomic_load_explicit(job->cost, memory_order_relaxed) * (float)job->units;
    const bool tiny = work_ns > 0 && work_ns < THREAD_WORTH_NS;
    if (pool.settings.threads == 1 || job->count == 1 || (tiny && steady)) {
        job->task(job->context, 0, job->count, 0);
        return;
    }
    /*
     * The last launch is only a guess at this one, whose arguments may ask for far more work. So a caller that
     * stays alone times a first piece and thinks again, and goes on in pieces while much is left.
     */
    const uint32_t piece = (job->count - 1) / (4 * pool.settings.threads) + 1;
    const uint32_t first = tiny ? run_untimed(job, piece, &work_ns) : 0;
    if (first == job->count)
        return;
    const int64_t start = now_ns();
    int64_t now = start;
    for (uint32_t done = first; done < job->count;) {
        const bool reconsider = done == first || work_ns >= WAKE_WORTH_NS;
        if (reconsider && share_out(job, done, work_ns, now))
            return;
        const uint32_t end = reconsider ? smaller(done + piece, job->count) : job->count;
        job->task(job->context, done, end, 0);
        done = end;
        now = now_ns();
        work_ns = (float)(now - start) * (float)(job->count - done) / (float)(done - first);
    }
    record_cost(job, now - start, job->count - first);
}

static void run_in_default_mode(const pool_job *job, bool steady)
{
    /* Workers are started from within, and inherit the mode. */
    const float_mode callers = float_mode_get();
    if (!float_mode_is_default(callers))
        float_mode_set(FLOAT_MODE_DEFAULT);
    run(job, steady);
    if (float_mode_get() != callers)
        float_mode_set(callers);
}

void pool_run(const pool_job *job)
{
    run_in_default_mode(job, false);
}

void pool_run_steady(const pool_job *job)
{
    run_in_default_mode(job, true);
}

static void forget_workers_and_jobs(void)
{
    pool.started = 0;
    pool.starting = false;
    pool.sleepers = 0;
    pool.taken_slots = 0;
    for (uint32_t i = 0; i < pool.used_slots; i++)
        memset(pool.slots[i].shares, 0, pool.settings.threads * sizeof(share));
}

int pool_init(const pool_settings *settings)
{
    const size_t bytes = sizeof(share) * SLOT_COUNT * settings->threads;
    share *shares = aligned_alloc(LINE_BYTES, bytes);
    if (!shares || pthread_atfork(NULL, NULL, forget_workers_and_jobs) != 0) {
        free(shares);
        return ENOMEM;
    }
    memset(shares, 0, bytes);
    for (size_t i = 0; i < SLOT_COUNT; i++)
        pool.slots[i].shares = shares + i * settings->threads;
    pool.settings = *settings;
    return 0;
}
