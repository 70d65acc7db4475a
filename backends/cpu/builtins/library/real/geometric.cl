/* geometric.cl: lengths. The sum of squares is used as it is, unless it overflowed or lost its precision. */
#include "real.h"

#define real2 PASTE(real, 2)
#define real3 PASTE(real, 3)
#define real4 PASTE(real, 4)

#define SMALLEST_SAFE_SUM BY_TYPE(0x1p-100, 0x1p-960)

HELPER real sum_of_squares(real v)
{
    return v * v;
}

HELPER bits merged_bits(real v)
{
    return as_bits(v);
}

#define SUMS(n, rest, last)                                                                                            \
    HELPER real sum_of_squares(PASTE(real, n) v)                                                                       \
    {                                                                                                                  \
        return muladd(v.last, v.last, sum_of_squares(v.rest));                                                         \
    }                                                                                                                  \
    HELPER bits merged_bits(PASTE(real, n) v)                                                                          \
    {                                                                                                                  \
        return as_bits(v.last) | merged_bits(v.rest);                                                                  \
    }

SUMS(2, x, y)
SUMS(3, xy, z)
SUMS(4, xyz, w)

/* A vector of zeros is common, so it stays on the fast path. */
HELPER bool is_unsafe(real sum, bits merged)
{
    return !((sum >= SMALLEST_SAFE_SUM) & (sum < INFINITY)) & ((merged & ~SIGN_BIT) != 0);
}

/* A factor that makes an unsafe sum safe. */
HELPER real rescue_factor(real4 v)
{
    return sum_of_squares(v) < 1 ? BY_TYPE(0x1p100, 0x1p600) : BY_TYPE(0x1p-70, 0x1p-600);
}

SLOW_PATH real rescaled_length(real x, real y, real z, real w)
{
    const real4 v = (real4)(x, y, z, w);
    return any(isinf(v)) ? INFINITY : square_root(sum_of_squares(v * rescue_factor(v))) / rescue_factor(v);
}

SLOW_PATH real4 rescaled_direction(real4 v)
{
    v *= rescue_factor(v);
    if (any(isinf(v)))
        v = isinf(v) ? with_sign_of((real4)1, v) : 0 * v;
    return v / square_root(sum_of_squares(v));
}

#define LENGTHS(n, components, ...)                                                                                    \
    BUILT_IN real length(PASTE(real, n) v)                                                                             \
    {                                                                                                                  \
        const real sum = sum_of_squares(v);                                                                            \
        real result = square_root(sum);                                                                                \
        if (RARELY(is_unsafe(sum, merged_bits(v))))                                                                    \
            result = rescaled_length(__VA_ARGS__);                                                                     \
        return result;                                                                                                 \
    }                                                                                                                  \
    BUILT_IN real distance(PASTE(real, n) a, PASTE(real, n) b)                                                         \
    {                                                                                                                  \
        return length(a - b);                                                                                          \
    }                                                                                                                  \
    BUILT_IN PASTE(real, n) normalize(PASTE(real, n) v)                                                                \
    {                                                                                                                  \
        const real sum = sum_of_squares(v);                                                                            \
        PASTE(real, n) result = v * rsqrt(at_least(sum, SMALLEST_NORMAL));                                             \
        if (RARELY(is_unsafe(sum, merged_bits(v))))                                                                    \
            result = rescaled_direction((real4)(__VA_ARGS__)).components;                                              \
        return result;                                                                                                 \
    }

LENGTHS(2, xy, v.x, v.y, 0, 0)
LENGTHS(3, xyz, v.x, v.y, v.z, 0)
LENGTHS(4, xyzw, v.x, v.y, v.z, v.w)

BUILT_IN real normalize(real v)
{
    return magnitude(v) > 0 ? with_sign_of(R(1), v) : v;
}

BINARY(hypot)
{
    return length((real2)(x, y));
}

#if REAL_BITS == 32
#define FAST_NORMALIZE(n)                                                                                              \
    BUILT_IN float##n fast_normalize(float##n v)                                                                       \
    {                                                                                                                  \
        return v * rsqrt(at_least(sum_of_squares(v), SMALLEST_NORMAL));                                                \
    }

FAST_NORMALIZE()
FAST_NORMALIZE(2)
FAST_NORMALIZE(3)
FAST_NORMALIZE(4)
#endif
