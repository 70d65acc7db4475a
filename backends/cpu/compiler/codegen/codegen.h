/* codegen.h: from a linked OpenCL module to the machine code of one kernel. The only header used from outside. */
#ifndef KRT_CODEGEN_H
#define KRT_CODEGEN_H

#include "kernel_abi.h"

#include <llvm-c/Core.h>

#define CODEGEN_MESSAGE_BYTES 512

/* A processor, as LLVM names it. `features` is a full list in the form "+avx2,+fma,-avx512f". */
typedef struct codegen_cpu {
    const char *triple;
    const char *name;
    const char *features;
} codegen_cpu;

typedef struct kernel_facts {
    bool uses_group;      /* It has a barrier or local memory, or asks for a local id, a group or their sizes. */
    uint64_t local_bytes; /* Declared inside the kernel, apart from its arguments. */
    uint64_t private_bytes;
} kernel_facts;

/* Whether the code generator supplies this function itself: the work-item functions and barrier(), by mangled name. */
bool codegen_provides(const char *symbol);

/* Fails, with the reason in `message`, on recursion or too much private memory. Leaves the module unchanged. */
bool codegen_inspect(LLVMValueRef function, kernel_facts *facts, char message[CODEGEN_MESSAGE_BYTES]);

/* A bit for each integer parameter that is worth compiling in when it is small, such as a number of channels. */
uint32_t codegen_find_counts(LLVMValueRef function);

/*
 * Compiles a kernel that passed codegen_inspect into a position-independent object file, or returns NULL.
 * `message` tells how it was vectorized, why it was not, or why it failed.
 *
 * Needs:  clang's unoptimized nvptx64 output, with the built-ins linked in. A function that is still only declared
 *         is an LLVM intrinsic, one that codegen_provides, or a C library function. Global variables with protected
 *         visibility stay exported.
 * Leaves: the module fit only to be disposed of.
 */
LLVMMemoryBufferRef codegen_kernel(LLVMValueRef function, const krt_cpu_variant *variant, const codegen_cpu *cpu,
                                   char message[CODEGEN_MESSAGE_BYTES]);

#endif
