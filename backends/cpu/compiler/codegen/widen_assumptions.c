/* widen_assumptions.c: the tests that open a tile, of what its shapes assumed. */
#include "widener.h"
#include "windows.h"

static void compute_early(widener *w, LLVMValueRef value, LLVMValueRef *all_hold)
{
    if (!LLVMIsAInstruction(value) || wide_of(w, value)->scalars)
        return;
    uint32_t rows = 1;
    for (uint32_t i = 0; i < operand_count(value); i++) {
        compute_early(w, LLVMGetOperand(value, i), all_hold);
        rows = shape_of(w->s, LLVMGetOperand(value, i)).rows == ROWS_SAME ? rows : w->size.rows;
    }
    const shape found = shape_of(w->s, value);
    LLVMValueRef *scalars = wide_of(w, value)->scalars = ARENA_NEW(&w->u->memory, LLVMValueRef, rows);
    for (uint32_t row = 0; row < rows; row++) {
        scalars[row] = compute_lane(w, value, row, 0, true);
        if (found.assumed)
            *all_hold = both(w, *all_hold, test_stride(w, value, row, scalars[row]));
        if (row > 0 && found.rows == ROWS_SAME)
            *all_hold = both(w, *all_hold, LLVMBuildICmp(w->u->builder, LLVMIntEQ, scalars[row], scalars[0], ""));
    }
}

static LLVMValueRef early_value(widener *w, LLVMValueRef value, LLVMValueRef *all_hold)
{
    compute_early(w, value, all_hold);
    return scalar_of(w, value, 0);
}

/* No fewer than the turns after the first. Clears `*all_hold` if the counter starts beyond its limit. */
static LLVMValueRef count_later_turns(widener *w, const counting *loop, LLVMValueRef *all_hold)
{
    LLVMBuilderRef b = w->u->builder;
    const LLVMValueRef ends[] = {early_value(w, loop->first, all_hold), early_value(w, loop->limit, all_hold)};
    if (loop->relation != LLVMIntNE)
        *all_hold = both(w, *all_hold, LLVMBuildICmp(b, starting_relation(loop), ends[0], ends[1], ""));
    LLVMValueRef distance = LLVMBuildSub(b, ends[loop->step > 0], ends[loop->step < 0], "");
    /* If it starts at its limit, such a loop goes all the way round. */
    if (loop->relation == LLVMIntNE && loop->tests_next)
        distance = LLVMBuildSub(b, distance, integer(w->u->i32, 1), "");
    return LLVMBuildAdd(b, LLVMBuildZExt(b, distance, w->u->i64, ""), integer(w->u->i64, 1), "");
}

/* That the moving operand stays on one side of the bound, in every lane and turn. */
static void test_window(widener *w, LLVMValueRef instruction, LLVMValueRef *all_hold)
{
    unit *u = w->u;
    LLVMBuilderRef b = u->builder;
    sliding_window window;
    find_window(u, w->s, instruction, &window);
    LLVMValueRef start = integer(u->i32, 0);
    for (uint32_t i = 0; i < window.term_count; i++)
        start = LLVMBuildBinOp(b, window.subtracts[i] ? LLVMSub : LLVMAdd, start,
                               early_value(w, window.terms[i], all_hold), "");
    const bool is_test = LLVMIsAICmpInst(instruction);
    const bool is_signed =
        is_test ? !is_unsigned_order(LLVMGetICmpPredicate(instruction)) : calls(instruction, "llvm.s");
    LLVMValueRef bound = LLVMBuildIntCast2(b, early_value(w, window.bound, all_hold), u->i64, is_signed, "");
    LLVMValueRef travel =
        LLVMBuildMul(b, count_later_turns(w, &window.loop, all_hold), integer(u->i64, window.step), "");
    LLVMValueRef lowest = LLVMBuildIntCast2(b, start, u->i64, is_signed, "");
    LLVMValueRef highest = LLVMBuildAdd(b, lowest, integer(u->i64, window.stride * (w->s->span - 1)), "");
    if (window.step > 0)
        highest = LLVMBuildAdd(b, highest, travel, "");
    else
        lowest = LLVMBuildAdd(b, lowest, travel, "");
    LLVMValueRef above =
        both(w, LLVMBuildICmp(b, LLVMIntSGT, lowest, bound, ""),
             LLVMBuildICmp(b, LLVMIntSLE, highest, integer(u->i64, is_signed ? INT32_MAX : UINT32_MAX), ""));
    LLVMValueRef below = both(w, LLVMBuildICmp(b, LLVMIntSLT, highest, bound, ""),
                              LLVMBuildICmp(b, LLVMIntSGE, lowest, integer(u->i64, is_signed ? INT32_MIN : 0), ""));
    if (is_test) {
        const bool moves_first = LLVMGetOperand(instruction, 1) == window.bound;
        const LLVMValueRef sides[] = {start, scalar_of(w, window.bound, 0)};
        LLVMValueRef *result = wide_of(w, instruction)->scalars = ARENA_NEW(&u->memory, LLVMValueRef, 1);
        *result = LLVMBuildICmp(b, LLVMGetICmpPredicate(instruction), sides[!moves_first], sides[moves_first], "");
    }
    const bool is_floor = calls(instruction, "llvm.smax") || calls(instruction, "llvm.umax");
    *all_hold = both(w, *all_hold, is_test ? LLVMBuildOr(b, above, below, "") : is_floor ? above : below);
}

LLVMValueRef test_assumptions(widener *w)
{
    LLVMValueRef all_hold = integer(w->u->i1, 1);
    for (uint32_t i = 0; i < w->s->flow->value_count; i++) {
        if (w->s->values[i].assumed && w->s->values[i].early)
            compute_early(w, w->s->flow->values[i], &all_hold);
        else if (w->s->values[i].assumed)
            test_window(w, w->s->flow->values[i], &all_hold);
    }
    return LLVMBuildFreeze(w->u->builder, all_hold, "");
}
