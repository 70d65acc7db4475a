/*
 * gaps.h: addresses that take `gap` elements and skip as many, as those of a sorting network or a Fourier transform do.
 *
 * These are guesses. The code tests the lanes before it relies on one.
 */
#ifndef KRT_CODEGEN_GAPS_H
#define KRT_CODEGEN_GAPS_H

#include "shapes.h"

bool may_leave_gaps(const unit *u, const shapes *s, LLVMValueRef access, uint32_t lanes);

#endif
