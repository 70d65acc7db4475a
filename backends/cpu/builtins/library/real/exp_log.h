/* exp_log.h: the reductions that exponentials, logarithms and powers share. */
#ifndef KRT_BUILTINS_EXP_LOG_H
#define KRT_BUILTINS_EXP_LOG_H

#include "real.h"

/* Beyond this, 2^x is zero or infinite. */
#define EXP2_LIMIT BY_TYPE(160, 1100)

/* n + SCALER is the form in which scale() takes its exponent. */
#define SCALER (ROUNDER + 2 * BIAS)

/* x * 2^n. It takes two factors to reach the denormals and the last binade. */
HELPER real scale(real x, real n_plus_scaler)
{
    const bits first = as_bits(n_plus_scaler) >> 1 << FRACTION_BITS;
    const bits second = (as_bits(n_plus_scaler) << FRACTION_BITS) - first;
    return x * as_real(first) * as_real(second);
}

/* Returns x - n ln 2 for the nearest n, and n + rounder in `rounded`. */
HELPER real reduce_by_ln2(real x, real rounder, real *rounded)
{
    *rounded = muladd(x, R(M_LOG2E), rounder);
    const real n = *rounded - rounder;
    /* The first part is short, so its product is exact. */
    const real r = muladd(n, -BY_TYPE(0x1.62e4p-1, 0x1.62e42feep-1), x);
    return muladd(n, -BY_TYPE(0x1.7f7d1cp-20, 0x1.a39ef35793c76p-33), r);
}

HELPER real exp2_reduced(real r)
{
    return muladd(r, exp2_tail(r), R(1));
}

HELPER real expm1_reduced(real r)
{
    return muladd(r * r, expm1_tail(r), r);
}

/* A positive number as 2^exponent * (1 + excess), with 1 + excess between sqrt(1/2) and sqrt(2). */
typedef struct factored {
    real exponent;
    real excess;
} factored;

HELPER factored factor_normal(real x)
{
    const bits shifted = as_bits(x) - as_bits(R(M_SQRT1_2));
    const real excess = as_real(as_bits(x) - (shifted & ~FRACTION_MASK)) - 1;
#if REAL_BITS == 32
    return (factored){(real)((int)shifted >> FRACTION_BITS), excess};
#else
    /* Only AVX-512 converts a vector of longs. */
    const bits biased = (shifted + as_bits(1.0)) >> FRACTION_BITS;
    return (factored){as_real(biased | as_bits(ROUNDER)) - (ROUNDER + BIAS), excess};
#endif
}

HELPER factored factor(real x)
{
    const bool denormal = x < SMALLEST_NORMAL;
    const real raised = x * R(0x1p60);
    factored parts = factor_normal(denormal ? raised : x);
    const real lowered = parts.exponent - 60;
    parts.exponent = denormal ? lowered : parts.exponent;
    return parts;
}

/* The logarithm of x, given what it would be if x were positive and finite. */
HELPER real with_log_limits(real x, real logarithm)
{
    const real at_or_below_zero = x == 0 ? -INFINITY : NAN;
    const real finite = x < INFINITY ? logarithm : x;
    return x <= 0 ? at_or_below_zero : finite;
}

/* A sum that is not carried out. The low part may be up to a hundredth of the high one. */
typedef struct extended {
    real high;
    real low;
} extended;

/* With about 6 more bits than a real has, by log(1 + f) = 2 atanh(f / (2 + f)). */
HELPER extended log2_extended(factored x)
{
    const real f = x.excess;
    const real inverse = 1 / (2 + f);
    const real s = f * inverse;
    const real s_low = fused(-s, f, muladd(R(-2), s, f)) * inverse;
    const real square = s * s;
    const real cube = square * s;

    const real c = R(2 * M_LOG2E);
    const real high = muladd(c, s, x.exponent);
    const real low = muladd(2 * LOG2E_LOW, s, fused(c, s, x.exponent - high));
#if REAL_BITS == 32
    return (extended){high, muladd(c, muladd(cube, atanh_tail(square), s_low), low)};
#else
    /* The exponents of doubles magnify errors eight times more, so the cubic term is extended too. */
    const real third = 0x1.ec709dc3a03fdp-1, third_low = 0x1.d27f05548af0cp-55;
    const real cube_low = muladd(fused(s, s, -square), s, fused(square, s, -cube));
    const real higher = muladd(third, cube, high);
    const real cubic_low = muladd(third, cube_low, muladd(third_low, cube, fused(third, cube, high - higher)));
    const real rest = muladd(square, muladd(cube, atanh_far_tail(square), s_low), s_low);
    return (extended){higher, muladd(c, rest, low + cubic_low)};
#endif
}

#endif
