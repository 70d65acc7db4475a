#include "timing.h"

#include "support/clock.h"

#include <stdio.h>
#include <stdlib.h>

double timing_now_ms(void)
{
    return (double)krt_now_ns() / KRT_NS_PER_MS;
}

static int compare(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double timing_middle(double *values, unsigned count)
{
    qsort(values, count, sizeof *values, compare);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

bool timing_median(timing_work *work, void *context, unsigned samples, double budget_ms, double *milliseconds)
{
    double times[TIMING_MAX_SAMPLES];
    const double start = timing_now_ms();
    double now = start;
    unsigned count = 0, batch = 1;
    do {
        const double before = now;
        for (unsigned i = 0; i < batch; i++)
            if (!work(context))
                return false;
        now = timing_now_ms();
        if (now - before < budget_ms / TIMING_MAX_SAMPLES)
            batch *= 2;
        else
            times[count++] = (now - before) / batch;
    } while (!count || (count < TIMING_MAX_SAMPLES && (count < samples || now - start < budget_ms)));
    *milliseconds = timing_middle(times, count);
    return true;
}

timing_text timing_format(double milliseconds)
{
    timing_text result;
    const double value = milliseconds < 0.9995  ? milliseconds * 1e3
                         : milliseconds < 999.5 ? milliseconds
                                                : milliseconds / 1e3;
    const char *unit = milliseconds < 0.9995 ? "µs" : milliseconds < 999.5 ? "ms" : "s";
    snprintf(result.text, sizeof result.text, "%.*f %s", value < 9.995 ? 2 : value < 99.95 ? 1 : 0, value, unit);
    return result;
}
