/*
 * transpose.c: the functions that move a stretch of memory for each lane to or from a buffer, where word k of lane i
 * has the index k * lanes + i. `walked` is how far along their rows the lanes are, and only steers prefetching.
 *
 *     void read_rows(ptr *addresses, i32 lanes, i64 *walked, ptr array, i64 array_bytes, ptr buffer)
 *         An address may be anything: what lies outside the array is not read.
 *     void write_rows(ptr *addresses, i32 lanes, i64 *walked, i32 *byte_counts, ptr buffer)
 *         Clears the counts, and moves the addresses on to the next stretch. Backward, a count is of the last bytes.
 */
#include "widener.h"

#include <stdio.h>

enum {
    ADDRESSES,
    LANES,
    WALKED,
    ARRAY,
    ARRAY_BYTES,
    READ_BUFFER,
};

enum {
    BYTE_COUNTS = WALKED + 1,
    WRITE_BUFFER,
};

/* Lanes walk through memory faster than the processor's prefetcher learns so many streams. */
#define PREFETCH_BYTES 256
#define MAX_PREFETCHED_TILE_BYTES (256 << 10)

typedef struct transposer {
    unit *u;
    LLVMValueRef function;
    LLVMTypeRef word;
    uint32_t word_bytes;
    uint32_t side; /* Words in a vector. */
    bool backward;
} transposer;

static LLVMValueRef parameter(const transposer *t, uint32_t index)
{
    return LLVMGetParam(t->function, index);
}

static LLVMValueRef element_at(const transposer *t, LLVMTypeRef type, LLVMValueRef base, LLVMValueRef index)
{
    return LLVMBuildGEP2(t->u->builder, type, base, &index, 1, "");
}

static LLVMValueRef none_set(const transposer *t, LLVMValueRef mask)
{
    LLVMValueRef bits = LLVMBuildBitCast(t->u->builder, mask, LLVMIntTypeInContext(t->u->context, t->side), "");
    return LLVMBuildIsNull(t->u->builder, bits, "");
}

static LLVMValueRef clamp(unit *u, LLVMValueRef value, LLVMValueRef low, LLVMValueRef high)
{
    value = build_binary_intrinsic(u, "llvm.smax", value, low);
    return build_binary_intrinsic(u, "llvm.smin", value, high);
}

/* Copies what each lane has inside the array to the stack, and points the lane there. */
static void use_safe_copies(const transposer *t, LLVMValueRef addresses)
{
    unit *u = t->u;
    LLVMBuilderRef b = u->builder;
    LLVMTypeRef stretch = LLVMArrayType2(u->i8, STRETCH_BYTES);
    LLVMValueRef copies = new_variable(u, LLVMArrayType2(stretch, t->side));
    LLVMValueRef zero = integer(u->i64, 0);
    LLVMValueRef array_bytes = parameter(t, ARRAY_BYTES);

    const counted_loop lane = begin_loop(u, zero, integer(u->i64, t->side), 1);
    LLVMValueRef slot = element_at(t, u->pointer, addresses, lane.index);
    LLVMValueRef copy = element_at(t, stretch, copies, lane.index);
    LLVMValueRef offset =
        LLVMBuildSub(b, build_load(u, u->i64, slot, 8), LLVMBuildPtrToInt(b, parameter(t, ARRAY), u->i64, ""), "");
    offset = clamp(u, offset, integer(u->i64, -(int64_t)STRETCH_BYTES), array_bytes);
    LLVMValueRef begin = clamp(u, offset, zero, array_bytes);
    LLVMValueRef end = clamp(u, LLVMBuildAdd(b, offset, integer(u->i64, STRETCH_BYTES), ""), zero, array_bytes);
    LLVMBuildMemCpy(b, build_byte_offset(u, copy, LLVMBuildSub(b, begin, offset, "")), 1,
                    build_byte_offset(u, parameter(t, ARRAY), begin), 1, LLVMBuildSub(b, end, begin, ""));
    build_store(u, copy, slot, 8);
    end_loop(u, &lane);
}

static void keep_inside(const transposer *t, LLVMValueRef addresses)
{
    unit *u = t->u;
    LLVMBuilderRef b = u->builder;
    LLVMValueRef offsets =
        LLVMBuildSub(b, build_load(u, LLVMVectorType(u->i64, t->side), addresses, 8),
                     build_splat(u, LLVMBuildPtrToInt(b, parameter(t, ARRAY), u->i64, ""), t->side), "");
    LLVMValueRef starts =
        build_binary_intrinsic(u, "llvm.usub.sat", parameter(t, ARRAY_BYTES), integer(u->i64, STRETCH_BYTES - 1));
    LLVMValueRef outside = LLVMBuildICmp(b, LLVMIntUGE, offsets, build_splat(u, starts, t->side), "");
    conditional inside = begin_if(u, none_set(t, outside), true);
    begin_else(u, &inside);
    use_safe_copies(t, addresses);
    end_if(u, &inside);
}

/* Swaps the blocks beside the diagonal, from the largest to the smallest. Loading halves does the largest for free. */
static void transpose_square(const transposer *t, const LLVMValueRef *sources, uint32_t offset, LLVMValueRef *rows)
{
    unit *u = t->u;
    const uint32_t half = t->side / 2;
    for (uint32_t i = 0; i < t->side; i++) {
        LLVMValueRef halves[2];
        LLVMValueRef at = integer(u->i64, offset + (i & half) * t->word_bytes);
        for (uint32_t j = 0; j < 2; j++)
            halves[j] = build_load(u, LLVMVectorType(t->word, half),
                                   build_byte_offset(u, sources[(i & (half - 1)) + j * half], at), 1);
        rows[i] = build_concatenation(u, halves, 2);
    }
    for (uint32_t block = half / 2; block; block /= 2) {
        int32_t picks[2][MAX_LANES];
        for (uint32_t i = 0; i < t->side; i++) {
            picks[0][i] = (int32_t)(i & block ? t->side + i - block : i);
            picks[1][i] = (int32_t)(i & block ? t->side + i : i + block);
        }
        for (uint32_t i = 0; i < t->side; i++) {
            if (i & block)
                continue;
            LLVMValueRef upper = rows[i];
            rows[i] = build_shuffle(u, upper, rows[i + block], picks[0], t->side);
            rows[i + block] = build_shuffle(u, upper, rows[i + block], picks[1], t->side);
        }
    }
}

typedef struct forecast {
    LLVMValueRef is_short, next_tile;
} forecast;

/* Short rows lie end to end, so the next tile's can be fetched in the order that memory likes, as this one goes along.
 */
static forecast look_ahead(const transposer *t, LLVMValueRef lanes)
{
    unit *u = t->u;
    LLVMBuilderRef b = u->builder;
    LLVMValueRef last = LLVMBuildSub(b, lanes, integer(u->i64, 1), "");
    LLVMValueRef rows[] = {integer(u->i64, 0), integer(u->i64, 1), last};
    for (uint32_t i = 0; i < COUNT_OF(rows); i++)
        rows[i] = build_load(u, u->pointer, element_at(t, u->pointer, parameter(t, ADDRESSES), rows[i]), 8);
    LLVMValueRef reach = LLVMBuildAdd(b, LLVMBuildPtrDiff2(b, u->i8, rows[1], rows[0], ""),
                                      LLVMBuildPtrDiff2(b, u->i8, rows[2], rows[0], ""), "");
    LLVMValueRef covered = LLVMBuildMul(b, build_load(u, u->i64, parameter(t, WALKED), 8), last, "");
    return (forecast){LLVMBuildICmp(b, LLVMIntULE, reach, integer(u->i64, MAX_PREFETCHED_TILE_BYTES), ""),
                      build_byte_offset(u, rows[0], LLVMBuildAdd(b, reach, covered, ""))};
}

static void find_rows(const transposer *t, LLVMValueRef first, const forecast *ahead, LLVMValueRef *rows)
{
    unit *u = t->u;
    LLVMValueRef addresses = element_at(t, u->pointer, parameter(t, ADDRESSES), first);
    LLVMValueRef lines = element_at(t, LLVMArrayType2(u->i8, STRETCH_BYTES), ahead->next_tile, first);
    for (uint32_t i = 0; i < t->side; i++) {
        rows[i] = build_load(u, u->pointer, element_at(t, u->pointer, addresses, integer(u->i64, i)), 8);
        LLVMSetVolatile(rows[i], true);
        build_prefetch(u, LLVMBuildSelect(u->builder, ahead->is_short,
                                          build_byte_offset(u, lines, integer(u->i64, (int64_t)i * STRETCH_BYTES)),
                                          build_byte_offset(u, rows[i], integer(u->i64, PREFETCH_BYTES)), ""));
    }
}

static void build_read(const transposer *t)
{
    unit *u = t->u;
    LLVMValueRef lanes = LLVMBuildZExt(u->builder, parameter(t, LANES), u->i64, "");
    const forecast ahead = look_ahead(t, lanes);
    const counted_loop first = begin_loop(u, integer(u->i64, 0), lanes, t->side);
    LLVMValueRef addresses = element_at(t, u->pointer, parameter(t, ADDRESSES), first.index);
    keep_inside(t, addresses);

    LLVMValueRef sources[MAX_LANES] = {};
    find_rows(t, first.index, &ahead, sources);
    LLVMValueRef to = element_at(t, t->word, parameter(t, READ_BUFFER), first.index);
    for (uint32_t offset = 0; offset < STRETCH_BYTES; offset += u->target.vector_bytes) {
        LLVMValueRef columns[MAX_LANES] = {};
        transpose_square(t, sources, offset, columns);
        for (uint32_t i = 0; i < t->side; i++, to = element_at(t, t->word, to, lanes))
            build_store(u, columns[i], to, 1);
    }
    end_loop(u, &first);
}

static void write_parts(const transposer *t, LLVMValueRef addresses, LLVMValueRef counts, LLVMValueRef stretches)
{
    unit *u = t->u;
    const counted_loop lane = begin_loop(u, integer(u->i64, 0), integer(u->i64, t->side), 1);
    LLVMValueRef count = build_load(u, u->i32, element_at(t, u->i32, counts, lane.index), 4);
    LLVMValueRef first =
        t->backward ? LLVMBuildSub(u->builder, integer(u->i32, STRETCH_BYTES), count, "") : integer(u->i32, 0);
    LLVMValueRef to = build_load(u, u->pointer, element_at(t, u->pointer, addresses, lane.index), 8);
    LLVMValueRef from = element_at(t, LLVMArrayType2(u->i8, STRETCH_BYTES), stretches, lane.index);
    if (u->target.min_masked_bytes == 1) {
        LLVMValueRef places = t->backward ? lane_steps(u, u->i8, STRETCH_BYTES, STRETCH_BYTES - 1, -1)
                                          : lane_steps(u, u->i8, STRETCH_BYTES, 0, 1);
        LLVMValueRef counts_everywhere = build_splat(u, LLVMBuildTrunc(u->builder, count, u->i8, ""), STRETCH_BYTES);
        build_masked_store(u, build_load(u, LLVMTypeOf(places), from, 1), to,
                           LLVMBuildICmp(u->builder, LLVMIntULT, places, counts_everywhere, ""));
    } else {
        LLVMBuildMemCpy(u->builder, build_byte_offset(u, to, first), 1, build_byte_offset(u, from, first), 1, count);
    }
    end_loop(u, &lane);
}

static void build_write(const transposer *t)
{
    unit *u = t->u;
    LLVMBuilderRef b = u->builder;
    LLVMTypeRef stretch = LLVMVectorType(u->i8, STRETCH_BYTES), count_type = LLVMVectorType(u->i32, t->side);
    LLVMValueRef stretches = new_variable(u, LLVMArrayType2(stretch, t->side));
    LLVMValueRef lanes = LLVMBuildZExt(b, parameter(t, LANES), u->i64, "");
    const forecast ahead = look_ahead(t, lanes);
    const counted_loop first = begin_loop(u, integer(u->i64, 0), lanes, t->side);
    LLVMValueRef from = element_at(t, t->word, parameter(t, WRITE_BUFFER), first.index);
    for (uint32_t offset = 0; offset < STRETCH_BYTES; offset += u->target.vector_bytes) {
        LLVMValueRef columns[MAX_LANES] = {}, rows[MAX_LANES] = {};
        for (uint32_t i = 0; i < t->side; i++, from = element_at(t, t->word, from, lanes))
            columns[i] = from;
        transpose_square(t, columns, 0, rows);
        for (uint32_t i = 0; i < t->side; i++)
            build_store(u, rows[i], build_byte_offset(u, stretches, integer(u->i64, i * STRETCH_BYTES + offset)), 1);
    }
    LLVMValueRef addresses = element_at(t, u->pointer, parameter(t, ADDRESSES), first.index);
    LLVMValueRef counts = element_at(t, u->i32, parameter(t, BYTE_COUNTS), first.index);
    LLVMValueRef partial =
        LLVMBuildICmp(b, LLVMIntNE, build_load(u, count_type, counts, 4), integer(count_type, STRETCH_BYTES), "");
    conditional full = begin_if(u, none_set(t, partial), true);
    LLVMValueRef targets[MAX_LANES] = {};
    find_rows(t, first.index, &ahead, targets);
    for (uint32_t i = 0; i < t->side; i++)
        build_store(u, build_load(u, stretch, element_at(t, stretch, stretches, integer(u->i64, i)), 1), targets[i], 1);
    begin_else(u, &full);
    write_parts(t, addresses, counts, stretches);
    end_if(u, &full);

    LLVMTypeRef numbers = LLVMVectorType(u->i64, t->side);
    build_store(u,
                LLVMBuildAdd(b, build_load(u, numbers, addresses, 8),
                             integer(numbers, t->backward ? -(int64_t)STRETCH_BYTES : STRETCH_BYTES), ""),
                addresses, 8);
    build_store(u, LLVMConstNull(count_type), counts, 4);
    end_loop(u, &first);
}

static LLVMValueRef define_once(unit *u, const char *job, uint32_t word_bytes, bool backward, LLVMTypeRef type,
                                void (*build)(const transposer *))
{
    char name[32];
    (void)snprintf(name, sizeof name, "krt.%s_rows.%u.%d", job, word_bytes, backward);
    LLVMValueRef function = LLVMGetNamedFunction(u->module, name);
    if (function)
        return function;
    function = new_function(u, name, type);
    add_attribute(u, function, ON_FUNCTION, "noinline", 0);
    LLVMBasicBlockRef resume = LLVMGetInsertBlock(u->builder);
    position_at_start(u, function);
    build(&(transposer){u, function, LLVMIntTypeInContext(u->context, 8 * word_bytes), word_bytes,
                        u->target.vector_bytes / word_bytes, backward});
    LLVMBuildRetVoid(u->builder);
    LLVMPositionBuilderAtEnd(u->builder, resume);
    return function;
}

LLVMValueRef read_rows_function(unit *u, uint32_t word_bytes)
{
    LLVMTypeRef parameters[] = {u->pointer, u->i32, u->pointer, u->pointer, u->i64, u->pointer};
    return define_once(u, "read", word_bytes, false,
                       LLVMFunctionType(u->nothing, parameters, COUNT_OF(parameters), false), build_read);
}

LLVMValueRef write_rows_function(unit *u, uint32_t word_bytes, bool backward)
{
    LLVMTypeRef parameters[] = {u->pointer, u->i32, u->pointer, u->pointer, u->pointer};
    return define_once(u, "write", word_bytes, backward,
                       LLVMFunctionType(u->nothing, parameters, COUNT_OF(parameters), false), build_write);
}
