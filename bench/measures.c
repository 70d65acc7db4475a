/* measures.c: what is measured. Contenders take turns, round after round, and each keeps its best. */
#include "bench.h"
#include "launch.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ROUNDS 3
#define BUDGET_MS 150u
#define QUICK_BUDGET_MS 40u
#define TINY_KERNEL BENCH_SOURCE_DIR "/bench/kernels/increment.cl"
#define MEDIUM_KERNEL BENCH_SOURCE_DIR "/bench/kernels/blackscholes.cl"

static void keep_lower(double *kept, double value)
{
    if (!*kept || value < *kept)
        *kept = value;
}

/* Noise does not make up a factor of two, so further rounds of such a peer would only take time. */
static bool is_out_of_the_running(const row *time, const double checksums[CONTENDER_COUNT], int who)
{
    for (int other = KRT + 1; who != KRT && other < CONTENDER_COUNT; other++)
        if (time->values[other] > 0 && time->values[who] > 2 * time->values[other] &&
            launch_checksums_agree(checksums[other], checksums[KRT]))
            return true;
    return false;
}

/* KRT is right if a peer confirms it, or if none has a result. A peer that differs from a right KRT gets no figure. */
static bool judge(row *time, const double checksums[CONTENDER_COUNT])
{
    bool confirmed = false, disputed = false;
    for (int who = KRT + 1; who < CONTENDER_COUNT && time->values[KRT] > 0; who++) {
        if (!time->values[who])
            continue;
        time->wrong[who] = !launch_checksums_agree(checksums[who], checksums[KRT]);
        confirmed |= contenders[who].driver && !time->wrong[who];
        disputed |= time->wrong[who];
        if (time->wrong[who]) {
            fprintf(stderr, "results differ in %s: KRT gives %.10g, and %s gives %.10g\n", time->name, checksums[KRT],
                    contenders[who].title, checksums[who]);
            time->values[who] = 0;
        }
    }
    time->wrong[KRT] = disputed && !confirmed;
    return !time->wrong[KRT] && !time->wrong[PRECOMPILED];
}

/* A peer that fails gets no figure. Of each contender's checksums, one that differs from KRT's first is kept. */
static bool compete(const options *chosen, const probe *asked, row *time, row *memory)
{
    bool right = true;
    double checksums[CONTENDER_COUNT] = {};
    const bool times_launches = strcmp(asked->measure, "buffers") == 0;
    for (int turn = 0; turn < (chosen->quick ? 1 : ROUNDS) * CONTENDER_COUNT * 2; turn++) {
        const int who = turn / 2 % CONTENDER_COUNT;
        const char *setting = turn % 2 && times_launches ? contenders[who].other_setting : NULL;
        reading taken;
        if (!contenders[who].present || (turn % 2 ? !setting : is_out_of_the_running(time, checksums, who)))
            continue;
        if (!take_reading(who, asked, setting, &taken)) {
            right &= contenders[who].driver != NULL;
            continue;
        }
        const bool agrees = launch_checksums_agree(taken.checksum, checksums[KRT]);
        if (who == KRT && time->values[KRT] > 0 && !agrees) {
            fprintf(stderr, "results differ in %s between two of KRT's runs\n", time->name);
            right = false;
        } else if (!time->values[who] || !agrees) {
            checksums[who] = taken.checksum;
        }
        keep_lower(&time->values[who], taken.milliseconds);
        if (memory)
            keep_lower(&memory->values[who], taken.megabytes);
    }
    return judge(time, checksums) && right;
}

static int is_kernel_file(const struct dirent *entry)
{
    return fnmatch("*.cl", entry->d_name, FNM_PERIOD) == 0;
}

typedef struct table {
    const options *chosen;
    const char *label;
    krt_text *report;
    krt_text rows;
    size_t first; /* The row after the last heading. */
    bool right;
} table;

static size_t row_count(const table *self)
{
    return self->rows.length / sizeof(row);
}

static void measure_file(table *self, const char *path, const char *title)
{
    row measured = {};
    launch_kernel_name(path, measured.name, sizeof measured.name);
    if (fnmatch(self->chosen->pattern, measured.name, 0) != 0)
        return;
    if (row_count(self) == self->first) {
        char heading[128];
        snprintf(heading, sizeof heading, "%s%s", title, strcmp(self->label, "small") ? "" : ", at a hundredth");
        report_heading(self->report, heading);
    }
    const probe asked = {"buffers", path, self->label, self->chosen->quick ? QUICK_BUDGET_MS : BUDGET_MS, SHARED_CACHE};
    self->right &= compete(self->chosen, &asked, &measured, NULL);
    report_row(self->report, &measured);
    krt_text_append(&self->rows, &measured, sizeof measured);
}

static void end_table(table *self)
{
    if (row_count(self) > self->first + 1)
        report_summary(self->report, (const row *)self->rows.data + self->first, row_count(self) - self->first);
    self->first = row_count(self);
}

static void measure_path(table *self, const char *path)
{
    struct dirent **files;
    const int count = scandir(path, &files, is_kernel_file, alphasort);
    if (count < 0) {
        measure_file(self, path, "Kernel");
        return;
    }
    end_table(self);
    for (int i = 0; i < count; i++) {
        char file[PATH_MAX];
        snprintf(file, sizeof file, "%s/%s", path, files[i]->d_name);
        free(files[i]);
        measure_file(self, file, *basename(path) ? basename(path) : path);
    }
    free(files);
    end_table(self);
}

bool measure_kernels(const options *chosen, const char *label, krt_text *report, krt_text *chart)
{
    table all = {.chosen = chosen, .label = label, .report = report, .right = true};
    for (int i = 0; i < chosen->path_count; i++)
        measure_path(&all, chosen->paths[i]);
    end_table(&all);
    const size_t count = row_count(&all);
    if (!count)
        fprintf(stderr, "no kernel matches\n");
    if (chart)
        draw_chart(chart, (const row *)all.rows.data, count);
    krt_text_free(&all.rows);
    return all.right && count;
}

bool measure_runtime(const options *chosen, krt_text *report)
{
    const unsigned budget = chosen->quick ? QUICK_BUDGET_MS : BUDGET_MS;
    const long processors = sysconf(_SC_NPROCESSORS_ONLN);
    const unsigned builders = processors < 2 ? 2 : processors > 16 ? 16 : (unsigned)processors;
    const struct {
        const char *name, *memory_name;
        probe asked;
    } measures[] = {
        {"launch: `increment` on buffers", NULL, {"buffers", TINY_KERNEL, "run", budget, SHARED_CACHE}},
        {"launch: `increment` on host arrays", NULL, {"arrays", TINY_KERNEL, "run", budget, SHARED_CACHE}},
        {"start: to the first result, warm cache",
         "start: peak memory, warm cache",
         {"first", TINY_KERNEL, "run", 0, PRIMED_CACHE}},
        {"start: to the first result, empty cache", NULL, {"first", TINY_KERNEL, "run", 0, EMPTY_CACHE}},
        {"programs: 60 built and run, warm cache", NULL, {"programs", TINY_KERNEL, "run", builders, PRIMED_CACHE}},
        {"programs: 60 built and run, empty cache", NULL, {"programs", TINY_KERNEL, "run", builders, EMPTY_CACHE}},
        {"threads: per `increment`, 1 caller", NULL, {"threads", TINY_KERNEL, "run", 1, SHARED_CACHE}},
        {"threads: per `increment`, 8 callers", NULL, {"threads", TINY_KERNEL, "run", 8, SHARED_CACHE}},
        {"threads: per small `blackscholes`, 1 caller", NULL, {"threads", MEDIUM_KERNEL, "small", 1, SHARED_CACHE}},
        {"threads: per small `blackscholes`, 8 callers", NULL, {"threads", MEDIUM_KERNEL, "small", 8, SHARED_CACHE}},
        {"crowded: the same, 4 processes", NULL, {"processes", MEDIUM_KERNEL, "small", 4, SHARED_CACHE}},
        {"crowded: the same, every core also busy", NULL, {"busy", MEDIUM_KERNEL, "small", builders, SHARED_CACHE}},
        {"idle: processor time in half a second", NULL, {"idle", MEDIUM_KERNEL, "run", 500, SHARED_CACHE}},
    };
    bool right = true;
    report_heading(report, "Measure");
    for (size_t i = 0; i < sizeof measures / sizeof *measures; i++) {
        row time = {}, memory = {.in_megabytes = true};
        if (fnmatch(chosen->pattern, measures[i].name, 0) != 0)
            continue;
        snprintf(time.name, sizeof time.name, "%s", measures[i].name);
        right &= compete(chosen, &measures[i].asked, &time, &memory);
        report_row(report, &time);
        if (measures[i].memory_name) {
            snprintf(memory.name, sizeof memory.name, "%s", measures[i].memory_name);
            report_row(report, &memory);
        }
    }
    return right;
}
