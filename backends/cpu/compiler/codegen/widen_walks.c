/*
 * widen_walks.c: loads and stores with which each work-item walks along its own row of memory.
 *
 * The lanes are far apart, but each will soon want its neighbours. So a stretch of every row is read ahead and
 * transposed into a buffer, from which each turn of the loop takes a whole vector. If an outer loop walks the same rows
 * again, the buffer is longer and is kept. Stores fill such a buffer, which is written out when it is full.
 */
#include "addresses.h"
#include "passes.h"
#include "permutes.h"

#define KEPT_BYTES 1024u

/* Holds `filled` bytes of each row, from `first` bytes after the start of the walk. */
typedef struct row_buffer {
    LLVMValueRef words, first, filled;
    LLVMTypeRef word;
    uint32_t word_bytes, capacity;
} row_buffer;

static row_buffer new_row_buffer(const widener *w, LLVMValueRef access, const walk *along)
{
    unit *u = w->u;
    row_buffer buffer = {.word_bytes = size_of(u, element_type(accessed_type(access))) == 8 ? 8 : 4,
                         .capacity = along->scope == along->loop ? STRETCH_BYTES : KEPT_BYTES,
                         .first = new_variable(u, u->i64),
                         .filled = new_variable(u, u->i64)};
    buffer.word = LLVMIntTypeInContext(u->context, 8 * buffer.word_bytes);
    buffer.words = new_variable(u, LLVMArrayType2(u->i8, (uint64_t)buffer.capacity * w->s->span));
    LLVMSetAlignment(buffer.words, u->target.vector_bytes);

    assign_at_loop_entry(w, along->scope, buffer.first, integer(u->i64, 0));
    assign_at_loop_entry(w, along->scope, buffer.filled, integer(u->i64, 0));
    return buffer;
}

static LLVMValueRef in_buffer(const widener *w, const row_buffer *buffer, LLVMValueRef row_offset)
{
    return build_byte_offset(w->u, buffer->words,
                             LLVMBuildMul(w->u->builder, row_offset, integer(w->u->i64, w->s->span), ""));
}

static LLVMValueRef spill_addresses(const widener *w, LLVMValueRef access, uint32_t row, LLVMValueRef ahead)
{
    unit *u = w->u;
    LLVMTypeRef pointers = vector_type(w, LLVMTypeOf(address_of(access)), 0);
    LLVMValueRef addresses = new_variable(u, LLVMArrayType2(pointers, w->size.parts));
    LLVMSetAlignment(addresses, u->target.vector_bytes);
    for (uint32_t part = 0; part < w->size.parts; part++) {
        LLVMValueRef lanes = build_byte_offset(u, vector_of(w, address_of(access), row, part, 0), ahead);
        build_store(u, LLVMBuildFreeze(u->builder, lanes, ""),
                    build_byte_offset(u, addresses, integer(u->i64, (int64_t)(part * size_of(u, pointers)))),
                    u->target.vector_bytes);
    }
    return addresses;
}

/* From an access to the start of the stretch that serves it and the most turns after it. */
static int64_t stretch_start(const unit *u, LLVMValueRef access, const walk *along)
{
    LLVMTypeRef type = accessed_type(access);
    return along->step > 0 ? 0 : (int64_t)(size_of(u, element_type(type)) * component_count(type)) - STRETCH_BYTES;
}

static void refill(const widener *w, LLVMValueRef load, uint32_t row, const walk *along, const row_buffer *buffer,
                   LLVMValueRef walked)
{
    unit *u = w->u;
    LLVMBuilderRef b = u->builder;
    LLVMValueRef filled = integer(u->i64, 0);
    LLVMValueRef first = LLVMBuildAdd(b, walked, integer(u->i64, stretch_start(u, load, along)), "");
    if (buffer->capacity > STRETCH_BYTES) {
        LLVMValueRef old_first = load_variable(u, buffer->first);
        LLVMValueRef old_filled = load_variable(u, buffer->filled);
        LLVMValueRef extends =
            LLVMBuildAnd(b, LLVMBuildICmp(b, LLVMIntULE, LLVMBuildSub(b, walked, old_first, ""), old_filled, ""),
                         LLVMBuildICmp(b, LLVMIntULT, old_filled, integer(u->i64, buffer->capacity), ""), "");
        filled = LLVMBuildSelect(b, extends, old_filled, filled, "");
        first = LLVMBuildSelect(b, extends, old_first, first, "");
    }
    LLVMValueRef ahead = LLVMBuildSub(b, LLVMBuildAdd(b, first, filled, ""), walked, "");
    LLVMValueRef arguments[] = {
        spill_addresses(w, load, row, ahead),
        integer(u->i32, w->s->span),
        new_assigned_variable(u, along->step > 0 || along->slider ? walked : LLVMBuildNeg(b, walked, "")),
        LLVMBuildAddrSpaceCast(b, scalar_of(w, along->array, row), u->pointer, ""),
        array_bytes(w, along->array),
        in_buffer(w, buffer, filled)};
    build_call(u, read_rows_function(u, buffer->word_bytes), arguments, COUNT_OF(arguments));
    LLVMBuildStore(b, first, buffer->first);
    LLVMBuildStore(b, LLVMBuildAdd(b, filled, integer(u->i64, STRETCH_BYTES), ""), buffer->filled);
}

/* Where one vector's elements are, at some offset along their rows. */
typedef struct column {
    LLVMValueRef address, words, shift;
    LLVMTypeRef integers;
} column;

static column read_column(const widener *w, const row_buffer *buffer, LLVMTypeRef element, LLVMValueRef offset,
                          uint32_t part)
{
    unit *u = w->u;
    LLVMBuilderRef b = u->builder;
    const uint32_t bytes = (uint32_t)size_of(u, element);
    LLVMValueRef within = integer(u->i64, 0);
    if (bytes < buffer->word_bytes)
        within = LLVMBuildAnd(b, offset, integer(u->i64, buffer->word_bytes - 1), "");
    column found = {.integers = LLVMVectorType(LLVMIntTypeInContext(u->context, 8 * bytes), w->size.lanes)};
    found.address = build_byte_offset(u, in_buffer(w, buffer, LLVMBuildSub(b, offset, within, "")),
                                      integer(u->i64, (int64_t)part * w->size.lanes * buffer->word_bytes));
    found.words = build_load(u, LLVMVectorType(buffer->word, w->size.lanes), found.address, u->target.vector_bytes);
    if (bytes < buffer->word_bytes)
        found.words = LLVMBuildFreeze(b, found.words, "");
    found.shift =
        build_splat(u, LLVMBuildTruncOrBitCast(b, LLVMBuildShl(b, within, integer(u->i64, 3), ""), buffer->word, ""),
                    w->size.lanes);
    return found;
}

static LLVMValueRef take_vector(const widener *w, const row_buffer *buffer, LLVMTypeRef element, LLVMValueRef offset,
                                uint32_t part)
{
    LLVMBuilderRef b = w->u->builder;
    const column at = read_column(w, buffer, element, offset, part);
    LLVMValueRef integers = LLVMBuildTruncOrBitCast(b, LLVMBuildLShr(b, at.words, at.shift, ""), at.integers, "");
    return LLVMBuildBitCast(b, integers, LLVMVectorType(element, w->size.lanes), "");
}

static void put_vector(const widener *w, const row_buffer *buffer, LLVMValueRef vector, LLVMValueRef offset,
                       uint32_t part)
{
    LLVMBuilderRef b = w->u->builder;
    const column at = read_column(w, buffer, element_type(LLVMTypeOf(vector)), offset, part);
    LLVMValueRef words = LLVMBuildBitCast(b, vector, at.integers, "");
    LLVMTypeRef type = LLVMTypeOf(at.words);
    if (type != at.integers) {
        LLVMValueRef own = LLVMBuildZExt(b, LLVMConstAllOnes(at.integers), type, "");
        LLVMValueRef others = LLVMBuildNot(b, LLVMBuildShl(b, own, at.shift, ""), "");
        words = LLVMBuildShl(b, LLVMBuildZExt(b, LLVMBuildFreeze(b, words, ""), type, ""), at.shift, "");
        words = LLVMBuildOr(b, words, LLVMBuildAnd(b, at.words, others, ""), "");
    }
    build_store(w->u, words, at.address, w->u->target.vector_bytes);
}

static LLVMValueRef turns_times(const widener *w, const walk *along, int64_t bytes)
{
    return LLVMBuildMul(w->u->builder, load_variable(w->u, w->loops[along->loop].turn), integer(w->u->i64, bytes), "");
}

/* The place along the rows, in bytes from any one origin. */
static LLVMValueRef find_place(const widener *w, LLVMValueRef load, uint32_t row, const walk *along)
{
    unit *u = w->u;
    if (!along->slider)
        return turns_times(w, along, along->step);
    LLVMValueRef index = LLVMBuildSExtOrBitCast(u->builder, scalar_of(w, along->slider, row), u->i64, "");
    return LLVMBuildMul(u->builder, LLVMBuildFreeze(u->builder, index, ""),
                        integer(u->i64, (int64_t)scale_of(u, address_of(load))), "");
}

/* Each lane stores from the first turn until it leaves, so a count says which part of its stretch is filled. */
static void store_along(const widener *w, LLVMValueRef store, uint32_t row, const walk *along)
{
    unit *u = w->u;
    LLVMBuilderRef b = u->builder;
    const row_buffer buffer = new_row_buffer(w, store, along);
    LLVMTypeRef count_type = LLVMVectorType(u->i32, w->size.lanes);
    LLVMValueRef counts = new_variable(u, LLVMArrayType2(count_type, w->size.parts));
    assign_at_loop_entry(w, along->loop, counts, LLVMConstNull(LLVMVectorType(u->i32, w->s->span)));
    LLVMSetAlignment(counts, 4 * w->s->span);
    const int64_t bytes = (int64_t)magnitude(along->step);
    LLVMValueRef walked = turns_times(w, along, bytes);
    LLVMValueRef offset = LLVMBuildAnd(b, walked, integer(u->i64, STRETCH_BYTES - 1), "");

    conditional has_room = begin_if(u, LLVMBuildIsNotNull(b, offset, ""), true);
    begin_else(u, &has_room);
    LLVMValueRef progress = new_assigned_variable(u, LLVMBuildSub(b, walked, integer(u->i64, STRETCH_BYTES), ""));
    conditional starts = begin_if(u, LLVMBuildIsNull(b, walked, ""), false);
    LLVMValueRef arguments[] = {spill_addresses(w, store, row, integer(u->i64, stretch_start(u, store, along))),
                                integer(u->i32, w->s->span), progress, counts, buffer.words};
    begin_else(u, &starts);
    LLVMValueRef write_out =
        build_call(u, write_rows_function(u, buffer.word_bytes, along->step < 0), arguments, COUNT_OF(arguments));
    list_push(&u->memory, &w->loops[along->loop].at_exit, write_out);
    end_if(u, &starts);
    end_if(u, &has_room);

    LLVMTypeRef type = accessed_type(store);
    LLVMValueRef count = LLVMBuildTrunc(b, LLVMBuildAdd(b, offset, integer(u->i64, bytes), ""), u->i32, "");
    if (along->step < 0)
        offset = LLVMBuildSub(b, integer(u->i64, STRETCH_BYTES - bytes), offset, "");
    for (uint32_t part = 0; part < w->size.parts; part++) {
        for (uint32_t c = 0; c < component_count(type); c++)
            put_vector(w, &buffer, vector_of(w, LLVMGetOperand(store, 0), row, part, c),
                       LLVMBuildAdd(b, offset, integer(u->i64, (int64_t)(c * size_of(u, element_type(type)))), ""),
                       part);
        LLVMValueRef own = build_byte_offset(u, counts, integer(u->i64, (int64_t)(part * size_of(u, count_type))));
        LLVMValueRef updated = build_splat(u, count, w->size.lanes);
        if (w->masks)
            updated = LLVMBuildSelect(b, mask_of(w, row, part), updated, build_load(u, count_type, own, 1), "");
        build_store(u, updated, own, 1);
    }
}

static void load_along(const widener *w, LLVMValueRef load, uint32_t row, const walk *along)
{
    unit *u = w->u;
    LLVMBuilderRef b = u->builder;
    LLVMTypeRef element = element_type(LLVMTypeOf(load));
    const uint32_t components = component_count(LLVMTypeOf(load));
    const row_buffer buffer = new_row_buffer(w, load, along);
    LLVMValueRef walked = find_place(w, load, row, along);

    LLVMValueRef offset = LLVMBuildSub(b, walked, load_variable(u, buffer.first), "");
    LLVMValueRef starts = build_binary_intrinsic(u, "llvm.usub.sat", load_variable(u, buffer.filled),
                                                 integer(u->i64, (int64_t)(components * size_of(u, element)) - 1));
    conditional there = begin_if(u, LLVMBuildICmp(b, LLVMIntULT, offset, starts, ""), true);
    begin_else(u, &there);
    refill(w, load, row, along, &buffer, walked);
    end_if(u, &there);

    offset = LLVMBuildSub(b, walked, load_variable(u, buffer.first), "");
    for (uint32_t c = 0; c < components; c++) {
        LLVMValueRef own = LLVMBuildAdd(b, offset, integer(u->i64, (int64_t)(c * size_of(u, element))), "");
        for (uint32_t part = 0; part < w->size.parts; part++)
            results_of(w, load, row, part)[c] = take_vector(w, &buffer, element, own, part);
    }
}

void widen_walk(const widener *w, LLVMValueRef access, uint32_t row, const walk *along)
{
    if (LLVMIsALoadInst(access))
        load_along(w, access, row, along);
    else
        store_along(w, access, row, along);
}
