#include "crew.h"

#include "errors.h"
#include "support/file.h"
#include "support/thread.h"

enum {
    MAX_THREADS = 16,
    /* Some drivers compile on the calling thread. */
    STACK_BYTES = 8 << 20,
};

void crew_withdraw(crew *self, errand *task)
{
    TAILQ_REMOVE(&self->errands, task, link);
    self->errand_count--;
}

static void *serve(void *context)
{
    crew *self = context;
    state_lock();
    for (;;) {
        while (TAILQ_EMPTY(&self->errands))
            state_wait(&self->has_errands);
        errand *task = TAILQ_FIRST(&self->errands);
        crew_withdraw(self, task);
        self->busy++;
        task->run(task);
        self->busy--;
    }
    return NULL;
}

static int add_thread(crew *self)
{
    pthread_t thread;
    const int error = krt_thread_start(&thread, STACK_BYTES, serve, self);
    if (!error) {
        pthread_detach(thread);
        self->threads++;
    }
    return error;
}

krt_status crew_muster(crew *self)
{
    if (self->generation != process_generation()) {
        *self = (crew){.generation = process_generation(), .has_errands = PTHREAD_COND_INITIALIZER};
        TAILQ_INIT(&self->errands);
    }
    const int error = self->threads ? 0 : add_thread(self);
    if (error)
        return fail(KRT_ERROR_OUT_OF_MEMORY,
                    "cannot start a thread to work in the background (%s); free memory, or raise the limit on threads",
                    krt_errno_text(error));
    return KRT_OK;
}

void crew_post(crew *self, errand *task)
{
    TAILQ_INSERT_TAIL(&self->errands, task, link);
    self->errand_count++;
    if (self->busy + self->errand_count > self->threads && self->threads < MAX_THREADS)
        add_thread(self);
    pthread_cond_signal(&self->has_errands);
}
