/* atomics.h: the arithmetic of atomic updates, and dropping their locks. */
#ifndef KRT_CODEGEN_ATOMICS_H
#define KRT_CODEGEN_ATOMICS_H

#include "passes.h"

/* A kind of update whose operands can be combined in any order. */
typedef struct reduction {
    LLVMAtomicRMWBinOp kind;
    LLVMAtomicRMWBinOp combine;
    const char *intrinsic;
    enum {
        NEUTRAL_ZERO,
        NEUTRAL_ALL_ONES,
        NEUTRAL_MOST_NEGATIVE,
        NEUTRAL_MOST_POSITIVE
    } neutral;
} reduction;

/* NULL for any other instruction. */
const reduction *find_reduction(LLVMValueRef atomic);
/* These two work on vectors too. */
LLVMValueRef neutral_element(const reduction *how, LLVMTypeRef type);
/* What an atomic of this kind leaves in memory. NULL for a kind that OpenCL does not have. */
LLVMValueRef build_atomic_update(unit *u, LLVMAtomicRMWBinOp kind, LLVMValueRef old, LLVMValueRef operand);
/* scattered_updates.c */
void join_scattered_updates(unit *u, kernel *k);
/*
 * Drops the lock from atomics on local memory, since one thread runs the whole group, and from single-thread ones.
 * Other minima and maxima lock only if they would change something.
 * Needs: vectorizing done, which must still see them as atomics in order to run them one lane at a time.
 */
void unlock_atomics(unit *u, kernel *k);

#endif
