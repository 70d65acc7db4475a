/* effort.h: holds back the steps of LLVM whose time grows faster than the function that they work on. */
#ifndef KRT_CODEGEN_EFFORT_H
#define KRT_CODEGEN_EFFORT_H

#include "ir.h"

/* Rotating or unrolling one loop revisits all that follow it. */
bool can_afford_loop_passes(const unit *u);

/* Sets one of LLVM's thresholds, for the whole process. */
void set_threshold(const char *name, uint32_t value);

/* Promoting a widened function's masks and phis to values takes their number times its blocks, so the largest keep them
 * in memory. */
void spare_huge_functions(unit *u);

/* Call before generating machine code. LLVM keeps these settings for the whole process. */
void limit_backend_effort(const unit *u);

#endif
