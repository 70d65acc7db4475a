/* crew.h: threads that work in the background. They start as work needs them, and sleep when there is none. */
#ifndef KRT_CORE_CREW_H
#define KRT_CORE_CREW_H

#include "sync.h"

#include <krt/krt.h>
#include <sys/queue.h>

typedef struct errand {
    void (*run)(struct errand *self); /* Starts and ends with the state lock held, and drops it to work. */
    TAILQ_ENTRY(errand) link;
} errand;

/* Ready when zeroed. All of the calls below need the state lock. */
typedef struct crew {
    unsigned generation;
    TAILQ_HEAD(, errand) errands;
    size_t errand_count;
    size_t threads;
    size_t busy;
    pthread_cond_t has_errands;
} crew;

/* Makes sure that there is a thread, after which posting cannot fail. */
krt_status crew_muster(crew *self);

void crew_post(crew *self, errand *task);

/* Takes back an errand that has not started. */
void crew_withdraw(crew *self, errand *task);

/*
 * exit() takes drivers apart, so it first waits for the crews to stop here. They go on only if an exit handler then
 * waits for their work: whoever is about to do that resumes them.
 */
void crew_rest_if_exiting(void);
void crews_resume(void);

#endif
