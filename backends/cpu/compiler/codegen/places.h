/* places.h: compare the addresses of two accesses, once flatten_addresses has run. */
#ifndef KRT_CODEGEN_PLACES_H
#define KRT_CODEGEN_PLACES_H

#include "ir.h"

/* base + index * scale + offset */
typedef struct place {
    LLVMValueRef access, base, index;
    int64_t scale, offset, bytes;
} place;

/* False unless it is a plain load or store at such an address. */
bool locate(const unit *u, LLVMValueRef access, place *found);
/* Whether they differ in their offsets alone. */
bool is_beside(const place *a, const place *b);
/* Whether the instruction could read or write the array that `address` is in. */
bool may_touch(unit *u, LLVMValueRef instruction, LLVMValueRef address);

#endif
