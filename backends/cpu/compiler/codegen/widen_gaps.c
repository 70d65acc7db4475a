/*
 * widen_gaps.c: accesses whose lanes rise through two vectors of memory and leave gaps.
 *
 * A sorting network or a Fourier transform splits its id at a gap that only the launch tells. A wide gap leaves the
 * lanes side by side, and this takes the narrow ones.
 */
#include "permutes.h"

#define MAX_SPLIT_DEPTH 8u

static bool splits_id(const shapes *s, LLVMValueRef value, uint32_t depth)
{
    if (shape_of(s, value).kind != SHAPE_LIKELY || depth == MAX_SPLIT_DEPTH)
        return false;
    const LLVMOpcode opcode = opcode_of(value);
    if (is_division(opcode) || opcode == LLVMAnd || opcode == LLVMLShr || opcode == LLVMAShr)
        return shape_of(s, value).stride == 0 && !LLVMIsAConstant(LLVMGetOperand(value, 1));
    for (uint32_t i = 0; i < operand_count(value); i++)
        if (splits_id(s, LLVMGetOperand(value, i), depth + 1))
            return true;
    return false;
}

static bool may_leave_gaps(const widener *w, LLVMValueRef access)
{
    const unit *u = w->u;
    LLVMValueRef address = address_of(access);
    LLVMTypeRef type = accessed_type(access);
    return u->target.has_permutes && !u->wants_short_code && w->size.parts * w->size.rows == 1 &&
           w->size.lanes == usual_lanes(&u->target) && has_uniform_base(w->s, address) &&
           LLVMTypeOf(LLVMGetOperand(address, 1)) == u->i32 && scale_of(u, address) == WORD_BYTES &&
           type == element_type(type) && size_of(u, type) == WORD_BYTES && splits_id(w->s, address, 0);
}

static LLVMValueRef rises_within_window(const widener *w, LLVMValueRef places)
{
    unit *u = w->u;
    const uint32_t lanes = w->size.lanes;
    LLVMValueRef end = integer(words_type(w), 2 * (int64_t)lanes);
    LLVMValueRef next = LLVMBuildShuffleVector(u->builder, places, end, lane_steps(u, u->i32, lanes, 1, 1), "");
    LLVMValueRef rises = LLVMBuildICmp(u->builder, LLVMIntULT, places, next, "");
    LLVMValueRef mask = mask_of(w, 0, 0);
    return has_all_lanes(w, mask ? LLVMBuildAnd(u->builder, mask, rises, "") : rises);
}

/* The gaps lie in the array too, so they may be read. */
static void load_around_gaps(const widener *w, LLVMValueRef load, LLVMValueRef start, LLVMValueRef places)
{
    unit *u = w->u;
    const uint32_t lanes = w->size.lanes;
    LLVMValueRef last = build_splat(u, extract_component(u, places, lanes - 1), lanes);
    LLVMValueRef loaded[2] = {};
    for (int64_t i = 0; i < 2; i++) {
        LLVMValueRef mask = LLVMBuildICmp(u->builder, LLVMIntSLE, lane_steps(u, u->i32, lanes, i * lanes, 1), last, "");
        loaded[i] = build_masked_load(u, words_type(w),
                                      build_byte_offset(u, start, integer(u->i64, i * u->target.vector_bytes)), mask);
    }
    *results_of(w, load, 0, 0) =
        LLVMBuildBitCast(u->builder, pick_words(w, loaded, 2, places), vector_type(w, LLVMTypeOf(load), 0), "");
}

static void store_around_gaps(const widener *w, LLVMValueRef store, LLVMValueRef start, LLVMValueRef places)
{
    unit *u = w->u;
    LLVMBuilderRef b = u->builder;
    const uint32_t lanes = w->size.lanes;
    LLVMTypeRef words = words_type(w), half = LLVMIntTypeInContext(u->context, lanes);
    LLVMValueRef bits = LLVMBuildShl(b, integer(words, 1), places, "");
    bits = build_intrinsic(u, "llvm.vector.reduce.or", (LLVMTypeRef[]){words, NULL}, &bits, 1);
    LLVMValueRef data = LLVMBuildBitCast(b, vector_of(w, LLVMGetOperand(store, 0), 0, 0, 0), words, "");
    for (int64_t i = 0; i < 2; i++) {
        LLVMValueRef own = LLVMBuildTrunc(b, LLVMBuildLShr(b, bits, integer(u->i32, i * lanes), ""), half, "");
        LLVMValueRef mask = LLVMBuildBitCast(b, own, vector_type(w, u->i1, 0), "");
        LLVMValueRef spread = build_intrinsic(u, "llvm.x86.avx512.mask.expand", (LLVMTypeRef[]){words, NULL},
                                              (LLVMValueRef[]){data, LLVMConstNull(words), mask}, 3);
        build_masked_store(u, spread, build_byte_offset(u, start, integer(u->i64, i * u->target.vector_bytes)), mask);
        LLVMValueRef done = build_intrinsic(u, "llvm.ctpop", (LLVMTypeRef[]){half, NULL}, &own, 1);
        done = build_splat(u, LLVMBuildZExt(b, done, u->i32, ""), lanes);
        data = pick_words(w, &data, 1, LLVMBuildAdd(b, lane_steps(u, u->i32, lanes, 0, 1), done, ""));
    }
}

void widen_broken_access(const widener *w, LLVMValueRef access, uint32_t row)
{
    if (!may_leave_gaps(w, access)) {
        if (may_be_clamped(w, access))
            for (uint32_t part = 0; part < w->size.parts; part++)
                load_clamped(&(piece){w, access, row, part});
        else
            widen_irregular_access(w, access, row, true);
        return;
    }
    unit *u = w->u;
    /* AVX2 stores under a mask no faster than a lane at a time. */
    if (LLVMIsAStoreInst(access) && !u->target.has_mask_registers) {
        prefetch_ahead(w, access, row, 2 * u->target.vector_bytes);
        run_unrolled_if_full(w, access, row, 0);
        return;
    }
    LLVMValueRef address = address_of(access);
    LLVMValueRef indices = LLVMBuildFreeze(u->builder, vector_of(w, LLVMGetOperand(address, 1), 0, 0, 0), "");
    LLVMValueRef first = extract_component(u, indices, 0);
    LLVMValueRef places = LLVMBuildSub(u->builder, indices, build_splat(u, first, w->size.lanes), "");
    result_merge either = begin_either(w, rises_within_window(w, places), access, row, 0, 1);
    LLVMValueRef start = LLVMBuildGEP2(u->builder, u->i32, scalar_of(w, LLVMGetOperand(address, 0), 0), &first, 1, "");
    prefetch_ahead(w, access, row, 2 * u->target.vector_bytes);
    (LLVMIsAStoreInst(access) ? store_around_gaps : load_around_gaps)(w, access, start, places);
    begin_other(w, &either);
    widen_irregular_access(w, access, row, true);
    end_either(w, &either);
}
