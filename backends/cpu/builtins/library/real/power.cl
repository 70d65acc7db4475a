/* power.cl: powers and roots. They have no slow path, since zero and negative bases are common. */
#include "exp_log.h"

/* x^(y + y_low), for x that is not negative. Zero to the zero and its kin give NaN. */
HELPER real power(real x, real y, bool has_low, real y_low)
{
    const extended l = log2_extended(factor(x));
    const real rough_log = x < INFINITY ? l.high + l.low : x;
    const real rough = y * (x == 0 ? -INFINITY : rough_log);
    const real rounded = within(rough, EXP2_LIMIT) + SCALER;

    real r = muladd(y, l.low, fused(y, l.high, SCALER - rounded));
    if (has_low)
        r = muladd(y_low, l.high + l.low, r);
    return scale(exp2_reduced(magnitude(rough) > EXP2_LIMIT ? 0 : r), rounded);
}

/* Any base but 1 overflows or underflows well before this, and a finite exponent leaves 1 at 1. */
#define HUGE_EXPONENT R(0x1p70)

/* Each step of a product adds to its error, so floats go through doubles beyond the fourth power. */
#define MAX_MULTIPLIED BY_TYPE(256, 6)
#define IS_MULTIPLIED(y) (__builtin_constant_p(y) && (y) >= 0.5f && (y) <= MAX_MULTIPLIED)

#define BY_SQUARING(T)                                                                                                 \
    HELPER T by_squaring(T x, int n)                                                                                   \
    {                                                                                                                  \
        T product = 1;                                                                                                 \
        _Pragma("unroll") for (int bit = 1; bit <= MAX_MULTIPLIED; bit *= 2, x *= x) product *= n & bit ? x : 1;       \
        return product;                                                                                                \
    }

BY_SQUARING(double)
#if REAL_BITS == 32
BY_SQUARING(float)
#endif

HELPER real whole_power(real x, int n)
{
    return n <= 4 ? by_squaring(x, n) : (real)by_squaring((double)x, n);
}

BINARY(pow)
{
    if (y == 2)
        return x * x;
    if (IS_MULTIPLIED(y) && whole_part(y) == y)
        return whole_power(x, (int)y);
    if (IS_MULTIPLIED(y) && whole_part(y) + R(0.5) == y)
        return x == -INFINITY ? INFINITY : magnitude(whole_power(x, (int)y) * square_root(x));
    const real size = power(magnitude(x), within(y, HUGE_EXPONENT), false, 0);
    if ((x > 0) & (x < INFINITY) & (y == y))
        return size;
    const bool whole = whole_part(y) == y;
    const bool odd = whole & (whole_part(y * R(0.5)) != y * R(0.5));
    const real signed_result = flip_sign(size, as_bits(x) & (odd ? SIGN_BIT : 0));
    const real result = ((x < 0) & (x > -INFINITY) & !whole) ? NAN : signed_result;
    return ((x == 1) | (y == 0)) ? 1 : result;
}

BINARY(powr)
{
    const real finite = magnitude(y) < INFINITY ? within(y, HUGE_EXPONENT) : y;
    const real result = power(magnitude(x), finite, false, 0);
    return x < 0 ? NAN : result;
}

VECTORS_WITH_INT(pown, real)
BUILT_IN real pown(real x, int n)
{
    if (n == 2)
        return x * x;
    if (IS_MULTIPLIED(n))
        return whole_power(x, n);
    const real y = (real)n;
    const real size = power(magnitude(x), y, REAL_BITS == 32, (real)(n & 255) + ((real)(n & ~255) - y));
    const real result = flip_sign(size, as_bits(x) & ((bits)n << (REAL_BITS - 1)));
    return n == 0 ? 1 : result;
}

VECTORS_WITH_INT(rootn, real)
BUILT_IN real rootn(real x, int n)
{
    /* An n too large for a float makes the result so near 1 that its rounding does not show. */
    const real y = 1 / (real)n;
    const real size = power(magnitude(x), y, true, fused(-y, (real)n, R(1)) * y);
    const real result = flip_sign(size, as_bits(x) & ((bits)n << (REAL_BITS - 1)));
    return ((n == 0) | ((x < 0) & !(n & 1))) ? NAN : result;
}

/* Halley's step, which triples the correct digits. */
HELPER real refine_cube_root(real root, real x)
{
    const real cube = root * root * root;
    return muladd(root, (x - cube) / muladd(R(2), cube, x), root);
}

UNARY(cbrt)
{
    /* Split off a power of 8, start from a parabola, and end with a Newton step. */
    const factored parts = factor(magnitude(x));
    const real rounded = muladd(parts.exponent, R(1.0 / 3), ROUNDER + BIAS);
    const real left = muladd(rounded - (ROUNDER + BIAS), R(-3), parts.exponent);
    const real m = (1 + parts.excess) * as_real(as_bits(left + (ROUNDER + BIAS)) << FRACTION_BITS);

    real root = muladd(muladd(m, R(-0.0607), R(0.462)), m, R(0.59));
    root = refine_cube_root(root, m);
    if (REAL_BITS == 64)
        root = refine_cube_root(root, m);
    root = muladd(root, muladd(-root * root, root, m) / (3 * m), root);

    const real result = with_sign_of(root * as_real(as_bits(rounded) << FRACTION_BITS), x);
    return ((x != 0) & (magnitude(x) < INFINITY)) ? result : x;
}

UNARY(sqrt)
{
    return square_root(x);
}

UNARY(rsqrt)
{
#if REAL_BITS == 32
    if (__krt_has_estimates()) {
        /* One Newton step. At zero and infinity the error is NaN and the estimate is exact, so any number will do. */
        const float estimate = __krt_rsqrt_estimate(x);
        const float error = muladd(-x * estimate, estimate, 1.0f);
        return muladd(0.5f * estimate, error < 1 ? error : 1, estimate);
    }
#endif
    return 1 / square_root(x);
}
