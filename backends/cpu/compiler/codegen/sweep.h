/* sweep.h: the loops that run one region for a box of work-items. */
#ifndef KRT_CODEGEN_SWEEP_H
#define KRT_CODEGEN_SWEEP_H

#include "plan.h"

/* By axis. Counters run from `begin` to `end`: they are the local ids, and `first_id` plus them the global ones. */
typedef struct item_box {
    LLVMValueRef begin[3], end[3], first_id[3];
} item_box;

/* `arguments` has every parameter of the region but the ids and CONTEXT_ITEM. */
void build_sweep(unit *u, const kernel *k, const plan *p, uint32_t region, const item_box *box,
                 const LLVMValueRef *arguments);

#endif
