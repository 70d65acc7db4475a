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

static bool may_break_once(const widener *w, LLVMValueRef access)
{
    const int64_t stride = shape_of(w->s, address_of(access)).stride;
    const bool can_mask = size_of(w->u, element_type(accessed_type(access))) >= w->u->target.min_masked_bytes;
    return !w->u->wants_short_code && w->size.parts * w->size.rows == 1 &&
           (stride == 0 ? LLVMIsALoadInst(access) != NULL : stride > 0 && can_mask) &&
           is_likely_because(w->s, address_of(access), divides);
}

/* The lanes that continue one lane's address at the usual stride, and the address that lane 0 would have. */
typedef struct run {
    LLVMValueRef lanes, start;
} run;

static run find_run(const widener *w, LLVMValueRef address, uint32_t lane)
{
    unit *u = w->u;
    LLVMBuilderRef b = u->builder;
    const int64_t stride = shape_of(w->s, address).stride;
    const bool by_index = has_uniform_base(w->s, address) && LLVMTypeOf(LLVMGetOperand(address, 1)) == u->i32;
    LLVMValueRef places =
        LLVMBuildFreeze(b, vector_of(w, by_index ? LLVMGetOperand(address, 1) : address, 0, 0, 0), "");
    LLVMValueRef own = extract_component(u, places, lane);
    if (by_index)
        own = LLVMBuildGEP2(b, LLVMGetGEPSourceElementType(address), scalar_of(w, LLVMGetOperand(address, 0), 0), &own,
                            1, "");
    else
        places = LLVMBuildPtrToInt(b, places, LLVMVectorType(u->i64, w->size.lanes), "");
    const int64_t step = by_index ? stride / (int64_t)scale_of(u, address) : stride;
    LLVMValueRef origins =
        LLVMBuildSub(b, places, lane_steps(u, element_type(LLVMTypeOf(places)), w->size.lanes, 0, step), "");
    return (run){
        LLVMBuildICmp(b, LLVMIntEQ, origins, build_splat(u, extract_component(u, origins, lane), w->size.lanes), ""),
        build_byte_offset(u, own, integer(u->i64, -stride * lane))};
}

static void access_run(const piece *p, const run *part)
{
    const widener *w = p->w;
    LLVMValueRef mask = mask_of(w, 0, 0);
    if (shape_of(w->s, address_of(p->instruction)).stride)
        access_rising_lanes(p, part->start, mask ? LLVMBuildAnd(w->u->builder, mask, part->lanes, "") : part->lanes);
    else
        load_for_all_lanes(w, p->instruction, p->row, part->start);
}

void widen_unlikely_access(const widener *w, LLVMValueRef access, uint32_t row)
{
    if (!may_break_once(w, access)) {
        widen_broken_access(w, access, row);
        return;
    }
    LLVMBuilderRef b = w->u->builder;
    const run runs[] = {find_run(w, address_of(access), 0), find_run(w, address_of(access), w->size.lanes - 1)};
    LLVMValueRef covered = LLVMBuildOr(b, runs[0].lanes, runs[1].lanes, ""), mask = mask_of(w, 0, 0);
    /* One address for a whole run is read with no mask, so its lane must be on. */
    if (mask)
        covered = shape_of(w->s, address_of(access)).stride ? LLVMBuildOr(b, covered, LLVMBuildNot(b, mask, ""), "")
                                                            : LLVMBuildAnd(b, covered, mask, "");
    result_merge either = begin_either(w, has_all_lanes(w, covered), access, row, 0, 1);
    const piece p = {w, access, row, 0};
    LLVMValueRef first[MAX_COMPONENTS] = {};
    access_run(&p, &runs[0]);
    for (uint32_t c = 0; c < either.count; c++)
        first[c] = either.results[c];
    access_run(&p, &runs[1]);
    for (uint32_t c = 0; c < either.count; c++)
        either.results[c] = LLVMBuildSelect(b, runs[0].lanes, first[c], either.results[c], "");
    begin_other(w, &either);
    widen_broken_access(w, access, row);
    end_either(w, &either);
}
