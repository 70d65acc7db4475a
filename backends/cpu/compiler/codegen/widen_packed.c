/*
 * widen_packed.c: compute a stored vector in the order that memory has, where each component is made alike.
 *
 * In out[i] = a[i] * 2 + b[i] on float4, the components never meet, so nothing has to be shuffled into lanes and back.
 * The usual forms of those values are made too, and die if nothing else reads them.
 */
#include "widener.h"

#include <string.h>

#define MAX_PACKED_DEPTH 64u

/* The values that play one part, in each component. */
typedef struct family {
    LLVMValueRef members[MAX_COMPONENTS];
    LLVMValueRef packed;
} family;

typedef struct packer {
    const widener *w;
    uint32_t row, part, count;
    pointer_map known; /* By first member. */
} packer;

static uint32_t packed_length(const packer *p)
{
    return p->count * p->w->size.lanes;
}

static LLVMValueRef *packed_load(const widener *w, LLVMValueRef load, uint32_t row, uint32_t part)
{
    wide_value *wide = wide_of(w, load);
    if (!wide->packed)
        wide->packed = ARENA_NEW(&w->u->memory, LLVMValueRef, (size_t)w->size.rows * w->size.parts);
    return &wide->packed[(shape_of(w->s, load).rows == ROWS_SAME ? 0 : row) * w->size.parts + part];
}

void note_packed_load(const widener *w, LLVMValueRef load, uint32_t row, uint32_t part, LLVMValueRef loaded)
{
    *packed_load(w, load, row, part) = loaded;
}

static LLVMValueRef repeat_uniforms(const packer *p, const family *f)
{
    LLVMValueRef scalars[MAX_COMPONENTS] = {};
    for (uint32_t c = 0; c < p->count; c++) {
        if (!is_uniform(shape_of(p->w->s, f->members[c])))
            return NULL;
        scalars[c] = scalar_of(p->w, f->members[c], p->row);
    }
    int32_t picks[MAX_LANES * MAX_COMPONENTS];
    for (uint32_t i = 0; i < packed_length(p); i++)
        picks[i] = (int32_t)(i % p->count);
    LLVMValueRef once = assemble_components(p->w->u, LLVMVectorType(LLVMTypeOf(scalars[0]), p->count), scalars);
    return build_shuffle(p->w->u, once, NULL, picks, packed_length(p));
}

static LLVMValueRef find_load(const packer *p, const family *f)
{
    LLVMValueRef load = LLVMGetOperand(f->members[0], 0);
    for (uint32_t c = 0; c < p->count; c++) {
        int64_t index = 0;
        if (LLVMGetOperand(f->members[c], 0) != load || !constant_value(LLVMGetOperand(f->members[c], 1), &index) ||
            index != c)
            return NULL;
    }
    return LLVMIsALoadInst(load) && component_count(LLVMTypeOf(load)) == p->count
               ? *packed_load(p->w, load, p->row, p->part)
               : NULL;
}

static bool does_the_same(LLVMValueRef a, LLVMValueRef b)
{
    return opcode_of(a) == opcode_of(b) && LLVMTypeOf(a) == LLVMTypeOf(b) && callee_of(a) == callee_of(b) &&
           (!LLVMIsAICmpInst(a) || LLVMGetICmpPredicate(a) == LLVMGetICmpPredicate(b)) &&
           (!LLVMIsAFCmpInst(a) || LLVMGetFCmpPredicate(a) == LLVMGetFCmpPredicate(b));
}

static LLVMValueRef pack_family(packer *p, const family *f, uint32_t depth);

static LLVMValueRef pack_operation(packer *p, const family *f, uint32_t depth)
{
    LLVMValueRef first = f->members[0];
    const uint32_t count = elementwise_operands(first);
    LLVMValueRef operands[MAX_ELEMENTWISE_OPERANDS] = {};
    for (uint32_t i = 0; i < count; i++) {
        family inputs = {};
        for (uint32_t c = 0; c < p->count; c++)
            inputs.members[c] = LLVMGetOperand(f->members[c], i);
        operands[i] = pack_family(p, &inputs, depth + 1);
        if (!operands[i])
            return NULL;
    }
    /* The flags of an intrinsic, such as the tests of is.fpclass. */
    for (uint32_t i = count; i < operand_count(first); i++)
        for (uint32_t c = 1; c < p->count; c++)
            if (LLVMGetOperand(f->members[c], i) != LLVMGetOperand(first, i))
                return NULL;
    return count ? build_elementwise(p->w->u, first, operands) : NULL;
}

static LLVMValueRef pack_family(packer *p, const family *f, uint32_t depth)
{
    LLVMValueRef first = f->members[0];
    LLVMTypeRef type = LLVMTypeOf(first);
    if (depth > MAX_PACKED_DEPTH || type != element_type(type) || component_count(type) != 1 ||
        has_kind(type, LLVMPointerTypeKind))
        return NULL;
    for (uint32_t c = 1; c < p->count; c++)
        if (LLVMTypeOf(f->members[c]) != type)
            return NULL;
    if (is_uniform(shape_of(p->w->s, first)))
        return repeat_uniforms(p, f);
    const family *known = map_get(&p->known, first);
    if (known)
        return memcmp((const void *)known->members, (const void *)f->members, sizeof f->members) ? NULL : known->packed;
    for (uint32_t c = 0; c < p->count; c++)
        if (!LLVMIsAInstruction(f->members[c]) || !does_the_same(first, f->members[c]))
            return NULL;

    family *made = ARENA_NEW(&p->w->u->memory, family, 1);
    *made = *f;
    made->packed = LLVMIsAExtractElementInst(first) ? find_load(p, f) : pack_operation(p, f, depth);
    map_put(&p->w->u->memory, &p->known, first, made);
    return made->packed;
}

LLVMValueRef compute_packed(const widener *w, LLVMValueRef vector, uint32_t row, uint32_t part)
{
    packer p = {.w = w, .row = row, .part = part, .count = component_count(LLVMTypeOf(vector))};
    family stored = {};
    int64_t index = 0;
    for (; LLVMIsAInsertElementInst(vector); vector = LLVMGetOperand(vector, 0)) {
        if (!constant_value(LLVMGetOperand(vector, 2), &index) || index < 0 || index >= p.count)
            return NULL;
        stored.members[index] = stored.members[index] ? stored.members[index] : LLVMGetOperand(vector, 1);
    }
    for (uint32_t c = 0; c < p.count; c++)
        if (!stored.members[c])
            return NULL;
    return pack_family(&p, &stored, 0);
}
