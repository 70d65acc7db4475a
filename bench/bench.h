/* bench.h: the parts of krt-bench, which has workers measure KRT and its peers in turn. */
#ifndef BENCH_H
#define BENCH_H

#include "support/text.h"

#include <stdio.h>

enum {
    KRT,
    POCL,
    POCL7,
    INTEL,
    PRECOMPILED, /* Only on request, to compare with KRT's usual code. */
    CONTENDER_COUNT
};

typedef struct contender {
    const char *word; /* On the command line. */
    const char *title;
    const char *driver;        /* The OpenCL library. A relative path with a folder starts at the peers' folder. */
    const char *other_setting; /* Launches are timed with and without it, and the faster counts. */
    bool left_out;
    bool present;
    char description[512];
} contender;

extern contender contenders[CONTENDER_COUNT];

typedef struct options {
    char *const *paths; /* Kernel files, and folders of them. */
    int path_count;
    const char *peers;
    const char *pattern; /* Keeps only the rows whose name matches. */
    bool quick;
    bool avx2_only;
} options;

/* One request to a worker. */
typedef struct probe {
    const char *measure, *file, *label;
    unsigned number;
    enum {
        SHARED_CACHE, /* Kept between runs. */
        EMPTY_CACHE,
        PRIMED_CACHE, /* Holds what the same probe has just left there. */
    } cache;
} probe;

typedef struct reading {
    double milliseconds, checksum, megabytes;
} reading;

/* contenders.c */
void find_contenders(const options *chosen);
bool take_reading(int who, const probe *asked, const char *setting, reading *taken);

typedef struct row {
    char name[96];
    bool in_megabytes;
    double values[CONTENDER_COUNT]; /* Lower is better; 0 where there is none. */
    bool wrong[CONTENDER_COUNT];
} row;

/* measures.c: each appends its table to `report`, and returns false if a result was wrong or KRT failed. */
bool measure_kernels(const options *chosen, const char *label, krt_text *report, krt_text *chart);
bool measure_runtime(const options *chosen, krt_text *report);

/* report.c: each prints what it appends. */
[[gnu::format(printf, 2, 3)]] void report_line(krt_text *report, const char *format, ...);
void report_heading(krt_text *report, const char *first_column);
void report_row(krt_text *report, const row *measured);
void report_summary(krt_text *report, const row *rows, size_t count);

void draw_chart(krt_text *svg, const row *rows, size_t count);

/* Replaces the part of the page between its two marker comments, and writes the chart beside it. */
bool update_page(const char *page, const krt_text *report, const krt_text *chart);

#endif
