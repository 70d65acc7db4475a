/* widen_assumptions.c: the tests that open a tile, of what its shapes assumed. */
#include "passes.h"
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
static void test_window(widener *w, LLVMValueRef instruction, sliding_window window, LLVMValueRef *all_hold)
{
    unit *u = w->u;
    LLVMBuilderRef b = u->builder;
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

/* That the limit falls between the lanes in no turn. All three numbers must be small enough for no sum to wrap. */
static void test_shared_loop(widener *w, const shared_loop *shared, LLVMValueRef *all_hold)
{
    unit *u = w->u;
    LLVMBuilderRef b = u->builder;
    const counting *loop = &shared->loop;
    const LLVMValueRef given[] = {loop->first, shared->step, loop->limit};
    LLVMValueRef words[COUNT_OF(given)];
    for (uint32_t i = 0; i < COUNT_OF(given); i++) {
        LLVMValueRef number = LLVMBuildFreeze(b, early_value(w, given[i], all_hold), "");
        const int64_t most = (int64_t)KRT_CPU_COMPACT_LIMIT / (given[i] == loop->limit ? 1 : 4);
        *all_hold = both(w, *all_hold, LLVMBuildICmp(b, LLVMIntULE, number, integer(LLVMTypeOf(number), most), ""));
        words[i] = LLVMBuildTruncOrBitCast(b, number, u->i32, "");
    }
    LLVMValueRef step = words[1], first_tested = loop->tests_next ? LLVMBuildAdd(b, words[0], step, "") : words[0];
    LLVMValueRef room =
        LLVMBuildSub(b, LLVMBuildSub(b, words[2], integer(u->i32, is_strict(loop->relation)), ""), first_tested, "");
    LLVMValueRef left_over = build_safe_division(u, LLVMURem, room, step);
    LLVMValueRef spread = integer(u->i32, shape_of(w->s, loop->first).stride * (w->s->span - 1));
    *all_hold = both(w, *all_hold,
                     LLVMBuildOr(b, LLVMBuildICmp(b, LLVMIntSLT, room, integer(u->i32, 0), ""),
                                 LLVMBuildICmp(b, LLVMIntUGE, left_over, spread, ""), ""));
}

LLVMValueRef test_assumptions(widener *w)
{
    LLVMValueRef all_hold = integer(w->u->i1, 1);
    for (uint32_t i = 0; i < w->s->flow->value_count; i++) {
        LLVMValueRef value = w->s->flow->values[i];
        sliding_window window;
        shared_loop shared;
        if (!w->s->values[i].assumed)
            continue;
        if (w->s->values[i].early)
            compute_early(w, value, &all_hold);
        else if (find_window(w->u, w->s, value, &window))
            test_window(w, value, window, &all_hold);
        else if (find_shared_loop(w->u, w->s, value, &shared))
            test_shared_loop(w, &shared, &all_hold);
    }
    return LLVMBuildFreeze(w->u->builder, all_hold, "");
}
