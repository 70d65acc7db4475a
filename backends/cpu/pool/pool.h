/* pool.h: threads that share out a range of tasks. A library that links this has one pool, which lasts until exit. */
#ifndef KRT_POOL_H
#define KRT_POOL_H

#include <sched.h>
#include <stddef.h>
#include <stdint.h>

#define POOL_MAX_THREADS 1024u

typedef struct pool_settings {
    uint32_t threads;   /* The caller included: from 1 to POOL_MAX_THREADS. */
    size_t stack_bytes; /* Of each worker, or 0 for the default. */
    const cpu_set_t
        *cpus; /* Where workers may run, or NULL for wherever the thread that starts them may. Not copied. */
    size_t cpus_bytes;
} pool_settings;

/* Runs the tasks from `begin` up to `end`. `worker` is 0 on the caller's thread. */
typedef void pool_task(void *context, uint32_t begin, uint32_t end, uint32_t worker);

/* Nanoseconds per unit of work, as last measured. Start it at 0 and keep one for each kind of job. */
typedef _Atomic float pool_cost;

typedef struct pool_job {
    pool_task *task;
    void *context;
    uint32_t count; /* Tasks; at least 1. */
    uint64_t units; /* The size of the whole job, in any unit that its time is proportional to. */
    pool_cost *cost;
    float claim_ns; /* The work that repays a call of `task`, if it is slow to start or end. Or 0. */
} pool_job;

/* Call once, before the first job. Workers start only when a job can use them. Returns 0 or an errno value. */
int pool_init(const pool_settings *settings);

/*
 * Runs each task once and returns when all have finished. The caller works too, and works alone where that is
 * quicker or no worker can be started. Any number of threads may call this at once, and so may the child of a fork.
 * Tasks run in the default floating-point mode, and the caller gets its own mode and flags back.
 */
void pool_run(const pool_job *job);

/* The same for a kind of job whose cost per unit hardly varies, so that a tiny one need not be watched. */
void pool_run_steady(const pool_job *job);

#endif
