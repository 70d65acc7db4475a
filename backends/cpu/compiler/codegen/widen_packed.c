/*
 * widen_packed.c: compute a family as one long vector, in the order that memory has.
 *
 * Its members were widened in the usual way before the store was reached. The long vector is put in beside them, and
 * they die if nothing else reads them.
 */
#include "families.h"
#include "widener.h"

typedef struct packer {
    const widener *w;
    uint32_t row, part, count;
    pointer_map packed; /* By family. */
    bool failed;        /* Part of it ran under a mask, or left no place to add to. */
} packer;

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
    for (uint32_t c = 0; c < p->count; c++)
        scalars[c] = scalar_of(p->w, f->members[c], p->row);
    int32_t picks[MAX_LANES * MAX_COMPONENTS];
    for (uint32_t i = 0; i < p->count * p->w->size.lanes; i++)
        picks[i] = (int32_t)(i % p->count);
    LLVMValueRef once = assemble_components(p->w->u, LLVMVectorType(LLVMTypeOf(scalars[0]), p->count), scalars);
    return build_shuffle(p->w->u, once, NULL, picks, p->count * p->w->size.lanes);
}

/* The last instruction that was emitted for any member. */
static LLVMValueRef end_of(const packer *p, const family *f)
{
    const wide_value *last = wide_of(p->w, f->members[0]);
    for (uint32_t c = 1; c < p->count; c++)
        last = wide_of(p->w, f->members[c]) > last ? wide_of(p->w, f->members[c]) : last;
    return last->end;
}

static LLVMValueRef pack(packer *p, const family *f);

/* Leaves the builder before `place`. */
static LLVMValueRef pack_before(packer *p, const family *f, LLVMValueRef place)
{
    LLVMValueRef packed = f->kind == FAMILY_UNIFORM ? NULL : pack(p, f);
    LLVMPositionBuilderBefore(p->w->u->builder, place);
    return f->kind == FAMILY_UNIFORM ? repeat_uniforms(p, f) : packed;
}

static LLVMValueRef pack_phis(packer *p, const family *f, LLVMValueRef place)
{
    unit *u = p->w->u;
    LLVMPositionBuilderBefore(u->builder, place);
    LLVMValueRef variable = new_variable(u, LLVMVectorType(LLVMTypeOf(f->members[0]), p->count * p->w->size.lanes));
    LLVMValueRef packed = load_variable(u, variable);
    map_put(&u->memory, &p->packed, f, packed);
    const LLVMValueRef *edges = wide_of(p->w, f->members[0])->edges;
    for (uint32_t i = 0; i < f->input_count && !p->failed; i++) {
        p->failed = !edges || !edges[i];
        LLVMValueRef incoming = p->failed ? NULL : pack_before(p, f->inputs[i], edges[i]);
        if (!p->failed)
            LLVMBuildStore(u->builder, incoming, variable);
    }
    return packed;
}

static LLVMValueRef pack(packer *p, const family *f)
{
    LLVMValueRef packed = f->kind == FAMILY_LOADED
                              ? *packed_load(p->w, LLVMGetOperand(f->members[0], 0), p->row, p->part)
                              : map_get(&p->packed, f);
    if (packed)
        return packed;
    p->failed |= f->kind == FAMILY_LOADED || !end_of(p, f);
    if (p->failed)
        return NULL;
    LLVMValueRef place = LLVMGetNextInstruction(end_of(p, f));
    if (f->kind == FAMILY_PHIS)
        return pack_phis(p, f, place);
    LLVMValueRef operands[MAX_ELEMENTWISE_OPERANDS] = {};
    for (uint32_t i = 0; i < f->input_count; i++)
        operands[i] = pack_before(p, f->inputs[i], place);
    /* A cycle through a phi may have led back here. */
    packed = map_get(&p->packed, f);
    if (!packed && !p->failed) {
        packed = build_elementwise(p->w->u, f->members[0], operands);
        map_put(&p->w->u->memory, &p->packed, f, packed);
    }
    return packed;
}

LLVMValueRef compute_packed(const widener *w, LLVMValueRef store, uint32_t row, uint32_t part)
{
    unit *u = w->u;
    const family *stored = find_stored_family(u, w->s, store);
    if (!stored)
        return NULL;
    LLVMBasicBlockRef block = LLVMGetInsertBlock(u->builder);
    LLVMValueRef here = LLVMBuildUnreachable(u->builder);
    packer p = {.w = w, .row = row, .part = part, .count = component_count(accessed_type(store))};
    LLVMValueRef packed = pack_before(&p, stored, here);
    LLVMInstructionEraseFromParent(here);
    LLVMPositionBuilderAtEnd(u->builder, block);
    return p.failed ? NULL : packed;
}
