/* timing.h: how `krt` and the benchmarks time a launch. */
#ifndef KRT_TIMING_H
#define KRT_TIMING_H

#define TIMING_MAX_SAMPLES 1000u

typedef bool timing_work(void *context);

/*
 * The median time of one call, over at least `samples` samples and `budget_ms`. Calls that are too short for the
 * clock are timed in batches. Returns false as soon as a call does.
 */
bool timing_median(timing_work *work, void *context, unsigned samples, double budget_ms, double *milliseconds);

double timing_now_ms(void);

/* Sorts the values. */
double timing_middle(double *values, unsigned count);

/* Three significant digits and a unit: "1.25 µs", "310 ms". */
typedef struct timing_text {
    char text[32];
} timing_text;

timing_text timing_format(double milliseconds);

#endif
