/*
 * child.h: child processes, started without a shell.
 *
 * A child has default signal handling, its own process group, and no descriptors but the first three. Nothing here
 * raises SIGPIPE. A host that ignores SIGCHLD or reaps every child loses the exit status, so have the child say in
 * its output that it succeeded. Functions that return int give 0 or an errno value: ETIMEDOUT once the deadline (see
 * clock.h) has passed, and EPIPE if the child has gone.
 */
#ifndef KRT_SUPPORT_CHILD_H
#define KRT_SUPPORT_CHILD_H

#include "support/clock.h"
#include "support/text.h"

#include <sys/types.h>

#define KRT_CHILD_STATUS_UNKNOWN (-1)

typedef struct krt_child {
    pid_t pid;
    int channel; /* A socket: the child's stdin and stdout. */
    int errors;  /* A file in memory: the child's stderr. */
} krt_child;

/* argv[0] is the program's path. A NULL `environment` passes on this process's own. */
int krt_child_start(krt_child *child, const char *const *argv, const char *const *environment);

int krt_child_send(const krt_child *child, const void *data, size_t bytes, uint64_t deadline);

/* Reads exactly `bytes`. */
int krt_child_receive(const krt_child *child, void *data, size_t bytes, uint64_t deadline);

/* Ends the child's input, and appends its output up to the end. */
int krt_child_receive_rest(const krt_child *child, krt_text *output, uint64_t deadline);

/*
 * Closes the channel, waits until the deadline for the child to end, and then kills its group. Appends its stderr to
 * `errors` unless that is NULL. Returns waitpid's status, or KRT_CHILD_STATUS_UNKNOWN.
 */
int krt_child_stop(krt_child *child, uint64_t deadline, krt_text *errors);

/* Closes the descriptors and leaves the process alone: for the copy of a krt_child that fork made. */
void krt_child_forget(krt_child *child);

/* Appends "exited with status 1", "was killed by SIGABRT" or "ended". */
void krt_child_describe(int status, krt_text *text);

typedef struct krt_child_result {
    krt_text output;
    krt_text errors;
    int status; /* As from krt_child_stop. */
} krt_child_result;

/* Runs a child that takes no input to its end. Call krt_child_result_free whatever this returns. */
int krt_child_run(const char *const *argv, const char *const *environment, uint64_t deadline, krt_child_result *result);
void krt_child_result_free(krt_child_result *result);

#endif
