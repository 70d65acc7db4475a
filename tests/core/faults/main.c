/*
 * main.c: fails the first call of a kind, then the second, and so on until a run has no call left to fail.
 *
 * Each run must end in success or in an error that names the cause, and a retry must work. The driver's objects are
 * counted here; LeakSanitizer, in the build that has it, checks the heap as each process ends.
 *
 * usage: test_faults [PART-OF-A-NAME]
 */
#include "common.h"
#include "injector.h"
#include "scenario.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* From one lasting failure of allocations or driver calls to the next. Processes start slowly under a sanitizer. */
enum {
#if defined(__SANITIZE_ADDRESS__)
    LASTING_STEP = 23,
#else
    LASTING_STEP = 5,
#endif
    MAX_FAILURES = 5,
};

typedef enum setting {
    ON_CPU,
    ON_CPU_UNCACHED, /* Only creates and runs a kernel, since each run compiles. */
    ON_IDLE_GPU,
    ON_IDLE_GPU_UNCACHED,
    ON_IDLE_GPU_CHECKED, /* The same short scenario, with KRT_CHECK, KRT_TRACE and KRT_LIMITS. */
    ON_WORKING_GPU,      /* All runs share a process, since the driver takes long to start. */
} setting;

typedef struct sweep {
    const char *name;
    fault_kind kind;
    setting where;
} sweep;

static const sweep sweeps[] = {
    {"allocations, cpu", FAULT_ALLOCATION, ON_CPU},
    {"allocations, cpu, empty cache", FAULT_ALLOCATION, ON_CPU_UNCACHED},
    {"allocations, GPU", FAULT_ALLOCATION, ON_IDLE_GPU},
    {"allocations, GPU, checked", FAULT_ALLOCATION, ON_IDLE_GPU_CHECKED},
    {"allocations, GPU, empty cache", FAULT_ALLOCATION, ON_IDLE_GPU_UNCACHED},
    {"thread starts, cpu", FAULT_THREAD, ON_CPU},
    {"thread starts, cpu, empty cache", FAULT_THREAD, ON_CPU_UNCACHED},
    {"thread starts, GPU", FAULT_THREAD, ON_IDLE_GPU},
    {"compiler starts", FAULT_PROCESS, ON_CPU_UNCACHED},
    {"probe starts", FAULT_PROCESS, ON_IDLE_GPU_UNCACHED},
    {"writes to a full disk", FAULT_DISK_WRITE, ON_CPU_UNCACHED},
    {"driver calls, from start-up", FAULT_DRIVER, ON_IDLE_GPU},
    {"driver calls, results checked", FAULT_DRIVER, ON_WORKING_GPU},
};

static const char *const driver_objects[] = {"contexts", "programs", "kernels", "events"};

/* Shared with the children. */
static struct {
    bool has_fired;
    long runs;
    long errors;
    long objects[COUNT_OF(driver_objects)]; /* After a run with no fault. */
} *tally;

static const sweep *current;
static long number;
static bool is_lasting;

static bool is_uncached(void)
{
    return current->where == ON_CPU_UNCACHED || current->where == ON_IDLE_GPU_UNCACHED;
}

static bool is_on_gpu(void)
{
    return current->where >= ON_IDLE_GPU;
}

static krt_status play(void)
{
    const bool kernels_run = !is_on_gpu() || current->where == ON_WORKING_GPU;
    return is_uncached() || current->where == ON_IDLE_GPU_CHECKED ? play_first_run(kernels_run)
                                                                  : play_scenario(kernels_run);
}

static void set_up(void)
{
    char cache[64];
    snprintf(cache, sizeof cache, "cache-%d", is_uncached() ? (int)getpid() : current->where == ON_WORKING_GPU);
    setenv("KRT_CACHE_DIR", scratch_path(cache), 1);
    setenv("KRT_BACKEND", is_on_gpu() ? "opencl" : "cpu", 1);
    setenv("KRT_THREADS", "3", 1);
    setenv("KRT_LOG", "off", 1);
    use_fake_gpu(current->where == ON_WORKING_GPU ? "" : "inert=1");
    /* The loader scans once in a process and drops a driver that fails, so its own calls are not swept. */
    if (current->kind == FAULT_DRIVER)
        ((int (*)(unsigned, void *, unsigned *))fake_cl_symbol("libOpenCL.so.1", "clGetPlatformIDs"))(0, NULL,
                                                                                                      &(unsigned){});
    if (current->where == ON_IDLE_GPU_CHECKED) {
        setenv("KRT_CHECK", "1", 1);
        setenv("KRT_TRACE", scratch_path("trace.json"), 1);
        setenv("KRT_LIMITS", scratch_path("limits.json"), 1);
    }
}

static krt_status play_with_fault(void)
{
    char settings[64];
    snprintf(settings, sizeof settings, "faults=0,fail_at=%ld,lasting=%d", number, is_lasting);
    if (current->kind == FAULT_DRIVER)
        fake_cl_configure(settings);
    inject(current->kind, number, is_lasting);
    const krt_status status = play();
    tally->has_fired = stop_injecting();
    if (current->kind == FAULT_DRIVER) {
        fake_cl_configure("fail_at=0");
        tally->has_fired = fake_cl_count("faults") > 0;
    }
    return status;
}

static bool names_the_cause(krt_status status)
{
    const char *message = krt_last_error();
    if (current->kind == FAULT_DRIVER)
        return status != KRT_ERROR_COMPILE &&
               (strstr(message, "CL_OUT_OF_HOST_MEMORY") || strstr(message, "out of memory"));
    return current->kind != FAULT_DISK_WRITE && status == KRT_ERROR_OUT_OF_MEMORY &&
           (strstr(message, "memory") || strstr(message, "Resource temporarily unavailable"));
}

static void fail_once_and_retry(void)
{
    const krt_status status = play_with_fault();
    if (status != KRT_OK && !(tally->has_fired && names_the_cause(status))) {
        fprintf(stderr, "the error does not name the cause: %s: %s\n", krt_status_name(status), krt_last_error());
        exit(1);
    }
    tally->runs += tally->has_fired;
    tally->errors += status != KRT_OK;
    if (play() != KRT_OK) {
        fprintf(stderr, "the retry failed: %s\n", krt_last_error());
        exit(1);
    }
    for (size_t i = 0; i < COUNT_OF(driver_objects) && is_on_gpu(); i++) {
        if (fake_cl_count(driver_objects[i]) > tally->objects[i]) {
            fprintf(stderr, "the driver is left with %ld %s\n", fake_cl_count(driver_objects[i]), driver_objects[i]);
            exit(1);
        }
    }
}

static void play_without_fault(void)
{
    set_up();
    assert_ok(play());
    for (size_t i = 0; i < COUNT_OF(driver_objects) && is_on_gpu(); i++)
        tally->objects[i] = fake_cl_count(driver_objects[i]);
}

static void one_run(void)
{
    set_up();
    fail_once_and_retry();
}

static bool in_child(void (*body)(void))
{
    int status = -1;
    if (waitpid(start_child(body), &status, 0) > 0 && status == 0)
        return true;
    fprintf(stderr, "FAILED: %s, from call %ld%s (wait status %#x)\n", current->name, number, is_lasting ? " on" : "",
            (unsigned)status);
    return false;
}

static int sweep_calls(bool shares_process)
{
    int failures = 0;
    for (int mode = 0; mode < 2; mode++) {
        is_lasting = mode;
        const bool is_frequent = current->kind == FAULT_ALLOCATION || current->kind == FAULT_DRIVER;
        const long step = is_frequent && is_lasting ? LASTING_STEP : 1;
        tally->has_fired = true;
        for (number = 1; tally->has_fired && failures < MAX_FAILURES; number += step) {
            if (shares_process)
                fail_once_and_retry();
            else
                failures += !in_child(one_run);
        }
    }
    return failures;
}

static void all_runs(void)
{
    play_without_fault();
    sweep_calls(true);
}

static int run_sweep(void)
{
    tally->runs = tally->errors = 0;
    int failures = !in_child(current->where == ON_WORKING_GPU ? all_runs : play_without_fault);
    if (!failures && current->where != ON_WORKING_GPU)
        failures = sweep_calls(false);
    printf("%-34s %4ld runs, of which %4ld gave an error\n", current->name, tally->runs, tally->errors);
    /* Whether one run is worth starting the pool's threads depends on the machine and its load. */
    const bool may_be_empty = current->kind == FAULT_THREAD && is_uncached();
    return failures + (tally->runs == 0 && !may_be_empty);
}

int main(int argc, char **argv)
{
    tally = mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (tally == MAP_FAILED)
        return 1;
    prepare_scenario();
    scratch_file("limits.json",
                 "{\"devices\": [{\"fp64\": false, \"global_memory_bytes\": 1000000000, "
                 "\"max_alloc_bytes\": 100000000, \"local_memory_bytes\": 32768, "
                 "\"max_constant_bytes\": 65536, \"max_constant_args\": 8, \"max_parameter_bytes\": 1024, "
                 "\"max_group_items\": 256, \"max_local\": [256, 256, 64]}]}");
    int failures = 0;
    for (current = sweeps; current < sweeps + COUNT_OF(sweeps); current++)
        if (argc < 2 || strstr(current->name, argv[1]))
            failures += run_sweep();
    return failures != 0;
}
