#include "permutes.h"

#define SHUFFLE_BYTES 16u

uint64_t scale_of(const unit *u, LLVMValueRef address)
{
    return size_of(u, LLVMGetGEPSourceElementType(address));
}

bool fills_word(const unit *u, LLVMTypeRef type)
{
    return has_plain_elements(u, type) && component_count(type) > 1 &&
           component_count(type) * size_of(u, element_type(type)) == WORD_BYTES;
}

LLVMTypeRef words_type(const widener *w)
{
    return LLVMVectorType(w->u->i32, w->size.lanes);
}

LLVMValueRef pick_words(const widener *w, const LLVMValueRef *vectors, uint32_t count, LLVMValueRef indices)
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

void pick_elements(const widener *w, LLVMValueRef load, uint32_t row, uint32_t part, const LLVMValueRef *vectors,
                   uint32_t count, LLVMValueRef byte_offsets)
{
    LLVMValueRef indices = LLVMBuildLShr(w->u->builder, byte_offsets, integer(words_type(w), 2), "");
    take_elements(w, load, row, part, pick_words(w, vectors, count, indices), byte_offsets);
}

void take_elements(const widener *w, LLVMValueRef load, uint32_t row, uint32_t part, LLVMValueRef words,
                   LLVMValueRef byte_offsets)
{
    LLVMBuilderRef b = w->u->builder;
    const uint32_t bytes = (uint32_t)size_of(w->u, LLVMTypeOf(load));
    if (bytes < WORD_BYTES) {
        LLVMValueRef shift = LLVMBuildShl(b, byte_offsets, integer(words_type(w), 3), "");
        words = LLVMBuildLShr(b, words, LLVMBuildAnd(b, shift, integer(words_type(w), 24), ""), "");
        words =
            LLVMBuildTrunc(b, words, LLVMVectorType(LLVMIntTypeInContext(w->u->context, 8 * bytes), w->size.lanes), "");
    }
    const uint32_t count = component_count(LLVMTypeOf(load));
    words = LLVMBuildBitCast(b, words, LLVMVectorType(element_type(LLVMTypeOf(load)), w->size.lanes * count), "");
    for (uint32_t c = 0; c < count; c++)
        results_of(w, load, row, part)[c] = pick_component(w->u, words, w->size.lanes, count, c);
}

LLVMValueRef byte_offsets(const widener *w, LLVMValueRef address, LLVMValueRef index, uint32_t row, uint32_t part)
{
    LLVMValueRef indices = LLVMBuildFreeze(w->u->builder, vector_of(w, index, row, part, 0), "");
    return LLVMBuildMul(w->u->builder, indices, integer(words_type(w), (int64_t)scale_of(w->u, address)), "");
}

/* A byte shuffle picks from 16 bytes, and gives 0 where the top bit of the index is set. */
static LLVMValueRef shuffle_bytes(const widener *w, const LLVMValueRef *vectors, uint32_t count, LLVMValueRef indices)
{
    unit *u = w->u;
    LLVMTypeRef type = LLVMTypeOf(indices);
    const char *shuffle = u->target.has_mask_registers ? "llvm.x86.avx512.pshuf.b.512" : "llvm.x86.avx2.pshuf.b";
    LLVMValueRef picked = LLVMConstNull(type);
    for (uint32_t at = 0; at < count * w->size.lanes; at += SHUFFLE_BYTES) {
        int32_t picks[MAX_LANES];
        for (uint32_t i = 0; i < w->size.lanes; i++)
            picks[i] = (int32_t)(at % w->size.lanes + i % SHUFFLE_BYTES);
        LLVMValueRef operands[] = {
            build_shuffle(u, vectors[at / w->size.lanes], NULL, picks, w->size.lanes),
            build_binary_intrinsic(u, "llvm.uadd.sat", indices, integer(type, 128 - SHUFFLE_BYTES))};
        picked = LLVMBuildOr(u->builder, picked, build_intrinsic(u, shuffle, (LLVMTypeRef[]){NULL}, operands, 2), "");
        indices = LLVMBuildSub(u->builder, indices, integer(type, SHUFFLE_BYTES), "");
    }
    return picked;
}

LLVMValueRef pick_bytes(const widener *w, const LLVMValueRef *vectors, uint32_t count, LLVMValueRef indices)
{
    unit *u = w->u;
    if (!u->target.has_byte_permutes)
        return shuffle_bytes(w, vectors, count, indices);
    if (count <= 2)
        return build_intrinsic(u, "llvm.x86.avx512.vpermi2var.qi.512", (LLVMTypeRef[]){NULL},
                               (LLVMValueRef[]){vectors[0], indices, vectors[count - 1]}, 3);
    LLVMValueRef low = pick_bytes(w, vectors, 2, indices);
    LLVMValueRef high = pick_bytes(w, vectors + 2, count - 2, indices);
    LLVMValueRef is_high = LLVMBuildICmp(u->builder, LLVMIntSLT, indices, LLVMConstNull(LLVMTypeOf(indices)), "");
    return LLVMBuildSelect(u->builder, is_high, high, low, "");
}
