/*
 * scaling.c: how the cpu backend's speed grows with its threads. The kernels are precompiled, so that this can be
 * copied to a larger machine that has no compiler.
 *
 * Processors may share a core or a power budget, and a virtual machine does not tell. So each speed-up is shown beside
 * what as many independent processes of one thread reach together, which is all that the machine has to give.
 *
 * usage: krt-bench-scaling FOLDER, where FOLDER is bench/kernels.
 */
#include "bound.h"
#include "timing.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ROUNDS 3
#define SAMPLES 3
#define BUDGET_MS 60
#define MAX_COLUMNS 16

extern const krt_embedded blackscholes_cl, increment_cl, mandelbrot_cl, matmul_cl, nbody_cl;

static const struct {
    const char *name, *label;
    const krt_embedded *program;
} rows[] = {{"mandelbrot", "run", &mandelbrot_cl},   {"nbody", "run", &nbody_cl},
            {"matmul", "run", &matmul_cl},           {"blackscholes", "run", &blackscholes_cl},
            {"mandelbrot", "small", &mandelbrot_cl}, {"nbody", "small", &nbody_cl},
            {"matmul", "small", &matmul_cl},         {"blackscholes", "small", &blackscholes_cl},
            {"increment", "run", &increment_cl}};

typedef double column[COUNT(rows)]; /* Launches per millisecond. */

/* Shared with the children. */
typedef struct results {
    column pooled[MAX_COLUMNS], independent[MAX_COLUMNS];
    column by_process[CPU_SETSIZE];
    pthread_barrier_t ready;
} results;

static results *shared;

/* The other children would wait at the barrier for ever, so they end with their parent. */
static void check(bool succeeded, const char *why_not)
{
    if (!succeeded) {
        fprintf(stderr, "%s\n", why_not ? why_not : krt_last_error());
        _exit(EXIT_FAILURE);
    }
}

static double launch_rate(const char *folder, size_t row)
{
    static launch words;
    static bound_launch bound;
    char path[PATH_MAX];
    krt_kernel *kernel = NULL;
    double milliseconds = 0;
    snprintf(path, sizeof path, "%s/%s.cl", folder, rows[row].name);
    check(launch_from_file(&words, path, rows[row].label), words.error);
    const krt_kernel_spec spec = {.name = rows[row].name, .embedded = rows[row].program};
    check(krt_kernel_create_with(&spec, &kernel) == KRT_OK && bound_to_buffers(&bound, &words, kernel) &&
              bound_run(&bound),
          NULL);
    pthread_barrier_wait(&shared->ready);
    check(timing_median(bound_run, &bound, SAMPLES, BUDGET_MS, &milliseconds), NULL);
    pthread_barrier_wait(&shared->ready);
    bound_release(&bound);
    launch_release(&words);
    return 1 / milliseconds;
}

/* In children, since a process chooses its threads once. Keeps the best total of each row. */
static void time_column(const char *folder, unsigned processes, unsigned threads, column best)
{
    pthread_barrierattr_t between_processes;
    pthread_barrierattr_init(&between_processes);
    pthread_barrierattr_setpshared(&between_processes, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&shared->ready, &between_processes, processes);
    for (unsigned i = 0; i < processes; i++) {
        const pid_t child = fork();
        check(child >= 0, "cannot start a process");
        if (child != 0)
            continue;
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        check(krt_configure(&(krt_settings){.backends = "cpu", .threads = threads}) == KRT_OK, NULL);
        for (size_t row = 0; row < COUNT(rows); row++)
            shared->by_process[i][row] = launch_rate(folder, row);
        _exit(EXIT_SUCCESS);
    }
    for (int status; wait(&status) > 0;)
        check(status == 0, "a process failed");
    for (size_t row = 0; row < COUNT(rows); row++) {
        double total = 0;
        for (unsigned i = 0; i < processes; i++)
            total += shared->by_process[i][row];
        best[row] = total > best[row] ? total : best[row];
    }
}

static void print_table(const unsigned *threads, size_t columns)
{
    printf("| Kernel | 1 thread |");
    for (size_t i = 1; i < columns; i++)
        printf(" %u threads |", threads[i]);
    printf("\n|---|");
    for (size_t i = 0; i < columns; i++)
        printf("--:|");
    for (size_t row = 0; row < COUNT(rows); row++) {
        const double alone = shared->pooled[0][row];
        printf("\n| %s%s | %s |", rows[row].name, *rows[row].label == 's' ? ", at a hundredth" : "",
               timing_format(1 / alone).text);
        for (size_t i = 1; i < columns; i++)
            printf(" %.2fx (%.2fx) |", shared->pooled[i][row] / alone, shared->independent[i][row] / alone);
    }
    putchar('\n');
}

int main(int argc, char **argv)
{
    cpu_set_t usable;
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (argc != 2 || shared == MAP_FAILED || sched_getaffinity(0, sizeof usable, &usable) != 0) {
        fputs("usage: krt-bench-scaling bench/kernels\n", stderr);
        return EXIT_FAILURE;
    }
    unsetenv("KRT_THREADS");
    unsetenv("KRT_BACKEND");
    unsigned threads[MAX_COLUMNS];
    size_t columns = 0;
    for (unsigned count = 1; count < (unsigned)CPU_COUNT(&usable); count *= 2)
        threads[columns++] = count;
    threads[columns++] = (unsigned)CPU_COUNT(&usable);

    for (size_t turn = 0; turn < ROUNDS * columns; turn++) {
        const size_t i = turn % columns;
        time_column(argv[1], 1, threads[i], shared->pooled[i]);
        time_column(argv[1], threads[i], 1, i ? shared->independent[i] : shared->pooled[i]);
    }
    print_table(threads, columns);
    return EXIT_SUCCESS;
}
