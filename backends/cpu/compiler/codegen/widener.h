/* widener.h: what the widen_*.c files share. */
#ifndef KRT_CODEGEN_WIDENER_H
#define KRT_CODEGEN_WIDENER_H

#include "components.h"
#include "widen.h"

typedef struct wide_value {
    LLVMValueRef *scalars; /* By row: the first lane. For affine and likely values. */
    LLVMValueRef *holds;   /* By row: whether a likely value is affine. */
    LLVMValueRef *vectors; /* By row, part and component. For likely and varying values. */
    LLVMValueRef *packed;  /* By row and part: a loaded vector as memory has it, or NULL. */
    LLVMValueRef end;      /* The last instruction made for it, or NULL. */
    LLVMValueRef *edges;   /* For a phi, by incoming edge: an instruction that assigns it with no mask, or NULL. */
} wide_value;

typedef struct loop_state {
    LLVMValueRef turn;       /* A variable that counts from 0. */
    LLVMValueRef entry;      /* An instruction that runs each time before the loop starts. */
    LLVMValueRef may_repeat; /* A test that the masks leave out, or NULL. */
    pointer_list at_exit;    /* Calls to repeat in the node that follows the loop. */
} loop_state;

typedef struct widener {
    unit *u;
    const shapes *s;
    const shapes *short_rows; /* From analyze_short_rows. */
    tile size;
    bool transposes; /* It then goes down a band of rows before it moves along. */
    wide_value *values;
    loop_state *loops;         /* By header. */
    const LLVMValueRef *masks; /* By row and part, for the current node. NULL if every work-item is there. */
} widener;

/* Stands for all rows at once, for work that they share. */
#define EVERY_ROW UINT32_MAX

/* widen_values.c */
uint32_t rows_of(const widener *w, shape s);
wide_value *wide_of(const widener *w, LLVMValueRef value);
LLVMTypeRef vector_type(const widener *w, LLVMTypeRef type, uint32_t component);
LLVMValueRef scalar_of(const widener *w, LLVMValueRef value, uint32_t row);
/* Whether an affine or likely value is affine. */
LLVMValueRef stride_holds(const widener *w, LLVMValueRef value, uint32_t row);
/* An affine value, `lanes` work-items along from the first. */
LLVMValueRef scalar_at(const widener *w, LLVMValueRef value, uint32_t row, LLVMValueRef lanes);
LLVMValueRef vector_of(const widener *w, LLVMValueRef value, uint32_t row, uint32_t part, uint32_t component);
/* Where the components of an instruction's result go. */
LLVMValueRef *results_of(const widener *w, LLVMValueRef instruction, uint32_t row, uint32_t part);
/* NULL if every lane is on. */
LLVMValueRef mask_of(const widener *w, uint32_t row, uint32_t part);
/* The same, with all lanes on in place of NULL. */
LLVMValueRef lanes_that_are_on(const widener *w, uint32_t row, uint32_t part);
LLVMValueRef mask_bits(const widener *w, LLVMValueRef mask);
LLVMValueRef any_lane(const widener *w, const LLVMValueRef *masks, uint32_t count);
LLVMValueRef has_all_lanes(const widener *w, LLVMValueRef mask);
/* NULL if the row is known to have a work-item. */
LLVMValueRef any_lane_in_row(const widener *w, uint32_t row);
LLVMValueRef all_lanes_on(const widener *w);
void assign_at_loop_entry(const widener *w, uint32_t header, LLVMValueRef variable, LLVMValueRef constant);
/* The size of an array that array_argument_of found. */
LLVMValueRef array_bytes(const widener *w, LLVMValueRef array);
/* Whether so many bytes from `address` on are all in such an array. */
LLVMValueRef lies_within_array(const widener *w, LLVMValueRef array, uint32_t row, LLVMValueRef address, int64_t bytes);

/*
 * Computes a likely value's vectors again, for a path that is seldom taken. If all such paths do, the usual one needs
 * none. Pass the result to restore_vectors where the path ends.
 */
pointer_list recompute_vectors(const widener *w, LLVMValueRef value, uint32_t row);
void restore_vectors(const pointer_list *hidden);

/* widen_affine.c */
void widen_affine(widener *w, LLVMValueRef instruction);
/* `speculative`: the work-item might not have run this instruction. */
LLVMValueRef compute_lane(const widener *w, LLVMValueRef instruction, uint32_t row, uint32_t lane, bool speculative);
/* Whether the instruction's result is affine, given the first lane's. */
LLVMValueRef test_stride(const widener *w, LLVMValueRef instruction, uint32_t row, LLVMValueRef first);
LLVMValueRef both(const widener *w, LLVMValueRef a, LLVMValueRef b);
/* widen_assumptions.c: computes what the shapes assumed, and tells whether it all holds. */
LLVMValueRef test_assumptions(widener *w);

/* One vector's worth of one instruction. */
typedef struct piece {
    const widener *w;
    LLVMValueRef instruction;
    uint32_t row, part;
} piece;

static inline LLVMValueRef operand(const piece *p, uint32_t index, uint32_t component)
{
    return vector_of(p->w, LLVMGetOperand(p->instruction, index), p->row, p->part, component);
}

/* widen_integers.c */
LLVMValueRef widen_division(const piece *p, uint32_t component);
/* Whether a truncation takes the upper half of a 32-bit product, as mul_hi does. */
bool is_high_product(const piece *p);
LLVMValueRef widen_high_product(const piece *p);
/* widen_arithmetic.c: false if there is no vector form. */
bool widen_arithmetic(const widener *w, LLVMValueRef instruction, uint32_t row, uint32_t part);
#define MAX_ELEMENTWISE_OPERANDS 3u
/* How many of its first operands build_elementwise takes, or 0 if it cannot build that instruction. */
uint32_t elementwise_operands(LLVMValueRef instruction);
/* The same operation on vectors of any one length. */
LLVMValueRef build_elementwise(unit *u, LLVMValueRef instruction, const LLVMValueRef *operands);
/* widen_packed.c */
void note_packed_load(const widener *w, LLVMValueRef load, uint32_t row, uint32_t part, LLVMValueRef loaded);
/* What every lane stores, end to end; or NULL if that takes shuffles. */
LLVMValueRef compute_packed(const widener *w, LLVMValueRef store, uint32_t row, uint32_t part);
/* widen_calls.c */
void widen_call(const widener *w, LLVMValueRef call, uint32_t row, uint32_t part);
/* widen_lanes.c: runs the instruction for each lane in turn. */
void run_per_lane(const widener *w, LLVMValueRef instruction, uint32_t row, uint32_t part);
/* The same for an instruction that is worth unrolling that loop for. */
void run_briefly_per_lane(const widener *w, LLVMValueRef instruction, uint32_t row, uint32_t part);
/* For an instruction whose result is not used. */
void run_unrolled_if_full(const widener *w, LLVMValueRef instruction, uint32_t row, uint32_t part);
/* Puts a vector on the stack, to be read a lane at a time. */
LLVMValueRef spill_vector(const widener *w, LLVMValueRef vector);
LLVMValueRef read_spilled(unit *u, LLVMValueRef spill, LLVMValueRef lane);

/* Each of these does a row. */
/* widen_memory.c */
void widen_access(const widener *w, LLVMValueRef access, uint32_t row);
/* Every lane gets what is at the address. */
void load_for_one_part(const piece *p, LLVMValueRef address);
/* One vector, from `start` on. With a mask, the target must have them for its elements. */
void access_rising_lanes(const piece *p, LLVMValueRef start, int64_t stride, LLVMValueRef mask);
/* widen_permutes.c: false if it does not apply. */
bool widen_permute(const widener *w, LLVMValueRef access, uint32_t row);
/* widen_constants.c: the same. */
bool widen_constant_load(const widener *w, LLVMValueRef load, uint32_t row);
/* widen_wraps.c: for an address that was likely to be affine, and is not. */
void widen_unlikely_access(const widener *w, LLVMValueRef access, uint32_t row);
/* The same for a varying address with too many breaks to be likely, but one at most in a vector. False for others. */
bool widen_short_rows(const widener *w, LLVMValueRef access, uint32_t row);
const shapes *analyze_short_rows(unit *u, const shapes *s, uint32_t lanes);
/* Whether the value is only likely to be affine, on account of an instruction that `is_cause` accepts. */
bool is_likely_because(const shapes *s, LLVMValueRef value, bool (*is_cause)(LLVMValueRef));
/* widen_clamps.c: one vector of such an access. */
bool may_be_clamped(const widener *w, LLVMValueRef access);
void load_clamped(const piece *p);
/* widen_gaps.c: such an access, or a varying one. False if it does not apply. */
bool widen_around_gaps(const widener *w, LLVMValueRef access, uint32_t row);
/* widen_cache.c */
void prefetch_ahead(const widener *w, LLVMValueRef access, uint32_t row, uint32_t row_bytes);
void prefetch_later_tile(unit *u, LLVMValueRef address, uint32_t row_bytes);
void prefetch_next_records(const widener *w, LLVMValueRef load, uint32_t row);
void prefetch_later_group(const widener *w, LLVMValueRef access, uint32_t row);
void store_whole_vector(const widener *w, LLVMValueRef store, LLVMValueRef data, LLVMValueRef address);
/* widen_columns.c: this one does all rows. */
void widen_columns(const widener *w, LLVMValueRef access);
/* widen_walks.c */
void widen_walk(const widener *w, LLVMValueRef access, uint32_t row, const walk *along);
/* widen_atomics.c */
void widen_atomic(const widener *w, LLVMValueRef atomic, uint32_t row);
/* widen_gather.c: `rare` asks for short code instead of fast code. */
void widen_irregular_access(const widener *w, LLVMValueRef access, uint32_t row, bool rare);
void widen_irregular_part(const widener *w, LLVMValueRef access, uint32_t row, uint32_t part, bool rare);
/* A lane that is off gets one that may be read. */
void find_lane_addresses(const widener *w, LLVMValueRef address, uint32_t row, uint32_t part, LLVMValueRef *lanes);
/* `all` has `count` elements for each lane, which go to its address. */
void store_each_share(const widener *w, LLVMValueRef all, uint32_t count, const LLVMValueRef *lanes);
/* What a uniform address plus one index would be with this index. */
LLVMValueRef address_at(const widener *w, LLVMValueRef address, uint32_t row, LLVMValueRef index);
/* Whether it is a uniform address plus one index. */
bool has_uniform_base(const shapes *s, LLVMValueRef address);

/* interleave.c: `packed` has `spread` elements for each lane, though the last lane's may end with its components. */
LLVMValueRef pick_component(unit *u, LLVMValueRef packed, uint32_t lanes, uint32_t spread, uint32_t component);
/* The same for four components that lie in memory, whose loads can do the slowest shuffles. False if they cannot. */
bool load_quads(unit *u, LLVMTypeRef element, LLVMValueRef address, uint32_t lanes, LLVMValueRef components[4]);
/* Keeps LLVM from merging shuffles into more than it took apart. It costs nothing. */
LLVMValueRef as_one_step(unit *u, LLVMValueRef vector);
/* Overwrites `vectors`. */
LLVMValueRef pack_components(unit *u, LLVMValueRef *vectors, uint32_t count, uint32_t spread);

/* transpose.c: these move STRETCH_BYTES for each lane. */
#define STRETCH_BYTES 64u
LLVMValueRef read_rows_function(unit *u, uint32_t word_bytes);
LLVMValueRef write_rows_function(unit *u, uint32_t word_bytes, bool backward);

/* Joins the results of two ways to compute some parts of a row. Call each where its namesake in ir.h would be. */
typedef struct result_merge {
    conditional branch;
    LLVMValueRef *results;
    LLVMValueRef *from_then;
    uint32_t count;
} result_merge;
result_merge begin_either(const widener *w, LLVMValueRef likely, LLVMValueRef instruction, uint32_t row, uint32_t part,
                          uint32_t part_count);
void begin_other(const widener *w, result_merge *either);
void end_either(const widener *w, result_merge *either);

#endif
