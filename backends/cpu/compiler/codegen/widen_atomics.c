/* widen_atomics.c: where all lanes update one address, combine their operands and lock only once. */
#include "totals.h"
#include "widener.h"

static LLVMValueRef shift_lanes_up(const widener *w, LLVMValueRef vector, LLVMValueRef fill, uint32_t distance)
{
    return LLVMBuildShuffleVector(w->u->builder, fill, vector,
                                  lane_steps(w->u, w->u->i32, w->size.lanes, w->size.lanes - distance, 1), "");
}

/* For each lane, the operands of the lanes before it, combined. */
static LLVMValueRef scan(const widener *w, const reduction *how, LLVMValueRef operands, LLVMValueRef neutral)
{
    LLVMValueRef before = shift_lanes_up(w, operands, neutral, 1);
    for (uint32_t distance = 1; distance < w->size.lanes; distance *= 2)
        before = build_atomic_update(w->u, how->combine, before, shift_lanes_up(w, before, neutral, distance));
    return before;
}

static LLVMValueRef reduce(const widener *w, const reduction *how, LLVMValueRef vector)
{
    return build_intrinsic(w->u, how->intrinsic, (LLVMTypeRef[]){LLVMTypeOf(vector), NULL}, &vector, 1);
}

static void update_once(const widener *w, LLVMValueRef atomic, const reduction *how, uint32_t row)
{
    unit *u = w->u;
    LLVMValueRef neutral = neutral_element(how, vector_type(w, LLVMTypeOf(atomic), 0));
    LLVMValueRef all = neutral;
    for (uint32_t part = 0; part < w->size.parts; part++) {
        LLVMValueRef operands = vector_of(w, LLVMGetOperand(atomic, 1), row, part, 0);
        if (w->masks)
            operands = LLVMBuildSelect(u->builder, mask_of(w, row, part), operands, neutral, "");
        *results_of(w, atomic, row, part) = operands;
        all = build_atomic_update(u, how->combine, all, operands);
    }
    LLVMValueRef old = LLVMInstructionClone(atomic);
    LLVMSetOperand(old, 0, scalar_of(w, address_of(atomic), row));
    LLVMSetOperand(old, 1, reduce(w, how, all));
    LLVMInsertIntoBuilder(u->builder, old);

    for (uint32_t part = 0; LLVMGetFirstUse(atomic) && part < w->size.parts; part++) {
        LLVMValueRef *result = results_of(w, atomic, row, part);
        LLVMValueRef operands = *result;
        *result =
            build_atomic_update(u, how->kind, build_splat(u, old, w->size.lanes), scan(w, how, operands, neutral));
        old = build_atomic_update(u, how->kind, old, reduce(w, how, operands));
    }
}

static void update_row(const widener *w, LLVMValueRef atomic, uint32_t row)
{
    const reduction *how = find_reduction(atomic);
    if (!how || !is_uniform(shape_of(w->s, address_of(atomic)))) {
        for (uint32_t part = 0; part < w->size.parts; part++)
            run_briefly_per_lane(w, atomic, row, part);
        return;
    }
    LLVMValueRef occupied = any_lane_in_row(w, row);
    if (!occupied) {
        update_once(w, atomic, how, row);
        return;
    }
    result_merge either = begin_either(w, occupied, atomic, row, 0, w->size.parts);
    update_once(w, atomic, how, row);
    end_either(w, &either);
}

void widen_atomic(const widener *w, LLVMValueRef atomic, uint32_t row)
{
    if (!updates_total(w->u, w->s, atomic)) {
        update_row(w, atomic, row);
        return;
    }
    LLVMValueRef own = LLVMBuildIsNotNull(w->u->builder, w->values[CONTEXT_OWN_TOTALS].scalars[0], "");
    conditional branch = begin_if(w->u, own, true);
    /* The copies of the instruction take this mark with them. */
    LLVMSetAtomicSingleThread(atomic, true);
    update_row(w, atomic, row);
    LLVMSetAtomicSingleThread(atomic, false);
    begin_else(w->u, &branch);
    update_row(w, atomic, row);
    end_if(w->u, &branch);
}
