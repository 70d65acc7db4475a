#include "support/child.h"

#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    RECEIVE_STEP = 16384,
    MAX_OUTPUT_BYTES = 1 << 30,
    FIRST_PAUSE_NS = 50000,
    LONGEST_PAUSE_NS = 10000000,
    KILL_WAIT_MS = 2000,
};

/* A host may have closed its standard streams, and their numbers must not be taken for ours. */
static int above_standard_streams(int descriptor)
{
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

static int redirect(posix_spawn_file_actions_t *actions, int channel, int errors)
{
    int error = posix_spawn_file_actions_adddup2(actions, channel, STDIN_FILENO);
    if (!error)
        error = posix_spawn_file_actions_adddup2(actions, channel, STDOUT_FILENO);
    if (!error)
        error = posix_spawn_file_actions_adddup2(actions, errors, STDERR_FILENO);
    return error ? error : posix_spawn_file_actions_addclosefrom_np(actions, STDERR_FILENO + 1);
}

static int spawn(krt_child *child, int far_end, const char *const *argv, const char *const *environment)
{
    sigset_t all;
    sigset_t none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = redirect(&actions, far_end, child->errors);
    if (!error)
        error = posix_spawn(&child->pid, argv[0], &actions, &attributes, (char *const *)argv,
                            environment ? (char *const *)environment : environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

int krt_child_start(krt_child *child, const char *const *argv, const char *const *environment)
{
    *child = (krt_child){.channel = -1, .errors = -1};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    const int far_end = above_standard_streams(ends[1]);
    child->channel = above_standard_streams(ends[0]);
    child->errors = above_standard_streams(memfd_create("krt-stderr", MFD_CLOEXEC));

    const bool opened = far_end >= 0 && child->channel >= 0 && child->errors >= 0;
    const int error = opened ? spawn(child, far_end, argv, environment) : errno;
    if (far_end >= 0)
        close(far_end);
    if (error)
        krt_child_forget(child);
    return error;
}

/* After a send or receive that moved nothing: 0 if it is worth another try. */
static int wait_for_channel(const krt_child *child, short event, uint64_t deadline)
{
    if (errno != EAGAIN && errno != EINTR)
        return errno == ECONNRESET ? EPIPE : errno;
    const uint64_t now = krt_now_ns();
    if (now >= deadline)
        return ETIMEDOUT;
    const uint64_t milliseconds = (deadline - now) / KRT_NS_PER_MS + 1;
    struct pollfd watched = {.fd = child->channel, .events = event};
    if (poll(&watched, 1, milliseconds > INT_MAX ? INT_MAX : (int)milliseconds) < 0 && errno != EINTR)
        return errno;
    return 0;
}

int krt_child_send(const krt_child *child, const void *data, size_t bytes, uint64_t deadline)
{
    int error = 0;
    for (size_t done = 0; done < bytes && !error;) {
        const ssize_t sent = send(child->channel, (const char *)data + done, bytes - done, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent >= 0)
            done += (size_t)sent;
        else
            error = wait_for_channel(child, POLLOUT, deadline);
    }
    return error;
}

static int receive_some(const krt_child *child, char *data, size_t bytes, uint64_t deadline, size_t *received)
{
    for (;;) {
        const ssize_t got = recv(child->channel, data, bytes, MSG_DONTWAIT);
        if (got >= 0) {
            *received += (size_t)got;
            return got ? 0 : EPIPE;
        }
        const int error = wait_for_channel(child, POLLIN, deadline);
        if (error)
            return error;
    }
}

int krt_child_receive(const krt_child *child, void *data, size_t bytes, uint64_t deadline)
{
    int error = 0;
    for (size_t done = 0; done < bytes && !error;)
        error = receive_some(child, (char *)data + done, bytes - done, deadline, &done);
    return error;
}

int krt_child_receive_rest(const krt_child *child, krt_text *output, uint64_t deadline)
{
    shutdown(child->channel, SHUT_WR);
    while (output->length < MAX_OUTPUT_BYTES) {
        char *end = krt_text_reserve(output, RECEIVE_STEP);
        if (!end)
            return ENOMEM;
        size_t length = output->length;
        const int error = receive_some(child, end, RECEIVE_STEP, deadline, &length);
        krt_text_set_length(output, length);
        if (error)
            return error == EPIPE ? 0 : error;
    }
    return EFBIG;
}

/* Polls, because a blocking wait has no time limit and a driver can hang where even SIGKILL does not reach. */
static bool ends_by(pid_t pid, uint64_t deadline, int *status)
{
    for (long pause = FIRST_PAUSE_NS;; pause = pause < LONGEST_PAUSE_NS ? 2 * pause : pause) {
        if (waitpid(pid, status, WNOHANG) != 0)
            return true;
        if (krt_now_ns() >= deadline)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = pause}, NULL);
    }
}

int krt_child_stop(krt_child *child, uint64_t deadline, krt_text *errors)
{
    int status = KRT_CHILD_STATUS_UNKNOWN;
    if (child->pid <= 0)
        return status;
    shutdown(child->channel, SHUT_RDWR);
    if (!ends_by(child->pid, deadline, &status)) {
        kill(-child->pid, SIGKILL);
        ends_by(child->pid, krt_deadline_in_ms(KILL_WAIT_MS), &status);
    }
    if (errors && lseek(child->errors, 0, SEEK_SET) == 0)
        krt_read_all(child->errors, MAX_OUTPUT_BYTES, errors);
    krt_child_forget(child);
    return status;
}

void krt_child_forget(krt_child *child)
{
    if (child->channel >= 0)
        close(child->channel);
    if (child->errors >= 0)
        close(child->errors);
    *child = (krt_child){.channel = -1, .errors = -1};
}

void krt_child_describe(int status, krt_text *text)
{
    if (status == KRT_CHILD_STATUS_UNKNOWN)
        krt_text_add(text, "ended");
    else if (WIFEXITED(status))
        krt_text_printf(text, "exited with status %d", WEXITSTATUS(status));
    else if (sigabbrev_np(WTERMSIG(status)))
        krt_text_printf(text, "was killed by SIG%s", sigabbrev_np(WTERMSIG(status)));
    else
        krt_text_printf(text, "was killed by signal %d", WTERMSIG(status));
}

int krt_child_run(const char *const *argv, const char *const *environment, uint64_t deadline, krt_child_result *result)
{
    *result = (krt_child_result){.status = KRT_CHILD_STATUS_UNKNOWN};
    krt_child child;
    int error = krt_child_start(&child, argv, environment);
    if (error)
        return error;
    error = krt_child_receive_rest(&child, &result->output, deadline);
    result->status = krt_child_stop(&child, error ? 0 : deadline, &result->errors);
    return !error && result->errors.failed ? ENOMEM : error;
}

void krt_child_result_free(krt_child_result *result)
{
    krt_text_free(&result->output);
    krt_text_free(&result->errors);
}
