#include "crew.h"

#include "errors.h"
#include "support/file.h"
#include "support/thread.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_THREADS = 16,
    /* Some drivers compile on the calling thread. */
    STACK_BYTES = 8 << 20,
    EXIT_WAIT_SECONDS = 5,
};

/* glibc's hook for the destructors of C++ thread_local variables. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *address_in_library);

/* Over all crews. They are valid only in the generation that started a thread. */
static atomic_uint staffed_generation;
static size_t working;
static bool is_exiting;
static pthread_cond_t exit_news;

void crew_rest_if_exiting(void)
{
    if (!is_exiting)
        return;
    working--;
    pthread_cond_broadcast(&exit_news);
    while (is_exiting)
        state_wait(&exit_news);
    working++;
}

void crews_resume(void)
{
    if (is_exiting && staffed_generation == process_generation())
        pthread_cond_broadcast(&exit_news);
    is_exiting = false;
}

static void halt_crews(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += EXIT_WAIT_SECONDS;
    /* A signal handler that calls exit may have interrupted the lock's holder. */
    if (staffed_generation != process_generation() || !state_lock_until(&deadline))
        return;
    const bool has_waited = is_exiting;
    is_exiting = true;
    while (working > 0 && !has_waited && state_wait_until(&exit_news, &deadline))
        continue;
    state_unlock();
}

static void halt_crews_first(void *unused)
{
    (void)unused;
    halt_crews();
}

/*
 * A driver registers exit handlers at any time, and the last runs first. Only the destructors of the exiting thread
 * are sure to run before them all, and those of the main thread run at no other time.
 */
[[gnu::constructor]] static void watch_main_thread(void)
{
    if (gettid() == getpid())
        __cxa_thread_atexit_impl(halt_crews_first, NULL, &working);
}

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
        working++;
        crew_rest_if_exiting();
        errand *task = TAILQ_FIRST(&self->errands);
        if (task) {
            crew_withdraw(self, task);
            self->busy++;
            task->run(task);
            self->busy--;
        }
        if (--working == 0 && is_exiting)
            pthread_cond_broadcast(&exit_news);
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
    if (staffed_generation != process_generation()) {
        working = 0;
        is_exiting = false;
        pthread_cond_init(&exit_news, NULL);
        staffed_generation = process_generation();
        /* For an exit from another thread. */
        (void)atexit(halt_crews);
    }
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
