/*
 * worker.c: takes one measure of one runtime, in a process of its own.
 *
 * usage: WORKER MEASURE FILE.cl LABEL NUMBER, where LABEL picks the file's launch line.
 * Prints "result: MILLISECONDS CHECKSUM PEAK-MEGABYTES".
 */
#include "runtime.h"
#include "support/file.h"
#include "timing.h"

#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SAMPLES 3
#define MAX_THREADS 64
#define THROUGHPUT_MS 300
#define PROGRAM_COUNT 60
#define IDLE_RESOLUTION_MS 0.01

static struct {
    const char *path, *label;
    unsigned number;
    krt_text source;
    char kernel[256];
} asked;

typedef struct result {
    double milliseconds, checksum;
} result;

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

/* Also runs it once, for the checksum. */
static runtime_job *prepare(const char *source, bool in_place, double *checksum)
{
    launch *words = malloc(sizeof *words);
    if (!words || !launch_from_file(words, asked.path, asked.label))
        die("%s", words ? words->error : "out of memory");
    runtime_job *job = runtime_prepare(source, asked.kernel, words, in_place);
    runtime_run(job);
    runtime_fetch(job);
    *checksum = launch_checksum(words);
    return job;
}

/* NUMBER is the time to spend, in milliseconds. */
static result time_launch(bool in_place)
{
    result measured;
    runtime_job *job = prepare(asked.source.data, in_place, &measured.checksum);
    timing_median(runtime_run, job, SAMPLES, asked.number, &measured.milliseconds);
    return measured;
}

static result on_buffers(void)
{
    return time_launch(false);
}

static result on_arrays(void)
{
    return time_launch(true);
}

/* Gives the clock's reading, since only the parent knows when this process started. */
static result first_result(void)
{
    result measured;
    prepare(asked.source.data, false, &measured.checksum);
    measured.milliseconds = timing_now_ms();
    return measured;
}

/* Runs `work` on NUMBER threads, and returns the time that all took. */
static double on_threads(void *(*work)(void *), void *const *contexts)
{
    pthread_t threads[MAX_THREADS];
    const unsigned count = asked.number;
    const double start = timing_now_ms();
    for (unsigned i = 0; i < count; i++)
        if (i >= MAX_THREADS || pthread_create(&threads[i], NULL, work, contexts[i]) != 0)
            die("cannot start %u threads", count);
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return timing_now_ms() - start;
}

static _Atomic unsigned launches;
static double stop_ms;

static void *launch_until_stop(void *job)
{
    unsigned count = 0;
    while (count % 8 || timing_now_ms() < stop_ms)
        count += runtime_run(job);
    launches += count;
    return NULL;
}

/* The time per launch, over all threads together. Each has its own buffers. */
static result throughput(void)
{
    result measured = {};
    void *jobs[MAX_THREADS] = {};
    for (unsigned i = 0; i < asked.number && i < MAX_THREADS; i++)
        jobs[i] = prepare(asked.source.data, false, &measured.checksum);
    stop_ms = timing_now_ms() + THROUGHPUT_MS;
    measured.milliseconds = on_threads(launch_until_stop, jobs);
    measured.milliseconds /= launches;
    return measured;
}

static void *spin(void *unused)
{
    while (timing_now_ms() < stop_ms)
        continue;
    return unused;
}

/* The mean time per launch while NUMBER other threads want the processors. */
static result beside_busy_threads(void)
{
    result measured;
    runtime_job *job = prepare(asked.source.data, false, &measured.checksum);
    const double start = timing_now_ms();
    stop_ms = start + THROUGHPUT_MS;
    pthread_t thread;
    for (unsigned i = 0; i < asked.number; i++)
        if (pthread_create(&thread, NULL, spin, NULL) != 0)
            die("cannot start %u threads", asked.number);
    launch_until_stop(job);
    measured.milliseconds = (timing_now_ms() - start) / launches;
    return measured;
}

/* What NUMBER processes share. Each has a runtime of its own, which believes that it has every processor. */
typedef struct crowd {
    pthread_barrier_t ready;
    _Atomic unsigned launches;
} crowd;

static crowd *others;

static void fork_crowd(void)
{
    pthread_barrierattr_t shared;
    others = mmap(NULL, sizeof *others, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (others == MAP_FAILED)
        die("out of memory");
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&others->ready, &shared, asked.number);
    for (unsigned i = 1; i < asked.number; i++)
        if (fork() == 0)
            break;
}

/* The time per launch, over all processes together. Each of them reports it. */
static result in_processes(void)
{
    result measured;
    runtime_job *job = prepare(asked.source.data, false, &measured.checksum);
    pthread_barrier_wait(&others->ready);
    const double start = timing_now_ms();
    stop_ms = start + THROUGHPUT_MS;
    launch_until_stop(job);
    others->launches += launches;
    pthread_barrier_wait(&others->ready);
    measured.milliseconds = (timing_now_ms() - start) / others->launches;
    return measured;
}

static _Atomic unsigned next_program;
static double program_checksums[PROGRAM_COUNT];

static void *build_programs(void *unused)
{
    for (unsigned i; (i = next_program++) < PROGRAM_COUNT;) {
        char source[512];
        snprintf(source, sizeof source,
                 "kernel void %s(global const int *in, global int *out) {\n"
                 "    int i = get_global_id(0), x = in[i];\n"
                 "    for (int round = 0; round < %u; round++)\n"
                 "        x = (x * %u + (x >> 3) + round) & 0xFFFF;\n"
                 "    out[i] = x %c i;\n"
                 "}\n",
                 asked.kernel, 2 + i % 7, 3 + 2 * i, "+-^"[i % 3]);
        prepare(source, false, &program_checksums[i]);
    }
    return unused;
}

/* Builds each and runs it once, since a runtime may put off compiling until then. The file gives only the launch. */
static result many_programs(void)
{
    result measured = {on_threads(build_programs, (void *[MAX_THREADS]){}), 0};
    for (unsigned i = 0; i < PROGRAM_COUNT; i++)
        measured.checksum += program_checksums[i];
    return measured;
}

static double clock_ms(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static double other_threads_ms(void)
{
    const double own = clock_ms(CLOCK_THREAD_CPUTIME_ID);
    return clock_ms(CLOCK_PROCESS_CPUTIME_ID) - own;
}

/* The processor time used in NUMBER milliseconds of doing nothing, soon after a launch. */
static result idle(void)
{
    result measured;
    runtime_run(prepare(asked.source.data, false, &measured.checksum));
    usleep(10000);
    const double before = other_threads_ms();
    usleep(asked.number * 1000);
    measured.milliseconds = fmax(other_threads_ms() - before, IDLE_RESOLUTION_MS);
    return measured;
}

static double peak_megabytes(void)
{
    krt_text status = {};
    krt_read_file("/proc/self/status", SIZE_MAX, &status);
    const char *line = strstr(krt_text_string(&status), "VmHWM:");
    return line ? strtod(line + strlen("VmHWM:"), NULL) * 1024 / 1e6 : 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        result (*take)(void);
    } measures[] = {{"buffers", on_buffers},       {"arrays", on_arrays},       {"first", first_result},
                    {"threads", throughput},       {"programs", many_programs}, {"idle", idle},
                    {"busy", beside_busy_threads}, {"processes", in_processes}};
    if (argc == 1) {
        char text[512];
        runtime_open();
        runtime_describe(text, sizeof text);
        printf("result: %s", text);
    } else if (argc != 5 || krt_read_file(argv[2], SIZE_MAX, &asked.source) != 0) {
        die("usage: %s [MEASURE FILE.cl LABEL NUMBER], with a readable file", argv[0]);
    }
    for (size_t i = 0; argc == 5 && i < sizeof measures / sizeof *measures; i++) {
        if (strcmp(argv[1], measures[i].name) != 0)
            continue;
        asked.path = argv[2];
        asked.label = argv[3];
        asked.number = (unsigned)strtoul(argv[4], NULL, 10);
        launch_kernel_name(asked.path, asked.kernel, sizeof asked.kernel);
        if (measures[i].take == in_processes)
            fork_crowd();
        runtime_open();
        const result measured = measures[i].take();
        printf("result: %.17g %.17g %g\n", measured.milliseconds, measured.checksum, peak_megabytes());
    }
    /* Some runtimes take long to shut down. */
    _exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}
