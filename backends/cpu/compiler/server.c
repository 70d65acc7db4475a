/*
 * server.c: the compiler as the cpu backend runs it.
 *
 * Standard input is the socket. Standard error is a file that the backend reads if the process dies. The backend
 * enforces the time limit by hanging up, which ends this process and whatever tool it is running.
 */
#include "compiler.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define STACK_BYTES ((size_t)512 << 20)

static void report_crash(int number)
{
    const char *name = sigdescr_np(number); /* NOLINT(bugprone-signal-handler,cert-*): only indexes a table. */
    if (write(STDERR_FILENO, name, strlen(name)) >= 0)
        raise(number);
}

static void report_crashes(void)
{
    static char stack[1 << 16];
    static const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
    const struct sigaction action = {.sa_handler = report_crash, .sa_flags = (int)(SA_ONSTACK | SA_RESETHAND)};
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaction(numbers[i], &action, NULL);
}

static void limit_memory(void)
{
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) /* They reserve terabytes. */
    const rlim_t bytes = ((rlim_t)COMPILER_MEMORY_GIB << 30) + STACK_BYTES;
    struct rlimit limit;
    if (getrlimit(RLIMIT_DATA, &limit) == 0 && limit.rlim_cur > bytes)
        setrlimit(RLIMIT_DATA, &(struct rlimit){bytes, limit.rlim_max});
#endif
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    /* For clang, which inherits it: generated kernels have expressions with many thousands of terms. */
    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_max >= STACK_BYTES)
        setrlimit(RLIMIT_STACK, &(struct rlimit){STACK_BYTES, stack.rlim_max});
}

static message_kind answer(const message *request, krt_text *result, krt_text *log)
{
    const message_field *fields = request->fields;
    if (request->kind == REQUEST_PROGRAM)
        return compile_program(fields[PROGRAM_SOURCE], fields[PROGRAM_OPTIONS], result, log);
    krt_text object = {};
    message_kind outcome = compile_kernel(fields[KERNEL_BITCODE], fields[KERNEL_NAME].data,
                                          (const krt_cpu_variant *)fields[KERNEL_VARIANT].data, NULL,
                                          fields[KERNEL_CPU].data, &object, log);
    if (outcome == REPLY_DONE)
        outcome = link_kernel(text_field(&object), result, log);
    krt_text_free(&object);
    return outcome;
}

static int answer_requests(void)
{
    const krt_child backend = {.channel = STDIN_FILENO};
    report_crashes();
    for (message request; message_receive(&backend, krt_deadline_in_ms(COMPILER_IDLE_MS), &request) == 0;) {
        krt_text result = {}, log = {};
        message reply = {.kind = answer(&request, &result, &log)};
        reply.fields[REPLY_TEXT] = text_field(&log);
        reply.fields[REPLY_RESULT] = text_field(&result);
        message_send(&backend, krt_deadline_in_ms(COMPILER_TIME_LIMIT_MS), &reply);
        free(request.storage);
        krt_text_free(&result);
        krt_text_free(&log);
    }
    return EXIT_SUCCESS;
}

static int (*large_stack_work)(void);

static void *work_and_exit(void *unused)
{
    (void)unused;
    _exit(large_stack_work());
}

void start_on_large_stack(int (*work)(void))
{
    pthread_attr_t attributes;
    pthread_t thread;
    large_stack_work = work;
    if (pthread_attr_init(&attributes) || pthread_attr_setstacksize(&attributes, STACK_BYTES) ||
        pthread_create(&thread, &attributes, work_and_exit, NULL)) {
        fputs("out of memory or threads for the compiler's stack\n", stderr);
        exit(EXIT_FAILURE);
    }
}

[[noreturn]] void serve(void)
{
    /* Go on as nobody's child and in no terminal's group, so that the application's wait() and Ctrl-C pass us by. */
    const pid_t child = fork();
    if (child < 0 || (child == 0 && (setsid() < 0 || chdir("/") != 0))) {
        perror("cannot detach from the application");
        _exit(EXIT_FAILURE);
    }
    if (child > 0)
        _exit(EXIT_SUCCESS);

    limit_memory();
    start_on_large_stack(answer_requests);
    while (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLRDHUP}, 1, -1) < 1)
        continue;
    kill(0, SIGKILL);
    _exit(EXIT_FAILURE);
}
