/* widen.h: write a function anew, so that one call does the work of a whole tile of work-items. */
#ifndef KRT_CODEGEN_WIDEN_H
#define KRT_CODEGEN_WIDEN_H

#include "shapes.h"

#define MAX_LANES 64u

/* `rows` rows, each of `parts` vectors of `lanes` work-items. Several vectors hide latency; rows share loads. */
typedef struct tile {
    uint32_t lanes;
    uint32_t parts;
    uint32_t rows;
} tile;

/*
 * `masked` is for tiles of one vector: the first parameter then says which lanes exist, and at least one must.
 * An affine parameter becomes its first lane's value, once for each row if the rows differ. Any other becomes a vector
 * for each component, as does a result. A function with no result returns false, having done nothing, if what its
 * shapes assumed does not hold for this tile.
 */
LLVMValueRef widen_function(unit *u, const shapes *s, tile size, bool masked);

/* Whether whole vectors can be loaded or stored and shuffled into place, when lanes are `stride` bytes apart. */
bool is_regular_access(const unit *u, LLVMValueRef access, int64_t stride);

/* Whether the rows of a tile lie side by side in memory, so that each lane can move all of them at once. */
bool runs_down_columns(const unit *u, const shapes *s, LLVMValueRef access, tile size);
bool has_columns(const unit *u, const shapes *s, tile size);

/* A load or store that moves `step` bytes along an array in each turn of a loop. */
typedef struct walk {
    LLVMValueRef array; /* NULL if it is no walk. */
    int32_t step;
    LLVMValueRef slider; /* If a clamp can stop it: the uniform term of the index, which is all that moves. */
    uint32_t loop;
    uint32_t scope; /* The outermost loop that repeats the same walk. */
} walk;

walk find_walk(unit *u, const shapes *s, LLVMValueRef access, uint32_t lanes);

#define MAX_COMPONENTS 16u

typedef enum permute_kind {
    PERMUTE_NONE,
    PERMUTE_PARTNER,
    PERMUTE_TABLE,
    PERMUTE_NEARBY,
} permute_kind;

/* Whether it loads a byte from a table of at most 256, which takes a vector of as many lanes as bytes. */
bool is_byte_table(unit *u, const shapes *s, LLVMValueRef load);
permute_kind find_permute(unit *u, const shapes *s, LLVMValueRef access, uint32_t lanes);

#endif
