/* convert.cl: the conversions for which libclc counts on a GPU's saturating float-to-integer instruction. */
#include "overloads.h"

#define UNROUNDED(x) x

/* `past` is the type's maximum plus one, which every floating type holds exactly. */
#define SATURATE(mode, round, To, From, least, past)                                                                   \
    BUILT_IN To convert_##To##_sat##mode(From x)                                                                       \
    {                                                                                                                  \
        const From whole = round(x);                                                                                   \
        From inside = whole > (From)least ? whole : (From)least;                                                       \
        if (least < 0)                                                                                                 \
            inside = x == x ? inside : 0;                                                                              \
        if (sizeof(To) < sizeof(From))                                                                                 \
            return (To)(inside < (From)(past - 1) ? inside : (From)(past - 1));                                        \
        const To converted = (To)inside;                                                                               \
        return inside < (From)past ? converted : (To) ~(To)least;                                                      \
    }                                                                                                                  \
    EACH_SPLIT(SPLIT_CONVERSION, To, From, _sat##mode)

#define SPLIT_CONVERSION(n, a, an, b, bn, To, From, suffix)                                                            \
    BUILT_IN To##n convert_##To##n##suffix(From##n x)                                                                  \
    {                                                                                                                  \
        return (To##n)(convert_##To##an##suffix(x.a), convert_##To##bn##suffix(x.b));                                  \
    }

#define SATURATE_FROM(...)                                                                                             \
    SATURATE(, UNROUNDED, __VA_ARGS__)                                                                                 \
    SATURATE(_rtz, UNROUNDED, __VA_ARGS__)                                                                             \
    SATURATE(_rte, rint, __VA_ARGS__)                                                                                  \
    SATURATE(_rtp, ceil, __VA_ARGS__)                                                                                  \
    SATURATE(_rtn, floor, __VA_ARGS__)
#define SATURATE_TO(To, least, past) SATURATE_FROM(To, float, least, past) SATURATE_FROM(To, double, least, past)

SATURATE_TO(char, CHAR_MIN, 0x1p7)
SATURATE_TO(uchar, 0, 0x1p8)
SATURATE_TO(short, SHRT_MIN, 0x1p15)
SATURATE_TO(ushort, 0, 0x1p16)
SATURATE_TO(int, INT_MIN, 0x1p31)
SATURATE_TO(uint, 0, 0x1p32)
SATURATE_TO(long, LONG_MIN, 0x1p63)
SATURATE_TO(ulong, 0, 0x1p64)

/* Round to nearest, see which way that went, and take one step back if it went the wrong way. */
#define DIRECTED(mode, To, Bits, From, past, steps_outward)                                                            \
    BUILT_IN To convert_##To##mode(From x)                                                                             \
    {                                                                                                                  \
        const To nearest = (To)x;                                                                                      \
        const From back = (From)nearest;                                                                               \
        const bool overflowed = nearest >= past;                                                                       \
        const bool above = overflowed ? true : back > x;                                                               \
        const bool below = overflowed ? false : back < x;                                                              \
        const bool negative = x < 0;                                                                                   \
        return as_##To(as_##Bits(nearest) + (steps_outward));                                                          \
    }                                                                                                                  \
    EACH_SPLIT(SPLIT_CONVERSION, To, From, mode)

#define DIRECTED_TO(To, Bits, From, past)                                                                              \
    DIRECTED(_rtz, To, Bits, From, past, -(Bits)(negative ? below : above))                                            \
    DIRECTED(_rtp, To, Bits, From, past, ((void)above, (Bits)below * (negative ? -1 : 1)))                             \
    DIRECTED(_rtn, To, Bits, From, past, ((void)below, (Bits)above * (negative ? 1 : -1)))

DIRECTED_TO(float, int, int, 0x1p31f)
DIRECTED_TO(float, int, uint, 0x1p32f)
DIRECTED_TO(float, int, long, 0x1p63f)
DIRECTED_TO(float, int, ulong, 0x1p64f)
DIRECTED_TO(float, int, double, NAN) /* Every float converts back. */
DIRECTED_TO(double, long, long, 0x1p63)
DIRECTED_TO(double, long, ulong, 0x1p64)
