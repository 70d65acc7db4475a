/*
 * widen_columns.c: accesses whose lanes are far apart while the tile's rows lie side by side, as in a transposition.
 *
 * Each lane moves the elements of all rows at once.
 */
#include "components.h"
#include "widener.h"

bool runs_down_columns(const unit *u, const shapes *s, LLVMValueRef access, tile size)
{
    LLVMTypeRef type = accessed_type(access);
    if (!s->across || size.rows == 1 || u->wants_short_code || LLVMGetVolatile(access) ||
        !has_plain_elements(u, type) || has_kind(element_type(type), LLVMPointerTypeKind) ||
        component_count(type) * size.rows > MAX_COMPONENTS ||
        s->nodes[node_index(s->flow, LLVMGetInstructionParent(access))].partial ||
        space_of(address_of(access)) == SPACE_PRIVATE)
        return false;
    const shape along = shape_of(s, address_of(access));
    if (along.kind != SHAPE_VARYING && is_regular_access(u, access, along.stride))
        return false;
    const shape down = shape_of(s->across, address_of(access));
    return down.kind == SHAPE_AFFINE &&
           down.stride == (int64_t)(component_count(type) * size_of(u, element_type(type)));
}

bool has_columns(const unit *u, const shapes *s, tile size)
{
    for (uint32_t i = 0; i < s->flow->value_count; i++) {
        LLVMValueRef value = s->flow->values[i];
        if ((LLVMIsALoadInst(value) || LLVMIsAStoreInst(value)) && runs_down_columns(u, s, value, size))
            return true;
    }
    return false;
}

static void load_columns(const widener *w, LLVMValueRef load, uint32_t part, LLVMValueRef *lanes)
{
    const uint32_t count = component_count(LLVMTypeOf(load)), spread = count * w->size.rows;
    for (uint32_t lane = 0; lane < w->size.lanes; lane++)
        lanes[lane] = build_load(w->u, LLVMVectorType(element_type(LLVMTypeOf(load)), spread), lanes[lane], 1);
    LLVMValueRef all = build_concatenation(w->u, lanes, w->size.lanes);
    for (uint32_t c = 0; c < spread; c++)
        results_of(w, load, c / count, part)[c % count] = pick_component(w->u, all, w->size.lanes, spread, c);
}

static void store_columns(const widener *w, LLVMValueRef store, uint32_t part, const LLVMValueRef *lanes)
{
    const uint32_t count = component_count(accessed_type(store)), spread = count * w->size.rows;
    LLVMValueRef vectors[MAX_COMPONENTS] = {};
    for (uint32_t c = 0; c < spread; c++)
        vectors[c] = vector_of(w, LLVMGetOperand(store, 0), c / count, part, c % count);
    store_each_share(w, pack_components(w->u, vectors, spread, spread), spread, lanes);
}

/* Each lane is in a page of its own, where the processor cannot guess. */
static void prefetch_next_columns(const widener *w, const LLVMValueRef *lanes)
{
    unit *u = w->u;
    LLVMValueRef distance = LLVMBuildPtrDiff2(u->builder, u->i8, lanes[1], lanes[0], "");
    distance = LLVMBuildMul(u->builder, distance, integer(u->i64, w->s->span), "");
    for (uint32_t lane = 0; lane < w->size.lanes; lane++)
        build_prefetch(u, build_byte_offset(u, lanes[lane], distance));
}

void widen_columns(const widener *w, LLVMValueRef access)
{
    for (uint32_t part = 0; part < w->size.parts; part++) {
        LLVMValueRef lanes[MAX_LANES] = {};
        find_lane_addresses(w, address_of(access), 0, part, lanes);
        if (space_of(lanes[0]) == SPACE_GLOBAL)
            prefetch_next_columns(w, lanes);
        if (LLVMIsALoadInst(access))
            load_columns(w, access, part, lanes);
        else
            store_columns(w, access, part, lanes);
    }
}
