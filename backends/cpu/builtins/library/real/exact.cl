/* exact.cl: functions that round, split or compare, where libclc's are slow, missing or wrong on a CPU. */
#include "real.h"

FROM_LIBM(fmod, double, double);
FROM_LIBM(tgamma, double);

UNARY(round)
{
    return whole_part(x + with_sign_of(BY_TYPE(0x1.fffffep-2, 0x1.fffffffffffffp-2), x));
}

UNARY(sign)
{
    const real zero = x == 0 ? x : 0;
    const real one = with_sign_of(R(1), x);
    return magnitude(x) > 0 ? one : zero;
}

SLOW_PATH real fmod_of_any(real x, real y)
{
    return (real)libm_fmod(x, y);
}

BINARY(fmod)
{
    /* While the quotient is small, it is at most one too large, and the remainder is exact. */
    const real a = magnitude(x), b = magnitude(y);
    const real quotient = a / b;
    const real left = fused(-whole_part(quotient), b, a);
    const real raised = left + b;
    real result = with_sign_of(left < 0 ? raised : left, x);
    if (RARELY(!(quotient < BY_TYPE(0x1p23, 0x1p52)) | (b > BY_TYPE(FLT_MAX, 0x1p960))))
        result = fmod_of_any(x, y);
    return result;
}

SLOW_PATH real tgamma_of_any(real x)
{
    return (real)libm_tgamma(x);
}

UNARY(tgamma)
{
    return tgamma_of_any(x);
}

#if REAL_BITS == 64
#define SMOOTHSTEP(n, T)                                                                                               \
    BUILT_IN T##n smoothstep(T low, T high, T##n x)                                                                    \
    {                                                                                                                  \
        return smoothstep((T##n)low, (T##n)high, x);                                                                   \
    }

EACH_VECTOR_WIDTH(SMOOTHSTEP, double)
#endif
