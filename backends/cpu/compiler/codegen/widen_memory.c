/*
 * widen_memory.c: loads and stores whose lanes are a small, fixed distance apart.
 *
 * They move the whole window of memory that the lanes cover, and shuffle. A load may read the gaps between two lanes
 * that are on, since those lie inside the array. Nothing else outside the lanes that are on is touched.
 */
#include "widener.h"

#define MAX_LOAD_SPREAD 8
#define MAX_STORE_SPREAD 4
#define MAX_WINDOW (MAX_LANES * MAX_COMPONENTS)

typedef struct window {
    const widener *w;
    LLVMValueRef access;
    uint32_t row, part;
    LLVMTypeRef element;
    uint32_t element_bytes;
    uint32_t components;
    uint32_t spread; /* Elements from one lane to the next. */
    bool backward;
} window;

bool is_regular_access(const unit *u, LLVMValueRef access, int64_t stride)
{
    LLVMTypeRef type = accessed_type(access);
    if (!has_plain_elements(u, type) || component_count(type) > MAX_COMPONENTS || stride == INT64_MIN)
        return false;
    const int64_t bytes = (int64_t)size_of(u, element_type(type));
    const int64_t components = component_count(type);
    const int64_t spread = (stride < 0 ? -stride : stride) / bytes;
    if (stride % bytes)
        return false;
    if (stride == 0 || spread == components)
        return true;
    if (LLVMIsALoadInst(access))
        return spread <= MAX_LOAD_SPREAD;
    return spread > components && spread <= MAX_STORE_SPREAD && bytes >= u->target.min_masked_bytes;
}

static uint32_t position(const window *v, uint32_t lane, uint32_t component)
{
    return (v->backward ? v->w->size.lanes - 1 - lane : lane) * v->spread + component;
}

static uint32_t length(const window *v)
{
    return v->w->size.lanes * v->spread;
}

static LLVMValueRef start(const window *v)
{
    const uint32_t lowest = v->part * v->w->size.lanes + (v->backward ? v->w->size.lanes - 1 : 0);
    return scalar_at(v->w, address_of(v->access), v->row, integer(v->w->u->i64, lowest));
}

/* Which elements of the window belong to lanes that are on. */
static LLVMValueRef spread_mask(const window *v, LLVMValueRef mask)
{
    const uint32_t lanes = v->w->size.lanes;
    int32_t picks[MAX_WINDOW];
    for (uint32_t lane = 0; lane < lanes; lane++)
        for (uint32_t c = 0; c < v->spread; c++)
            picks[position(v, lane, c)] = (int32_t)(c < v->components ? lane : lanes);
    mask = mask ? mask : all_lanes_on(v->w);
    return build_shuffle(v->w->u, mask, LLVMConstNull(LLVMTypeOf(mask)), picks, length(v));
}

/* Undoes itself. */
static LLVMValueRef in_memory_order(const window *v, LLVMValueRef vector)
{
    unit *u = v->w->u;
    const uint32_t lanes = v->w->size.lanes;
    return v->backward
               ? LLVMBuildShuffleVector(u->builder, vector, vector, lane_steps(u, u->i32, lanes, lanes - 1, -1), "")
               : vector;
}

static void load_window(const window *v, LLVMValueRef address, LLVMValueRef mask, LLVMValueRef *results)
{
    unit *u = v->w->u;
    LLVMValueRef loaded = NULL;
    if (mask || (v->spread > v->components && v->element_bytes >= u->target.min_masked_bytes)) {
        loaded = build_masked_load(u, LLVMVectorType(v->element, length(v)), address, spread_mask(v, mask));
    } else {
        loaded = build_load(u, LLVMVectorType(v->element, length(v) - v->spread + v->components), address, 1);
    }
    for (uint32_t c = 0; c < v->components; c++)
        results[c] = in_memory_order(v, pick_component(u, loaded, v->w->size.lanes, v->spread, c));
}

static void store_window(const window *v, LLVMValueRef mask)
{
    unit *u = v->w->u;
    LLVMValueRef vectors[MAX_COMPONENTS] = {0};
    for (uint32_t c = 0; c < v->components; c++)
        vectors[c] = in_memory_order(v, vector_of(v->w, LLVMGetOperand(v->access, 0), v->row, v->part, c));
    LLVMValueRef data = pack_components(u, vectors, v->components, v->spread);
    LLVMValueRef address = start(v);
    if (mask || v->spread > v->components)
        build_masked_store(u, data, address, spread_mask(v, mask));
    else
        store_whole_vector(v->w, v->access, data, address);
}

static void move_window(const window *v, LLVMValueRef mask)
{
    if (LLVMIsAStoreInst(v->access)) {
        store_window(v, mask);
        return;
    }
    LLVMValueRef *results = results_of(v->w, v->access, v->row, v->part);
    if (v->spread >= v->components) {
        load_window(v, start(v), mask, results);
        return;
    }
    /* The lanes overlap, as in vload4(0, p + i), so each component has its own window. */
    window single = *v;
    single.components = 1;
    for (uint32_t c = 0; c < v->components; c++)
        load_window(&single, build_byte_offset(v->w->u, start(v), integer(v->w->u->i64, (int64_t)c * v->element_bytes)),
                    mask, results + c);
}

static void access_part(const window *v)
{
    const widener *w = v->w;
    const target *cpu = &w->u->target;
    LLVMValueRef mask = mask_of(w, v->row, v->part);
    const bool can_mask = v->element_bytes >= cpu->min_masked_bytes;
    /* Before mask registers, a masked store is slow on AMD even when every lane is on. */
    if (!mask || cpu->has_mask_registers || (can_mask && LLVMIsALoadInst(v->access))) {
        move_window(v, mask);
        return;
    }
    if (w->u->wants_short_code && !can_mask && v->spread > 1) {
        run_per_lane(w, v->access, v->row, v->part);
        return;
    }
    LLVMValueRef full = LLVMBuildIsNull(w->u->builder, LLVMBuildNot(w->u->builder, mask_bits(w, mask), ""), "");
    result_merge either = begin_either(w, full, v->access, v->row, v->part, 1);
    move_window(v, NULL);
    begin_other(w, &either);
    if (can_mask)
        move_window(v, mask);
    else
        run_per_lane(w, v->access, v->row, v->part);
    end_either(w, &either);
}

static void access_one_address(const widener *w, LLVMValueRef access, uint32_t row)
{
    unit *u = w->u;
    LLVMValueRef address = scalar_of(w, address_of(access), row);
    LLVMTypeRef type = accessed_type(access);
    if (LLVMIsALoadInst(access)) {
        LLVMValueRef loaded = build_load(u, type, address, 1);
        for (uint32_t part = 0; part < w->size.parts; part++)
            for (uint32_t c = 0; c < component_count(type); c++)
                results_of(w, access, row, part)[c] = build_splat(u, extract_component(u, loaded, c), w->size.lanes);
        return;
    }
    /* Any work-item's value will do, and the last one's is what running them in turn leaves. */
    LLVMValueRef last[MAX_COMPONENTS] = {0};
    for (uint32_t c = 0; c < component_count(type); c++)
        last[c] =
            extract_component(u, vector_of(w, LLVMGetOperand(access, 0), row, w->size.parts - 1, c), w->size.lanes - 1);
    build_store(u, assemble_components(u, type, last), address, 1);
}

static void access_regularly(const widener *w, LLVMValueRef access, uint32_t row, int64_t stride)
{
    if (stride == 0 && w->masks && LLVMIsAStoreInst(access)) {
        for (uint32_t part = 0; part < w->size.parts; part++)
            run_per_lane(w, access, row, part);
        return;
    }
    if (stride == 0) {
        access_one_address(w, access, row);
        return;
    }
    window v = {
        .w = w, .access = access, .row = row, .element = element_type(accessed_type(access)), .backward = stride < 0};
    v.element_bytes = (uint32_t)size_of(w->u, v.element);
    v.components = component_count(accessed_type(access));
    v.spread = (uint32_t)(stride < 0 ? -stride : stride) / v.element_bytes;
    if (stride > 0)
        prefetch_later_turn(w, access, row, (uint32_t)stride * w->s->span);
    for (; v.part < w->size.parts; v.part++)
        access_part(&v);
}

void widen_access(const widener *w, LLVMValueRef access, uint32_t row)
{
    const shape address = shape_of(w->s, address_of(access));
    prefetch_later_group(w, access, row);
    if (address.kind == SHAPE_VARYING || !is_regular_access(w->u, access, address.stride)) {
        const walk along = find_walk(w->u, w->s, access, w->size.lanes);
        if (along.array)
            widen_walk(w, access, row, &along);
        else if (!widen_permute(w, access, row))
            widen_irregular_access(w, access, row, false);
        return;
    }
    if (address.kind == SHAPE_AFFINE) {
        access_regularly(w, access, row, address.stride);
        return;
    }
    LLVMValueRef holds = wide_of(w, address_of(access))->holds[address.rows == ROWS_SAME ? 0 : row];
    LLVMValueRef occupied = address.stride == 0 ? any_lane_in_row(w, row) : NULL;
    if (occupied)
        holds = LLVMBuildSelect(w->u->builder, occupied, holds, integer(w->u->i1, 0), "");
    result_merge either = begin_either(w, holds, access, row, 0, w->size.parts);
    access_regularly(w, access, row, address.stride);
    begin_other(w, &either);
    widen_irregular_access(w, access, row, true);
    end_either(w, &either);
}
