/* overloads.h: macros that spell out a built-in for every type and vector width. */
#ifndef KRT_BUILTINS_OVERLOADS_H
#define KRT_BUILTINS_OVERLOADS_H

#define BUILT_IN __attribute__((overloadable))
#define HELPER static inline __attribute__((overloadable, always_inline, unused))
/* A rare case. The vectorizer calls it lane by lane, and skips it when no lane needs it. */
#define SLOW_PATH static __attribute__((overloadable, noinline, cold, const))
#define RARELY(condition) __builtin_expect(condition, 0)

#define PASTE_NOW(a, b) a##b
#define PASTE(a, b) PASTE_NOW(a, b)

#define EACH_VECTOR_WIDTH(DEFINE, ...)                                                                                 \
    DEFINE(2, __VA_ARGS__) DEFINE(3, __VA_ARGS__) DEFINE(4, __VA_ARGS__) DEFINE(8, __VA_ARGS__) DEFINE(16, __VA_ARGS__)
#define EACH_WIDTH(DEFINE, ...) DEFINE(, __VA_ARGS__) EACH_VECTOR_WIDTH(DEFINE, __VA_ARGS__)

/* DEFINE(n, part, part's width, rest, rest's width, ...): a vector as two smaller ones. */
#define EACH_SPLIT(DEFINE, ...)                                                                                        \
    DEFINE(2, lo, , hi, , __VA_ARGS__)                                                                                 \
    DEFINE(3, s01, 2, s2, , __VA_ARGS__)                                                                               \
    DEFINE(4, lo, 2, hi, 2, __VA_ARGS__)                                                                               \
    DEFINE(8, lo, 4, hi, 4, __VA_ARGS__)                                                                               \
    DEFINE(16, lo, 8, hi, 8, __VA_ARGS__)

#define EACH_INTEGER(DEFINE)                                                                                           \
    DEFINE(char) DEFINE(uchar) DEFINE(short) DEFINE(ushort) DEFINE(int) DEFINE(uint) DEFINE(long) DEFINE(ulong)
#define EACH_TYPE(DEFINE) EACH_INTEGER(DEFINE) DEFINE(float) DEFINE(double)

#define SPLIT_1(n, a, an, b, bn, name, R, X)                                                                           \
    BUILT_IN R##n name(X##n x)                                                                                         \
    {                                                                                                                  \
        return (R##n)(name(x.a), name(x.b));                                                                           \
    }
#define SPLIT_2(n, a, an, b, bn, name, R, X, Y)                                                                        \
    BUILT_IN R##n name(X##n x, Y##n y)                                                                                 \
    {                                                                                                                  \
        return (R##n)(name(x.a, y.a), name(x.b, y.b));                                                                 \
    }
#define SPLIT_3(n, a, an, b, bn, name, T)                                                                              \
    BUILT_IN T##n name(T##n x, T##n y, T##n z)                                                                         \
    {                                                                                                                  \
        return (T##n)(name(x.a, y.a, z.a), name(x.b, y.b, z.b));                                                       \
    }
#define SPLIT_OUT(n, a, an, b, bn, name, T, OUT)                                                                       \
    BUILT_IN T##n name(T##n x, private OUT##n *out)                                                                    \
    {                                                                                                                  \
        OUT##an part;                                                                                                  \
        OUT##bn rest;                                                                                                  \
        const T##n result = (T##n)(name(x.a, &part), name(x.b, &rest));                                                \
        *out = (OUT##n)(part, rest);                                                                                   \
        return result;                                                                                                 \
    }
#define OUT_IN_SPACE(n, name, T, OUT, space)                                                                           \
    BUILT_IN T##n name(T##n x, space OUT##n *out)                                                                      \
    {                                                                                                                  \
        OUT##n value;                                                                                                  \
        const T##n result = name(x, &value);                                                                           \
        *out = value;                                                                                                  \
        return result;                                                                                                 \
    }

/* The vector overloads of a scalar built-in. */
#define VECTORS_1(name, T) EACH_SPLIT(SPLIT_1, name, T, T)
#define VECTORS_2(name, T) EACH_SPLIT(SPLIT_2, name, T, T, T)
#define VECTORS_3(name, T) EACH_SPLIT(SPLIT_3, name, T)
#define VECTORS_WITH_INT(name, T) EACH_SPLIT(SPLIT_2, name, T, T, int)
/* Likewise for one with a second result in private memory, which also gets its global and local overloads. */
#define VECTORS_WITH_OUT(name, T, OUT)                                                                                 \
    EACH_SPLIT(SPLIT_OUT, name, T, OUT)                                                                                \
    EACH_WIDTH(OUT_IN_SPACE, name, T, OUT, global)                                                                     \
    EACH_WIDTH(OUT_IN_SPACE, name, T, OUT, local)

#endif
