/* interleave.c: between memory, which has each lane's components together, and a vector for each component. */
#include "widener.h"

/* Small elements that fill a word are shifted, which is cheaper than a shuffle and often joins a conversion. */
static LLVMTypeRef word_for(const unit *u, LLVMTypeRef element, uint32_t spread)
{
    const bool fits = has_kind(element, LLVMIntegerTypeKind) && spread > 1 && is_zero_or_power_of_two(spread) &&
                      spread * size_of(u, element) <= sizeof(uint32_t);
    return fits ? LLVMIntTypeInContext(u->context, spread * LLVMGetIntTypeWidth(element)) : NULL;
}

static LLVMValueRef every_nth(unit *u, LLVMValueRef vector, uint32_t count, uint32_t first, uint32_t step)
{
    return LLVMBuildShuffleVector(u->builder, vector, LLVMGetPoison(LLVMTypeOf(vector)),
                                  lane_steps(u, u->i32, count, first, step), "");
}

LLVMValueRef as_one_step(unit *u, LLVMValueRef vector)
{
    LLVMTypeRef type = LLVMTypeOf(vector), element = element_type(type);
    if (size_of(u, element) < sizeof(float) || has_kind(element, LLVMPointerTypeKind) || LLVMIsAConstant(vector))
        return vector;
    LLVMTypeRef real =
        size_of(u, element) == sizeof(float) ? LLVMFloatTypeInContext(u->context) : LLVMDoubleTypeInContext(u->context);
    LLVMTypeRef reals = LLVMVectorType(real, LLVMGetVectorSize(type));
    vector = LLVMBuildBitCast(u->builder, vector, reals, "");
    vector = build_intrinsic(u, "llvm.arithmetic.fence", (LLVMTypeRef[]){reals, NULL}, &vector, 1);
    return LLVMBuildBitCast(u->builder, vector, type, "");
}

/* Without permutes of two vectors, only shuffles within each 128 bits are cheap. */
static bool goes_by_quads(const unit *u, LLVMTypeRef element, uint32_t lanes, uint32_t spread)
{
    return !u->target.has_mask_registers && spread == 4 && lanes % 4 == 0 && size_of(u, element) == sizeof(float);
}

static LLVMValueRef shuffle_quads(unit *u, LLVMValueRef a, LLVMValueRef b, const uint32_t pattern[4])
{
    const uint32_t lanes = LLVMGetVectorSize(LLVMTypeOf(a));
    int32_t picks[MAX_LANES];
    for (uint32_t i = 0; i < lanes; i++)
        picks[i] = (int32_t)(i - i % 4 + pattern[i % 4] % 4 + pattern[i % 4] / 4 * lanes);
    return build_shuffle(u, a, b, picks, lanes);
}

/* One of the four vectors that transposing each 4 by 4 block gives. */
static LLVMValueRef transpose_quads(unit *u, const LLVMValueRef *rows, uint32_t column)
{
    static const uint32_t zips[2][4] = {{0, 4, 1, 5}, {2, 6, 3, 7}}, halves[2][4] = {{0, 1, 4, 5}, {2, 3, 6, 7}};
    LLVMValueRef upper = shuffle_quads(u, rows[0], rows[1], zips[column / 2]);
    LLVMValueRef lower = shuffle_quads(u, rows[2], rows[3], zips[column / 2]);
    return shuffle_quads(u, upper, lower, halves[column % 2]);
}

static LLVMValueRef pick_from_quads(unit *u, LLVMValueRef packed, uint32_t lanes, uint32_t component)
{
    LLVMValueRef rows[4];
    for (uint32_t row = 0; row < 4; row++) {
        int32_t picks[MAX_LANES];
        for (uint32_t i = 0; i < lanes; i++)
            picks[i] = (int32_t)(4 * (i - i % 4 + row) + i % 4);
        rows[row] = as_one_step(u, build_shuffle(u, packed, NULL, picks, lanes));
    }
    return transpose_quads(u, rows, component);
}

bool load_quads(unit *u, LLVMTypeRef element, LLVMValueRef address, uint32_t lanes, LLVMValueRef components[4])
{
    if (!goes_by_quads(u, element, lanes, 4) || lanes != 8)
        return false;
    LLVMValueRef rows[4];
    for (int64_t row = 0; row < 4; row++) {
        LLVMValueRef halves[2];
        for (int64_t i = 0; i < 2; i++)
            halves[i] = build_load(
                u, LLVMVectorType(element, 4),
                build_byte_offset(u, address, integer(u->i64, (4 * i + row) * 4 * (int64_t)sizeof(float))), 1);
        rows[row] = as_one_step(u, build_concatenation(u, halves, 2));
    }
    for (uint32_t c = 0; c < 4; c++)
        components[c] = transpose_quads(u, rows, c);
    return true;
}

static LLVMValueRef pack_quads(unit *u, const LLVMValueRef *vectors, uint32_t lanes)
{
    LLVMValueRef rows[4];
    for (uint32_t row = 0; row < 4; row++)
        rows[row] = as_one_step(u, transpose_quads(u, vectors, row));
    int32_t picks[4 * MAX_LANES];
    for (uint32_t i = 0; i < 4 * lanes; i++)
        picks[i] = (int32_t)(i / 4 % 4 * lanes + i / 16 * 4 + i % 4);
    return build_shuffle(u, build_concatenation(u, rows, 4), NULL, picks, 4 * lanes);
}

LLVMValueRef pick_component(unit *u, LLVMValueRef packed, uint32_t lanes, uint32_t spread, uint32_t component)
{
    LLVMTypeRef element = LLVMGetElementType(LLVMTypeOf(packed));
    if (spread == 1)
        return packed;
    if (!is_zero_or_power_of_two(spread) || LLVMGetVectorSize(LLVMTypeOf(packed)) != lanes * spread)
        return every_nth(u, packed, lanes, component, spread);
    if (goes_by_quads(u, element, lanes, spread))
        return pick_from_quads(u, packed, lanes, component);
    LLVMTypeRef word = word_for(u, element, spread);
    if (word) {
        LLVMTypeRef words = LLVMVectorType(word, lanes);
        packed = LLVMBuildBitCast(u->builder, LLVMBuildFreeze(u->builder, packed, ""), words, "");
        packed =
            LLVMBuildLShr(u->builder, packed, integer(words, (int64_t)component * LLVMGetIntTypeWidth(element)), "");
        return LLVMBuildTrunc(u->builder, packed, LLVMVectorType(element, lanes), "");
    }
    /* Halving again and again shares its first steps between the components. */
    packed = every_nth(u, packed, lanes * spread / 2, component % 2, 2);
    return pick_component(u, spread > 2 ? as_one_step(u, packed) : packed, lanes, spread / 2, component / 2);
}

static LLVMValueRef zip_components(unit *u, const LLVMValueRef *vectors, uint32_t count, uint32_t step)
{
    if (count == 1)
        return vectors[0];
    LLVMValueRef evens = zip_components(u, vectors, count / 2, 2 * step);
    LLVMValueRef odds = zip_components(u, vectors + step, count / 2, 2 * step);
    const uint32_t length = LLVMGetVectorSize(LLVMTypeOf(evens));
    int32_t *picks = ARENA_NEW(&u->memory, int32_t, 2 * (size_t)length);
    for (uint32_t i = 0; i < 2 * length; i++)
        picks[i] = (int32_t)(i / 2 + i % 2 * length);
    LLVMValueRef zipped = build_shuffle(u, evens, odds, picks, 2 * length);
    return step > 1 ? as_one_step(u, zipped) : zipped;
}

static LLVMValueRef pack_into_words(unit *u, const LLVMValueRef *vectors, uint32_t count, LLVMTypeRef word)
{
    LLVMTypeRef element = LLVMGetElementType(LLVMTypeOf(vectors[0]));
    const uint32_t lanes = LLVMGetVectorSize(LLVMTypeOf(vectors[0]));
    LLVMTypeRef words = LLVMVectorType(word, lanes);
    LLVMValueRef all = LLVMConstNull(words);
    for (uint32_t c = 0; c < count; c++) {
        LLVMValueRef own = LLVMBuildZExt(u->builder, LLVMBuildFreeze(u->builder, vectors[c], ""), words, "");
        own = LLVMBuildShl(u->builder, own, integer(words, (int64_t)c * LLVMGetIntTypeWidth(element)), "");
        all = LLVMBuildOr(u->builder, all, own, "");
    }
    return LLVMBuildBitCast(u->builder, all, LLVMVectorType(element, lanes * count), "");
}

LLVMValueRef pack_components(unit *u, LLVMValueRef *vectors, uint32_t count, uint32_t spread)
{
    const uint32_t lanes = LLVMGetVectorSize(LLVMTypeOf(vectors[0]));
    if (count == spread && goes_by_quads(u, element_type(LLVMTypeOf(vectors[0])), lanes, spread))
        return pack_quads(u, vectors, lanes);
    if (count == spread && is_zero_or_power_of_two(count)) {
        LLVMTypeRef word = word_for(u, LLVMGetElementType(LLVMTypeOf(vectors[0])), count);
        return word ? pack_into_words(u, vectors, count, word) : zip_components(u, vectors, count, 1);
    }
    int32_t *picks = ARENA_NEW(&u->memory, int32_t, (size_t)lanes *spread);
    for (uint32_t i = 0; i < lanes * spread; i++)
        picks[i] = i % spread < count ? (int32_t)(i % spread * lanes + i / spread) : -1;
    return build_shuffle(u, build_concatenation(u, vectors, count), NULL, picks, lanes * spread);
}
