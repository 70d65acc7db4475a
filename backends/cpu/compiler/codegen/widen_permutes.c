/*
 * widen_permutes.c: irregular accesses that stay within a few vectors of memory, and so need no gather or scatter.
 *
 * These are a small table, a partner at `id ^ distance`, and indices that lie close together, as in scaling an image.
 */
#include "addresses.h"
#include "passes.h"
#include "widener.h"

#define WORD_BYTES 4u
#define MAX_TABLE_VECTORS 16u
#define MAX_SEARCH_DEPTH 12u
#define NO_BOUND (UINT64_C(1) << 31)

static uint64_t lesser(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* A number that the value, read as unsigned, never exceeds; or NO_BOUND. */
static uint64_t upper_bound(LLVMValueRef value, uint32_t depth)
{
    const uint32_t bits = LLVMGetIntTypeWidth(LLVMTypeOf(value));
    const uint64_t any = bits < 31 ? (UINT64_C(1) << bits) - 1 : NO_BOUND;
    if (LLVMIsAConstantInt(value) && bits <= 64)
        return lesser(LLVMConstIntGetZExtValue(value), NO_BOUND);
    const LLVMOpcode opcode = opcode_of(value);
    if (depth > MAX_SEARCH_DEPTH / 2)
        return any;
    if (opcode == LLVMZExt || opcode == LLVMTrunc)
        return lesser(upper_bound(LLVMGetOperand(value, 0), depth + 1), any);
    if (!LLVMIsABinaryOperator(value) && !calls(value, "llvm.umin."))
        return any;
    const uint64_t left = upper_bound(LLVMGetOperand(value, 0), depth + 1);
    const uint64_t right = upper_bound(LLVMGetOperand(value, 1), depth + 1);
    const bool by_constant = LLVMIsAConstantInt(LLVMGetOperand(value, 1)) && right < bits;
    switch (opcode) {
    case LLVMAnd:
    case LLVMCall:
        return lesser(left, right);
    case LLVMOr:
    case LLVMXor:
        return lesser(UINT64_MAX >> __builtin_clzll(left | right | 1), any);
    case LLVMAdd:
        return lesser(left + right, any);
    case LLVMMul:
        return lesser(left * right, any);
    case LLVMShl:
        return by_constant && right < 31 ? lesser(left << right, any) : any;
    case LLVMLShr:
        if (by_constant && bits <= 64)
            return lesser((left < NO_BOUND ? left : UINT64_MAX >> (64 - bits)) >> right, any);
        return any;
    case LLVMURem:
        return LLVMIsAConstantInt(LLVMGetOperand(value, 1)) && right && right < NO_BOUND ? right - 1 : any;
    default:
        return any;
    }
}

static uint64_t scale_of(const unit *u, LLVMValueRef address)
{
    return size_of(u, LLVMGetGEPSourceElementType(address));
}

/* The bytes from the uniform base that the load can reach, in whole vectors; or 0 if that is no small table. */
static uint32_t table_bytes(unit *u, const shapes *s, LLVMValueRef load)
{
    LLVMValueRef address = address_of(load);
    LLVMValueRef base = LLVMGetOperand(address, 0);
    uint64_t bytes = upper_bound(LLVMGetOperand(address, 1), 0) * scale_of(u, address) + size_of(u, LLVMTypeOf(load));
    if (LLVMIsAGlobalVariable(base))
        bytes = lesser(bytes, size_of(u, LLVMGlobalGetValueType(base)));
    else if (space_of(address) != SPACE_LOCAL && !array_argument_of(u, s, address))
        return 0;
    const uint32_t most = u->target.has_mask_registers ? MAX_TABLE_VECTORS : 4;
    bytes = round_up(bytes, u->target.vector_bytes);
    return bytes <= (uint64_t)most * u->target.vector_bytes ? (uint32_t)bytes : 0;
}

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

permute_kind find_permute(unit *u, const shapes *s, LLVMValueRef access, uint32_t lanes)
{
    LLVMValueRef address = address_of(access);
    LLVMTypeRef type = accessed_type(access);
    if (!u->target.has_permutes || u->wants_short_code || lanes * WORD_BYTES != u->target.vector_bytes ||
        !has_uniform_base(s, address) || LLVMTypeOf(LLVMGetOperand(address, 1)) != u->i32 ||
        !has_plain_elements(u, type) || type != element_type(type) || size_of(u, type) > WORD_BYTES ||
        LLVMGetAlignment(access) < size_of(u, type) || scale_of(u, address) % size_of(u, type) ||
        LLVMGetVolatile(access))
        return PERMUTE_NONE;
    if (find_partner(s, LLVMGetOperand(address, 1)) && scale_of(u, address) == WORD_BYTES &&
        size_of(u, type) == WORD_BYTES)
        return PERMUTE_PARTNER;
    if (!LLVMIsALoadInst(access))
        return PERMUTE_NONE;
    if (table_bytes(u, s, access))
        return PERMUTE_TABLE;
    uint32_t budget = 4 * MAX_SEARCH_DEPTH;
    return follows_ids(s, LLVMGetOperand(address, 1), 0, &budget) ? PERMUTE_NEARBY : PERMUTE_NONE;
}

static LLVMTypeRef words_type(const widener *w)
{
    return LLVMVectorType(w->u->i32, w->size.lanes);
}

/* Picks words out of the vectors laid end to end, by the low bits of each index. */
static LLVMValueRef pick_words(const widener *w, const LLVMValueRef *vectors, uint32_t count, LLVMValueRef indices)
{
    unit *u = w->u;
    LLVMTypeRef none[] = {NULL};
    if (count == 1)
        return build_intrinsic(u,
                               u->target.has_mask_registers ? "llvm.x86.avx512.permvar.si.512" : "llvm.x86.avx2.permd",
                               none, (LLVMValueRef[]){vectors[0], indices}, 2);
    if (count == 2 && u->target.has_mask_registers)
        return build_intrinsic(u, "llvm.x86.avx512.vpermi2var.d.512", none,
                               (LLVMValueRef[]){vectors[0], indices, vectors[1]}, 3);
    uint32_t half = 1;
    while (2 * half < count)
        half *= 2;
    LLVMValueRef bit = LLVMBuildAnd(u->builder, indices, integer(words_type(w), (int64_t)half * w->size.lanes), "");
    LLVMValueRef low = pick_words(w, vectors, half, indices);
    LLVMValueRef high = pick_words(w, vectors + half, count - half, indices);
    return LLVMBuildSelect(u->builder, LLVMBuildIsNull(u->builder, bit, ""), low, high, "");
}

static void pick_elements(const widener *w, LLVMValueRef load, uint32_t row, uint32_t part, const LLVMValueRef *vectors,
                          uint32_t count, LLVMValueRef byte_offsets)
{
    LLVMBuilderRef b = w->u->builder;
    const uint32_t bytes = (uint32_t)size_of(w->u, LLVMTypeOf(load));
    LLVMValueRef words = pick_words(w, vectors, count, LLVMBuildLShr(b, byte_offsets, integer(words_type(w), 2), ""));
    if (bytes < WORD_BYTES) {
        LLVMValueRef shift = LLVMBuildShl(b, byte_offsets, integer(words_type(w), 3), "");
        words = LLVMBuildLShr(b, words, LLVMBuildAnd(b, shift, integer(words_type(w), 24), ""), "");
        words =
            LLVMBuildTrunc(b, words, LLVMVectorType(LLVMIntTypeInContext(w->u->context, 8 * bytes), w->size.lanes), "");
    }
    *results_of(w, load, row, part) = LLVMBuildBitCast(b, words, vector_type(w, LLVMTypeOf(load), 0), "");
}

static LLVMValueRef byte_offsets(const widener *w, LLVMValueRef address, uint32_t row, uint32_t part)
{
    LLVMValueRef indices = LLVMBuildFreeze(w->u->builder, vector_of(w, LLVMGetOperand(address, 1), row, part, 0), "");
    return LLVMBuildMul(w->u->builder, indices, integer(words_type(w), (int64_t)scale_of(w->u, address)), "");
}

/* The table's last vector must not reach past the end of its variable, so the rest of it is made up. */
static LLVMValueRef load_table_vector(const widener *w, LLVMValueRef base, uint32_t offset)
{
    unit *u = w->u;
    const uint64_t left = LLVMIsAGlobalVariable(base) ? size_of(u, LLVMGlobalGetValueType(base)) - offset : UINT32_MAX;
    LLVMValueRef address = build_byte_offset(u, base, integer(u->i64, offset));
    if (left >= u->target.vector_bytes)
        return build_load(u, words_type(w), address, 1);
    int32_t picks[MAX_LANES * WORD_BYTES];
    for (uint32_t i = 0; i < u->target.vector_bytes; i++)
        picks[i] = i < left ? (int32_t)i : 0;
    LLVMValueRef bytes = build_load(u, LLVMVectorType(u->i8, (uint32_t)left), address, 1);
    return LLVMBuildBitCast(u->builder, build_shuffle(u, bytes, NULL, picks, u->target.vector_bytes), words_type(w),
                            "");
}

static void look_up_table(const widener *w, LLVMValueRef load, uint32_t row)
{
    unit *u = w->u;
    LLVMValueRef address = address_of(load);
    LLVMValueRef base = scalar_of(w, LLVMGetOperand(address, 0), row);
    const uint32_t bytes = table_bytes(u, w->s, load);
    /* Local memory has padding on both sides, so it is enough that one lane has a valid address. */
    LLVMValueRef readable = LLVMIsAGlobalVariable(base) ? NULL : any_lane_in_row(w, row);
    LLVMValueRef array = array_argument_of(u, w->s, address);
    if (array) {
        LLVMValueRef start = LLVMBuildPtrDiff2(u->builder, u->i8, base, scalar_of(w, array, row), "");
        LLVMValueRef starts =
            build_binary_intrinsic(u, "llvm.usub.sat", array_bytes(w, array), integer(u->i64, bytes - 1));
        readable = LLVMBuildICmp(u->builder, LLVMIntULT, start, starts, "");
    }
    result_merge either = begin_either(w, readable ? readable : integer(u->i1, 1), load, row, 0, w->size.parts);
    LLVMValueRef vectors[MAX_TABLE_VECTORS] = {};
    for (uint32_t i = 0; i < bytes / u->target.vector_bytes; i++)
        vectors[i] = LLVMBuildFreeze(u->builder, load_table_vector(w, base, i * u->target.vector_bytes), "");
    for (uint32_t part = 0; part < w->size.parts; part++)
        pick_elements(w, load, row, part, vectors, bytes / u->target.vector_bytes, byte_offsets(w, address, row, part));
    begin_other(w, &either);
    widen_irregular_access(w, load, row, true);
    end_either(w, &either);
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
        LLVMBuildAdd(b, byte_offsets(w, address_of(load), row, part), build_splat(u, skew, w->size.lanes), "");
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
    if (kind == PERMUTE_NONE || (kind == PERMUTE_NEARBY && w->masks))
        return false;
    if (kind == PERMUTE_PARTNER)
        access_partners(w, access, row);
    else if (kind == PERMUTE_TABLE)
        look_up_table(w, access, row);
    for (uint32_t part = 0; kind == PERMUTE_NEARBY && part < w->size.parts; part++)
        load_nearby(w, access, row, part);
    return true;
}
