#include "resident.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

typedef int main_function(int argc, char **argv, char **environment);
typedef int start_function(main_function *main, int argc, char **argv, void *init, void *fini, void *loader_fini,
                           void *stack_end);

static main_function *programs_main;

static int run_in_fork(int argc, char **argv)
{
    int status;
    const pid_t child = fork();
    if (child == 0) {
        close(RESIDENT_SOCKET);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        /* Not exit, whose destructors would copy most of the pages that the fork shares. */
        _exit(programs_main(argc, argv, environ));
    }
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        fputs("out of memory or processes\n", stderr);
        abort();
    }
    return status;
}

static int serve(int argc, char **argv, char **environment)
{
    static char packet[RESIDENT_PACKET_BYTES];
    static char *words[RESIDENT_PACKET_BYTES + 1];
    (void)environment;
    unsetenv("LD_PRELOAD");
    /* A compiler that is killed cannot stop what it started. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (;; argv = words) {
        const int status = run_in_fork(argc, argv);
        send(RESIDENT_SOCKET, &status, sizeof status, MSG_NOSIGNAL);
        const ssize_t bytes = recv(RESIDENT_SOCKET, packet, sizeof packet, 0);
        if (bytes <= 0)
            _exit(EXIT_SUCCESS);
        argc = 0;
        for (char *word = packet; word < packet + bytes; word += strlen(word) + 1)
            words[argc++] = word;
        words[argc] = NULL;
    }
}

/* The C library's way into a program, which is called once the libraries are loaded and have been initialized. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
__attribute__((visibility("default"))) start_function __libc_start_main;

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
int __libc_start_main(main_function *main, int argc, char **argv, void *init, void *fini, void *loader_fini,
                      void *stack_end)
{
    programs_main = main;
    return ((start_function *)dlsym(RTLD_NEXT, __func__))(serve, argc, argv, init, fini, loader_fini, stack_end);
}
