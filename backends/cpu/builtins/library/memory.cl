/* memory.cl: vector loads and stores, copies between global and local memory, and prefetch. */
#include "overloads.h"

#define UNALIGNED(n, T) typedef T##n __attribute__((aligned(sizeof(T)))) unaligned_##T##n;

#define LOAD(n, T, space)                                                                                              \
    BUILT_IN T##n vload##n(size_t offset, const space T *p)                                                            \
    {                                                                                                                  \
        return *(const space unaligned_##T##n *)(p + offset * n);                                                      \
    }
#define STORE(n, T, space)                                                                                             \
    BUILT_IN void vstore##n(T##n value, size_t offset, space T *p)                                                     \
    {                                                                                                                  \
        *(space unaligned_##T##n *)(p + offset * n) = value;                                                           \
    }

/* An access to a 3-vector would touch a fourth element. */
#define LOAD_3(T, space)                                                                                               \
    BUILT_IN T##3 vload3(size_t offset, const space T *p)                                                              \
    {                                                                                                                  \
        p += offset * 3;                                                                                               \
        return (T##3)(p[0], p[1], p[2]);                                                                               \
    }
#define STORE_3(T, space)                                                                                              \
    BUILT_IN void vstore3(T##3 value, size_t offset, space T *p)                                                       \
    {                                                                                                                  \
        p += offset * 3;                                                                                               \
        p[0] = value.x;                                                                                                \
        p[1] = value.y;                                                                                                \
        p[2] = value.z;                                                                                                \
    }

#define EACH_EVEN_WIDTH(DEFINE, ...)                                                                                   \
    DEFINE(2, __VA_ARGS__) DEFINE(4, __VA_ARGS__) DEFINE(8, __VA_ARGS__) DEFINE(16, __VA_ARGS__)
#define LOADS(T, space) EACH_EVEN_WIDTH(LOAD, T, space) LOAD_3(T, space)
#define LOADS_AND_STORES(T, space) LOADS(T, space) EACH_EVEN_WIDTH(STORE, T, space) STORE_3(T, space)
#define ACCESSES(T)                                                                                                    \
    EACH_EVEN_WIDTH(UNALIGNED, T)                                                                                      \
    LOADS(T, constant) LOADS_AND_STORES(T, global) LOADS_AND_STORES(T, local) LOADS_AND_STORES(T, private)

EACH_TYPE(ACCESSES)

/* libclc has every other width. The specification defines these as copies of 4-vectors. */
#define COPY_3(T, to, from)                                                                                            \
    BUILT_IN event_t async_work_group_copy(to T##3 * target, const from T##3 * source, size_t count, event_t event)    \
    {                                                                                                                  \
        return async_work_group_copy((to T##4 *)target, (const from T##4 *)source, count, event);                      \
    }                                                                                                                  \
    BUILT_IN event_t async_work_group_strided_copy(to T##3 * target, const from T##3 * source, size_t count,           \
                                                   size_t stride, event_t event)                                       \
    {                                                                                                                  \
        return async_work_group_strided_copy((to T##4 *)target, (const from T##4 *)source, count, stride, event);      \
    }

/* The hardware prefetches by itself. */
#define PREFETCH(n, T)                                                                                                 \
    BUILT_IN void prefetch(const global T##n *p, size_t count)                                                         \
    {                                                                                                                  \
        (void)p;                                                                                                       \
        (void)count;                                                                                                   \
    }

#define COPIES(T) COPY_3(T, local, global) COPY_3(T, global, local) EACH_WIDTH(PREFETCH, T)

EACH_TYPE(COPIES)
