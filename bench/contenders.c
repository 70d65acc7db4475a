/* contenders.c: starts a worker with the environment that gives it one runtime and one cache. */
#include "bench.h"
#include "runtime.h"
#include "support/child.h"
#include "support/file.h"
#include "timing.h"

#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORKER_LIMIT_MS 300000
#define RESULT_MARK "result: "
#define SHARED_CACHE_DIR BENCH_BINARY_DIR "/cache"

contender contenders[CONTENDER_COUNT] = {
    [KRT] = {.word = "krt", .title = "KRT"},
    [POCL] = {.word = "pocl", .title = "pocl (system)", .driver = "libpocl.so.2"},
    [POCL7] = {.word = "pocl7", .title = "pocl 7", .driver = "pocl7/lib/libpocl.so.2"},
    [INTEL] = {.word = "intel",
               .title = "Intel",
               .driver = "intel/lib/intel-ocl-cpu/libintelocl.so",
               .other_setting = "CL_CONFIG_CPU_VECTORIZER_MODE=16"},
    [PRECOMPILED] = {.word = "precompiled", .title = "precompiled", .left_out = true},
};

static const char *peers_folder;
static const char *cache_suffix = "";

static void hold_to_avx2(void)
{
    setenv("KRT_CPU_TARGET", "x86-64-v3", 1);
    setenv("POCL_LLVM_CPU_NAME", "haswell", 1);
    setenv("POCL_KERNELLIB_NAME", "avx2", 1);
    setenv("CL_CONFIG_CPU_TARGET_ARCH", "core-avx2", 1);
    cache_suffix = "-avx2";
}

static void set_folder(const char *variable, const char *parent, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s%s", parent, name, cache_suffix);
    krt_make_dirs(path);
    setenv(variable, path, 1);
}

/* ocl-icd takes a library's path in place of a folder of .icd files, and then loads nothing else. */
static void set_environment(const contender *who, const char *cache)
{
    setenv("KRT_BACKEND", "cpu", 1);
    unsetenv("OCL_ICD_FILENAMES");
    set_folder("KRT_CACHE_DIR", cache, who->word);
    set_folder("POCL_CACHE_DIR", cache, who->word);
    if (who->driver) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", peers_folder, who->driver);
        setenv("OCL_ICD_VENDORS", strchr(who->driver, '/') ? path : who->driver, 1);
    }
}

/* Gives the worker's result, or else why there is none. */
static bool run_worker(const contender *who, const probe *asked, const char *setting, char *text, size_t size)
{
    char number[16], name[64] = "";
    snprintf(number, sizeof number, "%u", asked->number);
    const char *const arguments[] = {who->driver ? BENCH_BINARY_DIR "/krt-bench-opencl"
                                                 : BENCH_BINARY_DIR "/krt-bench-krt",
                                     asked->measure,
                                     asked->file,
                                     asked->label,
                                     number,
                                     NULL};
    setenv(PRECOMPILE_VARIABLE, who == &contenders[PRECOMPILED] && asked->file ? asked->file : "", 1);
    if (setting) {
        snprintf(name, sizeof name, "%.*s", (int)strcspn(setting, "="), setting);
        setenv(name, setting + strlen(name) + 1, 1);
    }
    krt_child_result child;
    krt_child_run(arguments, NULL, krt_deadline_in_ms(WORKER_LIMIT_MS), &child);
    if (setting)
        unsetenv(name);

    const char *result = strstr(krt_text_string(&child.output), RESULT_MARK);
    if (result && !who->driver)
        fputs(krt_text_string(&child.errors), stderr);
    if (!result && !child.errors.length)
        krt_child_describe(child.status, &child.errors);
    snprintf(text, size, "%s", result ? result + strlen(RESULT_MARK) : krt_text_string(&child.errors));
    krt_child_result_free(&child);
    return result != NULL;
}

void find_contenders(const options *chosen)
{
    peers_folder = chosen->peers;
    if (chosen->avx2_only)
        hold_to_avx2();
    for (contender *who = contenders; who < contenders + CONTENDER_COUNT; who++) {
        set_environment(who, SHARED_CACHE_DIR);
        who->present = !who->left_out && run_worker(who, &(probe){}, NULL, who->description, sizeof who->description);
    }
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

bool take_reading(int who, const probe *asked, const char *setting, reading *taken)
{
    char text[4096] = "cannot make a folder for its cache";
    char temporary[] = BENCH_BINARY_DIR "/cache-XXXXXX";
    const char *cache = asked->cache == SHARED_CACHE ? SHARED_CACHE_DIR : mkdtemp(temporary);
    bool succeeded = cache != NULL;
    double start = 0;
    if (cache)
        set_environment(&contenders[who], cache);
    for (int runs = asked->cache == PRIMED_CACHE ? 2 : 1; runs > 0 && succeeded; runs--) {
        start = timing_now_ms();
        succeeded = run_worker(&contenders[who], asked, setting, text, sizeof text);
    }
    if (cache == temporary)
        nftw(cache, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    if (!succeeded) {
        fprintf(stderr, "%s failed on %s: %s\n", contenders[who].title, asked->file, text);
        return false;
    }
    char *next;
    taken->milliseconds = strtod(text, &next) - (strcmp(asked->measure, "first") == 0 ? start : 0);
    taken->checksum = strtod(next, &next);
    taken->megabytes = strtod(next, NULL);
    return true;
}
