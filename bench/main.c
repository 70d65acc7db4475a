/* main.c: the command line of krt-bench. */
#include "bench.h"

#include <getopt.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_USAGE 2

static const char usage[] =
    "usage: krt-bench [OPTION...] [FILE.cl | FOLDER]...\n"
    "Times KRT's cpu backend beside other OpenCL CPU runtimes, and checks that their results agree.\n"
    "By default it takes every folder bench/kernels*. Each folder gets a table, and so does each run of files.\n"
    "  --tables LIST    from kernels (the default), small (a hundredth of the work) and runtime\n"
    "  --only LIST      from krt, pocl, pocl7, intel and precompiled; by default all but the last\n"
    "  --match PATTERN  only the rows whose name matches, such as 'matmul*' or 'start*'\n"
    "  --quick          one short round instead of three\n"
    "  --avx2           hold every runtime to AVX2\n"
    "  --peers DIR      holds the conda environments pocl7/ and intel/; by default .deps/peers\n"
    "  --update PAGE    make all tables, and put them and the chart into PAGE, such as docs/performance.md\n";

/* Bit i is set if the list, which has commas between its words, holds names[i]. 0 if it holds anything else. */
static unsigned parse_list(char *list, const char *const *names, unsigned count)
{
    unsigned bits = 0;
    for (const char *word; (word = strsep(&list, ","));) {
        unsigned i = 0;
        while (i < count && strcmp(word, names[i]) != 0)
            i++;
        if (i == count)
            return 0;
        bits |= 1u << i;
    }
    return bits;
}

static bool choose_contenders(char *list)
{
    const char *words[CONTENDER_COUNT];
    for (int who = 0; who < CONTENDER_COUNT; who++)
        words[who] = contenders[who].word;
    const unsigned bits = parse_list(list, words, CONTENDER_COUNT);
    for (int who = 0; who < CONTENDER_COUNT; who++)
        contenders[who].left_out = !(bits >> who & 1);
    return bits != 0;
}

static bool run(const options *chosen, unsigned tables, const char *page)
{
    krt_text report = {}, chart = {};
    find_contenders(chosen);
    for (const contender *who = contenders; who < contenders + CONTENDER_COUNT; who++)
        if (!who->left_out)
            report_line(&report, "- %s: %s\n", who->title, who->present || !who->driver ? who->description : "absent");
    bool right = contenders[KRT].present || contenders[KRT].left_out;
    if (tables & 1)
        right &= measure_kernels(chosen, "run", &report, &chart);
    if (tables & 2)
        right &= measure_kernels(chosen, "small", &report, NULL);
    if (tables & 4)
        right &= measure_runtime(chosen, &report);
    if (right && page)
        right = update_page(page, &report, &chart);
    krt_text_free(&report);
    krt_text_free(&chart);
    return right;
}

static int in_version_order(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

int main(int argc, char **argv)
{
    static const struct option known[] = {
        {"tables", required_argument, NULL, 't'}, {"only", required_argument, NULL, 'o'},
        {"quick", no_argument, NULL, 'q'},        {"match", required_argument, NULL, 'm'},
        {"avx2", no_argument, NULL, 'a'},         {"peers", required_argument, NULL, 'p'},
        {"update", required_argument, NULL, 'u'}, {0}};
    static const char *const table_names[] = {"kernels", "small", "runtime"};
    options chosen = {.pattern = "*", .peers = BENCH_SOURCE_DIR "/.deps/peers"};
    const char *page = NULL;
    unsigned tables = 1;
    bool valid = true;
    for (int letter; valid && (letter = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        if (letter == 't')
            valid = (tables = parse_list(optarg, table_names, 3)) != 0;
        else if (letter == 'o')
            valid = choose_contenders(optarg);
        else if (letter == 'q')
            chosen.quick = true;
        else if (letter == 'm')
            chosen.pattern = optarg;
        else if (letter == 'a')
            chosen.avx2_only = true;
        else if (letter == 'p')
            chosen.peers = optarg;
        else if (letter == 'u')
            page = optarg;
        else
            valid = false;
    }
    if (!valid) {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    glob_t folders = {};
    glob(BENCH_SOURCE_DIR "/bench/kernels*", GLOB_ONLYDIR, NULL, &folders);
    if (folders.gl_pathc)
        qsort((void *)folders.gl_pathv, folders.gl_pathc, sizeof *folders.gl_pathv, in_version_order);
    chosen.paths = optind < argc ? argv + optind : folders.gl_pathv;
    chosen.path_count = optind < argc ? argc - optind : (int)folders.gl_pathc;
    const bool right = run(&chosen, page ? ~0u : tables, page);
    globfree(&folders);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
