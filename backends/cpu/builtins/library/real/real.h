/*
 * real.h: what the math built-ins share. Each file here is compiled twice, with `real` as float and as double.
 *
 * They are inlined into the kernel and vectorized across work-items, so they use selects and no tables. A branch is
 * for a SLOW_PATH, or for a condition that is nearly always the same in every work-item.
 */
#ifndef KRT_BUILTINS_REAL_H
#define KRT_BUILTINS_REAL_H

#include "../overloads.h"

#if REAL_BITS == 32
#define real float
#define bits uint
#define signed_bits int
#define BY_TYPE(for_float, for_double) ((float)(for_float))
#define FRACTION_BITS 23
#define BIAS 127
#else
#define real double
#define bits ulong
#define signed_bits long
#define BY_TYPE(for_float, for_double) ((double)(for_double))
#define FRACTION_BITS 52
#define BIAS 1023
#endif

#define as_real PASTE(as_, real)
#define as_bits PASTE(as_, bits)
#define R(constant) ((real)(constant))

#define SIGN_BIT ((bits)1 << (REAL_BITS - 1))
#define FRACTION_MASK (((bits)1 << FRACTION_BITS) - 1)
#define SMALLEST_NORMAL BY_TYPE(FLT_MIN, DBL_MIN)
/* Adding this rounds a small number to a whole one, and leaves that in the low bits of the sum. */
#define ROUNDER BY_TYPE(0x1.8p23, 0x1.8p52)

/* What R(constant) leaves out. */
#define PI_LOW BY_TYPE(-0x1.777a5cp-24, 0x1.1a62633145c07p-53)
#define PI_LOWEST BY_TYPE(-0x1.ee59dap-49, -0x1.f1976b7ed8fbcp-109)
#define LN2_LOW BY_TYPE(-0x1.05c61p-29, 0x1.abc9e3b39803fp-56)
#define LOG2E_LOW BY_TYPE(0x1.4ae0cp-26, 0x1.777d0ffda0d24p-56)
#define LOG10_2 0x1.34413509f79ffp-2
#define LOG10_2_LOW BY_TYPE(-0x1.ec10cp-27, -0x1.9dc1da994fd21p-59)

/* The code generator supplies these. The estimates are within 2^-14. */
bool __krt_has_fma(void) __attribute__((const));
bool __krt_has_estimates(void) __attribute__((const));
float __krt_rsqrt_estimate(float x) __attribute__((const));

/* Declares the C library's function as libm_<name>. */
#define FROM_LIBM(name, ...) double libm_##name(__VA_ARGS__) __asm__(#name) __attribute__((const))

#define magnitude __builtin_elementwise_abs
#define with_sign_of __builtin_elementwise_copysign
#define square_root __builtin_elementwise_sqrt
#define whole_part __builtin_elementwise_trunc

/* Fused where the processor can. */
HELPER real muladd(real a, real b, real c)
{
#pragma OPENCL FP_CONTRACT ON
    return a * b + c;
}

#if REAL_BITS == 32
HELPER float emulate_fused(float a, float b, float c)
{
    return (float)((double)a * b + c);
}
#else
HELPER double upper_half(double x)
{
    return as_double((as_ulong(x) + (1UL << 26)) & -(1UL << 27));
}

/* Dekker's exact product. */
HELPER double emulate_fused(double a, double b, double c)
{
    const double a1 = upper_half(a), a2 = a - a1;
    const double b1 = upper_half(b), b2 = b - b1;
    const double product = a * b;
    return (product + c) + ((((a1 * b1 - product) + a1 * b2) + a2 * b1) + a2 * b2);
}
#endif

/* a * b + c where the two nearly cancel, so that the product's low bits count. All must be finite. */
HELPER real fused(real a, real b, real c)
{
    return __krt_has_fma() ? __builtin_elementwise_fma(a, b, c) : emulate_fused(a, b, c);
}

/* These keep a NaN in x, and are one instruction each. */
HELPER real at_most(real x, real limit)
{
    return limit < x ? limit : x;
}

HELPER real at_least(real x, real limit)
{
    return limit > x ? limit : x;
}

HELPER real within(real x, real limit)
{
    return at_least(at_most(x, limit), -limit);
}

HELPER real flip_sign(real x, bits sign)
{
    return as_real(as_bits(x) ^ sign);
}

HELPER bits sign_of(real x)
{
    return as_bits(x) & SIGN_BIT;
}

#define POLYNOMIAL(T, name, ...)                                                                                       \
    HELPER T name(T x)                                                                                                 \
    {                                                                                                                  \
        _Pragma("OPENCL FP_CONTRACT ON") const T coefficients[] = {__VA_ARGS__};                                       \
        T sum = coefficients[0];                                                                                       \
        _Pragma("unroll") for (uint i = 1; i < sizeof coefficients / sizeof(T); i++) sum = sum * x + coefficients[i];  \
        return sum;                                                                                                    \
    }

#include "polynomials.h"

/* Defines a function of one or two reals with its vector overloads. The body follows. */
#define UNARY(name) VECTORS_1(name, real) BUILT_IN real name(real x)
#define BINARY(name) VECTORS_2(name, real) BUILT_IN real name(real x, real y)

#endif
