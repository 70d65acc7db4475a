/* tool.c: runs clang or the linker on files in memory, so that compiling needs no writable folder. */
#include "compiler.h"
#include "support/file.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define STREAM_COUNT 3

/* Returns 0 or an errno value. */
static int run(const char *const *arguments, const int streams[STREAM_COUNT], int *status)
{
    posix_spawn_file_actions_t actions;
    pid_t child;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    for (int i = 0; i < STREAM_COUNT && !error; i++)
        error = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    if (!error)
        error = posix_spawn(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    if (!error && waitpid(child, status, 0) < 0)
        error = errno;
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static int read_back(int file, krt_text *contents)
{
    return lseek(file, 0, SEEK_SET) == 0 ? krt_read_all(file, SIZE_MAX, contents) : errno;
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
    krt_text_printf(log, "%s crashed or was killed: %s", tool, strsignal(WTERMSIG(status)));
    return REPLY_TOOL_FAILED;
}

message_kind run_tool(const char *const *arguments, message_field input, krt_text *output, krt_text *log)
{
    int streams[STREAM_COUNT], error = 0, status = 0;
    for (int i = 0; i < STREAM_COUNT; i++)
        if ((streams[i] = memfd_create("krt-tool", MFD_CLOEXEC)) < 0)
            error = errno;
    if (!error && pwrite(streams[STDIN_FILENO], input.data, input.size, 0) != (ssize_t)input.size)
        error = ENOMEM;
    if (!error)
        error = run(arguments, streams, &status);
    if (!error)
        error = read_back(streams[STDOUT_FILENO], output);
    if (!error)
        error = read_back(streams[STDERR_FILENO], log);
    for (int i = 0; i < STREAM_COUNT; i++)
        if (streams[i] >= 0)
            close(streams[i]);
    return judge(arguments[0], error, status, log);
}
