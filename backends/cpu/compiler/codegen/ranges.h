/* ranges.h: the least and the most that each integer of up to 32 bits can be. */
#ifndef KRT_CODEGEN_RANGES_H
#define KRT_CODEGEN_RANGES_H

#include "flow.h"

/* Read as signed. */
typedef struct range {
    int64_t low, high;
} range;

/* By value. */
const range *find_ranges(unit *u, const flow *f);
range range_of(const flow *f, const range *ranges, LLVMValueRef value);

#endif
