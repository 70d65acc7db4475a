/*
 * widen_gaps.c: accesses whose lanes take a power of two of elements and skip as many.
 *
 * Each vector's worth of words then lies in a window of two vectors, and one permutation serves for all of them.
 */
#include "gaps.h"
#include "permutes.h"

typedef struct comb {
    const widener *w;
    LLVMValueRef access;
    uint32_t row;
    uint32_t words;     /* In an element. */
    LLVMValueRef gap;   /* In elements. */
    LLVMValueRef start; /* Of the first window. */
    /* These have one number in every lane: the gap in words, up to a vector; and where in a window its words start. */
    LLVMValueRef tooth, shift;
} comb;

static LLVMValueRef with_gaps(unit *u, LLVMValueRef places, LLVMValueRef gap)
{
    return LLVMBuildAdd(u->builder, places, LLVMBuildAnd(u->builder, places, LLVMBuildNeg(u->builder, gap, ""), ""),
                        "");
}

static LLVMValueRef indices_of(const comb *c, uint32_t part)
{
    LLVMValueRef index = LLVMGetOperand(address_of(c->access), 1);
    return LLVMBuildFreeze(c->w->u->builder, vector_of(c->w, index, c->row, part, 0), "");
}

/* The last lane tells the gap. Returns whether all the others agree. */
static LLVMValueRef measure(comb *c)
{
    const widener *w = c->w;
    unit *u = w->u;
    LLVMBuilderRef b = u->builder;
    LLVMValueRef address = address_of(c->access);
    const uint32_t lanes = w->size.lanes;
    const int64_t step = (int64_t)((uint64_t)c->words * WORD_BYTES / scale_of(u, address));
    LLVMValueRef first = extract_component(u, indices_of(c, 0), 0);
    LLVMValueRef covered =
        LLVMBuildSub(b, extract_component(u, indices_of(c, w->size.parts - 1), lanes - 1), first, "");
    c->gap =
        LLVMBuildSub(b, integer(u->i32, 2 * w->s->span - 1), LLVMBuildUDiv(b, covered, integer(u->i32, step), ""), "");

    LLVMValueRef agrees = all_lanes_on(w);
    for (uint32_t part = 0; part < w->size.parts; part++) {
        LLVMValueRef places =
            with_gaps(u, lane_steps(u, u->i32, lanes, (int64_t)part * lanes, 1), build_splat(u, c->gap, lanes));
        places = LLVMBuildAdd(b, LLVMBuildMul(b, places, integer(words_type(w), step), ""),
                              build_splat(u, first, lanes), "");
        agrees = LLVMBuildAnd(b, agrees, LLVMBuildICmp(b, LLVMIntEQ, indices_of(c, part), places, ""), "");
    }
    LLVMValueRef below = LLVMBuildSub(b, c->gap, integer(u->i32, 1), "");
    LLVMValueRef stray_bits =
        LLVMBuildAnd(b, below, LLVMBuildOr(b, c->gap, integer(u->i32, -(int64_t)w->s->span), ""), "");

    /* Both elements of a pair then have the same window, so a load of it need not wait for a store beside it. */
    LLVMValueRef tooth = LLVMBuildMul(b, c->gap, integer(u->i32, c->words), "");
    LLVMValueRef first_word = LLVMBuildMul(b, first, integer(u->i32, (int64_t)(scale_of(u, address) / WORD_BYTES)), "");
    LLVMValueRef shift = LLVMBuildAnd(b, LLVMBuildAnd(b, first_word, tooth, ""), integer(u->i32, lanes - 1), "");
    c->tooth = build_splat(u, build_binary_intrinsic(u, "llvm.umin", tooth, integer(u->i32, lanes)), lanes);
    c->shift = build_splat(u, shift, lanes);
    c->start = address_at(w, address, c->row, first);
    c->start = build_byte_offset(u, c->start, LLVMBuildMul(b, shift, integer(u->i32, -(int64_t)WORD_BYTES), ""));

    LLVMValueRef occupied = any_lane_in_row(w, c->row);
    LLVMValueRef fits = both(w, has_all_lanes(w, agrees), LLVMBuildIsNull(b, stray_bits, ""));
    return occupied ? both(w, fits, occupied) : fits;
}

/* One vector of a window: where it is, which word of the data each of its words is, and which of them are touched. */
typedef struct half {
    LLVMValueRef address, sources, owned;
} half;

/* `vector` counts through the data of the row. */
static half find_half(const comb *c, uint32_t vector, uint32_t side)
{
    const widener *w = c->w;
    unit *u = w->u;
    LLVMBuilderRef b = u->builder;
    const uint32_t lanes = w->size.lanes;
    LLVMValueRef element = with_gaps(u, integer(u->i32, vector * lanes / c->words), c->gap);
    LLVMValueRef word = LLVMBuildAdd(b, LLVMBuildMul(b, element, integer(u->i32, c->words), ""),
                                     integer(u->i32, (int64_t)side * lanes), "");
    LLVMValueRef places = lane_steps(u, u->i32, lanes, (int64_t)side * lanes, 1), upper = LLVMBuildNeg(b, c->tooth, "");
    half found = {LLVMBuildGEP2(b, u->i32, c->start, &word, 1, ""),
                  LLVMBuildOr(b, LLVMBuildAnd(b, LLVMBuildLShr(b, places, integer(words_type(w), 1), ""), upper, ""),
                              LLVMBuildAnd(b, places, LLVMBuildNot(b, upper, ""), ""), ""),
                  LLVMBuildICmp(b, LLVMIntEQ, LLVMBuildAnd(b, places, c->tooth, ""), c->shift, "")};
    LLVMValueRef mask = mask_of(w, c->row, vector / c->words);
    if (mask) {
        LLVMValueRef owners =
            LLVMBuildAdd(b, found.sources, integer(words_type(w), (int64_t)(vector % c->words) * lanes), "");
        mask = LLVMBuildSExt(b, mask, words_type(w), "");
        mask = pick_words(w, &mask, 1, LLVMBuildUDiv(b, owners, integer(words_type(w), c->words), ""));
        found.owned =
            LLVMBuildAnd(b, found.owned, LLVMBuildICmp(b, LLVMIntSLT, mask, LLVMConstNull(words_type(w)), ""), "");
    }
    return found;
}

/* Some lane is on, so the row's windows stay within the margins of local memory. No other thread is there. */
static bool may_touch_gaps(const widener *w, LLVMValueRef access)
{
    return space_of(address_of(access)) == SPACE_LOCAL &&
           2 * (w->s->span * size_of(w->u, accessed_type(access)) + w->u->target.vector_bytes) <=
               KRT_CPU_SCRATCH_MARGIN;
}

static void load_part(const comb *c, uint32_t part)
{
    const widener *w = c->w;
    unit *u = w->u;
    const uint32_t lanes = w->size.lanes, count = component_count(accessed_type(c->access));
    LLVMValueRef places =
        LLVMBuildAdd(u->builder, with_gaps(u, lane_steps(u, u->i32, lanes, 0, 1), c->tooth), c->shift, "");
    LLVMValueRef vectors[MAX_COMPONENTS] = {};
    for (uint32_t i = 0; i < c->words; i++) {
        LLVMValueRef window[2];
        for (uint32_t side = 0; side < 2; side++) {
            const half h = find_half(c, part * c->words + i, side);
            window[side] =
                build_masked_load(u, words_type(w), h.address, may_touch_gaps(w, c->access) ? NULL : h.owned);
        }
        vectors[i] = pick_words(w, window, 2, places);
    }
    LLVMValueRef all = LLVMBuildBitCast(u->builder, build_concatenation(u, vectors, c->words),
                                        LLVMVectorType(element_type(accessed_type(c->access)), lanes * count), "");
    for (uint32_t i = 0; i < count; i++)
        results_of(w, c->access, c->row, part)[i] = pick_component(u, all, lanes, count, i);
}

static void store_part(const comb *c, uint32_t part)
{
    const widener *w = c->w;
    unit *u = w->u;
    LLVMBuilderRef b = u->builder;
    const uint32_t lanes = w->size.lanes, count = component_count(accessed_type(c->access));
    LLVMValueRef components[MAX_COMPONENTS] = {};
    for (uint32_t i = 0; i < count; i++)
        components[i] = LLVMBuildFreeze(b, vector_of(w, LLVMGetOperand(c->access, 0), c->row, part, i), "");
    LLVMValueRef all =
        LLVMBuildBitCast(b, pack_components(u, components, count, count), LLVMVectorType(u->i32, lanes * c->words), "");
    for (uint32_t i = 0; i < 2 * c->words; i++) {
        const half h = find_half(c, part * c->words + i / 2, i % 2);
        LLVMValueRef data =
            LLVMBuildShuffleVector(b, all, all, lane_steps(u, u->i32, lanes, (int64_t)(i / 2) * lanes, 1), "");
        data = pick_words(w, &data, 1, h.sources);
        if (u->target.has_mask_registers)
            build_masked_store(u, data, h.address, h.owned);
        else
            build_blended_store(u, data, h.address, h.owned);
    }
}

bool widen_around_gaps(const widener *w, LLVMValueRef access, uint32_t row)
{
    unit *u = w->u;
    if (!may_leave_gaps(u, w->s, access, w->size.lanes))
        return false;
    const bool stores = LLVMIsAStoreInst(access);
    comb c = {.w = w, .access = access, .row = row, .words = (uint32_t)size_of(u, accessed_type(access)) / WORD_BYTES};
    /* AVX2 stores under a mask no faster than a lane at a time. */
    if (stores && !u->target.has_mask_registers && !may_touch_gaps(w, access)) {
        widen_irregular_access(w, access, row, false);
        return true;
    }
    result_merge either = begin_either(w, measure(&c), access, row, 0, w->size.parts);
    if (space_of(c.start) == SPACE_GLOBAL)
        prefetch_later_tile(u, c.start, 2 * w->s->span * c.words * WORD_BYTES);
    for (uint32_t part = 0; part < w->size.parts; part++)
        (stores ? store_part : load_part)(&c, part);
    begin_other(w, &either);
    widen_irregular_access(w, access, row, true);
    end_either(w, &either);
    return true;
}
