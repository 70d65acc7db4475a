#include "target.h"

#include <llvm-c/Target.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static void start_llvm(void)
{
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
}

static bool has_feature(const codegen_cpu *cpu, const char *feature)
{
    const size_t length = strlen(feature);
    for (const char *at = strstr(cpu->features, feature); at; at = strstr(at + length, feature))
        if (at[length] == ',' || at[length] == '\0')
            return true;
    return false;
}

static void describe_x86(const codegen_cpu *cpu, target *traits)
{
    const bool level4 = strcmp(cpu->name, "x86-64-v4") == 0;
    const bool level3 = level4 || strcmp(cpu->name, "x86-64-v3") == 0;
    const bool avx512 = level4 || (has_feature(cpu, "+avx512bw") && has_feature(cpu, "+avx512vl"));
    const bool avx2 = level3 || has_feature(cpu, "+avx2");
    const bool generic = strncmp(cpu->name, "x86-64", 6) == 0;

    traits->vector_registers = avx512 ? 32 : 16;
    traits->has_mask_registers = traits->converts_longs = traits->has_gather = traits->has_estimates = avx512;
    traits->has_fast_gather = avx512 && !generic && strcmp(cpu->name, "znver4") != 0;
    /* Microcode against Gather Data Sampling makes a gather on the "lakes" take as long for 8 lanes as for 16. */
    traits->gathers_longs = traits->has_fast_gather && !strstr(cpu->name, "lake");
    traits->has_fast_scatter = avx512 && !generic && strncmp(cpu->name, "znver", 5) != 0;
    traits->has_byte_permutes = avx512 && has_feature(cpu, "+avx512vbmi");
    traits->has_fma = level3 || has_feature(cpu, "+fma");
    traits->has_streaming_stores = true;
    if (avx2) {
        traits->has_permutes = true;
        traits->vector_bytes = avx512 ? 64 : 32;
        traits->min_masked_bytes = avx512 ? 1 : 4;
    }
}

bool target_open(const codegen_cpu *cpu, target *opened, char message[CODEGEN_MESSAGE_BYTES])
{
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_llvm);

    LLVMTargetRef backend = NULL;
    char *error = NULL;
    if (LLVMGetTargetFromTriple(cpu->triple, &backend, &error)) {
        (void)snprintf(message, CODEGEN_MESSAGE_BYTES, "%s; KRT compiles for x86-64 and AArch64", error);
        LLVMDisposeMessage(error);
        return false;
    }
    *opened = (target){
        .cpu = *cpu,
        .machine = LLVMCreateTargetMachine(backend, cpu->triple, cpu->name, cpu->features, LLVMCodeGenLevelDefault,
                                           LLVMRelocPIC, LLVMCodeModelSmall),
        .vector_bytes = 16,
        .vector_registers = 32,
        .min_masked_bytes = UINT32_MAX,
        .has_fma = true,
    };
    if (strncmp(cpu->triple, "x86_64", 6) == 0)
        describe_x86(cpu, opened);
    return true;
}

void target_close(target *opened)
{
    LLVMDisposeTargetMachine(opened->machine);
}
