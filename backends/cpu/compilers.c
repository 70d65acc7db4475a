/* compilers.c: keeps a few compiler processes, started when first needed, and puts requests to them. */
#include "cpu.h"
#include "support/file.h"
#include "support/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_COMPILERS 16u
#define MAX_LAST_WORDS_BYTES ((size_t)1 << 20)
#define STATUS_NOT_LOADED 127 /* The dynamic linker's, when a library is missing. */

typedef struct compiler {
    enum {
        ABSENT,
        IDLE,
        BUSY
    } state;
    krt_child child;     /* Its pid is 0 once the process has detached. */
    ino_t channel_inode; /* An application that closes every descriptor may get the channel's number for its own use. */
    uint64_t fresh_until;
} compiler;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static compiler compilers[MAX_COMPILERS];
static unsigned generation = 1; /* Differs in the child of a fork. */
static char path[PATH_MAX];
static krt_key identity;
static struct {
    const char *file;
    int error;
} missing;

static ino_t inode_of(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 ? status.st_ino : 0;
}

static bool has_channel(const compiler *self)
{
    return inode_of(self->child.channel) == self->channel_inode;
}

static void forget(compiler *self)
{
    if (self->state != ABSENT && has_channel(self))
        krt_child_forget(&self->child);
    self->state = ABSENT;
}

static void before_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void after_fork_in_parent(void)
{
    pthread_mutex_unlock(&lock);
}

static void after_fork_in_child(void)
{
    for (unsigned i = 0; i < MAX_COMPILERS; i++)
        forget(&compilers[i]);
    generation++;
    pthread_cond_init(&changed, NULL);
    pthread_mutex_unlock(&lock);
}

static bool is_shortage(int error)
{
    return error == ENOMEM || error == EAGAIN || error == EMFILE || error == ENFILE;
}

static krt_status cannot_use(const char *file, int error)
{
    if (is_shortage(error))
        return cpu.host->fail(KRT_ERROR_OUT_OF_MEMORY,
                              "out of memory, processes or descriptors for the kernel compiler (%s); free some, or "
                              "raise the process's limits",
                              krt_errno_text(error));
    return cpu.host->fail(KRT_ERROR_DEVICE_UNAVAILABLE, "the kernel compiler needs %s: %s; %s", file,
                          krt_errno_text(error),
                          file == path ? "install KRT again" : "install the packages clang-19 and binutils");
}

/* The first page of a program holds its build ID, which unlike its date survives being copied or built again. */
static int add_to_identity(const char *file)
{
    char page[4096];
    const int descriptor = open(file, O_RDONLY | O_CLOEXEC);
    const ssize_t bytes = descriptor < 0 ? -1 : read(descriptor, page, sizeof page);
    const int error = errno;
    if (descriptor >= 0)
        close(descriptor);
    if (bytes < 0)
        return error;
    identity = krt_hash(identity, page, (size_t)bytes);
    return 0;
}

krt_status cpu_compilers_find(void)
{
    char *folder = krt_module_dir(&cpu);
    if (!folder)
        return cannot_use("the folder of cpu.so", errno);
    snprintf(path, sizeof path, "%s/" COMPILER_PROGRAM, folder);
    free(folder);

    const char *const files[] = {path, KRT_CLANG, KRT_LLVM_LIBRARY, KRT_LINKER};
    identity = (krt_key){};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        missing.error = add_to_identity(files[i]);
        missing.file = files[i];
        if (missing.error)
            break;
    }
    return cpu_require_compiler();
}

krt_status cpu_require_compiler(void)
{
#ifdef KRT_NO_COMPILER
    return cpu.host->fail(KRT_ERROR_DEVICE_UNAVAILABLE, KRT_NO_COMPILER "; " KRT_COMPILER_FIX);
#else
    return missing.error ? cannot_use(missing.file, missing.error) : KRT_OK;
#endif
}

krt_status cpu_compilers_open(void)
{
    static bool watches_forks;
    if (!watches_forks && pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) != 0)
        return cpu_out_of_memory("a fork handler");
    watches_forks = true;
    return KRT_OK;
}

krt_key cpu_compiler_key(void)
{
    return identity;
}

void cpu_take_turn(unsigned *turn)
{
    pthread_mutex_lock(&lock);
    while (*turn == generation)
        pthread_cond_wait(&changed, &lock);
    *turn = generation;
    pthread_mutex_unlock(&lock);
}

void cpu_end_turn(unsigned *turn)
{
    pthread_mutex_lock(&lock);
    *turn = 0;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

/* Prefers a running compiler. One that has ended, or may be about to, is dropped. */
static compiler *find_free(void)
{
    compiler *absent = NULL;
    for (unsigned i = 0; i < MAX_COMPILERS && i <= cpu.machine.usable; i++) {
        compiler *candidate = &compilers[i];
        if (candidate->state == IDLE) {
            if (krt_now_ns() < candidate->fresh_until && has_channel(candidate) &&
                poll(&(struct pollfd){.fd = candidate->child.channel, .events = POLLIN}, 1, 0) == 0)
                return candidate;
            forget(candidate);
        }
        if (candidate->state == ABSENT && !absent)
            absent = candidate;
    }
    return absent;
}

static int acquire(compiler **acquired)
{
    const char *const arguments[] = {path, COMPILER_SERVE_OPTION, NULL};
    pthread_mutex_lock(&lock);
    while (!(*acquired = find_free()))
        pthread_cond_wait(&changed, &lock);
    const int error = (*acquired)->state == ABSENT ? krt_child_start(&(*acquired)->child, arguments, NULL) : 0;
    if (!error) {
        (*acquired)->channel_inode = inode_of((*acquired)->child.channel);
        (*acquired)->state = BUSY;
    }
    pthread_mutex_unlock(&lock);
    return error;
}

static void keep(compiler *used)
{
    while (used->child.pid > 0 && waitpid(used->child.pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    pthread_mutex_lock(&lock);
    used->child.pid = 0;
    used->fresh_until = krt_deadline_in_ms(COMPILER_IDLE_MS / 2);
    used->state = IDLE;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

/* Hanging up ends the compiler. Returns the status of the process that started it, if that is still known. */
static int dismiss(compiler *used, krt_text *last_words)
{
    shutdown(used->child.channel, SHUT_RDWR);
    if (lseek(used->child.errors, 0, SEEK_SET) == 0)
        krt_read_all(used->child.errors, MAX_LAST_WORDS_BYTES, last_words);
    pthread_mutex_lock(&lock);
    const int status = krt_child_stop(&used->child, krt_deadline_in_ms(100), NULL);
    krt_child_forget(&used->child);
    used->state = ABSENT;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    return status;
}

static unsigned time_limit_seconds(void)
{
    const char *for_tests = secure_getenv("KRT_TEST_COMPILE_SECONDS");
    return for_tests ? (unsigned)strtoul(for_tests, NULL, 10) : COMPILER_TIME_LIMIT_MS / 1000;
}

static krt_status out_of_memory(const char *subject)
{
    return cpu.host->fail(KRT_ERROR_OUT_OF_MEMORY,
                          "out of memory while compiling %s, for which the compiler may use %d GiB; free some, or make "
                          "the kernel smaller",
                          subject, COMPILER_MEMORY_GIB);
}

/* The limit covers the files in memory that the compiler works on. */
static bool limits_file_sizes(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

static krt_status explain_silence(compiler *used, int error, const char *subject)
{
    krt_text text = {};
    const int exit_status = dismiss(used, &text);
    while (text.length && text.data[text.length - 1] == '\n')
        krt_text_set_length(&text, text.length - 1);
    const char *last_words = krt_text_string(&text);
    krt_status status;
    if (error == ENOMEM || strstr(last_words, "out of memory") || strstr(last_words, "bad_alloc"))
        status = out_of_memory(subject);
    else if (error == ETIMEDOUT)
        status = cpu.host->fail(KRT_ERROR_COMPILER_FAILED,
                                "compiling %s took longer than the limit of %u seconds; make the kernel smaller",
                                subject, time_limit_seconds());
    else if (WIFEXITED(exit_status) && WEXITSTATUS(exit_status) == STATUS_NOT_LOADED)
        status = cpu.host->fail(KRT_ERROR_DEVICE_UNAVAILABLE,
                                "the kernel compiler does not start: %s; install the package clang-19", last_words);
    else if (*last_words)
        status = cpu.host->fail(KRT_ERROR_COMPILER_FAILED,
                                "the compiler crashed on %s: %s; report this with the source, and use another backend "
                                "meanwhile",
                                subject, last_words);
    else
        status = cpu.host->fail(KRT_ERROR_COMPILER_FAILED,
                                "the compiler was killed while compiling %s; %s, and try again", subject,
                                limits_file_sizes() ? "lift the limit on file sizes with ulimit -f"
                                                    : "check that the system has memory to spare");
    krt_text_free(&text);
    return status;
}

static krt_status explain_reply(const message *reply, const char *subject)
{
    const char *text = reply->fields[REPLY_TEXT].data;
    int length = (int)reply->fields[REPLY_TEXT].size;
    while (length && text[length - 1] == '\n')
        length--;
    switch (reply->kind) {
    case REPLY_BAD_OPTION:
        return cpu.host->fail(KRT_ERROR_INVALID_ARGUMENT, "%s", text);
    case REPLY_BAD_SOURCE:
        return cpu.host->fail(KRT_ERROR_COMPILE, "%.*s", length, text);
    case REPLY_NO_MEMORY:
        return out_of_memory(subject);
    default:
        return cpu.host->fail(
            KRT_ERROR_COMPILER_FAILED,
            "the compiler failed on %s: %.*s; try again, and report this with the source if it repeats", subject,
            length, text);
    }
}

krt_status cpu_compile(const message *request, const char *subject, message *reply)
{
    compiler *used;
    int error = acquire(&used);
    if (error)
        return cannot_use(path, error);
    const uint64_t deadline = krt_deadline_in_ms(time_limit_seconds() * UINT64_C(1000));
    error = message_send(&used->child, deadline, request);
    if (!error)
        error = message_receive(&used->child, deadline, reply);
    if (error)
        return explain_silence(used, error, subject);
    keep(used);
    if (reply->kind == REPLY_DONE)
        return KRT_OK;
    const krt_status status = explain_reply(reply, subject);
    free(reply->storage);
    return status;
}
