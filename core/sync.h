/*
 * sync.h: core's locks. All of them survive a fork, in whose child the other threads are gone and hold nothing.
 *
 * Order: turns in line, then buffers (by address), then a device's memory, then claims, then the state lock.
 */
#ifndef KRT_CORE_SYNC_H
#define KRT_CORE_SYNC_H

#include <pthread.h>
#include <stdatomic.h>

/* Guards core's tables. Held only for moments, and never while a backend or a callback runs. */
void state_lock(void);
void state_unlock(void);
void state_wait(pthread_cond_t *condition);

/* False once the deadline, by CLOCK_REALTIME, has passed. */
bool state_lock_until(const struct timespec *deadline);
bool state_wait_until(pthread_cond_t *condition, const struct timespec *deadline);

/* Never 0, and different in the child of a fork. */
unsigned process_generation(void);

/* A mutex for long work, free when zeroed. A fork can cut the work short, so publish its result in one last store. */
typedef struct claim {
    unsigned holder; /* The generation of the process in which it was taken. */
} claim;

void claim_take(claim *work);
void claim_drop(claim *work);

/* Many readers or one writer, with writers first. Free when zeroed. */
typedef struct shared_lock {
    atomic_uint generation;
    char gap[64]; /* Readers write `lock`, which must not share a cache line with what they only read. */
    pthread_rwlock_t lock;
} shared_lock;

void shared_lock_take(shared_lock *shared, bool exclusive);
void shared_lock_drop(shared_lock *shared);

#endif
