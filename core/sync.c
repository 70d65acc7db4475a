#include "sync.h"

/* It is held for less time than it takes to sleep and wake, so a thread spins a little first. */
static pthread_mutex_t state = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static pthread_cond_t claim_dropped = PTHREAD_COND_INITIALIZER;
static unsigned generation = 1; /* Changes only in a new child, which has one thread. */

void state_lock(void)
{
    pthread_mutex_lock(&state);
}

void state_unlock(void)
{
    pthread_mutex_unlock(&state);
}

void state_wait(pthread_cond_t *condition)
{
    pthread_cond_wait(condition, &state);
}

bool state_lock_until(const struct timespec *deadline)
{
    return pthread_mutex_timedlock(&state, deadline) == 0;
}

bool state_wait_until(pthread_cond_t *condition, const struct timespec *deadline)
{
    return pthread_cond_timedwait(condition, &state, deadline) == 0;
}

unsigned process_generation(void)
{
    return generation;
}

static void start_generation(void)
{
    generation++;
    pthread_cond_init(&claim_dropped, NULL);
    state_unlock();
}

[[gnu::constructor]] static void watch_forks(void)
{
    pthread_atfork(state_lock, state_unlock, start_generation);
}

void claim_take(claim *work)
{
    state_lock();
    while (work->holder == generation)
        state_wait(&claim_dropped);
    work->holder = generation;
    state_unlock();
}

void claim_drop(claim *work)
{
    state_lock();
    work->holder = 0;
    pthread_cond_broadcast(&claim_dropped);
    state_unlock();
}

static void renew(shared_lock *shared)
{
    state_lock();
    if (shared->generation != generation) {
        pthread_rwlockattr_t attributes;
        pthread_rwlockattr_init(&attributes);
        pthread_rwlockattr_setkind_np(&attributes, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
        pthread_rwlock_init(&shared->lock, &attributes);
        pthread_rwlockattr_destroy(&attributes);
        shared->generation = generation;
    }
    state_unlock();
}

void shared_lock_take(shared_lock *shared, bool exclusive)
{
    if (atomic_load_explicit(&shared->generation, memory_order_acquire) != generation)
        renew(shared);
    if (exclusive)
        pthread_rwlock_wrlock(&shared->lock);
    else
        pthread_rwlock_rdlock(&shared->lock);
}

void shared_lock_drop(shared_lock *shared)
{
    pthread_rwlock_unlock(&shared->lock);
}
