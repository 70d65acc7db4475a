/*
 * widen_constants.c: loads from a constant argument, whose size only the launch tells.
 *
 * Such arrays are often a handful of values. All of one then fits in a few registers, whatever the index.
 */
#include "addresses.h"
#include "permutes.h"

#define MAX_VECTORS 4u
#define MAX_WORDS_PER_ELEMENT 4u

static bool may_be_small(const widener *w, LLVMValueRef load)
{
    unit *u = w->u;
    LLVMValueRef address = address_of(load);
    LLVMTypeRef type = accessed_type(load);
    if (!LLVMIsALoadInst(load) || space_of(address) != SPACE_CONSTANT || !u->target.has_permutes ||
        u->wants_short_code || w->size.lanes != usual_lanes(&u->target) || LLVMGetVolatile(load) ||
        !has_uniform_base(w->s, address) || LLVMTypeOf(LLVMGetOperand(address, 1)) != u->i32 ||
        !has_plain_elements(u, type) || !array_argument_of(u, w->s, address))
        return false;
    const uint64_t bytes = size_of(u, element_type(type));
    return scale_of(u, address) % bytes == 0 &&
           (bytes == WORD_BYTES ? component_count(type) <= MAX_WORDS_PER_ELEMENT
                                : bytes < WORD_BYTES && type == element_type(type));
}

static void pick_components(const piece *p, const LLVMValueRef *vectors, uint32_t count, LLVMValueRef offsets)
{
    const widener *w = p->w;
    LLVMBuilderRef b = w->u->builder;
    LLVMTypeRef type = LLVMTypeOf(p->instruction);
    if (type == element_type(type)) {
        pick_elements(w, p->instruction, p->row, p->part, vectors, count, offsets);
        return;
    }
    LLVMValueRef first = LLVMBuildLShr(b, offsets, integer(words_type(w), 2), "");
    for (uint32_t c = 0; c < component_count(type); c++)
        results_of(w, p->instruction, p->row, p->part)[c] =
            LLVMBuildBitCast(b, pick_words(w, vectors, count, LLVMBuildAdd(b, first, integer(words_type(w), c), "")),
                             vector_type(w, type, c), "");
}

bool widen_constant_load(const widener *w, LLVMValueRef load, uint32_t row)
{
    if (!may_be_small(w, load))
        return false;
    unit *u = w->u;
    LLVMBuilderRef b = u->builder;
    const uint32_t lanes = w->size.lanes, count = u->target.has_mask_registers ? MAX_VECTORS : MAX_VECTORS / 2;
    LLVMValueRef address = address_of(load), array = array_argument_of(u, w->s, address);
    LLVMValueRef start = scalar_of(w, array, row), bytes = array_bytes(w, array);
    LLVMValueRef skipped = LLVMBuildTrunc(
        b, LLVMBuildPtrDiff2(b, u->i8, scalar_of(w, LLVMGetOperand(address, 0), row), start, ""), u->i32, "");
    LLVMValueRef misaligned =
        LLVMBuildAnd(b, skipped, integer(u->i32, (int64_t)size_of(u, element_type(LLVMTypeOf(load))) - 1), "");
    LLVMValueRef fits =
        both(w, LLVMBuildICmp(b, LLVMIntULE, bytes, integer(u->i64, (int64_t)count * u->target.vector_bytes), ""),
             LLVMBuildIsNull(b, LLVMBuildAnd(b, bytes, integer(u->i64, WORD_BYTES - 1), ""), ""));
    result_merge either =
        begin_either(w, both(w, fits, LLVMBuildIsNull(b, misaligned, "")), load, row, 0, w->size.parts);

    LLVMValueRef vectors[MAX_VECTORS] = {}, end = build_splat(u, LLVMBuildTrunc(b, bytes, u->i32, ""), lanes);
    for (uint32_t i = 0; i < count; i++) {
        const int64_t offset = (int64_t)i * u->target.vector_bytes;
        LLVMValueRef inside = LLVMBuildICmp(b, LLVMIntSLT, lane_steps(u, u->i32, lanes, offset, WORD_BYTES), end, "");
        vectors[i] = build_masked_load(u, words_type(w), build_byte_offset(u, start, integer(u->i64, offset)), inside);
    }
    for (uint32_t part = 0; part < w->size.parts; part++) {
        LLVMValueRef offsets = byte_offsets(w, address, LLVMGetOperand(address, 1), row, part);
        pick_components(&(piece){w, load, row, part}, vectors, count,
                        LLVMBuildAdd(b, offsets, build_splat(u, skipped, lanes), ""));
    }
    begin_other(w, &either);
    widen_irregular_access(w, load, row, false);
    end_either(w, &either);
    return true;
}
