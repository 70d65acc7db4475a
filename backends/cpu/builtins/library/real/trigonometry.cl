/* trigonometry.cl: the circular functions and their inverses. */
#include "real.h"

FROM_LIBM(sin, double);
FROM_LIBM(cos, double);

/* Up to here, three parts of pi reduce an argument to full precision. */
#define REDUCTION_LIMIT BY_TYPE(0x1p19, 0x1p40)

SLOW_PATH real sin_of_huge(real x)
{
    return (real)libm_sin(x);
}

SLOW_PATH real cos_of_huge(real x)
{
    return (real)libm_cos(x);
}

/* x - n * fraction * pi, where the fraction is a power of two. */
HELPER real reduce(real x, real n, real fraction)
{
    const real r = fused(n, -fraction * PI_LOW, fused(n, -fraction * R(M_PI), x));
    return muladd(n, -fraction * PI_LOWEST, r);
}

/* The polynomial peaks just above 1, so that cos(0) is exact once it is clamped. */
HELPER real sin_of_half_turn(real r, real rounded)
{
    const real square = r * r;
    return flip_sign(within(muladd(square * r, sin_wide_tail(square), r), 1), as_bits(rounded) << (REAL_BITS - 1));
}

HELPER real sin_of_moderate(real x)
{
    const real rounded = muladd(x, R(M_1_PI), ROUNDER);
    return sin_of_half_turn(reduce(x, rounded - ROUNDER, 1), rounded);
}

HELPER real cos_of_moderate(real x)
{
    const real rounded = muladd(x, R(M_1_PI), R(0.5)) + ROUNDER;
    return sin_of_half_turn(reduce(x, rounded - ROUNDER - R(0.5), 1), rounded);
}

typedef struct direction {
    real sine;
    real cosine;
} direction;

/* Of the angle r + n pi / 2, where `rounded` is n + ROUNDER. */
HELPER direction turn(real r, real rounded)
{
    const real square = r * r;
    const real s = muladd(square * r, sin_tail(square), r);
    const real c = muladd(square, cos_tail(square), R(1));
    const bits n = as_bits(rounded);
    return (direction){flip_sign(n & 1 ? c : s, n << (REAL_BITS - 2) & SIGN_BIT),
                       flip_sign(n & 1 ? s : c, (n + 1) << (REAL_BITS - 2) & SIGN_BIT)};
}

HELPER direction direction_of(real x)
{
    const real rounded = muladd(magnitude(x), R(M_2_PI), ROUNDER);
    direction result = turn(reduce(magnitude(x), rounded - ROUNDER, R(0.5)), rounded);
    result.sine = flip_sign(result.sine, sign_of(x));
    if (RARELY(magnitude(x) > REDUCTION_LIMIT))
        result = (direction){sin_of_huge(x), cos_of_huge(x)};
    return result;
}

/* Whether the function takes both the sine and the cosine of this angle, which can then share their reduction. */
bool __krt_has_partner(ulong angle, bool is_sine) __attribute__((const));

UNARY(sin)
{
    if (__krt_has_partner(as_bits(x), true))
        return direction_of(x).sine;
    real result = flip_sign(sin_of_moderate(magnitude(x)), sign_of(x));
    if (RARELY(magnitude(x) > REDUCTION_LIMIT))
        result = sin_of_huge(x);
    return result;
}

UNARY(cos)
{
    if (__krt_has_partner(as_bits(x), false))
        return direction_of(x).cosine;
    real result = cos_of_moderate(magnitude(x));
    if (RARELY(magnitude(x) > REDUCTION_LIMIT))
        result = cos_of_huge(x);
    return result;
}

VECTORS_WITH_OUT(sincos, real, real)
BUILT_IN real sincos(real x, private real *cosine)
{
    const direction d = direction_of(x);
    *cosine = d.cosine;
    return d.sine;
}

UNARY(tan)
{
    const direction d = direction_of(x);
    return d.sine / d.cosine;
}

/* |x| less the even number below it. */
HELPER real within_a_turn(real x)
{
    return muladd(whole_part(magnitude(x) * R(0.5)), R(-2), magnitude(x));
}

/* Adding zero gives each exact zero the sign that the specification asks for. */
UNARY(sinpi)
{
    const real a = within_a_turn(x), rounded = a + ROUNDER;
    return flip_sign(sin_of_half_turn((a - (rounded - ROUNDER)) * R(M_PI), rounded) + 0, sign_of(x));
}

UNARY(cospi)
{
    const real a = within_a_turn(x), rounded = a + ROUNDER;
    return sin_of_half_turn((R(0.5) - magnitude(a - (rounded - ROUNDER))) * R(M_PI), rounded) + 0;
}

UNARY(tanpi)
{
    const real a = within_a_turn(x), rounded = muladd(a, R(2), ROUNDER);
    const real left = muladd(rounded - ROUNDER, R(-0.5), a);
    const direction d = turn(muladd(left, R(M_PI), left * PI_LOW), rounded);
    return flip_sign(d.sine + 0, sign_of(x)) / (d.cosine + 0);
}

/* angle, or `fraction` of pi less that angle. */
HELPER real reflect_if(bool condition, real fraction, real angle)
{
    const real reflected = fraction * R(M_PI) - angle;
    return condition ? reflected : angle;
}

HELPER real atan_up_to_one(real x)
{
    const real square = x * x;
    return muladd(square * x, atan_tail(square), x);
}

UNARY(atan)
{
    const real a = magnitude(x);
    const real inverse = 1 / a;
    return with_sign_of(reflect_if(a > 1, R(0.5), atan_up_to_one(inverse < a ? inverse : a)), x);
}

VECTORS_2(atan2, real)
BUILT_IN real atan2(real y, real x)
{
    const real rise = magnitude(y), run = magnitude(x);
    const bool steep = rise > run;
    const real ratio = (steep ? run : rise) / (steep ? rise : run);
    /* Two zeros or two infinities have no ratio. */
    const real diagonal = run == 0 ? 0 : 1;
    const real angle = reflect_if(steep, R(0.5), atan_up_to_one(rise == run ? diagonal : ratio));
    return with_sign_of(reflect_if(sign_of(x), 1, angle), y);
}

/* asin(a) up to a half, and acos(a) / 2 beyond it. */
HELPER real asin_folded(real a)
{
    const real near = a * a;
    const real far = muladd(a, R(-0.5), R(0.5));
    const real far_root = square_root(far);
    const real square = a > R(0.5) ? far : near;
    const real root = a > R(0.5) ? far_root : a;
    return muladd(square * root, asin_tail(square), root);
}

UNARY(asin)
{
    const real folded = asin_folded(magnitude(x));
    const real far = muladd(folded, R(-2), R(M_PI_2)) + PI_LOW / 2;
    return with_sign_of(magnitude(x) > R(0.5) ? far : folded, x);
}

UNARY(acos)
{
    const real folded = asin_folded(magnitude(x));
    const real near = R(M_PI_2) - with_sign_of(folded, x);
    const real far = reflect_if(x < 0, 1, folded + folded);
    return magnitude(x) > R(0.5) ? far : near;
}

/* Dividing by the same rounded pi makes the right angles exact. */
UNARY(asinpi)
{
    return asin(x) / R(M_PI);
}

UNARY(acospi)
{
    return acos(x) / R(M_PI);
}

UNARY(atanpi)
{
    return atan(x) / R(M_PI);
}

BINARY(atan2pi)
{
    return atan2(x, y) / R(M_PI);
}

#if REAL_BITS == 32
UNARY(native_sin)
{
    return sin_of_moderate(x);
}

UNARY(native_cos)
{
    return cos_of_moderate(x);
}
#endif
