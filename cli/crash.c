/* crash.c: on a CPU device a kernel runs in this process, and an index out of range can end it. */
#include "cli.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const launch *watched;

static void say(const char *text)
{
    if (write(STDERR_FILENO, text, strlen(text)) < 0)
        _exit(EXIT_FAILURE);
}

/* A kernel gets NULL for an empty array. */
static uintptr_t end_of(const launch_argument *array)
{
    return array->bytes ? (uintptr_t)array->data + array->bytes : 0;
}

static void explain(int number, siginfo_t *fault, void *context)
{
    static atomic_flag explained = ATOMIC_FLAG_INIT;
    (void)number, (void)context;
    while (atomic_flag_test_and_set(&explained))
        pause();
    const char *path = NULL;
    for (const launch_argument *each = watched->arguments; each < watched->arguments + watched->argument_count; each++)
        if (each->path && (uintptr_t)fault->si_addr - end_of(each) < LAUNCH_GUARD_BYTES)
            path = each->path;
    say(path ? "krt: the kernel went past the end of the array of " : "krt: the run crashed on a bad memory access");
    say(path ? path : "");
    say("; check the range against the arrays' lengths. KRT_CHECK=1 finds the line\n");
    _exit(EXIT_FAILURE);
}

void explain_crashes(const launch *running)
{
    static struct sigaction before;
    if (running)
        sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = explain, .sa_flags = SA_SIGINFO}, &before);
    else if (watched)
        sigaction(SIGSEGV, &before, NULL);
    watched = running;
}
