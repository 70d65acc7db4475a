/* steps.c: from source to a program image, and from one of its kernels to a shared object. */
#include "builtins/link.h"
#include "check/instrument.h"
#include "codegen/codegen.h"
#include "compiler.h"

#include <elf.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/TargetMachine.h>
#include <stdlib.h>
#include <string.h>

#define X86_64_V1 "+64bit,+cmov,+cx8,+fxsr,+mmx,+sse,+sse2"
#define X86_64_V3                                                                                                      \
    X86_64_V1 ",+cx16,+popcnt,+sahf,+sse3,+ssse3,+sse4.1,+sse4.2,+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe"
#define X86_64_V4 X86_64_V3 ",+avx512f,+avx512bw,+avx512cd,+avx512dq,+avx512vl,+evex512"

/* LLVM's C interface cannot list a named processor's features, and the code generator wants them spelled out. */
static const char *features_of(const char *triple, const char *cpu)
{
    if (strncmp(triple, "aarch64", 7) == 0)
        return "+fp-armv8,+neon";
    return strcmp(cpu, "x86-64-v4") == 0 ? X86_64_V4 : strcmp(cpu, "x86-64-v3") == 0 ? X86_64_V3 : X86_64_V1;
}

static int vector_level(const char *features)
{
    return (strstr(features, "+avx2") != NULL) + (strstr(features, "+avx512f") != NULL);
}

static LLVMMemoryBufferRef view(message_field field)
{
    return LLVMCreateMemoryBufferWithMemoryRange(field.data, field.size, "kernel", false);
}

/* Bad bitcode ends the process with LLVM's message. */
LLVMModuleRef read_module(message_field bitcode)
{
    LLVMModuleRef module;
    LLVMMemoryBufferRef buffer = view(bitcode);
    if (LLVMParseBitcodeInContext2(LLVMContextCreate(), buffer, &module))
        abort();
    LLVMDisposeMemoryBuffer(buffer);
    return module;
}

message_kind compile_program(message_field source, message_field options, krt_text *image, krt_text *log)
{
    krt_text bitcode = {};
    message_kind outcome = run_clang(source, options, false, &bitcode, log);
    if (outcome == REPLY_DONE) {
        char reason[4096];
        LLVMModuleRef module = read_module(text_field(&bitcode));
        if (builtins_link(module, codegen_provides, reason, sizeof reason)) {
            write_image(module, log, image);
            outcome = image->failed ? REPLY_NO_MEMORY : probe_types(source, options, image);
        } else {
            krt_text_printf(log, "error: %s", reason);
            outcome = REPLY_BAD_SOURCE;
        }
        LLVMContextDispose(LLVMGetModuleContext(module));
    }
    krt_text_free(&bitcode);
    return outcome;
}

static message_kind generate(LLVMValueRef kernel, const krt_cpu_variant *variant, const char *triple, const char *name,
                             krt_text *object, krt_text *log)
{
    char remark[CODEGEN_MESSAGE_BYTES] = "";
    char *host_triple = LLVMGetDefaultTargetTriple(), *host_name = LLVMGetHostCPUName();
    char *host_features = LLVMGetHostCPUFeatures();
    triple = triple || !*KRT_KERNEL_TRIPLE ? triple : KRT_KERNEL_TRIPLE;
    codegen_cpu cpu = {triple ? triple : host_triple, host_name, host_features};
    bool native = strcmp(name, "native") == 0;
    if (strncmp(name, NATIVE_WITHIN, strlen(NATIVE_WITHIN)) == 0) {
        name += strlen(NATIVE_WITHIN);
        native = !triple && vector_level(host_features) <= vector_level(features_of(cpu.triple, name));
    }
    if (!native) {
        cpu.name = name;
        cpu.features = features_of(cpu.triple, name);
    }
    const bool ready = !wants_checks(LLVMGetGlobalParent(kernel)) || instrument_kernel(kernel, remark);
    LLVMMemoryBufferRef code = ready ? codegen_kernel(kernel, variant, &cpu, remark) : NULL;
    krt_text_printf(log, "%s", remark);
    LLVMDisposeMessage(host_triple);
    LLVMDisposeMessage(host_name);
    LLVMDisposeMessage(host_features);
    if (!code)
        return REPLY_BAD_SOURCE;
    krt_text_append(object, LLVMGetBufferStart(code), LLVMGetBufferSize(code));
    LLVMDisposeMemoryBuffer(code);
    return object->failed ? REPLY_NO_MEMORY : REPLY_DONE;
}

message_kind compile_kernel(message_field bitcode, const char *name, const krt_cpu_variant *variant, const char *triple,
                            const char *cpu, krt_text *object, krt_text *log)
{
    message_kind outcome = REPLY_BAD_SOURCE;
    LLVMModuleRef module = read_module(bitcode);
    LLVMValueRef kernel = LLVMGetNamedFunction(module, name);
    if (kernel)
        outcome = generate(kernel, variant, triple, cpu, object, log);
    else
        krt_text_printf(log, "the program has no kernel '%s'", name);
    LLVMContextDispose(LLVMGetModuleContext(module));
    return outcome;
}

static bool has_undefined_symbols(message_field object)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)object.data;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(object.data + header->e_shoff);
    for (size_t i = 0; i < header->e_shnum; i++) {
        if (sections[i].sh_type != SHT_SYMTAB)
            continue;
        const Elf64_Sym *symbols = (const Elf64_Sym *)(object.data + sections[i].sh_offset);
        for (size_t j = 1; j < sections[i].sh_size / sizeof *symbols; j++)
            if (symbols[j].st_shndx == SHN_UNDEF)
                return true;
    }
    return false;
}

message_kind link_kernel(message_field object, krt_text *library, krt_text *log)
{
    /* Reading the C libraries takes longer than the rest of the link, and most kernels need none. */
    const char *libraries = has_undefined_symbols(object) ? "--as-needed" : NULL;
    const char *const arguments[] = {KRT_LINKER,
                                     "-shared",
                                     "-z",
                                     "defs",
                                     "-z",
                                     "noexecstack",
                                     "-z",
                                     "noseparate-code",
                                     "-Bsymbolic",
                                     "--hash-style=gnu",
                                     "-o",
                                     "/proc/self/fd/1",
                                     "/proc/self/fd/0",
                                     libraries,
                                     "-l:libm.so.6",
                                     "-l:libc.so.6",
                                     "-l:libgcc_s.so.1",
                                     NULL};
    const message_kind outcome = run_tool(arguments, object, library, log);
    return outcome == REPLY_BAD_SOURCE ? REPLY_TOOL_FAILED : outcome;
}
