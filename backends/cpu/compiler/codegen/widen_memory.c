/*
 * widen_memory.c: loads and stores whose lanes are a small, fixed distance apart.
 *
 * They move the whole window of memory that the lanes cover, and shuffle. A load may read the rest of any page that
 * a lane reads. A store into an argument touches only the lanes that are on.
 */
#include "addresses.h"
#include "passes.h"
#include "widener.h"

#define SMALLEST_PAGE_BYTES 4096
#define MAX_LOAD_SPREAD 8
#define MAX_STORE_SPREAD 4
#define MAX_PIECE_BYTES 16u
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
    LLVMValueRef start;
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

static window new_window(const widener *w, LLVMValueRef access, uint32_t row, int64_t stride)
{
    window v = {
        .w = w, .access = access, .row = row, .element = element_type(accessed_type(access)), .backward = stride < 0};
    v.element_bytes = (uint32_t)size_of(w->u, v.element);
    v.components = component_count(accessed_type(access));
    v.spread = (uint32_t)(magnitude(stride) / v.element_bytes);
    return v;
}

static uint32_t position(const window *v, uint32_t lane, uint32_t component)
{
    return (v->backward ? v->w->size.lanes - 1 - lane : lane) * v->spread + component;
}

static uint32_t length(const window *v)
{
    return v->w->size.lanes * v->spread;
}

static LLVMValueRef find_start(const window *v)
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

/* The window is the lanes' vectors end to end, and no branch stands between it and the rest of the tile. */
static bool is_packed(const window *v)
{
    return v->components > 1 && v->spread == v->components && !v->backward && !v->w->masks &&
           shape_of(v->w->s, address_of(v->access)).kind == SHAPE_AFFINE;
}

/* LLVM would load an odd length bit by bit, so this takes whole pieces, of which the last overlaps the one before. */
static LLVMValueRef load_without_last_gap(const window *v, LLVMValueRef address)
{
    unit *u = v->w->u;
    const uint32_t readable = length(v) - v->spread + v->components;
    uint32_t piece = MAX_PIECE_BYTES / v->element_bytes;
    while (piece > readable)
        piece /= 2;
    const uint32_t count = (readable + piece - 1) / piece, overlap = count * piece - readable;
    LLVMValueRef *pieces = ARENA_NEW(&u->memory, LLVMValueRef, count);
    for (uint32_t i = 0; i < count; i++) {
        const int64_t first = i * piece - (i + 1 == count ? overlap : 0);
        pieces[i] = build_load(u, LLVMVectorType(v->element, piece),
                               build_byte_offset(u, address, integer(u->i64, first * v->element_bytes)), 1);
    }
    int32_t picks[MAX_WINDOW];
    for (uint32_t i = 0; i < length(v); i++)
        picks[i] = i >= readable ? -1 : (int32_t)(i + (i / piece + 1 == count ? overlap : 0));
    return build_shuffle(u, build_concatenation(u, pieces, count), NULL, picks, length(v));
}

static void load_window(const window *v, LLVMValueRef address, LLVMValueRef mask, LLVMValueRef *results)
{
    unit *u = v->w->u;
    LLVMValueRef loaded = NULL;
    if (mask || (v->spread > v->components && v->element_bytes >= u->target.min_masked_bytes)) {
        loaded = build_masked_load(u, LLVMVectorType(v->element, length(v)), address, spread_mask(v, mask));
    } else if (v->spread > v->components) {
        loaded = load_without_last_gap(v, address);
    } else {
        loaded = build_load(u, LLVMVectorType(v->element, length(v)), address, 1);
    }
    if (is_packed(v))
        note_packed_load(v->w, v->access, v->row, v->part, loaded);
    if (!mask && !v->backward && v->components == 4 && v->spread == 4 &&
        load_quads(u, v->element, address, v->w->size.lanes, results))
        return;
    for (uint32_t c = 0; c < v->components; c++)
        results[c] = in_memory_order(v, pick_component(u, loaded, v->w->size.lanes, v->spread, c));
}

static LLVMValueRef stored_data(const window *v)
{
    LLVMValueRef packed = is_packed(v) ? compute_packed(v->w, v->access, v->row, v->part) : NULL;
    if (packed)
        return packed;
    LLVMValueRef vectors[MAX_COMPONENTS] = {};
    for (uint32_t c = 0; c < v->components; c++)
        vectors[c] = in_memory_order(v, vector_of(v->w, LLVMGetOperand(v->access, 0), v->row, v->part, c));
    return pack_components(v->w->u, vectors, v->components, v->spread);
}

static void store_window(const window *v, LLVMValueRef mask)
{
    unit *u = v->w->u;
    LLVMValueRef data = stored_data(v);
    LLVMValueRef address = v->start;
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
        load_window(v, v->start, mask, results);
        return;
    }
    /* The lanes overlap, as in vload4(0, p + i), so each component has its own window. */
    window single = *v;
    single.components = 1;
    for (uint32_t c = 0; c < v->components; c++)
        load_window(&single, build_byte_offset(v->w->u, v->start, integer(v->w->u->i64, (int64_t)c * v->element_bytes)),
                    mask, results + c);
}

void access_rising_lanes(const piece *p, LLVMValueRef start, int64_t stride, LLVMValueRef mask)
{
    window v = new_window(p->w, p->instruction, p->row, stride);
    v.part = p->part;
    v.start = start;
    move_window(&v, mask);
}

/* Local memory and the kernel's private arrays are in the scratch area, which has margins and no other thread in it. */
static bool is_own_memory(const window *v)
{
    LLVMValueRef address = address_of(v->access);
    if (length(v) * v->element_bytes > KRT_CPU_SCRATCH_MARGIN)
        return false;
    return space_of(address) == SPACE_LOCAL ||
           (v->w->s->bounded_parameters && root_of(v->w->u, address) == v->w->s->flow->values[CONTEXT_ITEM_MEMORY]);
}

/* An empty vector's address could be anything. It gets a harmless one, since a branch would often be mispredicted. */
static LLVMValueRef occupied_start(const window *v, LLVMValueRef mask)
{
    unit *u = v->w->u;
    LLVMValueRef address = v->start;
    if (v->w->size.parts * v->w->size.rows == 1)
        return address;
    LLVMValueRef spare = new_variable(u, LLVMArrayType2(v->element, length(v) + v->components));
    return LLVMBuildSelect(u->builder, any_lane(v->w, &mask, 1), address,
                           LLVMBuildAddrSpaceCast(u->builder, spare, LLVMTypeOf(address), ""), "");
}

/* A load cannot fault if it stays in a page that one of its lanes reads. */
static LLVMValueRef stays_in_page(const window *v, LLVMValueRef address)
{
    unit *u = v->w->u;
    LLVMValueRef in_page = LLVMBuildAnd(u->builder, LLVMBuildPtrToInt(u->builder, address, u->i32, ""),
                                        integer(u->i32, SMALLEST_PAGE_BYTES - 1), "");
    const int64_t bytes = (int64_t)(length(v) + v->components) * v->element_bytes;
    return LLVMBuildICmp(u->builder, LLVMIntSLE, in_page, integer(u->i32, SMALLEST_PAGE_BYTES - bytes), "");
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
    if (LLVMIsAStoreInst(v->access) && is_own_memory(v)) {
        LLVMValueRef data = stored_data(v), address = occupied_start(v, mask);
        build_blended_store(w->u, data, address, spread_mask(v, mask));
        return;
    }
    if (w->u->wants_short_code && !can_mask && v->spread > 1) {
        run_per_lane(w, v->access, v->row, v->part);
        return;
    }
    window unmasked = *v;
    LLVMValueRef safe = NULL;
    if (LLVMIsALoadInst(v->access)) {
        unmasked.start = occupied_start(v, mask);
        safe = stays_in_page(v, unmasked.start);
    } else {
        safe = has_all_lanes(w, mask);
    }
    result_merge either = begin_either(w, safe, v->access, v->row, v->part, 1);
    move_window(&unmasked, NULL);
    begin_other(w, &either);
    if (can_mask)
        move_window(v, mask);
    else
        run_per_lane(w, v->access, v->row, v->part);
    end_either(w, &either);
}

void load_for_one_part(const piece *p, LLVMValueRef address)
{
    unit *u = p->w->u;
    LLVMValueRef loaded = build_load(u, LLVMTypeOf(p->instruction), address, 1);
    for (uint32_t c = 0; c < component_count(LLVMTypeOf(loaded)); c++)
        results_of(p->w, p->instruction, p->row, p->part)[c] =
            build_splat(u, extract_component(u, loaded, c), p->w->size.lanes);
}

static void access_one_address(const widener *w, LLVMValueRef access, uint32_t row)
{
    unit *u = w->u;
    LLVMValueRef address = scalar_of(w, address_of(access), row);
    LLVMTypeRef type = accessed_type(access);
    if (LLVMIsALoadInst(access)) {
        for (uint32_t part = 0; part < w->size.parts; part++)
            load_for_one_part(&(piece){w, access, row, part}, address);
        return;
    }
    /* Any work-item's value will do, and the last one's is what running them in turn leaves. */
    LLVMValueRef last[MAX_COMPONENTS] = {};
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
    for (window v = new_window(w, access, row, stride); v.part < w->size.parts; v.part++) {
        v.start = find_start(&v);
        access_part(&v);
    }
}

static void access_irregularly(const widener *w, LLVMValueRef access, uint32_t row)
{
    const walk along = find_walk(w->u, w->s, access, w->size.lanes);
    if (along.array) {
        widen_walk(w, access, row, &along);
        return;
    }
    if (!w->masks && runs_down_columns(w->u, w->s, access, w->size)) {
        if (row == 0)
            widen_columns(w, access);
        return;
    }
    prefetch_next_records(w, access, row);
    if (!widen_around_gaps(w, access, row) && !widen_short_rows(w, access, row) && !widen_permute(w, access, row) &&
        !widen_constant_load(w, access, row))
        widen_irregular_access(w, access, row, false);
}

void widen_access(const widener *w, LLVMValueRef access, uint32_t row)
{
    const shape address = shape_of(w->s, address_of(access));
    prefetch_later_group(w, access, row);
    if (address.kind == SHAPE_VARYING || !is_regular_access(w->u, access, address.stride)) {
        access_irregularly(w, access, row);
        return;
    }
    if (address.stride > 0)
        prefetch_ahead(w, access, row, (uint32_t)address.stride * w->s->span);
    if (address.kind == SHAPE_AFFINE) {
        access_regularly(w, access, row, address.stride);
        return;
    }
    LLVMValueRef holds = stride_holds(w, address_of(access), row);
    LLVMValueRef occupied = address.stride == 0 ? any_lane_in_row(w, row) : NULL;
    if (occupied)
        holds = LLVMBuildSelect(w->u->builder, occupied, holds, integer(w->u->i1, 0), "");
    result_merge either = begin_either(w, holds, access, row, 0, w->size.parts);
    access_regularly(w, access, row, address.stride);
    begin_other(w, &either);
    const pointer_list hidden = recompute_vectors(w, address_of(access), row);
    widen_unlikely_access(w, access, row);
    restore_vectors(&hidden);
    end_either(w, &either);
}
