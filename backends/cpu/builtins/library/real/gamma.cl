/* gamma.cl: the gamma functions. Positive floats are worked out in double, and the rest go to the C library. */
#include "real.h"

FROM_LIBM(tgamma, double);
double libm_lgamma_r(double, private int *) __asm__("lgamma_r");

SLOW_PATH real lgamma_of_any(real x)
{
    int sign;
    return (real)libm_lgamma_r(x, &sign);
}

SLOW_PATH real tgamma_of_any(real x)
{
    return (real)libm_tgamma(x);
}

#if REAL_BITS == 32
#define SHIFT 8

/* Gamma(x + SHIFT) / Gamma(x), with its factors in pairs. */
HELPER double rising_product(double x)
{
    const double p = x * (x + 7);
    return p * (p + 6) * ((p + 10) * (p + 12));
}

POLYNOMIAL(double, stirling_tail, -691.0 / 360360, 1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12)

/* log(Gamma(x + SHIFT)), to 2e-14. */
HELPER double stirling(double x)
{
    const double z = x + SHIFT, inverse = 1 / z;
    return (z - 0.5) * log(z) - z + 0x1.d67f1c864beb5p-1 + inverse * stirling_tail(inverse * inverse);
}

HELPER bool is_moderate(float x)
{
    return (x > 0) & (x < 0x1p100f);
}

UNARY(lgamma)
{
    const double safe = is_moderate(x) ? x : 1;
    float result = ((x == 1) | (x == 2)) ? 0 : (float)(stirling(safe) - log(rising_product(safe)));
    if (RARELY(!is_moderate(x)))
        result = lgamma_of_any(x);
    return result;
}

UNARY(tgamma)
{
    const double safe = is_moderate(x) ? x : 1;
    float result = (float)(exp(stirling(safe)) / rising_product(safe));
    if (RARELY(!is_moderate(x)))
        result = tgamma_of_any(x);
    return result;
}
#else
UNARY(lgamma)
{
    return lgamma_of_any(x);
}

UNARY(tgamma)
{
    return tgamma_of_any(x);
}
#endif

VECTORS_WITH_OUT(lgamma_r, real, int)
BUILT_IN real lgamma_r(real x, private int *sign)
{
    const real whole = floor(x);
    const int left_of_zero = whole == x ? 0 : floor(whole / 2) == whole / 2 ? 1 : -1;
    *sign = x <= 0 ? left_of_zero : 1;
    return lgamma(x);
}
