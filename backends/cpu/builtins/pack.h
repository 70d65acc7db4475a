/*
 * pack.h: the layout of the built-in library.
 *
 * Parsing all built-ins takes a second, so they are sorted by symbol and cut into small bitcode modules. Each module
 * also holds whatever its functions call. A pack is a count, that many entries, and then the modules.
 */
#ifndef KRT_BUILTINS_PACK_H
#define KRT_BUILTINS_PACK_H

#include <llvm-c/Core.h>
#include <stddef.h>
#include <stdint.h>

typedef struct pack_entry {
    char first_symbol[88];
    uint32_t offset; /* From the end of the entries. */
    uint32_t bytes;
} pack_entry;

typedef struct pack_header {
    uint32_t count;
    pack_entry entries[];
} pack_header;

/* Only the compiler holds it; the packer writes it. */
extern const pack_header *const builtins_pack;

/* Makes the next pack_pull define `symbol`, if it can. */
void pack_want(LLVMModuleRef module, const char *symbol);

/* Reads from `bitcode` only the functions that `module` declares, and what they need. */
bool pack_pull(LLVMModuleRef module, const char *bitcode, size_t bytes);

const char *pack_symbol(LLVMValueRef value);

#endif
