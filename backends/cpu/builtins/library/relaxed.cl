/* relaxed.cl: the half_ and native_ functions for which a more accurate function is already the fastest. */
#include "overloads.h"

float __krt_rsqrt_estimate(float x) __attribute__((const));

#define UNARY_AS(name, result)                                                                                         \
    BUILT_IN float name(float x)                                                                                       \
    {                                                                                                                  \
        return result;                                                                                                 \
    }                                                                                                                  \
    VECTORS_1(name, float)
#define BINARY_AS(name, result)                                                                                        \
    BUILT_IN float name(float x, float y)                                                                              \
    {                                                                                                                  \
        return result;                                                                                                 \
    }                                                                                                                  \
    VECTORS_2(name, float)

UNARY_AS(half_cos, native_cos(x))
UNARY_AS(half_exp, exp(x))
UNARY_AS(half_exp2, exp2(x))
UNARY_AS(half_exp10, exp10(x))
UNARY_AS(half_log, log(x))
UNARY_AS(half_log2, log2(x))
UNARY_AS(half_log10, native_log10(x))
UNARY_AS(half_rsqrt, __krt_rsqrt_estimate(x))
UNARY_AS(half_sin, native_sin(x))
UNARY_AS(half_sqrt, sqrt(x))
UNARY_AS(half_tan, tan(x))
BINARY_AS(half_powr, powr(x, y))

/* Programs written for GPUs expect about 22 bits of these, so the bare estimate will not do. */
UNARY_AS(native_log, log(x))
UNARY_AS(native_log2, log2(x))
UNARY_AS(native_rsqrt, rsqrt(x))
UNARY_AS(native_tan, tan(x))
