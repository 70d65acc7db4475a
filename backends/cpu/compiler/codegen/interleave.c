/* interleave.c: between memory, which has each lane's components together, and a vector for each component. */
#include "widener.h"

static bool is_power_of_two(uint32_t number)
{
    return (number & (number - 1)) == 0;
}

/* Small elements that fill a word are shifted, which is cheaper than a shuffle and often joins a conversion. */
static LLVMTypeRef word_for(const unit *u, LLVMTypeRef element, uint32_t spread)
{
    const bool fits = has_kind(element, LLVMIntegerTypeKind) && spread > 1 && is_power_of_two(spread) &&
                      spread * size_of(u, element) <= sizeof(uint32_t);
    return fits ? LLVMIntTypeInContext(u->context, spread * LLVMGetIntTypeWidth(element)) : NULL;
}

static LLVMValueRef every_nth(unit *u, LLVMValueRef vector, uint32_t count, uint32_t first, uint32_t step)
{
    return LLVMBuildShuffleVector(u->builder, vector, LLVMGetPoison(LLVMTypeOf(vector)),
                                  lane_steps(u, u->i32, count, first, step), "");
}

LLVMValueRef pick_component(unit *u, LLVMValueRef packed, uint32_t lanes, uint32_t spread, uint32_t component)
{
    LLVMTypeRef element = LLVMGetElementType(LLVMTypeOf(packed));
    if (spread == 1)
        return packed;
    if (!is_power_of_two(spread) || LLVMGetVectorSize(LLVMTypeOf(packed)) != lanes * spread)
        return every_nth(u, packed, lanes, component, spread);
    LLVMTypeRef word = word_for(u, element, spread);
    if (word) {
        LLVMTypeRef words = LLVMVectorType(word, lanes);
        packed = LLVMBuildBitCast(u->builder, LLVMBuildFreeze(u->builder, packed, ""), words, "");
        packed =
            LLVMBuildLShr(u->builder, packed, integer(words, (int64_t)component * LLVMGetIntTypeWidth(element)), "");
        return LLVMBuildTrunc(u->builder, packed, LLVMVectorType(element, lanes), "");
    }
    /* Halving again and again shares its first steps between the components. */
    return pick_component(u, every_nth(u, packed, lanes * spread / 2, component % 2, 2), lanes, spread / 2,
                          component / 2);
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
    return build_shuffle(u, evens, odds, picks, 2 * length);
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
    if (count == spread && is_power_of_two(count)) {
        LLVMTypeRef word = word_for(u, LLVMGetElementType(LLVMTypeOf(vectors[0])), count);
        return word ? pack_into_words(u, vectors, count, word) : zip_components(u, vectors, count, 1);
    }
    const uint32_t lanes = LLVMGetVectorSize(LLVMTypeOf(vectors[0]));
    int32_t *picks = ARENA_NEW(&u->memory, int32_t, (size_t)lanes *spread);
    for (uint32_t i = 0; i < lanes * spread; i++)
        picks[i] = i % spread < count ? (int32_t)(i % spread * lanes + i / spread) : -1;
    return build_shuffle(u, build_concatenation(u, vectors, count), NULL, picks, lanes * spread);
}
