/* tool.c: runs clang or the linker on files in memory, so that compiling needs no writable folder. */
#include "compiler.h"
#include "resident.h"
#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define STREAM_COUNT 3
/* LD_PRELOAD cannot hold a path with a space, so the library is passed as a descriptor. */
#define PRELOAD_DESCRIPTOR 4
#define PRELOAD_PATH "/proc/self/fd/4"

typedef struct process {
    pid_t pid; /* 0 if there is none. */
    int socket;
    int streams[STREAM_COUNT];
} process;

/* Each of these returns 0 or an errno value. */

static int spawn(process *tool, const char *const *arguments, const int *descriptors, int count)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    /* Each was opened after those before it, so none is overwritten before its turn. */
    for (int i = 0; i < count && !error; i++)
        error = posix_spawn_file_actions_adddup2(&actions, descriptors[i], i);
    if (!error)
        error = posix_spawn(&tool->pid, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static int open_resident_library(void)
{
    char path[PATH_MAX] = "";
    if (readlink("/proc/self/exe", path, sizeof path - sizeof RESIDENT_LIBRARY - 1) < 0)
        return -1;
    memcpy(strrchr(path, '/') + 1, RESIDENT_LIBRARY, sizeof RESIDENT_LIBRARY);
    return open(path, O_RDONLY | O_CLOEXEC);
}

/* A tool that stays resident answers on its socket. Any other closes it by ending. */
static int start(process *tool, const char *const *arguments, bool stays)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    tool->socket = ends[0];
    const int library = stays ? open_resident_library() : -1;
    const int descriptors[] = {tool->streams[0], tool->streams[1],
                               tool->streams[2], [RESIDENT_SOCKET] = ends[1], [PRELOAD_DESCRIPTOR] = library};
    if (library >= 0)
        setenv("LD_PRELOAD", PRELOAD_PATH, 1);
    const int error = spawn(tool, arguments, descriptors, PRELOAD_DESCRIPTOR + (library >= 0));
    unsetenv("LD_PRELOAD");
    if (library >= 0)
        close(library);
    close(ends[1]);
    return error;
}

static int ask_again(const process *tool, const char *const *arguments)
{
    krt_text packet = {};
    for (; *arguments; arguments++)
        krt_text_append(&packet, *arguments, strlen(*arguments) + 1);
    const bool sent = !packet.failed && packet.length <= RESIDENT_PACKET_BYTES &&
                      send(tool->socket, packet.data, packet.length, MSG_NOSIGNAL) >= 0;
    krt_text_free(&packet);
    return sent ? 0 : EPIPE;
}

static void forget(process *tool)
{
    close(tool->socket);
    if (tool->pid)
        waitpid(tool->pid, NULL, 0);
    for (int i = 0; i < STREAM_COUNT; i++)
        close(tool->streams[i]);
    tool->pid = 0;
}

static int fill_streams(const process *tool, message_field input)
{
    for (int i = 0; i < STREAM_COUNT; i++)
        if (tool->streams[i] < 0 || ftruncate(tool->streams[i], 0) != 0 || lseek(tool->streams[i], 0, SEEK_SET) != 0)
            return ENOMEM;
    return pwrite(tool->streams[STDIN_FILENO], input.data, input.size, 0) == (ssize_t)input.size ? 0 : ENOMEM;
}

static int run(process *tool, const char *const *arguments, bool stays, message_field input, int *status)
{
    if (tool->pid && (fill_streams(tool, input) || ask_again(tool, arguments)))
        forget(tool);
    if (!tool->pid) {
        tool->socket = -1;
        for (int i = 0; i < STREAM_COUNT; i++)
            tool->streams[i] = memfd_create("krt-tool", MFD_CLOEXEC);
        int error = fill_streams(tool, input);
        if (error || (error = start(tool, arguments, stays)))
            return error;
    }
    if (recv(tool->socket, status, sizeof *status, 0) == sizeof *status)
        return 0;
    const pid_t ended = tool->pid;
    tool->pid = 0;
    return waitpid(ended, status, 0) < 0 ? errno : 0;
}

static int read_back(int file, krt_text *contents)
{
    return lseek(file, 0, SEEK_SET) == 0 ? krt_read_all(file, SIZE_MAX, contents) : errno;
}

/* Of the hundreds of lines that clang prints as it crashes, keeps the one that says where in the source it was. */
static void shorten_crash_report(krt_text *log)
{
    char *report = log->length ? strstr(log->data, "PLEASE submit") : NULL;
    if (!report)
        return;
    const char *place = strstr(report, "\n1.\t");
    place = place ? place + strlen("\n1.\t") : "";
    const size_t length = strcspn(place, "\n");
    memmove(report, place, length);
    krt_text_set_length(log, (size_t)(report - log->data) + length);
    krt_text_add(log, length ? ": " : "");
}

static message_kind judge(const char *tool, int error, int status, krt_text *log)
{
    if (error) {
        krt_text_printf(log, "cannot run %s: %s%s", tool, strerror(error),
                        error == ENOENT ? "; install the packages clang-19 and binutils" : "");
        return error == ENOMEM ? REPLY_NO_MEMORY : REPLY_TOOL_FAILED;
    }
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status) == 0 ? REPLY_DONE : WEXITSTATUS(status) == 1 ? REPLY_BAD_SOURCE : REPLY_TOOL_FAILED;
    if (log->length && strstr(log->data, "out of memory"))
        return REPLY_NO_MEMORY;
    shorten_crash_report(log);
    krt_text_printf(log, "%s crashed or was killed: %s", tool, strsignal(WTERMSIG(status)));
    return REPLY_TOOL_FAILED;
}

message_kind run_tool(const char *const *arguments, message_field input, krt_text *output, krt_text *log)
{
    static process clang, other;
    const bool is_clang = strcmp(arguments[0], KRT_CLANG) == 0;
    process *tool = is_clang ? &clang : &other;
    int status = 0, error = run(tool, arguments, is_clang, input, &status);
    if (!error)
        error = read_back(tool->streams[STDOUT_FILENO], output);
    if (!error)
        error = read_back(tool->streams[STDERR_FILENO], log);
    if (!tool->pid)
        forget(tool);
    return judge(arguments[0], error, status, log);
}
