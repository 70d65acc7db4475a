#include "functions.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#define NEAREST MPFR_RNDN

/* The C library's version is exact for these. */
#define FROM_C(name, expression)                                                                                       \
    static void name(mpfr_ptr result, const operands *in)                                                              \
    {                                                                                                                  \
        const double x = mpfr_get_d(in->x, NEAREST);                                                                   \
        const double y = mpfr_get_d(in->y, NEAREST);                                                                   \
        int k = 0;                                                                                                     \
        (void)y, (void)k;                                                                                              \
        mpfr_set_d(result, expression, NEAREST);                                                                       \
    }

static double fraction_of(double x, bool single)
{
    if (x == 0 || !isfinite(x))
        return isinf(x) ? copysign(0, x) : x;
    return fmin(x - floor(x), 1 - (single ? FLT_EPSILON : DBL_EPSILON) / 2);
}

static double by_magnitude(double x, double y, bool larger)
{
    if (fabs(x) > fabs(y) || fabs(x) < fabs(y))
        return (fabs(x) > fabs(y)) == larger ? x : y;
    return larger ? fmax(x, y) : fmin(x, y);
}

FROM_C(exact_fract, fraction_of(x, in->single))
FROM_C(exact_modf, isinf(x) ? copysign(0, x) : copysign(x - trunc(x), x))
FROM_C(exact_frexp, frexp(x, &k))
FROM_C(exact_frexp_exponent, isfinite(x) ? (frexp(x, &k), k) : 0)
FROM_C(exact_logb, logb(x))
FROM_C(exact_ilogb, x == 0 ? INT_MIN : isfinite(x) ? logb(x) : INT_MAX)
FROM_C(exact_maxmag, by_magnitude(x, y, true))
FROM_C(exact_minmag, by_magnitude(x, y, false))
FROM_C(exact_nextafter, in->single ? nextafterf((float)x, (float)y) : nextafter(x, y))
FROM_C(exact_sign, isnan(x) ? 0 : x == 0 ? x : copysign(1, x))
FROM_C(exact_copysign, isnan(y) ? NAN : copysign(x, y))

static void exact_quotient_bits(mpfr_ptr result, const operands *in)
{
    long quotient = 0;
    mpfr_remquo(result, &quotient, in->x, in->y, NEAREST);
    mpfr_set_si(result, mpfr_nan_p(result) ? 0 : quotient % 128, NEAREST);
}

static void exact_fma(mpfr_ptr result, const operands *in)
{
    mpfr_fma(result, in->x, in->y, in->z, NEAREST);
}

static void exact_ldexp(mpfr_ptr result, const operands *in)
{
    mpfr_mul_2si(result, in->x, in->n, NEAREST);
}

static void exact_pown(mpfr_ptr result, const operands *in)
{
    mpfr_pow_si(result, in->x, in->n, NEAREST);
}

#define EXACT_POWER(name, exponent)                                                                                    \
    static void name(mpfr_ptr result, const operands *in)                                                              \
    {                                                                                                                  \
        mpfr_set_d(result, exponent, NEAREST);                                                                         \
        mpfr_pow(result, in->x, result, NEAREST);                                                                      \
    }

EXACT_POWER(exact_root, 0.5)
EXACT_POWER(exact_cube, 3)
EXACT_POWER(exact_cubed_root, 1.5)
EXACT_POWER(exact_sixth_power, 6)
EXACT_POWER(exact_high_power, 101)

static void exact_rootn(mpfr_ptr result, const operands *in)
{
    mpfr_rootn_si(result, in->x, in->n, NEAREST);
}

static void exact_powr(mpfr_ptr result, const operands *in)
{
    mpfr_powr(result, in->x, in->y, NEAREST);
    if (mpfr_nan_p(in->y))
        mpfr_set_nan(result);
}

static void exact_rsqrt(mpfr_ptr result, const operands *in)
{
    mpfr_sqrt(result, in->x, NEAREST);
    mpfr_ui_div(result, 1, result, NEAREST);
}

static void exact_recip(mpfr_ptr result, const operands *in)
{
    mpfr_ui_div(result, 1, in->x, NEAREST);
}

static void exact_lgamma(mpfr_ptr result, const operands *in)
{
    int sign = 0;
    mpfr_lgamma(result, &sign, in->x, NEAREST);
}

static void exact_gamma_sign(mpfr_ptr result, const operands *in)
{
    const double x = mpfr_get_d(in->x, NEAREST);
    mpfr_set_si(result, isnan(x) || x == floor(x) || x > 0 || fmod(floor(x), 2) == 0 ? 1 : -1, NEAREST);
}

/* MPFR takes time in proportion to x^2 here, long after the result has left the range of doubles. */
static void exact_erfc(mpfr_ptr result, const operands *in)
{
    if (mpfr_cmp_si(in->x, 30) > 0)
        mpfr_set_zero(result, 1);
    else
        mpfr_erfc(result, in->x, NEAREST);
}

static void exact_degrees(mpfr_ptr result, const operands *in)
{
    mpfr_const_pi(result, NEAREST);
    mpfr_div(result, in->x, result, NEAREST);
    mpfr_mul_ui(result, result, 180, NEAREST);
}

static void exact_radians(mpfr_ptr result, const operands *in)
{
    mpfr_const_pi(result, NEAREST);
    mpfr_mul(result, in->x, result, NEAREST);
    mpfr_div_ui(result, result, 180, NEAREST);
}

static void exact_length(mpfr_ptr result, const operands *in)
{
    mpfr_hypot(result, in->x, in->y, NEAREST);
    mpfr_hypot(result, result, in->z, NEAREST);
}

static void exact_normalize(mpfr_ptr result, const operands *in)
{
    const int infinities = !!mpfr_inf_p(in->x) + !!mpfr_inf_p(in->y) + !!mpfr_inf_p(in->z);
    exact_length(result, in);
    if (mpfr_nan_p(in->x) || mpfr_nan_p(in->y) || mpfr_nan_p(in->z)) {
        mpfr_set_nan(result);
    } else if (mpfr_zero_p(result)) {
        mpfr_set(result, in->x, NEAREST);
    } else if (mpfr_inf_p(in->x)) {
        mpfr_set_d(result, mpfr_sgn(in->x) / sqrt(infinities), NEAREST);
    } else {
        mpfr_div(result, in->x, result, NEAREST);
    }
}

#define HALF 8192, FLOAT_ONLY
/* The specification leaves these open. KRT promises about what a GPU gives. */
#define NATIVE 32, FLOAT_ONLY | MODERATE

const math_function math_functions[] = {
    {"acos(x)", 4, .unary = mpfr_acos},
    {"acosh(x)", 4, .unary = mpfr_acosh},
    {"acospi(x)", 5, .unary = mpfr_acospi},
    {"asin(x)", 4, .unary = mpfr_asin},
    {"asinh(x)", 4, .unary = mpfr_asinh},
    {"asinpi(x)", 5, .unary = mpfr_asinpi},
    {"atan(x)", 5, .unary = mpfr_atan},
    {"atan2(x, y)", 6, .binary = mpfr_atan2},
    {"atan2pi(x, y)", 6, .binary = mpfr_atan2pi},
    {"atanh(x)", 5, .unary = mpfr_atanh},
    {"atanpi(x)", 5, .unary = mpfr_atanpi},
    {"cbrt(x)", 2, .unary = mpfr_cbrt},
    {"ceil(x)", 0, .unary = mpfr_rint_ceil},
    {"isnan(y) ? y : copysign(x, y)", 0, .other = exact_copysign},
    {"cos(x)", 4, UP_TO_ONE, .unary = mpfr_cos},
    {"cosh(x)", 4, .unary = mpfr_cosh},
    {"cospi(x)", 4, UP_TO_ONE, .unary = mpfr_cospi},
    {"degrees(x)", 2, .other = exact_degrees},
    {"erf(x)", 16, UP_TO_ONE, .unary = mpfr_erf},
    {"erfc(x)", 16, .other = exact_erfc},
    {"exp(x)", 3, .unary = mpfr_exp},
    {"exp2(x)", 3, .unary = mpfr_exp2},
    {"exp10(x)", 3, .unary = mpfr_exp10},
    {"expm1(x)", 3, .unary = mpfr_expm1},
    {"fabs(x)", 0, .unary = mpfr_abs},
    {"fdim(x, y)", 0.5, .binary = mpfr_dim},
    {"floor(x)", 0, .unary = mpfr_rint_floor},
    {"fma(x, y, z)", 0.5, .other = exact_fma},
    {"fmax(x, y)", 0, ANY_ZERO, .binary = mpfr_max},
    {"fmin(x, y)", 0, ANY_ZERO, .binary = mpfr_min},
    {"fmod(x, y)", 0, .binary = mpfr_fmod},
    {"fract(x, &t)", 0.5, .other = exact_fract},
    {"(fract(x, &t), t)", 0, .unary = mpfr_rint_floor},
    {"frexp(x, &k)", 0, .other = exact_frexp},
    {"(frexp(x, &k), k)", 0, .other = exact_frexp_exponent},
    {"hypot(x, y)", 4, .binary = mpfr_hypot},
    {"ilogb(x)", 0.5, .other = exact_ilogb},
    {"ldexp(x, n)", 0.5, .other = exact_ldexp},
    {"length((real3)(x, y, z))", 4, .other = exact_length},
    {"lgamma(x)", 16, ANY_ZERO | ABSOLUTE, .other = exact_lgamma},
    {"lgamma_r(x, &k)", 16, ANY_ZERO | ABSOLUTE, .other = exact_lgamma},
    {"isnan(x) || x == floor(x) ? 1 : (lgamma_r(x, &k), k)", 0, .other = exact_gamma_sign},
    {"log(x)", 3, .unary = mpfr_log},
    {"log2(x)", 3, .unary = mpfr_log2},
    {"log10(x)", 3, .unary = mpfr_log10},
    {"log1p(x)", 2, .unary = mpfr_log1p},
    {"logb(x)", 0, .other = exact_logb},
    {"maxmag(x, y)", 0, ANY_ZERO, .other = exact_maxmag},
    {"minmag(x, y)", 0, ANY_ZERO, .other = exact_minmag},
    {"modf(x, &t)", 0, .other = exact_modf},
    {"(modf(x, &t), t)", 0, .unary = mpfr_rint_trunc},
    {"nextafter(x, y)", 0, .other = exact_nextafter},
    {"normalize((real3)(x, y, z)).x", 5, .other = exact_normalize},
    {"pow(x, y)", 16, .binary = mpfr_pow},
    {"pow(x, (real)0.5)", 16, .other = exact_root},
    {"pow(x, (real)1.5)", 16, .other = exact_cubed_root},
    {"pow(x, (real)6)", 16, .other = exact_sixth_power},
    {"pow(x, (real)101)", 16, .other = exact_high_power},
    {"pown(x, 3)", 16, .other = exact_cube},
    {"pown(x, n)", 16, .other = exact_pown},
    {"powr(x, y)", 16, .other = exact_powr},
    {"radians(x)", 2, .other = exact_radians},
    {"remainder(x, y)", 0, .binary = mpfr_remainder},
    {"remquo(x, y, &k)", 0, .binary = mpfr_remainder},
    {"(remquo(x, y, &k), k % 128)", 0, .other = exact_quotient_bits},
    {"rint(x)", 0, .unary = mpfr_rint_roundeven},
    {"rootn(x, n)", 16, .other = exact_rootn},
    {"round(x)", 0, .unary = mpfr_rint_round},
    {"rsqrt(x)", 2, .other = exact_rsqrt},
    {"sign(x)", 0, .other = exact_sign},
    {"sin(x)", 4, UP_TO_ONE, .unary = mpfr_sin},
    {"sincos(x, &t)", 4, UP_TO_ONE, .unary = mpfr_sin},
    {"(sincos(x, &t), t)", 4, UP_TO_ONE, .unary = mpfr_cos},
    {"sinh(x)", 4, .unary = mpfr_sinh},
    {"sinpi(x)", 4, UP_TO_ONE, .unary = mpfr_sinpi},
    {"sqrt(x)", 0.5, .unary = mpfr_sqrt},
    {"tan(x)", 5, .unary = mpfr_tan},
    {"tanh(x)", 5, UP_TO_ONE, .unary = mpfr_tanh},
    {"tanpi(x)", 6, .unary = mpfr_tanpi},
    {"tgamma(x)", 16, .unary = mpfr_gamma},
    {"trunc(x)", 0, .unary = mpfr_rint_trunc},
    {"x / y", 0.5, .binary = mpfr_div},

    {"half_cos(x)", HALF | MODERATE, .unary = mpfr_cos},
    {"half_divide(x, y)", HALF, .binary = mpfr_div},
    {"half_exp(x)", HALF, .unary = mpfr_exp},
    {"half_exp2(x)", HALF, .unary = mpfr_exp2},
    {"half_exp10(x)", HALF, .unary = mpfr_exp10},
    {"half_log(x)", HALF, .unary = mpfr_log},
    {"half_log2(x)", HALF, .unary = mpfr_log2},
    {"half_log10(x)", HALF, .unary = mpfr_log10},
    {"half_powr(x, y)", HALF, .other = exact_powr},
    {"half_recip(x)", HALF, .other = exact_recip},
    {"half_rsqrt(x)", HALF, .other = exact_rsqrt},
    {"half_sin(x)", HALF | MODERATE, .unary = mpfr_sin},
    {"half_sqrt(x)", HALF, .unary = mpfr_sqrt},
    {"half_tan(x)", HALF | MODERATE, .unary = mpfr_tan},

    {"native_cos(x)", NATIVE, .unary = mpfr_cos},
    {"native_divide(x, y)", NATIVE, .binary = mpfr_div},
    {"native_exp(x)", NATIVE, .unary = mpfr_exp},
    {"native_exp2(x)", NATIVE, .unary = mpfr_exp2},
    {"native_exp10(x)", NATIVE, .unary = mpfr_exp10},
    {"native_log(x)", NATIVE, .unary = mpfr_log},
    {"native_log2(x)", NATIVE, .unary = mpfr_log2},
    {"native_log10(x)", NATIVE, .unary = mpfr_log10},
    {"native_powr(x, y)", NATIVE, .other = exact_powr},
    {"native_recip(x)", NATIVE, .other = exact_recip},
    {"native_rsqrt(x)", NATIVE, .other = exact_rsqrt},
    {"native_sin(x)", NATIVE, .unary = mpfr_sin},
    {"native_sqrt(x)", NATIVE, .unary = mpfr_sqrt},
    {"native_tan(x)", NATIVE, .unary = mpfr_tan},
};

const size_t math_function_count = sizeof math_functions / sizeof math_functions[0];
