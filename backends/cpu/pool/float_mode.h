/* float_mode.h: the floating-point control and status registers. <fenv.h> takes longer than a whole small launch. */
#ifndef KRT_FLOAT_MODE_H
#define KRT_FLOAT_MODE_H

#include <stdint.h>

typedef uint64_t float_mode;

/* The default: round to nearest, keep denormals, trap on nothing. */
#if defined(__x86_64__)

#define FLOAT_MODE_DEFAULT UINT64_C(0x1F80)
#define FLOAT_MODE_NO_DENORMALS UINT64_C(0x9FC0)
#define FLOAT_MODE_FLAGS UINT64_C(0x3F)

static inline float_mode float_mode_get(void)
{
    uint32_t mxcsr;
    __asm__ volatile("stmxcsr %0" : "=m"(mxcsr) : : "memory");
    return mxcsr;
}

static inline void float_mode_set(float_mode mode)
{
    const uint32_t mxcsr = (uint32_t)mode;
    __asm__ volatile("ldmxcsr %0" : : "m"(mxcsr) : "memory");
}

#elif defined(__aarch64__)

#define FLOAT_MODE_DEFAULT UINT64_C(0)
#define FLOAT_MODE_NO_DENORMALS (UINT64_C(1) << (32 + 24))
#define FLOAT_MODE_FLAGS UINT64_C(0xFFFFFFFF)

static inline float_mode float_mode_get(void)
{
    uint64_t control, status;
    __asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(control), "=r"(status) : : "memory");
    return control << 32 | status;
}

static inline void float_mode_set(float_mode mode)
{
    __asm__ volatile("msr fpcr, %0\n\tmsr fpsr, %1" : : "r"(mode >> 32), "r"(mode & FLOAT_MODE_FLAGS) : "memory");
}

#else
#error "KRT runs on x86-64 and AArch64"
#endif

static inline bool float_mode_is_default(float_mode mode)
{
    return (mode & ~FLOAT_MODE_FLAGS) == FLOAT_MODE_DEFAULT;
}

#endif
