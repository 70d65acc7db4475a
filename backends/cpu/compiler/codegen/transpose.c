/*
 * transpose.c: the function that reads a stretch of memory for each lane, and stores the words lane beside lane.
 *
 *     void transpose(ptr *addresses, i32 lanes, ptr array, i64 array_bytes, ptr to)
 *
 * Word k of lane i goes to index k * lanes + i. An address may be anything: what lies outside the array is not read.
 */
#include "widener.h"

#include <stdio.h>

enum {
    ADDRESSES,
    LANES,
    ARRAY,
    ARRAY_BYTES,
    TO,
    PARAMETER_COUNT
};

/* Lanes walk through memory faster than the processor's prefetcher learns so many streams. */
#define PREFETCH_BYTES 256
#define MAX_PREFETCHED_TILE_BYTES 65536

typedef struct transposer {
    unit *u;
    LLVMValueRef function;
    LLVMTypeRef word;
    uint32_t word_bytes;
    uint32_t side; /* Words in a vector. */
} transposer;

static LLVMValueRef parameter(const transposer *t, uint32_t index)
{
    return LLVMGetParam(t->function, index);
}

static LLVMValueRef element_at(const transposer *t, LLVMTypeRef type, LLVMValueRef base, LLVMValueRef index)
{
    return LLVMBuildGEP2(t->u->builder, type, base, &index, 1, "");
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
    outside = LLVMBuildBitCast(b, outside, LLVMIntTypeInContext(u->context, t->side), "");
    conditional inside = begin_if(u, LLVMBuildIsNull(b, outside, ""), true);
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
        LLVMValueRef at = integer(u->i64, offset + i / half * half * t->word_bytes);
        for (uint32_t j = 0; j < 2; j++)
            halves[j] =
                build_load(u, LLVMVectorType(t->word, half), build_byte_offset(u, sources[i % half + j * half], at), 1);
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

/* Short rows end too soon to prefetch along them. They lie end to end, so the next tile's are as far on as these reach.
 */
static LLVMValueRef prefetch_distance(const transposer *t, LLVMValueRef lanes)
{
    unit *u = t->u;
    LLVMValueRef which[] = {integer(u->i64, 0), integer(u->i64, 1),
                            LLVMBuildSub(u->builder, lanes, integer(u->i64, 1), "")};
    for (uint32_t i = 0; i < COUNT_OF(which); i++)
        which[i] = build_load(u, u->i64, element_at(t, u->pointer, parameter(t, ADDRESSES), which[i]), 8);
    LLVMValueRef reach = LLVMBuildAdd(u->builder, LLVMBuildSub(u->builder, which[1], which[0], ""),
                                      LLVMBuildSub(u->builder, which[2], which[0], ""), "");
    LLVMValueRef is_short =
        LLVMBuildICmp(u->builder, LLVMIntULE, reach, integer(u->i64, MAX_PREFETCHED_TILE_BYTES), "");
    return LLVMBuildSelect(u->builder, is_short, reach, integer(u->i64, PREFETCH_BYTES), "");
}

static void build_body(const transposer *t)
{
    unit *u = t->u;
    position_at_start(u, t->function);
    LLVMValueRef lanes = LLVMBuildZExt(u->builder, parameter(t, LANES), u->i64, "");
    LLVMValueRef ahead = prefetch_distance(t, lanes);
    const counted_loop first = begin_loop(u, integer(u->i64, 0), lanes, t->side);
    LLVMValueRef addresses = element_at(t, u->pointer, parameter(t, ADDRESSES), first.index);
    keep_inside(t, addresses);

    LLVMValueRef sources[MAX_LANES] = {0};
    for (uint32_t i = 0; i < t->side; i++) {
        sources[i] = build_load(u, u->pointer, element_at(t, u->pointer, addresses, integer(u->i64, i)), 8);
        LLVMSetVolatile(sources[i], true);
        build_prefetch(u, build_byte_offset(u, sources[i], ahead));
    }
    LLVMValueRef to = element_at(t, t->word, parameter(t, TO), first.index);
    for (uint32_t offset = 0; offset < STRETCH_BYTES; offset += u->target.vector_bytes) {
        LLVMValueRef rows[MAX_LANES] = {0};
        transpose_square(t, sources, offset, rows);
        for (uint32_t i = 0; i < t->side; i++, to = element_at(t, t->word, to, lanes))
            build_store(u, rows[i], to, 1);
    }
    end_loop(u, &first);
    LLVMBuildRetVoid(u->builder);
}

LLVMValueRef transpose_function(unit *u, uint32_t word_bytes)
{
    char name[32];
    (void)snprintf(name, sizeof name, "krt.transpose.%u", word_bytes);
    LLVMValueRef function = LLVMGetNamedFunction(u->module, name);
    if (function)
        return function;
    LLVMTypeRef parameters[PARAMETER_COUNT] = {u->pointer, u->i32, u->pointer, u->i64, u->pointer};
    function = new_function(u, name, LLVMFunctionType(u->nothing, parameters, PARAMETER_COUNT, false));
    add_attribute(u, function, ON_FUNCTION, "noinline", 0);
    LLVMBasicBlockRef resume = LLVMGetInsertBlock(u->builder);
    build_body(&(transposer){u, function, LLVMIntTypeInContext(u->context, 8 * word_bytes), word_bytes,
                             u->target.vector_bytes / word_bytes});
    LLVMPositionBuilderAtEnd(u->builder, resume);
    return function;
}
