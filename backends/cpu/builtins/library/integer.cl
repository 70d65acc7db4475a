/* integer.cl: the integer functions that libclc lacks, or that have a shorter form on a CPU. */
#include "overloads.h"

#define CLAMP(n, T)                                                                                                    \
    BUILT_IN T##n clamp(T##n x, T##n low, T##n high)                                                                   \
    {                                                                                                                  \
        return min(max(x, low), high);                                                                                 \
    }
#define CLAMP_TO_SCALARS(n, T)                                                                                         \
    BUILT_IN T##n clamp(T##n x, T low, T high)                                                                         \
    {                                                                                                                  \
        return min(max(x, low), high);                                                                                 \
    }

/* Clang widens narrow scalars before an elementwise built-in, so those saturate as 2-vectors. */
#define SATURATING(name, T)                                                                                            \
    BUILT_IN T name(T x, T y)                                                                                          \
    {                                                                                                                  \
        return sizeof(T) < sizeof(int) ? __builtin_elementwise_##name((T##2)x, (T##2)y).x                              \
                                       : (T)__builtin_elementwise_##name(x, y);                                        \
    }                                                                                                                  \
    EACH_VECTOR_WIDTH(SATURATING_VECTORS, name, T)
#define SATURATING_VECTORS(n, name, T)                                                                                 \
    BUILT_IN T##n name(T##n x, T##n y)                                                                                 \
    {                                                                                                                  \
        return __builtin_elementwise_##name(x, y);                                                                     \
    }

#define FOR_ALL_INTEGERS(T)                                                                                            \
    EACH_WIDTH(CLAMP, T)                                                                                               \
    EACH_VECTOR_WIDTH(CLAMP_TO_SCALARS, T)                                                                             \
    SATURATING(add_sat, T)                                                                                             \
    SATURATING(sub_sat, T)                                                                                             \
    BUILT_IN T mad_hi(T x, T y, T z)                                                                                   \
    {                                                                                                                  \
        return (T)((ulong)mul_hi(x, y) + (ulong)z);                                                                    \
    }                                                                                                                  \
    VECTORS_3(mad_hi, T)

EACH_INTEGER(FOR_ALL_INTEGERS)

/* Operands beyond 24 bits give an implementation-defined result, so these need no masks. */
#define MULTIPLY_24(n, T)                                                                                              \
    BUILT_IN T##n mul24(T##n x, T##n y)                                                                                \
    {                                                                                                                  \
        return as_##T##n(as_uint##n(x) * as_uint##n(y));                                                               \
    }                                                                                                                  \
    BUILT_IN T##n mad24(T##n x, T##n y, T##n z)                                                                        \
    {                                                                                                                  \
        return as_##T##n(as_uint##n(x) * as_uint##n(y) + as_uint##n(z));                                               \
    }

EACH_WIDTH(MULTIPLY_24, int)
EACH_WIDTH(MULTIPLY_24, uint)

/* libclc's versions overflow on the most negative value. */
#define MAGNITUDES(T, U)                                                                                               \
    BUILT_IN U abs(T x)                                                                                                \
    {                                                                                                                  \
        const U negated = (U)0 - (U)x;                                                                                 \
        return x < 0 ? negated : (U)x;                                                                                 \
    }                                                                                                                  \
    BUILT_IN U abs_diff(T x, T y)                                                                                      \
    {                                                                                                                  \
        return (U)max(x, y) - (U)min(x, y);                                                                            \
    }                                                                                                                  \
    EACH_SPLIT(SPLIT_1, abs, U, T)                                                                                     \
    EACH_SPLIT(SPLIT_2, abs_diff, U, T, T)

MAGNITUDES(char, uchar)
MAGNITUDES(short, ushort)
MAGNITUDES(int, uint)
MAGNITUDES(long, ulong)

/* libclc's leaves a select for a count of zero. */
#define ROTATE(T, bits)                                                                                                \
    BUILT_IN T rotate(T x, T count)                                                                                    \
    {                                                                                                                  \
        return (T)__builtin_rotateleft##bits(x, count);                                                                \
    }                                                                                                                  \
    VECTORS_2(rotate, T)
#define ROTATIONS(T, bits) ROTATE(T, bits) ROTATE(u##T, bits)

ROTATIONS(char, 8)
ROTATIONS(short, 16)
ROTATIONS(int, 32)
ROTATIONS(long, 64)

/* The code generator supplies this: one instruction for a scalar, and four products of halves for a vector. */
ulong __krt_high_product(ulong x, ulong y) __attribute__((const));

BUILT_IN ulong mul_hi(ulong x, ulong y)
{
    return __krt_high_product(x, y);
}

BUILT_IN long mul_hi(long x, long y)
{
    return (long)(__krt_high_product(x, y) - (ulong)(x >> 63 & y) - (ulong)(y >> 63 & x));
}

VECTORS_2(mul_hi, ulong)
VECTORS_2(mul_hi, long)
