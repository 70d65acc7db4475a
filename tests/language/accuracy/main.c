/* main.c: measures each math built-in against MPFR, on every pair of edge cases and on a random sample. */
#include "common/random.h"
#include "common/setup.h"
#include "functions.h"
#include "support/text.h"
#include "testing.h"

#include <err.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double edges[] = {
    0,
    0x1p-1074,
    DBL_MIN,
    0x1p-149,
    0x1.8p-130,
    FLT_MIN,
    1e-20,
    0.25,
    0x1.fffffep-2,
    0.5,
    0x1.fffffep-1,
    0x1.fffffffffffffp-1,
    1,
    0x1.000002p0,
    1.5,
    M_PI_2,
    2,
    2.5,
    3,
    M_PI,
    10,
    88.7,
    89.4,
    103,
    128,
    709.7,
    710.4,
    744,
    0x1.000002p23,
    0x1.0000000000001p52,
    1e10,
    FLT_MAX,
    DBL_MAX,
    INFINITY,
    NAN,
};
static const int edge_integers[] = {0, 1, -1, 2, -2, 3, -3, 4, 127, -149, 277, -1074, 2098, 16777217, INT_MAX, INT_MIN};

enum {
    EDGES = 2 * COUNT_OF(edges),
    EDGE_PAIRS = EDGES * EDGES
};

typedef struct request {
    size_t samples;
    const char *filter;
    bool verbose;
} request;

/* Floats travel as doubles, which hold them exactly. */
typedef struct points {
    size_t count;
    double *x, *y, *z, *result;
    int *n;
    bool single;
} points;

static double uniform(uint64_t *random)
{
    return (double)(int64_t)next_random(random) * 0x1p-63;
}

static double random_real(uint64_t *random, bool single)
{
    const double u = uniform(random);
    switch (random_below(random, 8)) {
    case 0:
        return ldexp(u, single ? (int)random_below(random, 278) - 149 : (int)random_below(random, 2099) - 1074);
    case 1:
        return 1 + ldexp(u, -(int)random_below(random, single ? 24 : 53));
    case 2:
        return M_PI_2 * round(ldexp(u, (int)random_below(random, single ? 21 : 42)));
    case 3:
        return round(u * 64) / 4;
    case 4:
        return ldexp(u, (int)random_below(random, 70) - 30);
    case 5:
        return ldexp(u, (int)random_below(random, 11));
    default:
        return u * (random_below(random, 2) ? 1.5 : 5);
    }
}

static void fill_point(points *p, size_t i, uint64_t *random)
{
    if (i < EDGE_PAIRS) {
        const size_t first = i % EDGES, second = i / EDGES;
        p->x[i] = first % 2 ? -edges[first / 2] : edges[first / 2];
        p->y[i] = second % 2 ? -edges[second / 2] : edges[second / 2];
        p->z[i] = random_below(random, 2) ? 0 : edges[random_below(random, COUNT_OF(edges))];
        p->n[i] = edge_integers[second % COUNT_OF(edge_integers)];
    } else {
        p->x[i] = random_real(random, p->single);
        p->y[i] = random_real(random, p->single);
        p->z[i] = random_real(random, p->single);
        p->n[i] = (int)random_below(random, 600) - 300;
        /* Powers are hardest where the result is near the ends of the range. */
        if (random_below(random, 3) == 0) {
            p->y[i] = uniform(random) * (p->single ? 150 : 1075) / log2(fabs(p->x[i]));
            p->n[i] = fabs(p->y[i]) < INT_MAX ? (int)p->y[i] : 5;
        }
    }
    if (p->single) {
        p->x[i] = (float)p->x[i];
        p->y[i] = (float)p->y[i];
        p->z[i] = (float)p->z[i];
    }
}

static points make_points(size_t samples, bool single)
{
    points p = {.count = EDGE_PAIRS + samples, .single = single};
    double **arrays[] = {&p.x, &p.y, &p.z, &p.result};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        *arrays[i] = shared_memory(p.count * sizeof(double));
    p.n = shared_memory(p.count * sizeof(int));
    uint64_t random = 7;
    for (size_t i = 0; i < p.count; i++)
        fill_point(&p, i, &random);
    return p;
}

static bool is_wanted(const math_function *function, const request *asked, bool single)
{
    return (single || !(function->flags & FLOAT_ONLY)) && strstr(function->call, asked->filter);
}

static krt_kernel *build_kernel(const request *asked, bool single)
{
    const char *real = single ? "float" : "double";
    krt_text source = {};
    krt_text_printf(&source,
                    "typedef %s real; typedef %s3 real3;\n"
                    "kernel void measure(uint which, global const double *xs, global const double *ys,\n"
                    "                    global const double *zs, global const int *ns, global double *results) {\n"
                    "size_t i = get_global_id(0);\n"
                    "real x = xs[i], y = ys[i], z = zs[i], t, result = 0; int n = ns[i], k;\n"
                    "switch (which) {\n",
                    real, real);
    for (size_t f = 0; f < math_function_count; f++)
        if (is_wanted(&math_functions[f], asked, single))
            krt_text_printf(&source, "case %zu: result = %s; break;\n", f, math_functions[f].call);
    krt_text_add(&source, "}\nresults[i] = result;\n}\n");

    krt_kernel *kernel = NULL;
    if (krt_kernel_create(NULL, krt_text_string(&source), "measure", &kernel) != KRT_OK)
        errx(1, "%s", krt_last_error());
    krt_text_free(&source);
    return kernel;
}

/* Infinity counts as the number after the largest finite one. Overwrites `exact`. */
static double error_in_ulps(mpfr_ptr exact, double got, bool single, unsigned flags)
{
    if (mpfr_nan_p(exact) || isnan(got))
        return mpfr_nan_p(exact) && isnan(got) ? 0 : INFINITY;
    if (mpfr_inf_p(exact) || (mpfr_zero_p(exact) && !(flags & ABSOLUTE))) {
        const bool signs_agree = !mpfr_signbit(exact) == !signbit(got) || (flags & ANY_ZERO);
        return got == mpfr_get_d(exact, MPFR_RNDN) && signs_agree ? 0 : INFINITY;
    }
    if ((flags & UP_TO_ONE) && fabs(got) > 1)
        return INFINITY;

    const long top = single ? FLT_MAX_EXP : DBL_MAX_EXP;
    const long bottom = flags & ABSOLUTE ? 1 : single ? FLT_MIN_EXP : DBL_MIN_EXP;
    long exponent = mpfr_zero_p(exact) || mpfr_get_exp(exact) < bottom ? bottom : mpfr_get_exp(exact);
    if (exponent > top) {
        mpfr_set_si_2exp(exact, mpfr_sgn(exact), top, MPFR_RNDN);
        exponent = top;
    }
    MPFR_DECL_INIT(value, 64);
    if (isinf(got))
        mpfr_set_si_2exp(value, got > 0 ? 1 : -1, top, MPFR_RNDN);
    else
        mpfr_set_d(value, got, MPFR_RNDN);
    mpfr_sub(exact, exact, value, MPFR_RNDN);
    mpfr_mul_2si(exact, exact, (single ? FLT_MANT_DIG : DBL_MANT_DIG) - exponent, MPFR_RNDN);
    return fabs(mpfr_get_d(exact, MPFR_RNDN));
}

static bool is_moderate(double x)
{
    return fabs(x) >= 0x1p-16 && fabs(x) <= 0x1p16;
}

static double error_at(const math_function *function, const points *p, size_t i, operands *in)
{
    MPFR_DECL_INIT(exact, 100);
    mpfr_set_d(in->x, p->x[i], MPFR_RNDN);
    mpfr_set_d(in->y, p->y[i], MPFR_RNDN);
    mpfr_set_d(in->z, p->z[i], MPFR_RNDN);
    in->n = p->n[i];
    if ((function->flags & MODERATE) && !is_moderate(p->x[i]))
        return 0;

    if (function->unary)
        function->unary(exact, in->x, MPFR_RNDN);
    else if (function->binary)
        function->binary(exact, in->x, in->y, MPFR_RNDN);
    else
        function->other(exact, in);

    const double rounded = mpfr_get_d(exact, MPFR_RNDN);
    if ((function->flags & MODERATE) && !is_moderate(rounded))
        return 0;
    /* exp(0), erf(infinity) and their kin have to be exact. */
    if (function->unary && (p->x[i] == 0 || isinf(p->x[i])) && fabs(rounded) == 1 && p->result[i] != rounded)
        return INFINITY;
    return error_in_ulps(exact, p->result[i], p->single, function->flags);
}

static bool check_function(const math_function *function, const points *p, bool verbose)
{
    operands in = {.single = p->single};
    mpfr_inits2(DBL_MANT_DIG, in.x, in.y, in.z, (mpfr_ptr)NULL);
    const bool reads_only_x = !strstr(function->call, "x, y") && !strstr(function->call, "x, n") && !function->binary;
    double worst = 0;
    size_t at = 0;
    for (size_t i = 0; i < p->count; i = reads_only_x && i + 1 == EDGES ? EDGE_PAIRS : i + 1) {
        const double error = error_at(function, p, i, &in);
        if (error > worst) {
            worst = error;
            at = i;
        }
    }
    mpfr_clears(in.x, in.y, in.z, (mpfr_ptr)NULL);

    const bool passed = worst <= function->ulps;
    if (!passed || verbose)
        printf("%s %-6s %-30s %6.2f of %g ulps, at x=%a y=%a z=%a n=%d: %a\n", passed ? "ok  " : "FAIL",
               p->single ? "float" : "double", function->call, worst, function->ulps, p->x[at], p->y[at], p->z[at],
               p->n[at], p->result[at]);
    return passed;
}

static void measure_all(void *context)
{
    const request *asked = context;
    size_t measured = 0;
    size_t failures = 0;
    for (int single = 1; single >= 0; single--) {
        const points p = make_points(asked->samples, single);
        krt_kernel *kernel = build_kernel(asked, single);
        for (size_t f = 0; f < math_function_count; f++) {
            if (!is_wanted(&math_functions[f], asked, single))
                continue;
            renew_time_limit();
            if (krt_run(kernel, krt_range1(p.count), krt_val(f), krt_array(p.x, p.count), krt_array(p.y, p.count),
                        krt_array(p.z, p.count), krt_array(p.n, p.count), krt_out(p.result, p.count)) != KRT_OK)
                errx(1, "%s", krt_last_error());
            failures += !check_function(&math_functions[f], &p, asked->verbose);
            measured++;
        }
        krt_kernel_release(kernel);
    }
    printf("%zu of %zu results are within their limits\n", measured - failures, measured);
    if (failures > 0 || measured == 0)
        exit(1);
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc > 4)
        errx(2, "usage: SETUPS SAMPLES [PART_OF_A_CALL]\nWith a last argument, even \"\", it prints each error.");
    const setup_list setups = parse_setups(argv[1]);
    request asked = {strtoul(argv[2], NULL, 10), argc > 3 ? argv[3] : "", argc > 3};
    int status = 0;
    for (size_t i = 0; i < setups.count; i++) {
        printf("%s:\n", setups.items[i]->name);
        const char *death = run_in_setup(setups.items[i], measure_all, &asked);
        if (death) {
            printf("FAIL on %s: %s\n", setups.items[i]->name, death);
            status = 1;
        }
    }
    return status;
}
