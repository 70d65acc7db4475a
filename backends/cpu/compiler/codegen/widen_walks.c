/*
 * widen_walks.c: loads with which each work-item walks along its own row of memory, as in a[row * n + k].
 *
 * The lanes are far apart, but each will soon want its neighbours. So a stretch of every row is read ahead and
 * transposed into a buffer, from which each turn of the loop takes a whole vector. If an outer loop walks the same rows
 * again, the buffer is longer and is kept.
 */
#include "addresses.h"
#include "passes.h"
#include "widener.h"

#define MAX_STEP_BYTES 32
#define KEPT_BYTES 1024u

walk find_walk(unit *u, const shapes *s, LLVMValueRef load, uint32_t lanes)
{
    const flow *f = s->flow;
    const uint32_t loop = loop_around(f, load);
    LLVMTypeRef type = accessed_type(load);
    if (loop == NO_NODE || !LLVMIsALoadInst(load) || LLVMGetVolatile(load) || !has_plain_elements(u, type) ||
        has_kind(element_type(type), LLVMPointerTypeKind) || lanes * sizeof(float) % u->target.vector_bytes)
        return (walk){0};
    const advance moves = advance_per_turn(u, f, address_of(load), loop);
    if (moves.kind != ADVANCE_FIXED || moves.step <= 0 || moves.step > MAX_STEP_BYTES ||
        moves.step % (int64_t)size_of(u, element_type(type)) || size_of(u, type) > MAX_STEP_BYTES)
        return (walk){0};
    walk found = {array_argument_of(u, s, address_of(load)), (uint32_t)moves.step, loop, loop};
    if (!found.array || loop_may_write(u, f, loop, found.array))
        return (walk){0};

    /* A lane that has left a divergent loop no longer has its address, so its part of the buffer is not to be kept. */
    while (!s->nodes[found.scope].divergent_loop) {
        const uint32_t outer = f->nodes[f->nodes[found.scope].parent].loop;
        if (outer == NO_NODE)
            break;
        const advance again = advance_per_turn(u, f, address_of(load), outer);
        if (again.kind != ADVANCE_FIXED || again.step || loop_may_write(u, f, outer, found.array))
            break;
        found.scope = outer;
    }
    return found;
}

/* Holds `filled` bytes of each row, from `first` bytes after the start of the walk. */
typedef struct row_buffer {
    LLVMValueRef words, first, filled;
    LLVMTypeRef word;
    uint32_t word_bytes, capacity;
} row_buffer;

static row_buffer new_row_buffer(const widener *w, LLVMValueRef load, const walk *along)
{
    unit *u = w->u;
    row_buffer buffer = {.word_bytes = size_of(u, element_type(LLVMTypeOf(load))) == 8 ? 8 : 4,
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

static void refill(const widener *w, LLVMValueRef load, uint32_t row, const walk *along, const row_buffer *buffer,
                   LLVMValueRef walked)
{
    unit *u = w->u;
    LLVMBuilderRef b = u->builder;
    LLVMValueRef filled = integer(u->i64, 0);
    LLVMValueRef first = walked;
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
    LLVMTypeRef pointers = vector_type(w, LLVMTypeOf(address_of(load)), 0);
    LLVMValueRef addresses = new_variable(u, LLVMArrayType2(pointers, w->size.parts));
    LLVMSetAlignment(addresses, u->target.vector_bytes);
    for (uint32_t part = 0; part < w->size.parts; part++) {
        LLVMValueRef lanes = build_byte_offset(u, vector_of(w, address_of(load), row, part, 0), ahead);
        build_store(u, LLVMBuildFreeze(b, lanes, ""),
                    build_byte_offset(u, addresses, integer(u->i64, (int64_t)(part * size_of(u, pointers)))),
                    u->target.vector_bytes);
    }
    LLVMValueRef arguments[] = {addresses, integer(u->i32, w->s->span),
                                LLVMBuildAddrSpaceCast(b, scalar_of(w, along->array, row), u->pointer, ""),
                                array_bytes(w, along->array), in_buffer(w, buffer, filled)};
    build_call(u, transpose_function(u, buffer->word_bytes), arguments, COUNT_OF(arguments));
    LLVMBuildStore(b, first, buffer->first);
    LLVMBuildStore(b, LLVMBuildAdd(b, filled, integer(u->i64, STRETCH_BYTES), ""), buffer->filled);
}

static LLVMValueRef take_vector(const widener *w, const row_buffer *buffer, LLVMTypeRef element, LLVMValueRef offset,
                                uint32_t part)
{
    unit *u = w->u;
    LLVMBuilderRef b = u->builder;
    const uint32_t bytes = (uint32_t)size_of(u, element);
    LLVMValueRef within = integer(u->i64, 0);
    if (bytes < buffer->word_bytes)
        within = LLVMBuildAnd(b, offset, integer(u->i64, buffer->word_bytes - 1), "");
    LLVMValueRef address = build_byte_offset(u, in_buffer(w, buffer, LLVMBuildSub(b, offset, within, "")),
                                             integer(u->i64, (int64_t)part * w->size.lanes * buffer->word_bytes));
    LLVMValueRef words = build_load(u, LLVMVectorType(buffer->word, w->size.lanes), address, u->target.vector_bytes);
    if (bytes < buffer->word_bytes) {
        LLVMValueRef shift = LLVMBuildTrunc(b, LLVMBuildShl(b, within, integer(u->i64, 3), ""), buffer->word, "");
        words = LLVMBuildLShr(b, LLVMBuildFreeze(b, words, ""), build_splat(u, shift, w->size.lanes), "");
        words =
            LLVMBuildTrunc(b, words, LLVMVectorType(LLVMIntTypeInContext(u->context, 8 * bytes), w->size.lanes), "");
    }
    return LLVMBuildBitCast(b, words, LLVMVectorType(element, w->size.lanes), "");
}

void widen_walk(const widener *w, LLVMValueRef load, uint32_t row, const walk *along)
{
    unit *u = w->u;
    LLVMBuilderRef b = u->builder;
    LLVMTypeRef element = element_type(LLVMTypeOf(load));
    const uint32_t components = component_count(LLVMTypeOf(load));
    const row_buffer buffer = new_row_buffer(w, load, along);
    LLVMValueRef walked =
        LLVMBuildMul(b, load_variable(u, w->loops[along->loop].turn), integer(u->i64, along->step), "");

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
