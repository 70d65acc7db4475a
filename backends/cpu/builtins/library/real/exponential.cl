/* exponential.cl: exponentials, hyperbolic functions and error functions. */
#include "exp_log.h"

#define EXP_LIMIT (EXP2_LIMIT * R(M_LN2))
/* Beyond this, exp(-x) is lost beside 1. */
#define NEGLIGIBLE_LIMIT BY_TYPE(20, 40)

UNARY(exp)
{
    real n;
    const real r = reduce_by_ln2(within(x, EXP_LIMIT), SCALER, &n);
    return scale(muladd(r, exp_tail(r), R(1)), n);
}

UNARY(exp2)
{
    x = within(x, EXP2_LIMIT);
    const real n = x + SCALER;
    return scale(exp2_reduced(x - (n - SCALER)), n);
}

UNARY(exp10)
{
    x = within(x, EXP2_LIMIT * R(LOG10_2));
    const real rounded = muladd(x, R(1 / LOG10_2), SCALER);
    const real n = rounded - SCALER;
    const real r = muladd(n, -LOG10_2_LOW, fused(n, -R(LOG10_2), x));
    return scale(1 + expm1_reduced(r * R(M_LN10)), rounded);
}

/* expm1(x) / 2, for an x between -NEGLIGIBLE_LIMIT and just past overflow. */
HELPER real half_expm1(real x)
{
    real n;
    const real r = reduce_by_ln2(x, ROUNDER + BIAS - 1, &n);
    const real power = as_real(as_bits(n) << FRACTION_BITS);
    return muladd(power, expm1_reduced(r), power - R(0.5));
}

/* exp(x) / 2, which is finite a little longer than exp(x). x is not negative. */
HELPER real half_exp_of(real x)
{
    real n;
    const real r = reduce_by_ln2(at_most(x, EXP_LIMIT), SCALER - 1, &n);
    return scale(1 + expm1_reduced(r), n);
}

HELPER real unless_tiny(real x, real result)
{
    return magnitude(x) < R(0x1p-60) ? x : result;
}

UNARY(expm1)
{
    return unless_tiny(x, 2 * half_expm1(at_least(at_most(x, BY_TYPE(89, 710)), -NEGLIGIBLE_LIMIT)));
}

UNARY(tanh)
{
    const real h = half_expm1(at_most(2 * magnitude(x), NEGLIGIBLE_LIMIT));
    return with_sign_of(h / (h + 1), x);
}

UNARY(cosh)
{
    const real h = half_exp_of(magnitude(x));
    return h + R(0.25) / h;
}

UNARY(sinh)
{
    real rounded;
    const real r = reduce_by_ln2(at_most(magnitude(x), EXP_LIMIT), SCALER - 1, &rounded);
    const real excess = expm1_reduced(r);
    const real power = as_real((as_bits(rounded) - BIAS) << FRACTION_BITS);
    const real h = muladd(power, excess, power - R(0.5));
    const real near = h + h / muladd(R(2), h, R(1));
    const real far = scale(1 + excess, rounded);
    return unless_tiny(x, with_sign_of(magnitude(x) < NEGLIGIBLE_LIMIT ? near : far, x));
}

HELPER real erfc_of_positive(real x)
{
    x = at_most(x, BY_TYPE(10.5, 27.5));
    const real square = x * x;
    const real inverse = 1 / (x + 3);
    const real scaled = erfc_scaled((x - 3) * inverse) * inverse;
    return muladd(scaled, fused(-x, x, square), scaled) * exp(-square);
}

UNARY(erfc)
{
    const real tail = erfc_of_positive(magnitude(x));
    const real rest = 2 - tail;
    const real result = x < 0 ? rest : tail;
    return x == 0 ? 1 : result;
}

UNARY(erf)
{
#if REAL_BITS == 32
    const real a = at_most(magnitude(x), R(4));
    return with_sign_of(at_most(a * erf_ratio(a * a) / erf_ratio_divisor(a * a), R(1)), x);
#else
    const real near = x * erf_near_zero(x * x);
    const real far = with_sign_of(1 - erfc_of_positive(at_most(magnitude(x), R(6))), x);
    return magnitude(x) < 1 ? near : far;
#endif
}

#if REAL_BITS == 32
/* Results below 2^-125 are flushed to zero. */
UNARY(native_exp2)
{
    x = at_least(at_most(x, 129.0f), -126.0f);
    const float n = x + (ROUNDER + BIAS - 1);
    const float r = x - (n - (ROUNDER + BIAS - 1));
    return muladd(r + r, exp2_tail(r), 2.0f) * as_float(as_uint(n) << FRACTION_BITS);
}

UNARY(native_exp)
{
    return native_exp2(x * M_LOG2E_F);
}

UNARY(native_exp10)
{
    return native_exp2(x * R(1 / LOG10_2));
}
#endif
