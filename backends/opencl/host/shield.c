/*
 * shield.c: keeps drivers from changing the application's signal handling, affinity and floating-point mode.
 *
 * What belongs to a thread is protected by giving the driver a thread of its own. Signal handlers belong to the
 * process, so they are put back. pocl cannot do without one of them: its SIGFPE handler steps over an integer division
 * by zero. That one is lent only while kernels run, and only for the driver's threads, which are known by the name
 * that they inherit.
 */
#include "backends/opencl/host/host.h"
#include "support/file.h"
#include "support/thread.h"

#include <dlfcn.h>
#include <fenv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>

#define DRIVER_THREAD "krt-opencl"

enum {
    COMPILER_STACK_BYTES = 32 << 20, /* glibc keeps a stack for the next thread only up to 40 MiB. */
    THREAD_NAME_BYTES = 16,
};

typedef void signal_handler(int, siginfo_t *, void *);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned guards, borrowers;
static struct sigaction guarded[NSIG];
static struct sigaction application_sigfpe;
static _Atomic(signal_handler *) driver_sigfpe;

/* pocl's "basic" device runs kernels on the caller's thread. This model makes it safe to read in a handler. */
static thread_local bool launching __attribute__((tls_model("initial-exec")));

static bool on_driver_thread(void)
{
    char name[THREAD_NAME_BYTES] = "";
    return launching || (prctl(PR_GET_NAME, name) == 0 && strcmp(name, DRIVER_THREAD) == 0);
}

static void forward_sigfpe(int number, siginfo_t *info, void *context)
{
    const bool is_fault = info->si_code > 0;
    const struct sigaction *application = &application_sigfpe;
    if (is_fault && on_driver_thread()) {
        signal_handler *const handler = driver_sigfpe;
        handler(number, info, context);
    } else if (application->sa_handler == SIG_IGN && !is_fault) {
        return;
    } else if (application->sa_handler == SIG_DFL || application->sa_handler == SIG_IGN) {
        (void)signal(number, SIG_DFL);
        (void)raise(number);
    } else if (application->sa_flags & SA_SIGINFO) {
        application->sa_sigaction(number, info, context);
    } else {
        application->sa_handler(number);
    }
}

bool ocl_lend_sigfpe(const ocl_device *device)
{
    if (!driver_sigfpe || device->facts->platform->is_nvidia)
        return false;
    static const struct sigaction forwarding = {.sa_sigaction = forward_sigfpe,
                                                .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    struct sigaction before;
    pthread_mutex_lock(&lock);
    borrowers++;
    /* Each time, since the application may have set its own while another kernel was running. */
    if (sigaction(SIGFPE, &forwarding, &before) == 0 && before.sa_sigaction != forward_sigfpe)
        application_sigfpe = before;
    pthread_mutex_unlock(&lock);
    launching = true;
    return true;
}

void ocl_return_sigfpe(bool lent)
{
    if (!lent)
        return;
    launching = false;
    struct sigaction replaced;
    pthread_mutex_lock(&lock);
    if (--borrowers == 0 && sigaction(SIGFPE, &application_sigfpe, &replaced) == 0 &&
        replaced.sa_sigaction != forward_sigfpe)
        sigaction(SIGFPE, &replaced, NULL);
    pthread_mutex_unlock(&lock);
}

static void read_handler(int number, struct sigaction *action)
{
    *action = (struct sigaction){};
    sigaction(number, NULL, action);
    if (action->sa_sigaction == forward_sigfpe)
        *action = application_sigfpe;
}

static void guard_handlers(void)
{
    pthread_mutex_lock(&lock);
    if (guards++ == 0)
        for (int number = 1; number < NSIG; number++)
            read_handler(number, &guarded[number]);
    pthread_mutex_unlock(&lock);
}

/* Then another thread of the application set it, and not the driver. */
static bool is_in_main_program(const struct sigaction *action)
{
    Dl_info handler;
    Dl_info program;
    return dladdr((void *)action->sa_sigaction, &handler) && dladdr((void *)getauxval(AT_ENTRY), &program) &&
           handler.dli_fbase == program.dli_fbase;
}

static void restore_handlers(void)
{
    struct sigaction crash_handler;
    pthread_mutex_lock(&lock);
    read_handler(SIGABRT, &crash_handler);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction now;
        read_handler(number, &now);
        if (now.sa_handler == guarded[number].sa_handler || is_in_main_program(&now))
            continue;
        /* LLVM's crash reporter takes SIGFPE too, but resumes nothing. */
        if (number == SIGFPE && (now.sa_flags & SA_SIGINFO) && now.sa_handler != crash_handler.sa_handler)
            driver_sigfpe = now.sa_sigaction;
        sigaction(number, &guarded[number], NULL);
    }
    guards--;
    pthread_mutex_unlock(&lock);
}

typedef struct errand {
    krt_status (*task)(void *);
    void *argument;
    krt_status status;
    char *message;
} errand;

static void *run_errand(void *argument)
{
    errand *job = argument;
    stack_t signal_stack; /* LLVM replaces it, which a sanitizer's clean-up of this thread does not expect. */
    sigaltstack(NULL, &signal_stack);
    prctl(PR_SET_NAME, DRIVER_THREAD);
    fesetenv(FE_DFL_ENV);
    job->status = job->task(job->argument);
    if (job->status)
        job->message = strdup(ocl_host->last_error());
    sigaltstack(&signal_stack, NULL);
    return NULL;
}

krt_status ocl_shielded(krt_status (*task)(void *), void *argument, bool starts_driver)
{
    krt_status status = ocl_enter();
    if (status)
        return status;
    errand job = {.task = task, .argument = argument};
    pthread_t thread;
    if (starts_driver)
        guard_handlers();
    const int error = krt_thread_start(&thread, COMPILER_STACK_BYTES, run_errand, &job);
    if (!error)
        pthread_join(thread, NULL);
    if (starts_driver)
        restore_handlers();
    ocl_leave();

    if (error)
        return ocl_host->fail(KRT_ERROR_OUT_OF_MEMORY,
                              "out of memory or threads: cannot start a thread for the OpenCL driver: %s; raise "
                              "`ulimit -u` or `ulimit -v`",
                              krt_errno_text(error));
    if (job.status)
        status = job.message ? ocl_host->fail(job.status, "%s", job.message) : ocl_no_memory("reporting an error");
    free(job.message);
    return status;
}
