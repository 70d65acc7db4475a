/*
 * main.c: runs every built-in at every type and width, over whole vectors of work-items and under a mask.
 *
 * A masked run must match the whole one, a vector must match its scalars, and each setup must match the first.
 */
#include "common/random.h"
#include "common/setup.h"
#include "groups.h"
#include "support/text.h"
#include "testing.h"

#include <err.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Every width divides ELEMENTS, and leaves an odd number of work-items at 16. */
enum {
    ELEMENTS = 48 * 67,
    MAX_CALLS = 96,
    MAX_WIDTHS = 6,
    UNWRITTEN = 0x5a
};

typedef struct element_type {
    const char *name;
    const char *signed_name;
    krt_type type;
    size_t bytes;
} element_type;

static const element_type element_types[] = {
    {"char", "char", KRT_TYPE_CHAR, 1},    {"uchar", "char", KRT_TYPE_UCHAR, 1},
    {"short", "short", KRT_TYPE_SHORT, 2}, {"ushort", "short", KRT_TYPE_USHORT, 2},
    {"int", "int", KRT_TYPE_INT, 4},       {"uint", "int", KRT_TYPE_UINT, 4},
    {"long", "long", KRT_TYPE_LONG, 8},    {"ulong", "long", KRT_TYPE_ULONG, 8},
    {"float", "int", KRT_TYPE_FLOAT, 4},   {"double", "long", KRT_TYPE_DOUBLE, 8},
};

typedef int64_t results[MAX_CALLS][ELEMENTS];

typedef struct job {
    const group *group;
    const element_type *element;
    unsigned widths[MAX_WIDTHS];
    size_t width_count;
    size_t call_count;
    results *by_width;
} job;

static uint64_t integer_operand(uint64_t *random, size_t bytes)
{
    const unsigned bit = random_below(random, 8 * (unsigned)bytes);
    const uint64_t near = (uint64_t)random_below(random, 5) - 2;
    const uint64_t any = next_random(random);
    const uint64_t choices[] = {
        near, ((uint64_t)1 << (8 * bytes - 1)) + near, ((uint64_t)1 << bit) + near, near - ((uint64_t)1 << bit), any,
        any};
    return choices[random_below(random, COUNT_OF(choices))];
}

static double real_operand(uint64_t *random)
{
    static const double special[] = {0, INFINITY, NAN, FLT_MAX, DBL_MAX, FLT_MIN, 0x1p-140, 0x1p-1060, 1, 65504, 65520};
    const double fraction = (double)(next_random(random) >> 11) * 0x1p-53;
    const double power = ldexp(1, (int)random_below(random, 66));
    const double quarters = (double)random_below(random, 9) / 4 - 1;
    const int exponent = (int)random_below(random, 100) - 30;
    const double choices[] = {special[random_below(random, COUNT_OF(special))],
                              power + quarters,
                              power * (1 + quarters * FLT_EPSILON),
                              fraction,
                              fraction * 20,
                              ldexp(fraction, exponent)};
    const double chosen = choices[random_below(random, COUNT_OF(choices))];
    return random_below(random, 3) == 0 ? -chosen : chosen;
}

static krt_arg make_operands(const element_type *element, uint64_t seed)
{
    char *data = guarded_memory_end(ELEMENTS * element->bytes) - ELEMENTS * element->bytes;
    for (size_t i = 0; i < ELEMENTS; i++) {
        union {
            uint64_t integer;
            float single;
            double full;
        } value = {integer_operand(&seed, element->bytes)};
        if (element->type == KRT_TYPE_FLOAT)
            value.single = (float)real_operand(&seed);
        else if (element->type == KRT_TYPE_DOUBLE)
            value.full = real_operand(&seed);
        memcpy(data + i * element->bytes, &value, element->bytes);
    }
    return krt_typed_array(KRT_ARG_CONST_ARRAY, element->type, element->bytes, data, ELEMENTS);
}

/* Returns its length, and leaves *calls at its start. */
static int nth_call(const char **calls, size_t number)
{
    while (number-- > 0)
        *calls = strchr(*calls, ';') + 1;
    *calls += strspn(*calls, " ");
    return (int)strcspn(*calls, ";");
}

static krt_kernel *build_kernel(const job *work, unsigned width)
{
    krt_text source = {};
    krt_text_printf(&source, "#define E %s\n#define SE %s\n#define UE u%s\n#define LANES %u\n#define N %.0u\n%s",
                    work->element->name, work->element->signed_name, work->element->signed_name, width,
                    width > 1 ? width : 0, sweep_prelude);
    krt_text_add(&source, "kernel void sweep(global const E *as, global const E *bs, global const E *cs,\n"
                          "                  global const uchar *active, global long *out) {\n"
                          "size_t i = get_global_id(0);\n"
                          "if (!active[i]) return;\n"
                          "T a = V(vload)(i, as), b = V(vload)(i, bs), c = V(vload)(i, cs), t; V(int) k;\n");
    for (size_t i = 0; i < work->call_count; i++) {
        const char *call = work->group->calls;
        const int length = nth_call(&call, i);
        krt_text_printf(&source, "V(vstore)(widen(%.*s), i, out + %zu);\n", length, call, i * ELEMENTS);
    }
    krt_text_add(&source, "}\n");

    krt_kernel *kernel = NULL;
    if (krt_kernel_create(NULL, krt_text_string(&source), "sweep", &kernel) != KRT_OK)
        errx(1, "%s", krt_last_error());
    krt_text_free(&source);
    return kernel;
}

/* With `active`, the other work-items must have written nothing. */
static bool agree(const job *work, unsigned width, results got, results wanted, const uint8_t *active, const char *how)
{
    int64_t unwritten;
    memset(&unwritten, UNWRITTEN, sizeof unwritten);
    bool agreed = true;
    for (size_t c = 0; c < work->call_count; c++) {
        for (size_t i = 0; i < ELEMENTS; i++) {
            const int64_t expected = !active || active[i / width] ? wanted[c][i] : unwritten;
            if (got[c][i] == expected)
                continue;
            const char *call = work->group->calls;
            const int length = nth_call(&call, c);
            printf("FAIL %.*s on %s, width %u, %s: element %zu is %#llx, not %#llx\n", length, call,
                   work->element->name, width, how, i, (unsigned long long)got[c][i], (unsigned long long)expected);
            agreed = false;
            break;
        }
    }
    return agreed;
}

static void launch(krt_kernel *kernel, const job *work, unsigned width, const uint8_t *active, results out)
{
    const size_t count = work->call_count * ELEMENTS;
    memset(out, UNWRITTEN, count * sizeof out[0][0]);
    if (krt_run(kernel, krt_range1(ELEMENTS / width), make_operands(work->element, 1), make_operands(work->element, 2),
                make_operands(work->element, 3), krt_array(active, ELEMENTS), krt_array(&out[0][0], count)) != KRT_OK)
        errx(1, "%s", krt_last_error());
}

static void run_job(void *context)
{
    static uint8_t everyone[ELEMENTS];
    static uint8_t some[ELEMENTS];
    static results masked;
    const job *work = context;
    uint64_t random = 4;
    for (size_t i = 0; i < ELEMENTS; i++) {
        everyone[i] = 1;
        some[i] = random_below(&random, 8) < (i / 64 + 4) % 9;
    }

    bool passed = true;
    for (size_t w = 0; w < work->width_count; w++) {
        const unsigned width = work->widths[w];
        renew_time_limit();
        krt_kernel *kernel = build_kernel(work, width);
        launch(kernel, work, width, everyone, work->by_width[w]);
        launch(kernel, work, width, some, masked);
        krt_kernel_release(kernel);
        passed &= agree(work, width, masked, work->by_width[w], some, "masked");
        if (work->group->by_component && w > 0)
            passed &= agree(work, width, work->by_width[w], work->by_width[0], NULL, "against a narrower one");
    }
    if (!passed)
        exit(1);
}

static bool run_everywhere(job *work, const setup_list *setups, results *reference, results *compared)
{
    bool passed = true;
    for (size_t s = 0; s < setups->count; s++) {
        const setup *chosen = setups->items[s];
        const bool same_arithmetic =
            strcmp(chosen->backend, setups->items[0]->backend) == 0 && chosen->target == setups->items[0]->target;
        work->by_width = s == 0 ? reference : compared;
        if (!work->group->exact && !same_arithmetic && strcmp(chosen->backend, "cpu") != 0)
            continue;
        const char *death = run_in_setup(chosen, run_job, work);
        if (death)
            printf("FAIL %s on %s, on %s: %s\n", work->group->name, work->element->name, chosen->name, death);
        passed &= !death;
        for (size_t w = 0; !death && s > 0 && (work->group->exact || same_arithmetic) && w < work->width_count; w++)
            passed &= agree(work, work->widths[w], compared[w], reference[w], NULL, chosen->name);
    }
    return passed;
}

static bool lists(const char *words, const char *word)
{
    for (const char *at = words; (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && strcspn(at, " ") == strlen(word))
            return true;
    return false;
}

/* Takes every `stride`th of the widths, counting on from the jobs before. */
static job plan_job(const group *source, const element_type *element, size_t stride, size_t *counter)
{
    job work = {.group = source, .element = element};
    for (const char *at = source->calls; (at = strchr(at, ';')); at++)
        work.call_count++;
    for (char *at = (char *)source->widths; *at;) {
        const unsigned width = (unsigned)strtoul(at, &at, 10);
        if ((*counter)++ % stride == 0)
            work.widths[work.width_count++] = width;
    }
    return work;
}

int main(int argc, char **argv)
{
    const size_t stride = argc > 2 ? strtoul(argv[2], NULL, 10) : 1;
    if (argc < 2 || argc > 4 || stride == 0)
        errx(2, "usage: SETUPS [STRIDE [GROUP]]\nA stride of N takes every Nth kernel.");
    const setup_list setups = parse_setups(argv[1]);
    results *reference = shared_memory(MAX_WIDTHS * sizeof(results));
    results *compared = shared_memory(MAX_WIDTHS * sizeof(results));

    size_t counter = 0;
    size_t overloads = 0;
    size_t failures = 0;
    for (const group *source = groups; source < groups + group_count; source++) {
        for (size_t t = 0; t < COUNT_OF(element_types); t++) {
            if (!lists(source->types, element_types[t].name) || (argc > 3 && strcmp(argv[3], source->name) != 0))
                continue;
            job work = plan_job(source, &element_types[t], stride, &counter);
            overloads += work.width_count * work.call_count;
            failures += work.width_count > 0 && !run_everywhere(&work, &setups, reference, compared);
        }
    }
    printf("%zu calls on %s: %zu groups failed\n", overloads, argv[1], failures);
    return failures > 0 || overloads == 0;
}
