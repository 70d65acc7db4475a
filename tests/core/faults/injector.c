/* The executable's definitions come before libc's and a sanitizer's, so this file is built without a sanitizer. */
#include "injector.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static _Atomic fault_kind injected;
static atomic_long calls_left;
static atomic_bool lasts;

void inject(fault_kind kind, long number, bool is_lasting)
{
    calls_left = number;
    lasts = is_lasting;
    injected = kind;
}

bool stop_injecting(void)
{
    injected = FAULT_NONE;
    return calls_left <= 0;
}

static bool is_in_krt(void *address)
{
    struct dl_find_object found;
    return _dl_find_object(address, &found) == 0 &&
           strncmp(found.dlfo_link_map->l_name, KRT_LIBRARY_DIR, strlen(KRT_LIBRARY_DIR)) == 0 &&
           !strstr(found.dlfo_link_map->l_name, "fake");
}

static bool should_fail(fault_kind kind, void *caller, int error)
{
    if (kind == FAULT_NONE || injected != kind || !is_in_krt(caller))
        return false;
    const long left = --calls_left;
    const bool fails = left == 0 || (left < 0 && lasts);
    if (fails)
        errno = error;
    return fails;
}

/* Files in memory and sockets are on no disk. */
static fault_kind kind_of_write(int file)
{
    struct stat status;
    const bool is_on_disk = fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink > 0;
    return is_on_disk ? FAULT_DISK_WRITE : FAULT_NONE;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses) */
#define WRAP(kind, error, failure, type, name, parameters, arguments)                                                  \
    __attribute__((visibility("default"))) type name parameters                                                        \
    {                                                                                                                  \
        static type(*_Atomic real) parameters;                                                                         \
        if (!real)                                                                                                     \
            real = (type(*) parameters)dlsym(RTLD_NEXT, #name);                                                        \
        return should_fail(kind, __builtin_return_address(0), error) ? failure : real arguments;                       \
    }
#define WRAP_ALLOCATOR(type, name, parameters, arguments)                                                              \
    WRAP(FAULT_ALLOCATION, ENOMEM, NULL, type, name, parameters, arguments)

/* clang-format off */
WRAP_ALLOCATOR(void *, malloc, (size_t bytes), (bytes))
WRAP_ALLOCATOR(void *, calloc, (size_t count, size_t bytes), (count, bytes))
WRAP_ALLOCATOR(void *, realloc, (void *old, size_t bytes), (old, bytes))
WRAP_ALLOCATOR(void *, reallocarray, (void *old, size_t count, size_t bytes), (old, count, bytes))
WRAP_ALLOCATOR(void *, aligned_alloc, (size_t alignment, size_t bytes), (alignment, bytes))
WRAP_ALLOCATOR(char *, strdup, (const char *text), (text))
WRAP_ALLOCATOR(char *, strndup, (const char *text, size_t bytes), (text, bytes))
WRAP_ALLOCATOR(char *, realpath, (const char *path, char *result), (path, result))
WRAP(FAULT_ALLOCATION, ENOMEM, MAP_FAILED, void *, mmap,
     (void *at, size_t bytes, int protection, int flags, int file, off_t offset),
     (at, bytes, protection, flags, file, offset))
WRAP(FAULT_THREAD, EAGAIN, EAGAIN, int, pthread_create,
     (pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *context),
     (thread, attributes, run, context))
WRAP(FAULT_PROCESS, EAGAIN, EAGAIN, int, posix_spawn,
     (pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
      char *const words[], char *const environment[]),
     (pid, path, actions, attributes, words, environment))
WRAP(kind_of_write(file), ENOSPC, -1, ssize_t, write, (int file, const void *data, size_t bytes), (file, data, bytes))
/* clang-format on */
/* NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses) */
