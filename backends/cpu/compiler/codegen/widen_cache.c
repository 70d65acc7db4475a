/* widen_cache.c: help the cache where the processor cannot guess what comes next. */
#include "addresses.h"
#include "widener.h"

#define MAX_PREFETCHED_BYTES 1024u
/* A loop that steps by a group's width covers memory without gaps. */
#define MAX_NEAR_STEP 2048
#define MAX_NEAR_DEPTH 4u
#define PREFETCHED_ROWS 2u
#define MAX_LOOK_UP_DEPTH 5u
#define MAX_RECORD_BYTES 256
#define TURNS_AHEAD 12
#define SHORT_LOOP_TURNS 40
#define NEXT_TILE_BYTES 256u
#define LATER_TILE_BYTES 2048u
#define GROUPS_AHEAD UINT64_C(2)
/* What malloc gives. The processor joins the pieces of a line before it writes them. */
#define STREAM_ALIGNMENT 16u

static void prefetch_lines(unit *u, LLVMValueRef address, int64_t ahead, uint32_t bytes)
{
    for (uint32_t offset = 0; offset < bytes; offset += LINE_BYTES)
        build_prefetch(u, build_byte_offset(u, address, integer(u->i64, ahead + offset)));
}

void prefetch_later_tile(unit *u, LLVMValueRef address, uint32_t row_bytes)
{
    prefetch_lines(u, address, LATER_TILE_BYTES, row_bytes);
}

/* A loop such as for (i = id; i < n; i += size) lands in a new page at every turn. */
static void prefetch_far_turn(const widener *w, LLVMValueRef address, uint32_t loop, uint32_t row_bytes)
{
    unit *u = w->u;
    LLVMValueRef previous = new_variable(u, LLVMTypeOf(address));
    assign_at_loop_entry(w, loop, previous, LLVMConstNull(LLVMTypeOf(address)));
    /* While the loop may be a short one, all that the next tile will read fits in the cache. */
    LLVMValueRef ahead = new_variable(u, u->i64);
    assign_at_loop_entry(w, loop, ahead, integer(u->i64, row_bytes > NEXT_TILE_BYTES ? row_bytes : NEXT_TILE_BYTES));
    /* The low byte gives another chance to an access that some turns skip. */
    LLVMValueRef turn = LLVMBuildTrunc(u->builder, load_variable(u, w->loops[loop].turn), u->i8, "");
    conditional usual =
        begin_if(u, LLVMBuildICmp(u->builder, LLVMIntNE, turn, integer(u->i8, SHORT_LOOP_TURNS), ""), true);
    begin_else(u, &usual);
    LLVMValueRef step = LLVMBuildPtrDiff2(u->builder, u->i8, address, load_variable(u, previous), "");
    LLVMBuildStore(u->builder, LLVMBuildMul(u->builder, step, integer(u->i64, TURNS_AHEAD), ""), ahead);
    end_if(u, &usual);
    LLVMBuildStore(u->builder, address, previous);
    prefetch_lines(u, build_byte_offset(u, address, load_variable(u, ahead)), 0, row_bytes);
}

/* A window that slides a few bytes at each turn, as a filter's does, needs its prefetch only once. */
static void prefetch_in_first_turn(const widener *w, LLVMValueRef old_address, uint32_t loop, uint32_t row_bytes)
{
    unit *u = w->u;
    conditional first = begin_if(u, LLVMBuildIsNull(u->builder, load_variable(u, w->loops[loop].turn), ""), false);
    for (uint32_t row = 0; row < rows_of(w, shape_of(w->s, old_address)); row++)
        prefetch_lines(u, scalar_of(w, old_address, row), 2 * NEXT_TILE_BYTES, row_bytes);
    end_if(u, &first);
}

static bool slides(const widener *w, LLVMValueRef address, uint32_t loop, advance moves)
{
    if (moves.kind == ADVANCE_FIXED)
        return magnitude(moves.step) < LINE_BYTES;
    /* A clamp hides the step. */
    if (moves.kind != ADVANCE_UNKNOWN)
        return false;
    moves = unclamped_advance(w->u, w->s->flow, address, loop);
    return shape_of(w->s, address).kind == SHAPE_LIKELY ||
           (moves.kind == ADVANCE_FIXED && magnitude(moves.step) < LINE_BYTES);
}

static void prefetch_in_loop(const widener *w, LLVMValueRef access, uint32_t row, uint32_t row_bytes)
{
    const uint32_t loop = loop_around(w->s->flow, access);
    const advance moves = advance_per_turn(w->u, w->s->flow, address_of(access), loop);
    LLVMValueRef address = scalar_of(w, address_of(access), row);
    if (slides(w, address_of(access), loop, moves)) {
        if ((row == 0 || row == EVERY_ROW) && w->s->flow->nodes[loop].depth > 1 &&
            (!w->masks || row_bytes > LINE_BYTES))
            prefetch_in_first_turn(w, address_of(access), loop, row_bytes);
    } else if (w->size.rows > 1 || moves.kind == ADVANCE_UNKNOWN || (moves.kind == ADVANCE_FIXED && moves.step < 0)) {
        return;
    } else if (moves.kind == ADVANCE_FIXED && moves.step <= MAX_NEAR_STEP) {
        prefetch_lines(w->u, address, LATER_TILE_BYTES + 2 * moves.step, row_bytes);
    } else {
        prefetch_far_turn(w, address, loop, row_bytes);
    }
}

/* Without a small offset, a clamp or a reflection. */
static LLVMValueRef roughly(const shapes *s, LLVMValueRef value)
{
    int64_t offset = 0;
    if ((is_addition(value) || (opcode_of(value) == LLVMGetElementPtr && operand_count(value) == 2)) &&
        constant_value(LLVMGetOperand(value, 1), &offset) && magnitude(offset) < LINE_BYTES)
        return roughly(s, LLVMGetOperand(value, 0));
    if (is_min_or_max(value) && shape_of(s, value).stride)
        return roughly(s, moving_operand(s, value));
    if (is_min_or_max(value) && shape_of(s, value).by_place)
        return roughly(s, LLVMGetOperand(value, !shape_of(s, LLVMGetOperand(value, 0)).by_place));
    if (calls(value, "llvm.abs."))
        return roughly(s, LLVMGetOperand(value, 0));
    if (opcode_of(value) == LLVMSelect && shape_of(s, value).stride > 0)
        return roughly(s, LLVMGetOperand(value, shape_of(s, LLVMGetOperand(value, 1)).stride > 0 ? 1 : 2));
    return value;
}

typedef enum nearness {
    APART,
    ROWS_APART,
    SAME_ROW
} nearness;

static nearness find_nearness(const shapes *s, LLVMValueRef a, LLVMValueRef b, uint32_t depth)
{
    a = roughly(s, a);
    b = roughly(s, b);
    if (a == b)
        return SAME_ROW;
    if (depth == MAX_NEAR_DEPTH || opcode_of(a) != opcode_of(b) ||
        !(LLVMIsABinaryOperator(a) || LLVMIsAGetElementPtrInst(a)) || operand_count(a) != 2 || operand_count(b) != 2 ||
        !(shape_of(s, a).stride || shape_of(s, a).by_place))
        return APART;
    nearness least = shape_of(s, a).stride ? SAME_ROW : ROWS_APART;
    for (uint32_t i = 0; i < 2 && least != APART; i++) {
        const nearness own = find_nearness(s, LLVMGetOperand(a, i), LLVMGetOperand(b, i), depth + 1);
        least = own < least ? own : least;
    }
    return least;
}

/* a[i + 1] comes with a[i]. Of a tall stencil's rows, all but the one at either end were read a moment ago. */
static bool comes_with_others(const shapes *s, LLVMValueRef access)
{
    const flow *f = s->flow;
    const uint32_t own = value_index(f, access);
    uint32_t rows_before = 0;
    for (uint32_t i = f->nodes[0].first_value; i < (rows_before < PREFETCHED_ROWS ? own : f->value_count); i++) {
        LLVMValueRef other = f->values[i];
        if (i == own || !address_of(other) || loop_around(f, other) != loop_around(f, access))
            continue;
        const nearness found = find_nearness(s, address_of(access), address_of(other), 0);
        if (found == (i < own ? SAME_ROW : ROWS_APART))
            return true;
        rows_before += found == ROWS_APART;
    }
    return false;
}

/* As a row that is picked by an index from another array is. The next tile's is then somewhere else. */
static bool is_looked_up(const shapes *s, LLVMValueRef value, uint32_t depth)
{
    if (!LLVMIsAInstruction(value))
        return false;
    if (LLVMIsALoadInst(value))
        return shape_of(s, value).by_place;
    for (uint32_t i = 0;
         depth < MAX_LOOK_UP_DEPTH && !LLVMIsAPHINode(value) && is_pure(value) && i < operand_count(value); i++)
        if (is_looked_up(s, LLVMGetOperand(value, i), depth + 1))
            return true;
    return false;
}

/* The processor's own prefetcher falls behind when a tile has much else to do, and AMD's ignores masked loads. */
void prefetch_ahead(const widener *w, LLVMValueRef access, uint32_t row, uint32_t row_bytes)
{
    unit *u = w->u;
    if (space_of(address_of(access)) != SPACE_GLOBAL || row_bytes > MAX_PREFETCHED_BYTES || u->wants_short_code ||
        comes_with_others(w->s, access))
        return;
    const bool may_stream = LLVMIsAStoreInst(access) && (u->variant.facts & KRT_CPU_EXCEEDS_CACHE);
    if (loop_around(w->s->flow, access) != NO_NODE)
        prefetch_in_loop(w, access, row, row_bytes);
    else if (u->variant.local[1] < 2 && !may_stream && !is_looked_up(w->s, address_of(access), 0))
        prefetch_lines(u, scalar_of(w, address_of(access), row), w->transposes ? 2 * row_bytes : LATER_TILE_BYTES,
                       row_bytes);
}

/* Records are read a lane at a time, and the next tile's follow right after these. */
void prefetch_next_records(const widener *w, LLVMValueRef load, uint32_t row)
{
    LLVMValueRef address = address_of(load);
    const shape found = shape_of(w->s, address);
    if (found.kind != SHAPE_AFFINE || found.stride <= 0 || found.stride > MAX_RECORD_BYTES ||
        space_of(address) != SPACE_GLOBAL || w->u->wants_short_code || loop_around(w->s->flow, load) != NO_NODE ||
        comes_with_others(w->s, load))
        return;
    const int64_t tile_bytes = found.stride * w->s->span, step = found.stride > LINE_BYTES ? found.stride : LINE_BYTES;
    const int64_t ahead = tile_bytes * (LATER_TILE_BYTES / tile_bytes + 1);
    for (int64_t offset = 0; offset < tile_bytes; offset += step)
        prefetch_lines(w->u, scalar_of(w, address, row), ahead + offset, 1);
}

/* By way of the index, since a vector of whole addresses would double the size of a gather that shares it. */
static LLVMValueRef first_address(const widener *w, LLVMValueRef address, uint32_t row)
{
    if (!has_uniform_base(w->s, address))
        return extract_component(w->u, vector_of(w, address, row, 0, 0), 0);
    LLVMValueRef index = extract_component(w->u, vector_of(w, LLVMGetOperand(address, 1), row, 0, 0), 0);
    return address_at(w, address, row, index);
}

/* A group of several rows reads a short piece of each, and the groups after it go on where it stopped. */
void prefetch_later_group(const widener *w, LLVMValueRef access, uint32_t row)
{
    unit *u = w->u;
    LLVMValueRef address = address_of(access);
    const shape found = shape_of(w->s, address);
    if (u->variant.local[1] < 2 || space_of(address) != SPACE_GLOBAL || !w->s->bounded_parameters ||
        (loop_around(w->s->flow, access) != NO_NODE && !w->s->nodes[loop_around(w->s->flow, access)].divergent_loop))
        return;
    LLVMValueRef first = found.kind == SHAPE_VARYING ? first_address(w, address, row) : scalar_of(w, address, row);
    const uint64_t distance = GROUPS_AHEAD * u->variant.local[0] * size_of(u, accessed_type(access));
    build_prefetch(u, build_byte_offset(u, LLVMBuildFreeze(u->builder, first, ""),
                                        integer(u->i64, (int64_t)round_up(distance, LINE_BYTES))));
}

static bool is_only_stored_to(LLVMValueRef address)
{
    FOR_EACH_USE (use, address) {
        LLVMValueRef user = LLVMGetUser(use);
        if (opcode_of(user) == LLVMGetElementPtr ? !is_only_stored_to(user) : !LLVMIsAStoreInst(user))
            return false;
    }
    return true;
}

/* An output that will not stay in the cache need not be read into it first. Loops and short rows would leave gaps. */
static bool is_worth_streaming(const widener *w, LLVMValueRef store, uint64_t bytes)
{
    const uint32_t needed = KRT_CPU_EXCEEDS_CACHE | KRT_CPU_DISJOINT;
    if ((w->u->variant.facts & needed) != needed || !w->u->target.has_streaming_stores || bytes % STREAM_ALIGNMENT ||
        bytes * w->size.parts < LINE_BYTES || w->size.rows > 2 || loop_around(w->s->flow, store) != NO_NODE)
        return false;
    LLVMValueRef array = array_argument_of(w->u, w->s, address_of(store));
    return array && is_only_stored_to(array);
}

void store_whole_vector(const widener *w, LLVMValueRef store, LLVMValueRef data, LLVMValueRef address)
{
    unit *u = w->u;
    const uint64_t bytes = size_of(u, element_type(LLVMTypeOf(data))) * component_count(LLVMTypeOf(data));
    if (!is_worth_streaming(w, store, bytes)) {
        build_store(u, data, address, 1);
        return;
    }
    /* Between the rows of an image, a line that is left half written would be flushed so. */
    const uint32_t alignment =
        u->variant.long_axes == 1 || bytes % u->target.vector_bytes ? STREAM_ALIGNMENT : u->target.vector_bytes;
    LLVMValueRef skew = LLVMBuildAnd(u->builder, LLVMBuildPtrToInt(u->builder, address, u->i64, ""),
                                     integer(u->i64, alignment - 1), "");
    conditional aligned = begin_if(u, LLVMBuildIsNull(u->builder, skew, ""), true);
    LLVMMetadataRef one = LLVMValueAsMetadata(integer(u->i32, 1));
    set_metadata(u, build_store(u, data, address, alignment), "nontemporal", &one, 1);
    begin_else(u, &aligned);
    /* Volatile, or LLVM would merge the two stores into a plain one. */
    LLVMSetVolatile(build_store(u, data, address, 1), true);
    end_if(u, &aligned);
    u->streams = true;
}
