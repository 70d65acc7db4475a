/* passes.h: KRT's own passes over the module. Each file states its contract; codegen.c holds their order. */
#ifndef KRT_CODEGEN_PASSES_H
#define KRT_CODEGEN_PASSES_H

#include "ir.h"

#define BARRIER_SYMBOL "_Z7barrierj"
#define HIGH_PRODUCT_SYMBOL "__krt_high_product"
#define COMBINE "instcombine<no-verify-fixpoint>"
/* Lanes call a function of this name in turn, and it is inlined once the rest is vectorized. */
#define IN_TURN_PREFIX "krt.in_turn"

/* The parameters that come before a kernel's own. The first seven have one for each axis. */
enum context_parameter { /* NOLINT(cert-int09-c): the rest follow on. */
    CONTEXT_GLOBAL_ID = 0,
    CONTEXT_LOCAL_ID = 3,
    CONTEXT_GROUP_ID = 6,
    CONTEXT_GLOBAL_SIZE = 9,
    CONTEXT_LOCAL_SIZE = 12,
    CONTEXT_GROUP_COUNT = 15,
    CONTEXT_GLOBAL_OFFSET = 18,
    CONTEXT_DIMENSIONS = 21,
    CONTEXT_ARGUMENTS,    /* The launch's krt_cpu_argument array. */
    CONTEXT_OWN_TOTALS,   /* See totals.h. */
    CONTEXT_LOCAL_MEMORY, /* The local variables declared in kernels. */
    CONTEXT_ITEM_MEMORY,  /* Private memory, for CONTEXT_ITEM_SLOTS work-items. */
    CONTEXT_ITEM,         /* Which of those slots is this work-item's. */
    CONTEXT_ITEM_SLOTS,
    CONTEXT_STATE_IN, /* What the whole group shares across a barrier. It starts with the next region's number. */
    CONTEXT_STATE_OUT,
    CONTEXT_COUNT
};

/* The region that comes next when the group has finished. Nothing leads back to the first one. */
#define NO_NEXT_REGION 0

/* The kernel on its way through the passes. */
typedef struct kernel {
    LLVMValueRef function;
    LLVMTypeRef *value_types; /* For each of its own parameters that points to a struct passed by value. */
    bool uses_group;
    bool has_barriers;
    uint64_t local_bytes;
    uint64_t private_bytes;
    uint64_t item_bytes; /* In CONTEXT_ITEM_MEMORY, for each slot. */
    uint64_t state_bytes;
    pointer_list regions;       /* Functions of the kernel's type, with no barrier in them. */
    pointer_list *next_regions; /* For each, the numbers of those that can follow it, as constants. */
    pointer_list totals;
} kernel;

/* What a function does, counting all that it calls. */
typedef struct call_summary {
    LLVMValueRef function;
    bool finished;
    bool uses_context;
    bool uses_group;
    bool has_barriers;
    uint64_t private_bytes;
} call_summary;

typedef struct call_graph {
    pointer_list callees_first; /* Of call_summary; the root is last. */
    pointer_map by_function;
    pointer_list local_variables;
    LLVMValueRef recursive; /* A function that calls itself, if there is one. */
} call_graph;

call_graph build_call_graph(arena *memory, LLVMValueRef root);
/* Puts a local variable after the `*end` bytes so far, and returns its offset. */
uint64_t place_local_variable(LLVMValueRef variable, uint64_t *end);
/* The context parameter that a work-item function reads, or CONTEXT_COUNT for any other symbol. */
enum context_parameter work_item_query(const char *symbol);
bool is_target_query(const char *symbol);

void retarget(unit *u, kernel *k);
void narrow_vector_stores(unit *u, kernel *k);
/* A load or store of a vector in global or local memory. */
bool is_shared_vector_access(LLVMValueRef instruction);
/* Stores one component of what `whole` touches, or with NULL, loads it. */
LLVMValueRef access_component(unit *u, LLVMValueRef whole, LLVMValueRef index, LLVMValueRef stored);
void answer_target_queries(unit *u, kernel *k);
void pair_sines(unit *u, kernel *k);
void lower_target_calls(unit *u, kernel *k);
void pass_context(unit *u, kernel *k);
/* `aliased_spaces` has a bit for each address space that the function may also reach through other pointers. */
void mark_disjoint_arguments(unit *u, LLVMValueRef kernel_or_region, uint32_t aliased_spaces);
void guard_divisions(unit *u, kernel *k);
/* 1 where dividing by `divisor` could trap, otherwise the divisor. A quotient by -1 then needs negating. */
LLVMValueRef build_safe_divisor(unit *u, LLVMOpcode division, LLVMValueRef divisor);
/* A division or remainder that never traps. */
LLVMValueRef build_safe_division(unit *u, LLVMOpcode division, LLVMValueRef dividend, LLVMValueRef divisor);
void settle_conversions(unit *u, kernel *k);
void choose_inlining(unit *u, kernel *k);
void fill_in_counts(unit *u, kernel *k);
void unroll_array_loops(unit *u, kernel *k);
void outline_retry_loops(unit *u, kernel *k);
void simplify_divisions(unit *u, kernel *k);
void compare_squares(unit *u, kernel *k);
void rebase_counters(unit *u, kernel *k);
void expand_block_copies(unit *u, kernel *k);
void flatten_addresses(unit *u, kernel *k);
void merge_stores(unit *u, kernel *k);
void forward_stores(unit *u, kernel *k);
void combine_accesses(unit *u, kernel *k);
void load_words(unit *u, kernel *k);
void keep_outer_loops(unit *u, kernel *k);
void narrow_integers(unit *u, kernel *k);
void select_elements(unit *u, kernel *k);
void lay_out_private_memory(unit *u, kernel *k);
/* Reserves `bytes` for each work-item, and returns the offset that build_item_address takes. */
uint64_t reserve_item_bytes(kernel *k, uint64_t bytes, uint64_t alignment);
/* The current work-item's element in a row of CONTEXT_ITEM_MEMORY that has `element_bytes` for each. */
LLVMValueRef build_item_address(unit *u, LLVMValueRef function, LLVMValueRef row_offset, uint64_t element_bytes);
void split_barriers(unit *u, kernel *k);
void split_offsets(unit *u, kernel *k);
void halve_longs(unit *u, kernel *k);
void widen_masks(unit *u, kernel *k);

#endif
