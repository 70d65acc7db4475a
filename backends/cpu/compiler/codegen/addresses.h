/* addresses.h: which array an address lies in, and how it moves from one turn of a loop to the next. */
#ifndef KRT_CODEGEN_ADDRESSES_H
#define KRT_CODEGEN_ADDRESSES_H

#include "shapes.h"

/* The parameter, global or alloca that every path derives `address` from, or NULL. */
LLVMValueRef root_of(unit *u, LLVMValueRef address);
/* The same, if it is one of a kernel's global or constant arrays. */
LLVMValueRef array_argument_of(unit *u, const shapes *s, LLVMValueRef address);
/* Reads an array's size in bytes from the launch. `arguments` is the value of CONTEXT_ARGUMENTS. */
LLVMValueRef build_argument_bytes(unit *u, LLVMValueRef arguments, uint32_t parameter);
/*
 * Whether moving an access to `array` to another turn of the loop could change what is read or left in memory.
 * `advancing` says that its address never repeats, so that a load and a later store of that address keep their order.
 */
bool loop_conflicts_with(unit *u, const flow *f, uint32_t header, LLVMValueRef access, LLVMValueRef array,
                         bool advancing);

typedef struct advance {
    enum {
        ADVANCE_FIXED,  /* By `step`, with wrap-around. */
        ADVANCE_STEADY, /* By the same amount each turn, which only the launch tells. */
        ADVANCE_UNKNOWN,
    } kind;
    int64_t step; /* In bytes, for a pointer. */
} advance;

/* Inner loops count as being at the same turn. */
advance advance_per_turn(const unit *u, const flow *f, LLVMValueRef value, uint32_t header);
/* The same while no min or max holds it back. */
advance unclamped_advance(const unit *u, const flow *f, LLVMValueRef value, uint32_t header);
bool stands_still(advance a);
/* The header of the innermost loop around an instruction, or NO_NODE. */
uint32_t loop_around(const flow *f, LLVMValueRef instruction);

#endif
