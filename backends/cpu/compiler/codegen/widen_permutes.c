/*
 * widen_permutes.c: irregular accesses that stay within a few vectors of memory, and so need no gather or scatter.
 *
 * These are a small table, a partner at `id ^ distance`, and indices that lie close together, as in scaling an image.
 */
#include "addresses.h"
#include "passes.h"
#include "permutes.h"

#define MAX_SEARCH_DEPTH 24u

static bool follows_ids(const shapes *s, LLVMValueRef value, uint32_t depth, uint32_t *budget)
{
    const shape found = shape_of(s, value);
    if (found.kind != SHAPE_VARYING)
        return found.stride >= -2 && found.stride <= 2;
    const LLVMOpcode opcode = opcode_of(value);
    if (!*budget || depth == MAX_SEARCH_DEPTH || !is_pure(value))
        return false;
    --*budget;
    /* A product of integers is how an index picks a row. */
    int64_t factor = 0;
    if ((opcode == LLVMMul || opcode == LLVMShl) &&
        !(constant_value(LLVMGetOperand(value, 1), &factor) && factor <= (opcode == LLVMMul ? 4 : 2)))
        return false;
    for (uint32_t i = 0; i < operand_count(value); i++)
        if (!follows_ids(s, LLVMGetOperand(value, i), depth + 1, budget))
            return false;
    return true;
}

/* The `id ^ distance` in an index that is that, plus something uniform. */
static LLVMValueRef find_partner(const shapes *s, LLVMValueRef index)
{
    if (opcode_of(index) != LLVMXor && opcode_of(index) != LLVMAdd)
        return NULL;
    const uint32_t fixed = is_uniform(shape_of(s, LLVMGetOperand(index, 1)));
    if (!is_uniform(shape_of(s, LLVMGetOperand(index, fixed))))
        return NULL;
    LLVMValueRef moving = LLVMGetOperand(index, 1 - fixed);
    if (opcode_of(index) == LLVMAdd)
        return find_partner(s, moving);
    return shape_of(s, moving).kind == SHAPE_AFFINE && shape_of(s, moving).stride == 1 ? index : NULL;
}

/* An aligned number, or a vector that fills the word, such as a uchar4. */
static bool fits_word(const unit *u, LLVMValueRef access)
{
    LLVMTypeRef type = accessed_type(access);
    if (!has_plain_elements(u, type))
        return false;
    if (type == element_type(type))
        return size_of(u, type) <= WORD_BYTES && LLVMGetAlignment(access) >= size_of(u, type);
    return fills_word(u, type);
}

permute_kind find_permute(unit *u, const shapes *s, LLVMValueRef access, uint32_t lanes)
{
    LLVMValueRef address = address_of(access);
    LLVMTypeRef type = accessed_type(access);
    if (lanes == u->target.vector_bytes && is_byte_table(u, s, access))
        return PERMUTE_TABLE;
    if (!u->target.has_permutes || u->wants_short_code || lanes * WORD_BYTES != u->target.vector_bytes ||
        !has_uniform_base(s, address) || LLVMTypeOf(LLVMGetOperand(address, 1)) != u->i32 || !fits_word(u, access) ||
        scale_of(u, address) % size_of(u, type) || LLVMGetVolatile(access))
        return PERMUTE_NONE;
    if (find_partner(s, LLVMGetOperand(address, 1)) && scale_of(u, address) == WORD_BYTES &&
        size_of(u, element_type(type)) == WORD_BYTES)
        return PERMUTE_PARTNER;
    if (!LLVMIsALoadInst(access))
        return PERMUTE_NONE;
    if (is_word_table(u, s, access))
        return PERMUTE_TABLE;
    uint32_t budget = 4 * MAX_SEARCH_DEPTH;
    return follows_ids(s, LLVMGetOperand(address, 1), 0, &budget) ? PERMUTE_NEARBY : PERMUTE_NONE;
}

/* An aligned vector that holds one valid element lies in a valid page. This takes the first lane's and the last's. */
static void load_nearby(const widener *w, LLVMValueRef load, uint32_t row, uint32_t part)
{
    unit *u = w->u;
    LLVMBuilderRef b = u->builder;
    LLVMValueRef base = scalar_of(w, LLVMGetOperand(address_of(load), 0), row);
    const int64_t block = u->target.vector_bytes;
    LLVMValueRef skew = LLVMBuildAnd(b, LLVMBuildPtrToInt(b, base, u->i32, ""), integer(u->i32, block - 1), "");
    LLVMValueRef offsets =
        LLVMBuildAdd(b, byte_offsets(w, address_of(load), LLVMGetOperand(address_of(load), 1), row, part),
                     build_splat(u, skew, w->size.lanes), "");
    LLVMValueRef blocks = LLVMBuildAnd(b, offsets, integer(words_type(w), -block), "");
    LLVMValueRef ends[2], at_end[2];
    for (uint32_t i = 0; i < 2; i++) {
        ends[i] = extract_component(u, blocks, i * (w->size.lanes - 1));
        at_end[i] = LLVMBuildICmp(b, LLVMIntEQ, blocks, build_splat(u, ends[i], w->size.lanes), "");
    }
    LLVMValueRef missed = LLVMBuildNot(b, mask_bits(w, LLVMBuildOr(b, at_end[0], at_end[1], "")), "");
    /* A uchar4 that is read as one word is only as aligned as the host's bytes. */
    LLVMValueRef misaligned = LLVMBuildAnd(b, skew, integer(u->i32, (int64_t)size_of(u, LLVMTypeOf(load)) - 1), "");
    missed = LLVMBuildOr(b, LLVMBuildZExt(b, missed, u->i32, ""), misaligned, "");
    /* A lane that is off may have any index. */
    LLVMValueRef mask = mask_of(w, row, part);
    if (mask)
        missed = LLVMBuildOr(b, missed, LLVMBuildZExt(b, LLVMBuildNot(b, mask_bits(w, mask), ""), u->i32, ""), "");
    result_merge either = begin_either(w, LLVMBuildIsNull(b, missed, ""), load, row, part, 1);
    LLVMValueRef vectors[2];
    for (uint32_t i = 0; i < 2; i++) {
        vectors[i] = build_load(u, words_type(w), build_byte_offset(u, base, LLVMBuildSub(b, ends[i], skew, "")), 1);
        LLVMSetVolatile(vectors[i], true);
    }
    offsets = LLVMBuildSelect(b, at_end[0], LLVMBuildAnd(b, offsets, integer(words_type(w), block - 1), ""),
                              LLVMBuildOr(b, offsets, integer(words_type(w), block), ""), "");
    pick_elements(w, load, row, part, vectors, 2, offsets);
    begin_other(w, &either);
    widen_irregular_part(w, load, row, part, false);
    end_either(w, &either);
}

/* With an aligned id, each vector of lanes maps onto one vector of memory, by a permutation that undoes itself. */
static void reach_partners(const widener *w, LLVMValueRef access, uint32_t row, uint32_t part, LLVMValueRef low_bits)
{
    unit *u = w->u;
    LLVMBuilderRef b = u->builder;
    LLVMValueRef address = address_of(access);
    LLVMValueRef order =
        LLVMBuildXor(b, lane_steps(u, u->i32, w->size.lanes, 0, 1), build_splat(u, low_bits, w->size.lanes), "");
    LLVMValueRef first = extract_component(u, vector_of(w, LLVMGetOperand(address, 1), row, part, 0), 0);
    first = LLVMBuildSub(b, first, low_bits, "");
    LLVMValueRef start = LLVMBuildGEP2(b, u->i32, scalar_of(w, LLVMGetOperand(address, 0), row), &first, 1, "");
    LLVMValueRef mask = mask_of(w, row, part);
    if (mask) {
        mask = LLVMBuildSExt(b, mask, words_type(w), "");
        mask = LLVMBuildICmp(b, LLVMIntSLT, pick_words(w, &mask, 1, order), LLVMConstNull(words_type(w)), "");
    }
    if (LLVMIsAStoreInst(access)) {
        LLVMValueRef words =
            LLVMBuildBitCast(b, vector_of(w, LLVMGetOperand(access, 0), row, part, 0), words_type(w), "");
        build_masked_store(u, pick_words(w, &words, 1, order), start, mask);
        return;
    }
    LLVMValueRef words = build_masked_load(u, words_type(w), start, mask);
    *results_of(w, access, row, part) =
        LLVMBuildBitCast(b, pick_words(w, &words, 1, order), vector_type(w, LLVMTypeOf(access), 0), "");
}

static void access_partners(const widener *w, LLVMValueRef access, uint32_t row)
{
    unit *u = w->u;
    LLVMValueRef partner = find_partner(w->s, LLVMGetOperand(address_of(access), 1));
    const uint32_t fixed = is_uniform(shape_of(w->s, LLVMGetOperand(partner, 1)));
    LLVMValueRef lane_bits = integer(u->i32, w->size.lanes - 1);
    LLVMValueRef skew = LLVMBuildAnd(u->builder, scalar_of(w, LLVMGetOperand(partner, 1 - fixed), row), lane_bits, "");
    LLVMValueRef low_bits = LLVMBuildAnd(u->builder, scalar_of(w, LLVMGetOperand(partner, fixed), row), lane_bits, "");
    result_merge either = begin_either(w, LLVMBuildIsNull(u->builder, skew, ""), access, row, 0, w->size.parts);
    for (uint32_t part = 0; part < w->size.parts; part++)
        reach_partners(w, access, row, part, low_bits);
    begin_other(w, &either);
    widen_irregular_access(w, access, row, true);
    end_either(w, &either);
}

bool widen_permute(const widener *w, LLVMValueRef access, uint32_t row)
{
    const permute_kind kind = find_permute(w->u, w->s, access, w->size.lanes);
    if (kind == PERMUTE_NONE)
        return false;
    if (kind == PERMUTE_PARTNER)
        access_partners(w, access, row);
    else if (kind == PERMUTE_TABLE)
        look_up_table(w, access, row);
    for (uint32_t part = 0; kind == PERMUTE_NEARBY && part < w->size.parts; part++)
        load_nearby(w, access, row, part);
    return true;
}
