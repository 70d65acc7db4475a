/* latches.h: loops that work-items leave at different times, but all at one place: the test that ends each turn. */
#ifndef KRT_CODEGEN_LATCHES_H
#define KRT_CODEGEN_LATCHES_H

#include "shapes.h"

typedef struct latch {
    uint32_t header, exit;
    bool repeats_if;
    LLVMValueRef own_test;    /* The part of the condition that differs between work-items. */
    LLVMValueRef shared_test; /* The rest, such as a limit on the turns; or NULL. Both must say to repeat. */
} latch;

/* False unless the node ends each turn of such a loop. */
bool find_latch(const shapes *s, uint32_t node, latch *found);
/* The header's phi that would have, in the next turn, the value that a phi of the exit takes; or NULL. */
LLVMValueRef carrier_of(const shapes *s, const latch *l, LLVMValueRef result);

#endif
