/*
 * shapes.h: how each value differs between the work-items that run together.
 *
 * Those work-items form a tile: `span` neighbours along one axis, in each of a few rows along another. A shape says
 * how a value changes along a row, and whether it changes from row to row.
 */
#ifndef KRT_CODEGEN_SHAPES_H
#define KRT_CODEGEN_SHAPES_H

#include "flow.h"

/* With fewer, the remainder of an id wraps in too many tiles to be likely. */
#define MIN_TILES_PER_PERIOD 4u

typedef enum shape_kind {
    SHAPE_UNKNOWN,
    SHAPE_AFFINE,  /* first + lane * stride, with wrap-around. A stride of 0 is a uniform value. */
    SHAPE_LIKELY,  /* The same for most tiles, as with i % width. A cheap test at run time tells. */
    SHAPE_VARYING, /* Anything. */
} shape_kind;

typedef enum row_kind {
    ROWS_SAME,
    ROWS_ORDERED, /* Rises or falls with the row, so a test of it seldom differs within a tile. */
    ROWS_ANY,
} row_kind;

typedef struct shape {
    shape_kind kind;
    row_kind rows;
    int64_t stride; /* In bytes, for a pointer. */
    bool early;     /* Can be computed before the tile starts. */
    bool by_place;  /* Depends on where the group is in the range. */
    bool assumed;   /* Was only likely, and the tile starts by testing it. */
} shape;

typedef enum assumptions {
    ASSUME_NOTHING,
    ASSUME_BY_PLACE, /* A test of local ids alone would fail in every group, so those are left to masks. */
    ASSUME_ALL,
} assumptions;

typedef struct node_facts {
    bool divergent_branch;
    bool divergent_loop; /* For a header: work-items leave at different times or places. */
    bool join;           /* Work-items can arrive by different edges, or at different times. */
    bool partial;        /* Only some of the work-items may be here. */
} node_facts;

typedef struct shapes {
    const flow *flow;
    shape *values;
    node_facts *nodes;
    uint32_t span;
    uint32_t bounded_parameters; /* The first so many are context, whose values never wrap within a tile. */
    bool has_rows;
    assumptions assume;
    uint32_t assumption_count;
    const struct shapes *across; /* With the rows taken for lanes, if the planner has found them. */
} shapes;

#define UNIFORM_SHAPE ((shape){.kind = SHAPE_AFFINE, .early = true})
#define VARYING_SHAPE ((shape){.kind = SHAPE_VARYING})

/* `is_kernel`: the parameters start with the context. */
shapes *analyze_shapes(unit *u, const flow *f, const shape *parameters, bool is_kernel, uint32_t span,
                       assumptions assume);
/* Tells only what is the same for a whole group. */
shapes *analyze_uniformity(unit *u, LLVMValueRef function, bool is_kernel);

shape shape_of(const shapes *s, LLVMValueRef value);
/* The same along a row. */
bool is_uniform(shape s);
/* The same for the whole tile. */
bool is_invariant(shape s);
/* Of a clamp or a comparison with a uniform value, the other operand. */
LLVMValueRef moving_operand(const shapes *s, LLVMValueRef instruction);
LLVMValueRef still_operand(const shapes *s, LLVMValueRef instruction);

/* The bytes between the copies of an alloca that neighbouring lanes own. */
uint64_t private_stride(const unit *u, LLVMValueRef alloca);

/* How an instruction's stride follows from its operands', for shapes.c and for the tests that the emitter builds. */
typedef struct stride_rule {
    enum {
        STRIDE_NONE,         /* The result is varying. */
        STRIDE_EXACT,        /* Always. */
        STRIDE_BY_ENDS,      /* If no operand wraps, and the first and last lanes' results are that far apart. */
        STRIDE_IF_LOW_BITS,  /* The same, and the uniform operand has every bit that changes along the row. */
        STRIDE_IF_HIGH_BITS, /* The same, and it has none of them. */
        STRIDE_IF_TRUE,      /* A select: if it takes its first choice. */
        STRIDE_IF_FALSE,     /* Or its second. */
    } when;
    bool is_signed;
    int64_t stride;
} stride_rule;

/* Every operand must be affine or likely. */
stride_rule find_stride_rule(const unit *u, const shapes *s, LLVMValueRef instruction);

#endif
