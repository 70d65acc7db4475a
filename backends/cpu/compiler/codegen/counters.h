/* counters.h: the counter that ends a loop. */
#ifndef KRT_CODEGEN_COUNTERS_H
#define KRT_CODEGEN_COUNTERS_H

#include "flow.h"

/* The loop repeats while `counter`, or `next`, stands in that relation to a limit from outside. */
typedef struct counting {
    LLVMValueRef counter, first, next, limit;
    LLVMBasicBlockRef header, before, latch;
    LLVMIntPredicate relation;
    int64_t step;
    bool tests_next;
} counting;

/* What each turn adds to a phi of a loop's header, in bytes for a pointer; or 0 if that is no small constant. */
int64_t constant_step(const unit *u, const flow *f, LLVMValueRef phi);
/* Whether the test that repeats its loop compares this phi, or its next value. The step may be 0. */
bool find_tested_counter(const unit *u, const flow *f, LLVMValueRef phi, counting *c);
/* If it starts within its limit, the counter cannot jump past it unseen, except under LLVMIntNE. */
bool find_counting(const unit *u, const flow *f, uint32_t header, counting *found);
/* How `first` stands to the limit if the loop starts within it. */
LLVMIntPredicate starting_relation(const counting *c);
LLVMIntPredicate negated(LLVMIntPredicate relation);
bool rises_to_limit(LLVMIntPredicate relation);
bool is_strict(LLVMIntPredicate relation);

#endif
