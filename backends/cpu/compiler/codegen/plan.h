/* plan.h: choose the axis to vectorize along, and each region's tile. */
#ifndef KRT_CODEGEN_PLAN_H
#define KRT_CODEGEN_PLAN_H

#include "passes.h"
#include "widen.h"

/*
 * A region runs as full tiles where they fit and what they assume holds. Elsewhere it runs one masked vector at a time.
 * At width 1 there is neither, and the region itself is called.
 */
typedef struct region_plan {
    tile size;
    const shapes *full;   /* NULL if the code is too large to have twice. */
    const shapes *masked; /* NULL if full tiles always serve. */
    uint32_t band;        /* Rows to finish for one column of tiles before the next, so that they share the cache. */
} region_plan;

typedef struct plan {
    uint32_t axes[3]; /* Lanes, rows, and the remaining axis. */
    uint32_t lanes;
    region_plan *regions;
} plan;

/* NULL if the kernel can be vectorized, otherwise why it cannot. */
const char *find_obstacle(unit *u, const kernel *k);
/* NULL, or why it is faster not to. The first needs the kernel's vector types, and the second flatten_addresses. */
const char *find_early_drawback(unit *u, const kernel *k);
const char *find_late_drawback(unit *u, const kernel *k);
/* Whether a tile with these shapes could lose to work-items in turn, given the wrong data or processor. */
bool is_doubtful(unit *u, const shapes *s);
/* For a kernel with a late drawback. */
bool can_sift_items(unit *u, const kernel *k);
void sift_items(unit *u, kernel *k);
/* The shapes of one masked vector. */
const shapes *analyze_along_axis(unit *u, const flow *f, uint32_t axis);
/* The same along the first axis, away from any edge. */
const shapes *analyze_usual_tile(unit *u, const flow *f);
/* Whether the program is short enough to spend compile time on. */
bool is_small(const unit *u);
plan plan_scalar(unit *u, const kernel *k);
plan plan_vectors(unit *u, const kernel *k);
/* A guess at how often a node runs in one call. */
double expected_runs(const flow *f, uint32_t node);
/* The estimated time of one tile, in vector instructions. */
double estimate_cost(unit *u, const shapes *s, tile size);

void build_entry(unit *u, const kernel *k, const plan *p);

#endif
