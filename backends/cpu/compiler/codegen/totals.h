/* totals.h: gather atomic updates that nothing reads in a copy for each box. */
#ifndef KRT_CODEGEN_TOTALS_H
#define KRT_CODEGEN_TOTALS_H

#include "atomics.h"
#include "shapes.h"

typedef struct total {
    uint32_t parameter;
    const reduction *how;
    LLVMTypeRef type;
    uint32_t updates_per_item; /* A guess. */
    LLVMValueRef shared, copy; /* In the entry point. */
} total;

void find_totals(unit *u, kernel *k);
/* If so, it needs no lock while CONTEXT_OWN_TOTALS is set. */
bool updates_total(unit *u, const shapes *s, LLVMValueRef atomic);
/* Sets CONTEXT_OWN_TOTALS among the regions' `arguments`, and points the totals at their copies if it is true. */
void begin_totals(unit *u, const kernel *k, LLVMValueRef *arguments, LLVMValueRef items);
void end_totals(unit *u, const kernel *k, const LLVMValueRef *arguments);

#endif
