/* exact.cl: functions that round, split or compare, where libclc's are slow, missing or wrong on a CPU. */
#include "real.h"

FROM_LIBM(fmod, double, double);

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

VECTORS_WITH_OUT(fract, real, real)
BUILT_IN real fract(real x, private real *whole)
{
    *whole = floor(x);
    const real fraction = at_most(x - *whole, BY_TYPE(0x1.fffffep-1, 0x1.fffffffffffffp-1));
    return ((x == 0) | (magnitude(x) == INFINITY)) ? with_sign_of(R(0), x) : fraction;
}

HELPER real power_of_two(int n)
{
    return as_real((bits)(n + BIAS) << FRACTION_BITS);
}

/* A step down stops short of the denormals, so that only the last product rounds. */
HELPER int exponent_step(int n)
{
    return n > BIAS ? BIAS : n < 1 - BIAS ? FRACTION_BITS + 2 - BIAS : 0;
}

VECTORS_WITH_INT(ldexp, real)
BUILT_IN real ldexp(real x, int n)
{
    const int first = exponent_step(n);
    const int second = exponent_step(n - first);
    return x * power_of_two(first) * power_of_two(second) * power_of_two(clamp(n - first - second, 1 - BIAS, BIAS));
}

#define LDEXP_BY_SCALAR(n, T)                                                                                          \
    BUILT_IN T##n ldexp(T##n x, int exponent)                                                                          \
    {                                                                                                                  \
        return ldexp(x, (int##n)exponent);                                                                             \
    }

EACH_VECTOR_WIDTH(LDEXP_BY_SCALAR, real)

BINARY(nextafter)
{
    const real stepped = as_real(as_bits(x) + ((x < y) == (x > 0) ? 1 : -1));
    const real moved = x == 0 ? as_real(sign_of(y) | 1) : stepped;
    return x == y ? y : ((x < y) | (x > y)) ? moved : x + y;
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

/* OpenCL wants seven bits of the quotient, where the C library gives three. */
BUILT_IN real remquo(real x, real y, private int *quotient)
{
    const real divisor = magnitude(y);
    const real reduced = fmod(magnitude(x), 128 * divisor);
    const real left = fmod(reduced, divisor);
    const int below = (int)((left == left ? (reduced - left) / divisor : 0) + R(0.5));
    const bool up = (left > divisor - left) | ((left == divisor - left) & below);
    const int rounded = (below + up) & 127;
    *quotient = sign_of(x) == sign_of(y) ? rounded : -rounded;
    return flip_sign(up ? left - divisor : left, sign_of(x));
}

#define REMQUO(n, a, an, b, bn, T)                                                                                     \
    BUILT_IN T##n remquo(T##n x, T##n y, private int##n *quotient)                                                     \
    {                                                                                                                  \
        int##an part;                                                                                                  \
        int##bn rest;                                                                                                  \
        const T##n result = (T##n)(remquo(x.a, y.a, &part), remquo(x.b, y.b, &rest));                                  \
        *quotient = (int##n)(part, rest);                                                                              \
        return result;                                                                                                 \
    }
#define REMQUO_IN_SPACE(n, T, space)                                                                                   \
    BUILT_IN T##n remquo(T##n x, T##n y, space int##n *quotient)                                                       \
    {                                                                                                                  \
        int##n value;                                                                                                  \
        const T##n result = remquo(x, y, &value);                                                                      \
        *quotient = value;                                                                                             \
        return result;                                                                                                 \
    }

EACH_SPLIT(REMQUO, real)
EACH_WIDTH(REMQUO_IN_SPACE, real, global)
EACH_WIDTH(REMQUO_IN_SPACE, real, local)

BINARY(remainder)
{
    int quotient;
    return remquo(x, y, &quotient);
}

#if REAL_BITS == 64
#define SMOOTHSTEP(n, T)                                                                                               \
    BUILT_IN T##n smoothstep(T low, T high, T##n x)                                                                    \
    {                                                                                                                  \
        return smoothstep((T##n)low, (T##n)high, x);                                                                   \
    }

EACH_VECTOR_WIDTH(SMOOTHSTEP, double)
#endif
