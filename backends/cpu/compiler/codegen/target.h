/* target.h: the processor that code is generated for, and what its vector unit is good at. */
#ifndef KRT_CODEGEN_TARGET_H
#define KRT_CODEGEN_TARGET_H

#include "codegen.h"

#include <llvm-c/TargetMachine.h>

#define LINE_BYTES 64u

typedef struct target {
    codegen_cpu cpu;
    LLVMTargetMachineRef machine;
    uint32_t vector_bytes;
    uint32_t vector_registers;
    uint32_t min_masked_bytes; /* The smallest element that loads and stores under a mask. UINT32_MAX for none. */
    bool has_mask_registers;
    bool has_gather;
    bool has_fast_gather; /* No slower than a load per lane. */
    bool gathers_longs;
    bool has_fast_scatter;
    bool has_permutes;      /* Of a whole vector's 32-bit words, by a vector of indices. */
    bool has_byte_permutes; /* The same, of bytes. */
    bool has_streaming_stores;
    bool converts_longs; /* To and from doubles, in vectors. */
    bool has_fma;
    bool has_estimates; /* Reciprocals and their square roots to 14 bits, right for denormals. */
} target;

/* As many as there are 32-bit values in a vector. */
static inline uint32_t usual_lanes(const target *cpu)
{
    return cpu->vector_bytes / sizeof(float);
}

bool target_open(const codegen_cpu *cpu, target *opened, char message[CODEGEN_MESSAGE_BYTES]);
void target_close(target *opened);

#endif
