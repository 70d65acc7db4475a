/* packer.c: the build step that lays KRT's built-ins over libclc's and writes the pack that pack.h describes. */
#include "pack.h"

#include <err.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SYMBOLS = 1 << 15,
    SYMBOLS_PER_MODULE = 24,
    FAN_OUT = 8
};

/* Helpers are inlined, but one built-in is not inlined into another: that would multiply the vector overloads. */
#define CLEAN_UP                                                                                                       \
    "function(sroa,lower-expect,simplifycfg,loop(loop-rotate,loop-unroll-full)),always-inline,"                        \
    "function(sroa,simplifycfg,early-cse,instcombine<no-verify-fixpoint>,simplifycfg),globaldce"

typedef struct pack_writer {
    const char *symbols[MAX_SYMBOLS];
    size_t symbol_count;
    pack_entry entries[MAX_SYMBOLS];
    LLVMMemoryBufferRef modules[MAX_SYMBOLS];
    uint32_t count;
    uint32_t bytes;
} pack_writer;

static LLVMModuleRef read_module(const char *path, bool lazily)
{
    LLVMMemoryBufferRef buffer = NULL;
    char *why = NULL;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &why))
        errx(EXIT_FAILURE, "cannot read %s: %s", path, why);

    LLVMModuleRef module = NULL;
    if (lazily ? LLVMGetBitcodeModule2(buffer, &module) : LLVMParseBitcode2(buffer, &module))
        errx(EXIT_FAILURE, "%s is not bitcode of this LLVM", path);
    if (!lazily)
        LLVMDisposeMemoryBuffer(buffer);
    return module;
}

static void link_into(LLVMModuleRef library, LLVMModuleRef part)
{
    if (LLVMLinkModules2(library, part))
        errx(EXIT_FAILURE, "the built-ins do not link");
}

/* Every built-in is overloadable, and so mangled. The work-item functions are the code generator's. */
static bool is_built_in(LLVMValueRef function)
{
    const char *symbol = pack_symbol(function);
    if (LLVMIsDeclaration(function) || LLVMGetLinkage(function) == LLVMInternalLinkage || strncmp(symbol, "_Z", 2) != 0)
        return false;
    const char *name = symbol + 2 + strspn(symbol + 2, "0123456789");
    return strncmp(name, "get_", 4) != 0 && strncmp(name, "__", 2) != 0;
}

static LLVMModuleRef merge(const char *libclc_path, char *const *own_paths, int own_count)
{
    LLVMModuleRef library = LLVMModuleCreateWithName("built-ins");
    for (int i = 0; i < own_count; i++)
        link_into(library, read_module(own_paths[i], false));

    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(library, CLEAN_UP, NULL, options);
    if (error)
        errx(EXIT_FAILURE, "%s", LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);

    /* libclc's functions are all linkonce, so they fill only what is not defined yet. */
    LLVMModuleRef libclc = read_module(libclc_path, true);
    for (LLVMValueRef function = LLVMGetFirstFunction(libclc); function; function = LLVMGetNextFunction(function))
        if (is_built_in(function))
            pack_want(library, pack_symbol(function));
    link_into(library, libclc);
    LLVMVerifyModule(library, LLVMAbortProcessAction, NULL);
    return library;
}

static int compare_symbols(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void export_symbols(pack_writer *writer, LLVMModuleRef library)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(library); function; function = LLVMGetNextFunction(function)) {
        if (is_built_in(function)) {
            if (writer->symbol_count == MAX_SYMBOLS)
                errx(EXIT_FAILURE, "more than %d built-ins", MAX_SYMBOLS);
            writer->symbols[writer->symbol_count++] = pack_symbol(function);
        }
        if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
            LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
    }
    qsort((void *)writer->symbols, writer->symbol_count, sizeof writer->symbols[0], compare_symbols);
}

static LLVMMemoryBufferRef extract(LLVMMemoryBufferRef bitcode, const char *const *symbols, size_t count)
{
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("built-ins", context);
    for (size_t i = 0; i < count; i++)
        pack_want(module, symbols[i]);
    if (!pack_pull(module, LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode)))
        errx(EXIT_FAILURE, "cannot extract %s", symbols[0]);

    LLVMMemoryBufferRef part = LLVMWriteBitcodeToMemoryBuffer(module);
    LLVMContextDispose(context);
    return part;
}

static void add_module(pack_writer *writer, LLVMMemoryBufferRef bitcode, const char *first_symbol)
{
    pack_entry *entry = &writer->entries[writer->count];
    if ((size_t)snprintf(entry->first_symbol, sizeof entry->first_symbol, "%s", first_symbol) >=
        sizeof entry->first_symbol)
        errx(EXIT_FAILURE, "%s is too long for the index", first_symbol);
    entry->offset = writer->bytes;
    entry->bytes = (uint32_t)LLVMGetBufferSize(bitcode);
    writer->bytes += entry->bytes;
    writer->modules[writer->count++] = bitcode;
}

/* Each extraction reads its source's whole symbol table, so cut in several rounds. Takes over `bitcode`. */
static void split(pack_writer *writer, LLVMMemoryBufferRef bitcode, const char *const *symbols, size_t count)
{
    if (count <= SYMBOLS_PER_MODULE) {
        add_module(writer, bitcode, symbols[0]);
        return;
    }
    size_t share = SYMBOLS_PER_MODULE;
    while (share * FAN_OUT < count)
        share *= FAN_OUT;
    for (size_t first = 0; first < count; first += share) {
        const size_t taken = count - first < share ? count - first : share;
        split(writer, extract(bitcode, symbols + first, taken), symbols + first, taken);
    }
    LLVMDisposeMemoryBuffer(bitcode);
}

static void write_pack(const pack_writer *writer, const char *path)
{
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(&writer->count, sizeof writer->count, 1, file) == 1 &&
                   fwrite(writer->entries, sizeof writer->entries[0], writer->count, file) == writer->count;
    for (uint32_t i = 0; written && i < writer->count; i++)
        written = fwrite(LLVMGetBufferStart(writer->modules[i]), writer->entries[i].bytes, 1, file) == 1;
    if (!written || fclose(file) != 0)
        err(EXIT_FAILURE, "cannot write %s", path);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        errx(EXIT_FAILURE, "usage: OUTPUT LIBCLC.bc OWN.bc...");

    static pack_writer writer;
    LLVMModuleRef library = merge(argv[2], argv + 3, argc - 3);
    export_symbols(&writer, library);
    split(&writer, LLVMWriteBitcodeToMemoryBuffer(library), writer.symbols, writer.symbol_count);
    write_pack(&writer, argv[1]);
    return EXIT_SUCCESS;
}
