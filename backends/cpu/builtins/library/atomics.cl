/* atomics.cl: atomics and fences. The atomics are relaxed, as in OpenCL 1.2, and keep their address space. */
#include "overloads.h"

#define FETCH(name, operation, T, space)                                                                               \
    BUILT_IN T name(volatile space T *p, T value)                                                                      \
    {                                                                                                                  \
        return operation((space T *)p, value, __ATOMIC_RELAXED);                                                       \
    }

#define ATOMICS_IN_SPACE(prefix, T, space)                                                                             \
    FETCH(prefix##add, __atomic_fetch_add, T, space)                                                                   \
    FETCH(prefix##sub, __atomic_fetch_sub, T, space)                                                                   \
    FETCH(prefix##min, __atomic_fetch_min, T, space)                                                                   \
    FETCH(prefix##max, __atomic_fetch_max, T, space)                                                                   \
    FETCH(prefix##and, __atomic_fetch_and, T, space)                                                                   \
    FETCH(prefix##or, __atomic_fetch_or, T, space)                                                                    \
    FETCH(prefix##xor, __atomic_fetch_xor, T, space)                                                                  \
    FETCH(prefix##xchg, __atomic_exchange_n, T, space)                                                                 \
    BUILT_IN T prefix##inc(volatile space T *p)                                                                        \
    {                                                                                                                  \
        return __atomic_fetch_add((space T *)p, 1, __ATOMIC_RELAXED);                                                  \
    }                                                                                                                  \
    BUILT_IN T prefix##dec(volatile space T *p)                                                                        \
    {                                                                                                                  \
        return __atomic_fetch_sub((space T *)p, 1, __ATOMIC_RELAXED);                                                  \
    }                                                                                                                  \
    BUILT_IN T prefix##cmpxchg(volatile space T *p, T expected, T value)                                               \
    {                                                                                                                  \
        __atomic_compare_exchange_n((space T *)p, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);        \
        return expected;                                                                                               \
    }

#define ATOMICS(prefix, T) ATOMICS_IN_SPACE(prefix, T, global) ATOMICS_IN_SPACE(prefix, T, local)

ATOMICS(atomic_, int)
ATOMICS(atomic_, uint)
ATOMICS(atom_, int)
ATOMICS(atom_, uint)
ATOMICS(atom_, long)
ATOMICS(atom_, ulong)

#define EXCHANGE_FLOAT(space)                                                                                          \
    BUILT_IN float atomic_xchg(volatile space float *p, float value)                                                   \
    {                                                                                                                  \
        return as_float(atomic_xchg((volatile space uint *)p, as_uint(value)));                                        \
    }

EXCHANGE_FLOAT(global)
EXCHANGE_FLOAT(local)

/* One thread runs a whole group, so only global memory has another observer. */
#define FENCE(name, order)                                                                                             \
    BUILT_IN void name(cl_mem_fence_flags flags)                                                                       \
    {                                                                                                                  \
        if (flags & CLK_GLOBAL_MEM_FENCE)                                                                              \
            __atomic_thread_fence(order);                                                                              \
    }

FENCE(mem_fence, __ATOMIC_SEQ_CST)
FENCE(read_mem_fence, __ATOMIC_ACQUIRE)
FENCE(write_mem_fence, __ATOMIC_RELEASE)
