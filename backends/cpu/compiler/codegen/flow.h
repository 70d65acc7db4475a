/*
 * flow.h: a function's blocks, in the one order that shapes, linearization and emission all rely on.
 *
 * Each node comes after all that lead to it, and the nodes that it dominates follow it without a gap, as do those of
 * a loop. Two kinds of node have no block: the last of each loop, which stands for the jump back to its header, and
 * the last of the function, which stands for returning. So every edge goes forward.
 *
 * Needs: the form that FLOW_PASSES leave.
 */
#ifndef KRT_CODEGEN_FLOW_H
#define KRT_CODEGEN_FLOW_H

#include "ir.h"

#define FLOW_PASSES "lower-switch,fix-irreducible,loop-simplify,lcssa"
#define NO_NODE UINT32_MAX

typedef struct flow_node {
    LLVMBasicBlockRef block;
    uint32_t successors[2];
    uint32_t successor_count;
    uint32_t parent;      /* The nearest dominator that is in no loop that this node is outside of. */
    uint32_t subtree_end; /* One past the last node that has this one among its parents. */
    uint32_t loop;        /* The header of the innermost loop around this node, or NO_NODE. */
    uint32_t depth;       /* Loops around this node. */
    uint32_t first_value; /* Its instructions are the values from here to the next node's first. */
} flow_node;

typedef struct flow {
    LLVMValueRef function;
    flow_node *nodes; /* With one more, for its first_value. */
    uint32_t node_count;
    LLVMValueRef *values; /* Parameters, then instructions in the order of their nodes. */
    uint32_t value_count;
    pointer_map node_by_block;
    pointer_map value_slots;
} flow;

flow *analyze_flow(unit *u, LLVMValueRef function);
/* NO_NODE for an unreachable block. */
uint32_t node_index(const flow *f, LLVMBasicBlockRef block);
/* NO_NODE for a constant. */
uint32_t value_index(const flow *f, LLVMValueRef value);
/* The node that stands for the jump back to `header`. */
uint32_t loop_end(const flow *f, uint32_t header);
/* Of the two edges of a phi in a loop's header, the one that comes round from inside. */
uint32_t back_edge(const flow *f, LLVMValueRef phi);
bool has_loop(const flow *f);
/* NULL unless the node ends in a choice. */
LLVMValueRef branch_condition(const flow *f, uint32_t node);

#endif
