/*
 * kernel_abi.h: how the cpu backend asks for a kernel and calls the result.
 *
 * The backend and its compiler share this file and nothing else of each other. A compiled kernel is a shared object
 * that exports KRT_CPU_ENTRY_SYMBOL and KRT_CPU_LAYOUT_SYMBOL. It may also export a rival: another form of the same
 * kernel, which can run any box in its place and may turn out faster. Of the two, one is vectorized.
 */
#ifndef KRT_CPU_KERNEL_ABI_H
#define KRT_CPU_KERNEL_ABI_H

#include <stddef.h>
#include <stdint.h>

#define KRT_CPU_ABI_VERSION 1u
#define KRT_CPU_ENTRY_SYMBOL "krt_entry"
#define KRT_CPU_LAYOUT_SYMBOL "krt_layout"
#define KRT_CPU_RIVAL_ENTRY_SYMBOL "krt_rival_entry"
#define KRT_CPU_RIVAL_LAYOUT_SYMBOL "krt_rival_layout"

/* The most private memory that one work-item may use, over its deepest chain of calls. */
#define KRT_CPU_MAX_PRIVATE_BYTES ((size_t)1 << 20)
/* An entry point must be called on a stack of this size, since every lane has its own private memory. */
#define KRT_CPU_STACK_BYTES ((size_t)64 << 20)
#define KRT_CPU_SCRATCH_ALIGNMENT 128u
/* This many bytes before and after the scratch area must be readable and writable, and hold nothing else. */
#define KRT_CPU_SCRATCH_MARGIN 1024u
#define KRT_CPU_COMPACT_LIMIT ((uint64_t)1 << 30)
/* The largest array that a box keeps a copy of. */
#define KRT_CPU_MAX_COPY_BYTES ((uint64_t)1 << 20)
#define KRT_CPU_LONG_AXIS 8u
#define KRT_CPU_WIDE_AXIS 384u
/* Among so many first parameters, a count that shapes the kernel's memory or loops is compiled in, up to that value. */
#define KRT_CPU_COUNTED_PARAMETERS 32u
#define KRT_CPU_MAX_COUNT 16u

/* What a launch guarantees to the code compiled for it. */
enum {
    /* No array that the kernel can write overlaps another argument. */
    KRT_CPU_DISJOINT = 1u << 0,
    /* Every array's size in bytes, and offset + global on every axis, is at most KRT_CPU_COMPACT_LIMIT. */
    KRT_CPU_COMPACT = 1u << 1,
    /* The arrays together exceed the last-level cache. A hint: the code is right either way. */
    KRT_CPU_EXCEEDS_CACHE = 1u << 2,
    /* No axis is as long as KRT_CPU_LONG_AXIS. Also a hint. */
    KRT_CPU_FEW_ITEMS = 1u << 3,
};

/* One way to compile a kernel. All zeros is the generic variant, which serves any launch. */
typedef struct krt_cpu_variant {
    uint32_t facts;       /* KRT_CPU_DISJOINT and its kin. */
    uint32_t local[3];    /* The local size, or zeros for any. Zeros for a kernel that does not use its group. */
    uint32_t long_axes;   /* A hint. Bit d: the global size on axis d is at least KRT_CPU_LONG_AXIS. 0 counts as 1. */
    uint32_t narrow_axes; /* A hint. Bit d: that size is below KRT_CPU_WIDE_AXIS, so that edges matter. */
    uint32_t lanes;       /* Work-items per vector: 1 does not vectorize, and 0 lets the compiler choose. */
    uint8_t counts[KRT_CPU_COUNTED_PARAMETERS]; /* By parameter: the value of an integer, or 0 for any. */
} krt_cpu_variant;

/* Axes beyond `dimensions` have sizes of 1 and an offset of 0. The local size divides the global size. */
typedef struct krt_cpu_launch {
    uint64_t global[3];
    uint64_t local[3];
    uint64_t offset[3];
    uint64_t groups[3];
    uint64_t dimensions;
} krt_cpu_launch;

/* A part of the range, counted from 0 whatever the offset, in the units that krt_cpu_layout names. Never empty. */
typedef struct krt_cpu_box {
    uint64_t begin[3];
    uint64_t end[3];
} krt_cpu_box;

typedef struct krt_cpu_argument {
    union {
        const void *address;   /* A global or constant array, or the bytes of a value, at any alignment. */
        uint64_t local_offset; /* Local memory: where it starts in the scratch area, past the kernel's own part. */
    };
    uint64_t bytes; /* Of a global or constant array. The code may read all of them, whatever the kernel asks for. */
} krt_cpu_argument;

/* Runs one box. `scratch` belongs to the calling thread, and nothing in it has to last between calls. */
typedef void krt_cpu_entry(const krt_cpu_launch *launch, const krt_cpu_argument *arguments, void *scratch,
                           const krt_cpu_box *box);

typedef struct krt_cpu_layout {
    uint32_t abi_version;
    uint32_t counts_groups; /* 1: boxes count work-groups. 0: they count work-items, and can be cut anywhere. */
    uint32_t lanes;         /* Work-items per vector; 1 if the kernel is not vectorized. */
    uint32_t axes[3];       /* The axes from the innermost loop to the outermost. Cut the outermost first. */
    uint32_t step[3];       /* By axis: boxes run fastest when cut at multiples of this. */
    uint16_t band;          /* This many rows of axes[1] in one box share what they load. Or 0. */
    uint8_t steady;         /* 1: it has no loops, so no argument can make a work-item take much longer. */
    uint8_t copied_array;   /* A hint. Counting from 1: an argument that each box may clear and scan a copy of. Or 0. */
    uint64_t scratch_fixed_bytes;
    uint64_t scratch_item_bytes;
} krt_cpu_layout;

/* Per-item state is stored value by value. The padding keeps those rows out of each other's cache sets. */
#define KRT_CPU_SLOT_ROUNDING 16u

static inline uint64_t krt_cpu_item_slots(uint64_t group_items)
{
    return (group_items + 2 * (uint64_t)KRT_CPU_SLOT_ROUNDING - 1) & ~((uint64_t)KRT_CPU_SLOT_ROUNDING - 1);
}

/* The kernel's own part of the scratch area, which comes first. */
static inline uint64_t krt_cpu_scratch_bytes(const krt_cpu_layout *layout, uint64_t group_items)
{
    return layout->scratch_fixed_bytes + layout->scratch_item_bytes * krt_cpu_item_slots(group_items);
}

static_assert(sizeof(krt_cpu_variant) == 60, "variants are hashed and compared as bytes");
static_assert(sizeof(krt_cpu_launch) == 104, "generated code reads a launch as 64-bit words");
static_assert(sizeof(krt_cpu_argument) == 16, "generated code reads arguments as 64-bit words");
static_assert(sizeof(krt_cpu_layout) == 56, "generated code writes a layout without padding");

#endif
