/*
 * scaling.c: how the cpu backend's speed grows with its threads. The kernels are precompiled, so that this can be
 * copied to a larger machine that has no compiler.
 *
 * usage: krt-bench-scaling FOLDER, where FOLDER is bench/kernels.
 */
#include "bound.h"
#include "timing.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ROUNDS 2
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

typedef double column[COUNT(rows)];

static bool time_row(const char *folder, size_t row, double *best_ms)
{
    static launch words;
    static bound_launch bound;
    char path[PATH_MAX];
    krt_program *program;
    krt_kernel *kernel;
    double milliseconds;
    snprintf(path, sizeof path, "%s/%s.cl", folder, rows[row].name);
    if (!launch_from_file(&words, path, rows[row].label)) {
        fprintf(stderr, "%s\n", words.error);
        return false;
    }
    if (krt_program_embedded(NULL, rows[row].program, &program) != KRT_OK ||
        krt_program_kernel(program, rows[row].name, &kernel) != KRT_OK || !bound_to_buffers(&bound, &words, kernel) ||
        !bound_run(&bound) || !timing_median(bound_run, &bound, SAMPLES, BUDGET_MS, &milliseconds)) {
        fprintf(stderr, "%s\n", krt_last_error());
        return false;
    }
    if (!*best_ms || milliseconds < *best_ms)
        *best_ms = milliseconds;
    bound_release(&bound);
    launch_release(&words);
    return true;
}

/* In a child, since a process chooses its threads once. */
static bool time_column(const char *folder, unsigned threads, column times)
{
    int status;
    const pid_t child = fork();
    if (child == 0) {
        bool timed = krt_configure(&(krt_settings){.backends = "cpu", .threads = threads}) == KRT_OK;
        for (size_t row = 0; row < COUNT(rows) && timed; row++)
            timed = time_row(folder, row, &times[row]);
        _exit(timed ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static void print_table(const unsigned *threads, size_t columns, column *times)
{
    printf("| Kernel | 1 thread |");
    for (size_t i = 1; i < columns; i++)
        printf(" %u threads |", threads[i]);
    printf("\n|---|");
    for (size_t i = 0; i < columns; i++)
        printf("--:|");
    for (size_t row = 0; row < COUNT(rows); row++) {
        printf("\n| %s%s | %s |", rows[row].name, *rows[row].label == 's' ? ", at a hundredth" : "",
               timing_format(times[0][row]).text);
        for (size_t i = 1; i < columns; i++)
            printf(" %.2fx |", times[0][row] / times[i][row]);
    }
    putchar('\n');
}

int main(int argc, char **argv)
{
    cpu_set_t usable;
    column *times = mmap(NULL, MAX_COLUMNS * sizeof *times, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (argc != 2 || times == MAP_FAILED || sched_getaffinity(0, sizeof usable, &usable) != 0) {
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

    for (size_t turn = 0; turn < ROUNDS * columns; turn++)
        if (!time_column(argv[1], threads[turn % columns], times[turn % columns]))
            return EXIT_FAILURE;
    print_table(threads, columns, times);
    return EXIT_SUCCESS;
}
