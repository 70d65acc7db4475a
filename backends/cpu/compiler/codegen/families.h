/*
 * families.h: find stored vectors whose components are all made alike, from whole loaded vectors.
 *
 * In out[i] = a[i] * 2 + b[i] on float4, the components never meet. Such code can run in the order that memory has,
 * with nothing shuffled into lanes and back.
 */
#ifndef KRT_CODEGEN_FAMILIES_H
#define KRT_CODEGEN_FAMILIES_H

#include "widen.h"

/* The scalars that play one part, in each component. */
typedef struct family {
    enum {
        FAMILY_UNIFORM,
        FAMILY_LOADED, /* The components of one load, in order. */
        FAMILY_PHIS,
        FAMILY_COMPUTED,
    } kind;
    LLVMValueRef members[MAX_COMPONENTS];
    const struct family **inputs; /* By operand, or by incoming edge, of the first member. */
    uint32_t input_count;
} family;

/* NULL unless the store has such a vector, and every work-item of an unmasked tile takes part in all of it. */
const family *find_stored_family(unit *u, const shapes *s, LLVMValueRef store);
/* The size of the widest vector stored, if all stores have families and nothing else has an effect. Otherwise 0. */
uint32_t packed_vector_bytes(unit *u, const shapes *s);

#endif
