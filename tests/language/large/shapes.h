/* shapes.h: the ways in which real kernels get large. Each writes a kernel `large(in, out)` over ITEMS work-items. */
#ifndef KRT_TEST_SHAPES_H
#define KRT_TEST_SHAPES_H

#include "support/text.h"

enum {
    ITEMS = 320,
    GROUP_ITEMS = 64
};

typedef struct large_shape {
    const char *name;
    unsigned size; /* At a scale of 100%. */
    void (*write)(krt_text *source, unsigned size);
} large_shape;

extern const large_shape large_shapes[];
extern const size_t large_shape_count;

#endif
