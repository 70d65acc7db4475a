/*
 * widen_clamps.c: loads whose lanes lie side by side but for those at one end, which all read one place.
 *
 * A filter has them at the left and right edges of its image, where it clamps or takes a neighbour from the far side.
 */
#include "addresses.h"
#include "permutes.h"

#define MAX_CLAMPED_VECTORS 8u

static bool makes_an_edge(LLVMValueRef value)
{
    const LLVMOpcode opcode = opcode_of(value);
    return is_min_or_max(value) || opcode == LLVMSelect || opcode == LLVMSRem || opcode == LLVMURem;
}

bool may_be_clamped(const widener *w, LLVMValueRef access)
{
    LLVMValueRef address = address_of(access);
    return LLVMIsALoadInst(access) && !LLVMGetVolatile(access) && !w->u->wants_short_code &&
           w->size.parts * w->size.rows <= MAX_CLAMPED_VECTORS && shape_of(w->s, address).stride > 0 &&
           has_uniform_base(w->s, address) && LLVMTypeOf(LLVMGetOperand(address, 1)) == w->u->i32 &&
           array_argument_of(w->u, w->s, address) && is_likely_because(w->s, address, makes_an_edge);
}

/* The address of an index. Clears `*valid` unless so many bytes from there lie within the array. */
static LLVMValueRef checked_address(const piece *p, LLVMValueRef index, int64_t bytes, LLVMValueRef *valid)
{
    unit *u = p->w->u;
    LLVMBuilderRef b = u->builder;
    LLVMValueRef old = address_of(p->instruction), array = array_argument_of(u, p->w->s, old);
    LLVMValueRef address = address_at(p->w, old, p->row, index);
    *valid = LLVMBuildAnd(b, *valid, lies_within_array(p->w, array, p->row, address, bytes), "");
    return address;
}

void load_clamped(const piece *p)
{
    const widener *w = p->w;
    unit *u = w->u;
    LLVMBuilderRef b = u->builder;
    LLVMValueRef load = p->instruction, address = address_of(load);
    const uint32_t lanes = w->size.lanes;
    const int64_t stride = shape_of(w->s, address).stride, step = stride / (int64_t)scale_of(u, address);
    const int64_t bytes = (int64_t)size_of(u, LLVMTypeOf(load));

    LLVMValueRef indices = LLVMBuildFreeze(b, vector_of(w, LLVMGetOperand(address, 1), p->row, p->part, 0), "");
    LLVMValueRef origins = LLVMBuildSub(b, indices, lane_steps(u, u->i32, lanes, 0, step), "");
    LLVMValueRef first = extract_component(u, indices, 0), last = extract_component(u, indices, lanes - 1);
    LLVMValueRef at_start = LLVMBuildICmp(b, LLVMIntNE, first, extract_component(u, origins, 1), "");
    LLVMValueRef origin =
        LLVMBuildSelect(b, at_start, LLVMBuildSub(b, last, integer(u->i32, step * (lanes - 1)), ""), first, "");
    LLVMValueRef edge = LLVMBuildSelect(b, at_start, first, last, "");
    LLVMValueRef in_run = LLVMBuildICmp(b, LLVMIntEQ, origins, build_splat(u, origin, lanes), "");
    LLVMValueRef covered =
        LLVMBuildOr(b, in_run, LLVMBuildICmp(b, LLVMIntEQ, indices, build_splat(u, edge, lanes), ""), "");
    LLVMValueRef valid = has_all_lanes(w, covered);
    origin = checked_address(p, origin, stride * (lanes - 1) + bytes, &valid);
    edge = checked_address(p, edge, bytes, &valid);

    result_merge either = begin_either(w, valid, load, p->row, p->part, 1);
    access_rising_lanes(p, origin, stride, NULL);
    LLVMValueRef held = build_load(u, LLVMTypeOf(load), edge, 1);
    for (uint32_t c = 0; c < either.count; c++)
        either.results[c] =
            LLVMBuildSelect(b, in_run, either.results[c], build_splat(u, extract_component(u, held, c), lanes), "");
    begin_other(w, &either);
    widen_irregular_part(w, load, p->row, p->part, true);
    end_either(w, &either);
}
