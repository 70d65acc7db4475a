/* report.c: Markdown tables and an SVG chart. */
#include "bench.h"
#include "support/file.h"
#include "timing.h"

#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#define NAME_COLUMNS 44
#define VALUE_COLUMNS 13
#define BEGIN_MARK "<!-- krt-bench: begin -->\n"
#define END_MARK "<!-- krt-bench: end -->"
#define CHART_FILE "performance.svg"

void report_line(krt_text *report, const char *format, ...)
{
    const size_t start = report->length;
    va_list arguments;
    va_start(arguments, format);
    krt_text_vprintf(report, format, arguments);
    va_end(arguments);
    fputs(krt_text_string(report) + start, stdout);
    fflush(stdout);
}

static void add_cell(krt_text *report, const char *text)
{
    /* The micro sign is two bytes wide and one column. */
    report_line(report, " %*s |", VALUE_COLUMNS + (strstr(text, "µ") != NULL), text);
}

static void add_ratio(krt_text *report, double ratio)
{
    char text[32] = "";
    if (ratio > 0)
        snprintf(text, sizeof text, "%.*fx", ratio < 10 ? 2 : 1, ratio);
    add_cell(report, text);
}

void report_heading(krt_text *report, const char *first_column)
{
    static const char dashes[] = "--------------------------------------------------";
    int columns = 1;
    report_line(report, "\n| %-*s |", NAME_COLUMNS, first_column);
    for (int who = 0; who < CONTENDER_COUNT; who++) {
        if (contenders[who].present)
            add_cell(report, contenders[who].title);
        columns += contenders[who].present;
    }
    add_cell(report, "vs best peer");
    report_line(report, "\n|%.*s|", NAME_COLUMNS + 2, dashes);
    while (columns--)
        report_line(report, "%.*s:|", VALUE_COLUMNS + 1, dashes);
    report_line(report, "\n");
}

/* How many times better KRT is than `peer`, or than the best peer if that is KRT. 0 if a figure is missing. */
static double advantage(const row *measured, int peer)
{
    double best = 0;
    for (int who = KRT + 1; who < CONTENDER_COUNT; who++)
        if ((peer == KRT || peer == who) && measured->values[who] > 0 && (!best || measured->values[who] < best))
            best = measured->values[who];
    return measured->values[KRT] > 0 ? best / measured->values[KRT] : 0;
}

void report_row(krt_text *report, const row *measured)
{
    report_line(report, "| %-*s |", NAME_COLUMNS, measured->name);
    for (int who = 0; who < CONTENDER_COUNT; who++) {
        timing_text value = timing_format(measured->values[who]);
        if (measured->in_megabytes)
            snprintf(value.text, sizeof value.text, "%.1f MB", measured->values[who]);
        if (contenders[who].present)
            add_cell(report, measured->wrong[who] ? "wrong" : measured->values[who] > 0 ? value.text : "failed");
    }
    add_ratio(report, advantage(measured, KRT));
    report_line(report, "\n");
}

static double mean_advantage(const row *rows, size_t count, int peer)
{
    double sum = 0, terms = 0;
    for (size_t i = 0; i < count; i++) {
        if (advantage(&rows[i], peer) > 0) {
            sum += log(advantage(&rows[i], peer));
            terms++;
        }
    }
    return terms > 0 ? exp(sum / terms) : 0;
}

void report_summary(krt_text *report, const row *rows, size_t count)
{
    report_line(report, "| %-*s |", NAME_COLUMNS, "**KRT's speed-up, geometric mean**");
    for (int who = 0; who < CONTENDER_COUNT; who++)
        if (contenders[who].present)
            add_ratio(report, who == KRT ? 0 : mean_advantage(rows, count, who));
    add_ratio(report, mean_advantage(rows, count, KRT));
    report_line(report, "\n");
}

static void add_label(krt_text *svg, double x, size_t y, const char *anchor, const char *text)
{
    krt_text_printf(svg, "<text x=\"%.0f\" y=\"%zu\" text-anchor=\"%s\">", x, y, anchor);
    for (; *text; text++)
        krt_text_printf(svg, strchr("<>&", *text) ? "&#%d;" : "%c", *text);
    krt_text_add(svg, "</text>\n");
}

/* One bar for each kernel, on a logarithmic scale from 0.25x to 64x. */
void draw_chart(krt_text *svg, const row *rows, size_t count)
{
    const double parity_x = 270, doubling = 64;
    const size_t top = 40, pitch = 22, bottom = top + pitch * count;
    char text[128];
    krt_text_printf(svg,
                    "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"720\" height=\"%zu\" font-family=\"sans-serif\" "
                    "font-size=\"13\" fill=\"#222\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
                    bottom + 30);
    snprintf(text, sizeof text, "KRT's speed-up over the fastest peer for each kernel (geometric mean %.2fx)",
             mean_advantage(rows, count, KRT));
    add_label(svg, 360, 22, "middle", text);
    for (int power = -2; power <= 6; power++) {
        const double x = parity_x + doubling * power;
        krt_text_printf(svg, "<path d=\"M%.0f %zuV%zu\" stroke=\"%s\"/>\n", x, top, bottom, power ? "#ddd" : "#222");
        snprintf(text, sizeof text, "%gx", exp2(power));
        add_label(svg, x, bottom + 18, "middle", text);
    }
    for (size_t i = 0; i < count; i++) {
        const double ratio = advantage(&rows[i], KRT);
        const double length = ratio > 0 ? doubling * fmax(-2, fmin(6, log2(ratio))) : 0;
        const size_t y = top + pitch * i;
        add_label(svg, parity_x - 2 * doubling - 8, y + 15, "end", rows[i].name);
        krt_text_printf(svg, "<path d=\"M%.0f %zuh%.1fv15H%.0fz\" fill=\"%s\"/>\n", parity_x, y + 3, length, parity_x,
                        length < 0 ? "#c8553d" : "#2f6fb3");
        snprintf(text, sizeof text, ratio > 0 ? "%.1fx" : "no figure", ratio);
        add_label(svg, parity_x + fmax(length, 0) + 6, y + 15, "start", text);
    }
    krt_text_add(svg, "</svg>\n");
}

static bool write_file(const char *path, const krt_text *contents)
{
    FILE *file = contents->failed ? NULL : fopen(path, "we");
    const bool written = file && fputs(krt_text_string(contents), file) >= 0;
    if (file && fclose(file) == 0 && written)
        return true;
    perror(path);
    return false;
}

bool update_page(const char *page, const krt_text *report, const krt_text *chart)
{
    krt_text old = {}, new = {};
    krt_read_file(page, SIZE_MAX, &old);
    const char *begin = strstr(krt_text_string(&old), BEGIN_MARK), *end = begin ? strstr(begin, END_MARK) : NULL;
    bool written = false;
    if (end) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s" CHART_FILE, (int)(basename(page) - page), page);
        krt_text_printf(&new, "%.*s" BEGIN_MARK "![KRT's speed-up for each kernel](" CHART_FILE ")\n\n%s\n%s",
                        (int)(begin - old.data), old.data, krt_text_string(report), end);
        written = write_file(path, chart) && write_file(page, &new);
    } else {
        fprintf(stderr, "%s is missing, or lacks the lines\n" BEGIN_MARK END_MARK "\n", page);
    }
    krt_text_free(&old);
    krt_text_free(&new);
    return written;
}
