/* logarithm.cl: logarithms and the inverse hyperbolic functions. */
#include "exp_log.h"

/* log(1 + f) = f + f * log_factor(f), for the excess of a factored number. */
HELPER real log_factor(real f)
{
#if REAL_BITS == 32
    return f * log_tail(f);
#else
    /* With s = f / (2 + f), the logarithm is 2 atanh(s), and 2 s = f - f s. */
    const real s = f / (2 + f);
    return muladd((1 - s) * (s * s), atanh_tail(s * s), -s);
#endif
}

HELPER real log_of(factored x)
{
    return muladd(x.exponent, R(M_LN2), muladd(x.excess, log_factor(x.excess), x.excess));
}

HELPER real log2_of(factored x)
{
    return muladd(x.excess, muladd(log_factor(x.excess), R(M_LOG2E), R(M_LOG2E)), x.exponent);
}

/* Extended, so that powers of ten give whole numbers: programs count digits with it. */
HELPER real log10_of(factored x)
{
    const extended l = log2_extended(x);
    return fused(l.high, R(LOG10_2), muladd(l.low, R(LOG10_2), l.high * LOG10_2_LOW));
}

HELPER bool is_positive_normal(real x)
{
    return as_bits(x) - as_bits(SMALLEST_NORMAL) < as_bits(R(INFINITY)) - as_bits(SMALLEST_NORMAL);
}

#define LOGARITHM(name)                                                                                                \
    SLOW_PATH real name##_of_any(real x)                                                                               \
    {                                                                                                                  \
        return with_log_limits(x, name##_of(factor(x)));                                                               \
    }                                                                                                                  \
    UNARY(name)                                                                                                        \
    {                                                                                                                  \
        real result = name##_of(factor_normal(x));                                                                     \
        if (RARELY(!is_positive_normal(x)))                                                                            \
            result = name##_of_any(x);                                                                                 \
        return result;                                                                                                 \
    }

LOGARITHM(log)
LOGARITHM(log2)
LOGARITHM(log10)

/* log(2^doublings * (1 + x)), for a finite x above -1. */
HELPER real log1p_doubled(real x, real doublings)
{
    const real sum = 1 + x;
    const real lost = (x - (sum - 1)) / sum;
    const factored parts = factor_normal(sum);
    const real n = parts.exponent + doublings;
    const real small = muladd(parts.excess, log_factor(parts.excess), muladd(n, LN2_LOW, lost));
    return muladd(n, R(M_LN2), parts.excess + small);
}

UNARY(log1p)
{
    const real result = with_log_limits(1 + x, log1p_doubled(x, 0));
    return x == 0 ? x : result;
}

/* Beyond this, x + 1 is x, and asinh and acosh are log(2 x). */
#define HUGE_ARGUMENT BY_TYPE(0x1p30, 0x1p60)

HELPER real log1p_or_log_of_twice(real x, real near)
{
    const bool huge = x > HUGE_ARGUMENT;
    const real result = log1p_doubled(huge ? x : near, huge ? 1 : 0);
    return x < INFINITY ? result : x;
}

UNARY(asinh)
{
    const real a = magnitude(x);
    return with_sign_of(log1p_or_log_of_twice(a, a + a * a / (1 + square_root(muladd(a, a, R(1))))), x);
}

UNARY(acosh)
{
    const real t = x - 1;
    const real result = log1p_or_log_of_twice(x, t + square_root(muladd(t, t, t + t)));
    return x < 1 ? NAN : result;
}

UNARY(atanh)
{
    const real a = magnitude(x);
    const real result = R(0.5) * log1p_doubled(muladd(a + a, a / (1 - a), a + a), 0);
    const real beyond = a == 1 ? INFINITY : NAN;
    return with_sign_of(a < 1 ? result : beyond, x);
}

#if REAL_BITS == 32
UNARY(native_log10)
{
    return log2(x) * R(LOG10_2);
}

/* A zero base is common, so this has no slow path. */
BINARY(native_powr)
{
    return native_exp2(y * with_log_limits(x, log2_of(factor_normal(x))));
}
#endif
