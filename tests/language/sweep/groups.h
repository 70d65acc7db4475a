/* groups.h: every built-in that computes a value, as calls on operands a, b and c of some type and width. */
#ifndef KRT_TEST_GROUPS_H
#define KRT_TEST_GROUPS_H

#include <stddef.h>

typedef struct group {
    const char *name;
    const char *types; /* Separated by spaces, as are the widths. */
    const char *widths;
    const char *calls; /* Separated by semicolons. They may use the macros of sweep_prelude. */
    bool exact;        /* Every correct implementation gives the same bits. */
    bool by_component; /* A vector gives what its components give as scalars. */
} group;

extern const char sweep_prelude[];
extern const group groups[];
extern const size_t group_count;

#endif
