#include "groups.h"

/*
 * The kernel defines E (the element type), N (the width, or nothing), LANES, and the signed and unsigned integers of
 * E's size as SE and UE. T, S and U are those three at the width.
 */
const char sweep_prelude[] =
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "#define JOIN_NOW(a, b) a##b\n"
    "#define JOIN(a, b) JOIN_NOW(a, b)\n"
    "#define V(name) JOIN(name, N)\n"
    "#define T V(E)\n"
    "#define S V(SE)\n"
    "#define U V(UE)\n"
    "#define TO(type, mode, x) JOIN(V(JOIN(convert_, type)), mode)(x)\n"
    "#define AS(type, x) JOIN(as_, type)(x)\n"
    "#define TRUTH(x) ((S)(x) & (S)1)\n"
    "#define SIGNS(x) ((S)(TO(SE, , x) < (S)0 ? (S)-1 : (S)0))\n"
    "#define SMALL(x) TO(int, , (AS(S, x) >> 3) % (S)70)\n"
    "#define NOT_NAN(x) (isnan(x) ? (T)7 : x)\n"
    "#define NO_ZERO(x) (x == (T)0 ? (T)7 : NOT_NAN(x))\n"
    "#define TAME(x) fmin(fmax(x, (T)0.25f), (T)100.5f)\n"
    "#if LANES == 1\n"
    "#define vload(i, p) (p)[i]\n"
    "#define vstore(v, i, p) (p)[i] = (v)\n"
    "#endif\n"
    "#define HALF(store, mode, load, x) (JOIN(V(store), mode)(x, 0, (half *)&k), V(load)(0, (half *)&k))\n"
    "#define WIDEN(type) __attribute__((overloadable)) V(long) widen(V(type) x) { return TO(long, , x); }\n"
    "WIDEN(char) WIDEN(uchar) WIDEN(short) WIDEN(ushort) WIDEN(int) WIDEN(uint) WIDEN(long) WIDEN(ulong)\n"
    "__attribute__((overloadable)) V(long) widen(V(double) x) { return isnan(x) ? (V(long))-1 : AS(V(long), x); }\n"
    "__attribute__((overloadable)) V(long) widen(V(float) x) { return widen(TO(double, , x)); }\n";

#define SIGNED "char short int long"
#define INTEGERS SIGNED " uchar ushort uint ulong"
#define REALS "float double"
#define ALL_WIDTHS "1 2 3 4 8 16"

#define CONVERT(to, sat, x)                                                                                            \
    "TO(" to ", " sat ", " x "); TO(" to ", " sat "_rte, " x "); TO(" to ", " sat "_rtz, " x "); TO(" to ", " sat      \
    "_rtp, " x "); TO(" to ", " sat "_rtn, " x ");"
#define TO_EITHER_SIGN(to, sat, x) CONVERT(to, sat, x) CONVERT("u" to, sat, x)
#define TO_NARROW(sat, x) TO_EITHER_SIGN("char", sat, x) TO_EITHER_SIGN("short", sat, x)
#define TO_INTEGERS(sat, x) TO_NARROW(sat, x) TO_EITHER_SIGN("int", sat, x) TO_EITHER_SIGN("long", sat, x)
#define TO_REALS CONVERT("float", "", "a") CONVERT("double", "", "a")
#define HALVES(store, load)                                                                                            \
    "HALF(" store ", , " load ", a); HALF(" store ", _rte, " load ", a); HALF(" store ", _rtz, " load ", a);"          \
    "HALF(" store ", _rtp, " load ", a); HALF(" store ", _rtn, " load ", a);"
#define SHUFFLES(m)                                                                                                    \
    "shuffle(vload" m "(i % 7, bs), AS(U, a)); shuffle2(vload" m "(i % 5, bs), vload" m "(i % 3, cs), AS(U, a));"
#define RELAXED(p)                                                                                                     \
    p "cos(TAME(a));" p "divide(a, b);" p "exp(a);" p "exp2(a);" p "exp10(a);" p "log(a);" p "log2(a);" p              \
      "log10(a);" p "powr(a, b);" p "recip(a);" p "rsqrt(a);" p "sin(TAME(a));" p "sqrt(a);" p "tan(a);"

const group groups[] = {
    {"integer", INTEGERS, ALL_WIDTHS,
     "abs(a); abs_diff(a, b); add_sat(a, b); hadd(a, b); rhadd(a, b); clamp(a, min(b, c), max(b, c));"
     "clamp(a, (E)3, (E)90); clz(a); mad_hi(a, b, c); mad_sat(a, b, c); max(a, b); min(a, b); max(a, (E)5);"
     "min(a, (E)5); mul_hi(a, b); rotate(a, b); sub_sat(a, b); popcount(a); bitselect(a, b, c);"
     "select(a, b, SIGNS(c)); select(a, b, AS(U, (S)SIGNS(c))); (T)(a / max(b, (T)1)); (T)(a % max(b, (T)1));",
     true, true},
    {"upsample", "char uchar short ushort int uint", ALL_WIDTHS, "upsample(a, AS(U, b));", true, true},
    {"24-bit", "int uint", ALL_WIDTHS, "mul24(a >> 9, b >> 24); mad24(a >> 24, b >> 12, c >> 3);", true, true},
    {"any-all", SIGNED, ALL_WIDTHS, "(T)(E)any(a); (T)(E)all(a); select(a, b, c); select(a, b, AS(U, c));", true,
     false},
    {"from-integer", INTEGERS, ALL_WIDTHS, TO_INTEGERS("_sat", "a") TO_INTEGERS("", "a") TO_REALS, true, true},
    {"from-real", REALS, ALL_WIDTHS, TO_INTEGERS("_sat", "a") TO_INTEGERS("", "TAME(a)") TO_REALS, true, true},
    {"half", REALS, ALL_WIDTHS, HALVES("vstore_half", "vload_half"), true, true},
    {"aligned-half", REALS, "2 3 4 8 16", HALVES("vstorea_half", "vloada_half"), true, false},
    {"shuffle", INTEGERS " " REALS, "2 4 8 16", SHUFFLES("2") SHUFFLES("4") SHUFFLES("8") SHUFFLES("16"), true, false},
    {"relational", REALS, ALL_WIDTHS,
     "TRUTH(isequal(a, b)); TRUTH(isnotequal(a, b)); TRUTH(isgreater(a, b)); TRUTH(isgreaterequal(a, b));"
     "TRUTH(isless(a, b)); TRUTH(islessequal(a, b)); TRUTH(islessgreater(a, b)); TRUTH(isfinite(a)); TRUTH(isinf(a));"
     "TRUTH(isnan(a)); TRUTH(isnormal(a)); TRUTH(isordered(a, b)); TRUTH(isunordered(a, b)); TRUTH(signbit(a));"
     "bitselect(a, b, c); select(a, b, SIGNS(AS(S, c))); clamp(NO_ZERO(a), (E)-2, (E)9); max(NO_ZERO(a), NO_ZERO(b));"
     "min(NO_ZERO(a), (E)3); step(NOT_NAN(a), NOT_NAN(b)); step((E)1, NOT_NAN(a)); sign(a); nan(AS(U, a));",
     true, true},
    {"rounding", REALS, ALL_WIDTHS,
     "ceil(a); floor(a); rint(a); round(a); trunc(a); fabs(a); copysign(a, b); fdim(a, b); fma(a, b, c);"
     "fmax(a, NO_ZERO(b)); fmin(a, NO_ZERO(b)); fmax(a, (E)2); maxmag(a, NO_ZERO(b)); minmag(a, NO_ZERO(b));"
     "fmod(a, b); remainder(a, b); remquo(a, b, &k); (remquo(a, b, &k), k); fract(a, &t); (fract(a, &t), t);"
     "modf(a, &t); (modf(a, &t), t); frexp(a, &k); (frexp(a, &k), k); ilogb(a); logb(a); ldexp(a, SMALL(b));"
     "ldexp(a, 9); nextafter(a, b); sqrt(a); mad(a, b, c); mix(a, b, c); mix(a, b, (E)0.25f); degrees(a); radians(a);"
     "smoothstep((T)1, (T)9, TAME(a)); smoothstep((E)1, (E)9, TAME(a));",
     false, true},
    {"exponential", REALS, ALL_WIDTHS,
     "exp(a); exp2(a); exp10(a); expm1(a); log(a); log2(a); log10(a); log1p(a); sinh(a); cosh(a); tanh(a); asinh(a);"
     "acosh(a); atanh(a); erf(a); erfc(a);",
     false, true},
    {"power", REALS, ALL_WIDTHS,
     "pow(a, b); powr(a, b); pown(a, SMALL(b)); rootn(a, SMALL(b)); cbrt(a); rsqrt(a); hypot(a, b); tgamma(a);"
     "lgamma(a); lgamma_r(a, &k); (lgamma_r(a, &k), k);",
     false, true},
    {"trigonometry", REALS, ALL_WIDTHS,
     "sin(a); cos(a); tan(a); sincos(a, &t); (sincos(a, &t), t); sinpi(a); cospi(a); tanpi(a); asin(a); acos(a);"
     "atan(a); atan2(a, b); asinpi(a); acospi(a); atanpi(a); atan2pi(a, b);",
     false, true},
    {"relaxed", "float", ALL_WIDTHS, RELAXED("half_") RELAXED("native_"), false, true},
    {"geometric", REALS, "1 2 3 4", "(T)dot(a, b); (T)length(a); (T)distance(a, b); normalize(a);", false, false},
    {"cross", REALS, "3 4", "cross(a, b);", false, false},
    {"fast-geometric", "float", "1 2 3 4", "(T)fast_length(a); (T)fast_distance(a, b); fast_normalize(a);", false,
     false},
};

const size_t group_count = sizeof groups / sizeof groups[0];
