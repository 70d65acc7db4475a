/* windows.h: clamps and tests in a loop that one test before it can settle for all turns. */
#ifndef KRT_CODEGEN_WINDOWS_H
#define KRT_CODEGEN_WINDOWS_H

#include "counters.h"
#include "shapes.h"

#define MAX_WINDOW_TERMS 8u

/* A clamp or test of x + i in a filter's loop. Everything that it names is early, and the same in every row. */
typedef struct sliding_window {
    LLVMValueRef terms[MAX_WINDOW_TERMS]; /* Their sum is the moving operand in the first turn. */
    bool subtracts[MAX_WINDOW_TERMS];
    uint32_t term_count;
    int64_t stride, step; /* From lane to lane, and from turn to turn. */
    LLVMValueRef bound;   /* The other operand. */
    counting loop;
} sliding_window;

bool find_window(const unit *u, const shapes *s, LLVMValueRef instruction, sliding_window *found);

/* for (i = id; i < n; i += size), which all lanes leave in the same turn unless n falls among them. */
typedef struct shared_loop {
    counting loop;
    LLVMValueRef step;
} shared_loop;

bool find_shared_loop(const unit *u, const shapes *s, LLVMValueRef test, shared_loop *found);

#endif
