/* shuffle.cl: shuffles without branches. A constant mask folds them into plain moves. */
#include "overloads.h"

#define PICK_2(PICK, m, i) PICK(m, i), PICK(m, i + 1)
#define PICK_4(PICK, m, i) PICK_2(PICK, m, i), PICK_2(PICK, m, i + 2)
#define PICK_8(PICK, m, i) PICK_4(PICK, m, i), PICK_4(PICK, m, i + 4)
#define PICK_16(PICK, m, i) PICK_8(PICK, m, i), PICK_8(PICK, m, i + 8)

#define FROM_X(m, i) x[(uint)mask[i] % m]

#define SHUFFLE(n, m, T, U)                                                                                            \
    BUILT_IN T##n shuffle(T##m x, U##n mask)                                                                           \
    {                                                                                                                  \
        return (T##n)(PICK_##n(FROM_X, m, 0));                                                                         \
    }                                                                                                                  \
    BUILT_IN T##n shuffle2(T##m x, T##m y, U##n mask)                                                                  \
    {                                                                                                                  \
        return (mask & (U)m) == (U)0 ? shuffle(x, mask) : shuffle(y, mask);                                            \
    }

#define FROM_WIDTH(m, T, U) SHUFFLE(2, m, T, U) SHUFFLE(4, m, T, U) SHUFFLE(8, m, T, U) SHUFFLE(16, m, T, U)
#define SHUFFLES(T, U) FROM_WIDTH(2, T, U) FROM_WIDTH(4, T, U) FROM_WIDTH(8, T, U) FROM_WIDTH(16, T, U)

SHUFFLES(char, uchar)
SHUFFLES(uchar, uchar)
SHUFFLES(short, ushort)
SHUFFLES(ushort, ushort)
SHUFFLES(int, uint)
SHUFFLES(uint, uint)
SHUFFLES(long, ulong)
SHUFFLES(ulong, ulong)
SHUFFLES(float, uint)
SHUFFLES(double, ulong)
