/*
 * widen_wraps.c: accesses whose lanes lie side by side but for one break.
 *
 * A kernel that takes a flat id apart with / and % has such a break wherever a row ends within a vector.
 */
#include "permutes.h"

#define MAX_WRAP_DEPTH 10u
#define MAX_VISITS 64u

static bool find_cause(const shapes *s, LLVMValueRef value, bool (*is_cause)(LLVMValueRef), uint32_t depth,
                       uint32_t *visits)
{
    if (shape_of(s, value).kind != SHAPE_LIKELY || depth == MAX_WRAP_DEPTH || ++*visits > MAX_VISITS)
        return false;
    if (is_cause(value))
        return true;
    for (uint32_t i = 0; i < operand_count(value); i++)
        if (find_cause(s, LLVMGetOperand(value, i), is_cause, depth + 1, visits))
            return true;
    return false;
}

bool is_likely_because(const shapes *s, LLVMValueRef value, bool (*is_cause)(LLVMValueRef))
{
    return find_cause(s, value, is_cause, 0, &(uint32_t){});
}

static bool divides(LLVMValueRef value)
{
    return is_division(opcode_of(value));
}

/* `s` has the address as likely, and so gives its stride. */
static bool may_break_once(const widener *w, const shapes *s, LLVMValueRef access)
{
    const int64_t stride = shape_of(s, address_of(access)).stride;
    const bool can_mask = size_of(w->u, element_type(accessed_type(access))) >= w->u->target.min_masked_bytes;
    return !w->u->wants_short_code && (stride == 0 ? LLVMIsALoadInst(access) != NULL : stride > 0 && can_mask) &&
           is_likely_because(s, address_of(access), divides);
}

/* The lanes that continue one lane's address at the usual stride, and the address that lane 0 would have. */
typedef struct run {
    LLVMValueRef lanes, start;
} run;

static run find_run(const piece *p, int64_t stride, uint32_t lane)
{
    const widener *w = p->w;
    unit *u = w->u;
    LLVMBuilderRef b = u->builder;
    LLVMValueRef address = address_of(p->instruction);
    const bool by_index = has_uniform_base(w->s, address) && LLVMTypeOf(LLVMGetOperand(address, 1)) == u->i32;
    LLVMValueRef places =
        LLVMBuildFreeze(b, vector_of(w, by_index ? LLVMGetOperand(address, 1) : address, p->row, p->part, 0), "");
    LLVMValueRef own = extract_component(u, places, lane);
    if (by_index)
        own = address_at(w, address, p->row, own);
    else
        places = LLVMBuildPtrToInt(b, places, LLVMVectorType(u->i64, w->size.lanes), "");
    const int64_t step = by_index ? stride / (int64_t)scale_of(u, address) : stride;
    LLVMValueRef origins =
        LLVMBuildSub(b, places, lane_steps(u, element_type(LLVMTypeOf(places)), w->size.lanes, 0, step), "");
    return (run){
        LLVMBuildICmp(b, LLVMIntEQ, origins, build_splat(u, extract_component(u, origins, lane), w->size.lanes), ""),
        build_byte_offset(u, own, integer(u->i64, -stride * lane))};
}

static void access_run(const piece *p, int64_t stride, const run *part)
{
    LLVMValueRef mask = mask_of(p->w, p->row, p->part);
    if (stride)
        access_rising_lanes(p, part->start, stride,
                            mask ? LLVMBuildAnd(p->w->u->builder, mask, part->lanes, "") : part->lanes);
    else
        load_for_one_part(p, part->start);
}

/* Leaves the builder where the vector has turned out to have more breaks. */
static result_merge try_two_runs(const piece *p, int64_t stride)
{
    const widener *w = p->w;
    LLVMBuilderRef b = w->u->builder;
    const run runs[] = {find_run(p, stride, 0), find_run(p, stride, w->size.lanes - 1)};
    LLVMValueRef covered = LLVMBuildOr(b, runs[0].lanes, runs[1].lanes, ""), mask = mask_of(w, p->row, p->part);
    /* One address for a whole run is read with no mask, so its lane must be on. */
    if (mask)
        covered = stride ? LLVMBuildOr(b, covered, LLVMBuildNot(b, mask, ""), "") : LLVMBuildAnd(b, covered, mask, "");
    result_merge either = begin_either(w, has_all_lanes(w, covered), p->instruction, p->row, p->part, 1);
    LLVMValueRef first[MAX_COMPONENTS] = {};
    access_run(p, stride, &runs[0]);
    for (uint32_t c = 0; c < either.count; c++)
        first[c] = either.results[c];
    access_run(p, stride, &runs[1]);
    for (uint32_t c = 0; c < either.count; c++)
        either.results[c] = LLVMBuildSelect(b, runs[0].lanes, first[c], either.results[c], "");
    begin_other(w, &either);
    return either;
}

static void widen_broken_access(const widener *w, LLVMValueRef access, uint32_t row)
{
    if (widen_around_gaps(w, access, row))
        return;
    if (!may_be_clamped(w, access)) {
        widen_irregular_access(w, access, row, true);
        return;
    }
    for (uint32_t part = 0; part < w->size.parts; part++)
        load_clamped(&(piece){w, access, row, part});
}

void widen_unlikely_access(const widener *w, LLVMValueRef access, uint32_t row)
{
    if (w->size.parts * w->size.rows > 1 || !may_break_once(w, w->s, access)) {
        widen_broken_access(w, access, row);
        return;
    }
    result_merge either = try_two_runs(&(piece){w, access, row, 0}, shape_of(w->s, address_of(access)).stride);
    widen_broken_access(w, access, row);
    end_either(w, &either);
}

/* What is likely for a quarter of a vector has a period of a whole one or more. */
const shapes *analyze_short_rows(unit *u, const shapes *s, uint32_t lanes)
{
    for (uint32_t i = 0; i < s->flow->value_count && lanes >= 2 * MIN_TILES_PER_PERIOD; i++)
        if (divides(s->flow->values[i]) && s->values[i].kind == SHAPE_VARYING)
            return analyze_shapes(u, s->flow, s->values, s->bounded_parameters, lanes / MIN_TILES_PER_PERIOD,
                                  ASSUME_NOTHING);
    return NULL;
}

bool widen_short_rows(const widener *w, LLVMValueRef access, uint32_t row)
{
    if (!w->short_rows || LLVMGetVolatile(access) || !may_break_once(w, w->short_rows, access))
        return false;
    const int64_t stride = shape_of(w->short_rows, address_of(access)).stride;
    if (!is_regular_access(w->u, access, stride))
        return false;
    for (uint32_t part = 0; part < w->size.parts; part++) {
        result_merge either = try_two_runs(&(piece){w, access, row, part}, stride);
        widen_irregular_part(w, access, row, part, true);
        end_either(w, &either);
    }
    return true;
}
