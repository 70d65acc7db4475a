/*
 * linearize.h: one path through a function for work-items that disagree about branches.
 *
 * After a divergent branch both sides run, each under a mask. Uniform branches stay branches, and are only redirected
 * to a node that other work-items still wait at (Moll and Hack, "Partial Control-Flow Linearization", PLDI 2018).
 * A node that nobody reached is skipped with all that it dominates. So a node that runs has at least one work-item,
 * and its uniform loads, stores and divisions are safe.
 */
#ifndef KRT_CODEGEN_LINEARIZE_H
#define KRT_CODEGEN_LINEARIZE_H

#include "shapes.h"

typedef struct route {
    uint32_t mask_from; /* The earlier node with the same work-items, or this one if its edges build a mask. */
    uint32_t skip_to;   /* Where to go if its mask is empty, or NO_NODE if there is no need to look. */
    uint32_t next[2];   /* Where to go for each successor. Both are the same after a divergent branch. */
} route;

/* One route for each node. */
const route *linearize(unit *u, const shapes *s);

#endif
