#include "setup.h"

#include "testing.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TIME_LIMIT_SECONDS = 300
};

/* A stated number of lanes vectorizes even the kernels that the compiler would rather run in turn. */
static const setup setups[] = {
    {.name = "cpu", .backend = "cpu"},
    {.name = "cpu-1", .backend = "cpu", .lanes = "1"},
    {.name = "cpu-16", .backend = "cpu", .lanes = "16"},
    {.name = "checked", .backend = "cpu", .checked = true},
    {.name = "sse2", .backend = "cpu", .target = "x86-64", .lanes = "4"},
    {.name = "sse2-1", .backend = "cpu", .target = "x86-64", .lanes = "1"},
    {.name = "avx2", .backend = "cpu", .target = "x86-64-v3"},
    {.name = "avx512", .backend = "cpu", .target = "x86-64-v4"},
    {.name = "pocl", .backend = "pocl"},
    {.name = "opencl", .backend = "opencl"},
};

static bool runs_here(const setup *chosen)
{
    if (!chosen->target)
        return true;
#ifdef __x86_64__
    if (strcmp(chosen->name, "avx512") == 0)
        return __builtin_cpu_supports("avx512vl");
    return strcmp(chosen->name, "avx2") != 0 || __builtin_cpu_supports("avx2");
#else
    return false;
#endif
}

static const setup *find_setup(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(setups); i++)
        if (strlen(setups[i].name) == length && strncmp(setups[i].name, name, length) == 0)
            return &setups[i];
    errx(2, "no setup '%.*s': use cpu, cpu-1, cpu-16, checked, sse2, sse2-1, avx2, avx512, pocl or opencl", (int)length,
         name);
}

setup_list parse_setups(const char *names)
{
    setup_list list = {};
    while (*names && list.count < MAX_SETUPS) {
        const size_t length = strcspn(names, ",");
        const setup *found = find_setup(names, length);
        if (runs_here(found))
            list.items[list.count++] = found;
        else
            printf("skipping %s: this processor lacks it\n", found->name);
        names += length + (names[length] == ',');
    }
    if (list.count == 0)
        exit(TEST_SKIPPED);
    return list;
}

/* Thousands of throwaway kernels do not belong in the user's caches. */
static void use_scratch_caches(void)
{
    if (!getenv("KRT_CACHE_DIR"))
        setenv("KRT_CACHE_DIR", scratch_path("krt"), 1);
    if (!getenv("POCL_CACHE_DIR"))
        setenv("POCL_CACHE_DIR", scratch_path("pocl"), 1);
}

void enter_setup(const setup *chosen)
{
    use_scratch_caches();
    setenv("KRT_BACKEND", chosen->backend, 1);
    setenv("KRT_CPU_LANES", chosen->lanes ? chosen->lanes : "", 1);
    if (chosen->checked)
        setenv("KRT_CHECK", "1", 1);
    if (chosen->target)
        setenv("KRT_CPU_TARGET", chosen->target, 1);
}

void renew_time_limit(void)
{
    alarm(TIME_LIMIT_SECONDS);
}

const char *run_in_setup(const setup *chosen, void (*job)(void *), void *context)
{
    use_scratch_caches();
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        enter_setup(chosen);
        renew_time_limit();
        job(context);
        fflush(NULL);
        _exit(0);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child)
        err(2, "cannot run a process");
    if (WIFSIGNALED(status))
        return strsignal(WTERMSIG(status));
    return WEXITSTATUS(status) == 0 ? NULL : "it exited with an error";
}

void *shared_memory(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        err(2, "cannot map %zu bytes", bytes);
    return memory;
}

char *guarded_memory_end(size_t bytes)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t inner = (bytes + page - 1) / page * page;
    char *start = shared_memory(inner + 2 * page);
    if (mprotect(start, page, PROT_NONE) != 0 || mprotect(start + page + inner, page, PROT_NONE) != 0)
        err(2, "cannot make guard pages");
    return start + page + inner;
}
