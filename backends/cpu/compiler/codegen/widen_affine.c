/*
 * widen_affine.c: compute an affine value for the first lane only, and test whether a likely one is affine.
 *
 * That lane may be masked off, so what is computed for it must neither trap nor be poison.
 */
#include "passes.h"
#include "widener.h"

static bool has_invariant_operands(const widener *w, LLVMValueRef instruction)
{
    for (uint32_t i = 0; i < operand_count(instruction); i++)
        if (!is_invariant(shape_of(w->s, LLVMGetOperand(instruction, i))))
            return false;
    return true;
}

static LLVMValueRef operand_at(const widener *w, LLVMValueRef instruction, uint32_t index, uint32_t row, uint32_t lane)
{
    return scalar_at(w, LLVMGetOperand(instruction, index), row, integer(w->u->i32, lane));
}

static bool is_pair_load(const unit *u, LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    return LLVMIsALoadInst(instruction) && !LLVMGetVolatile(instruction) && has_kind(type, LLVMVectorTypeKind) &&
           component_count(type) == 2 && size_of(u, element_type(type)) == sizeof(float);
}

/* Each half of a float2 can then be spread over the lanes as it is loaded, which takes no shuffle. */
static LLVMValueRef load_pair(unit *u, LLVMTypeRef type, LLVMValueRef address)
{
    LLVMValueRef halves[2];
    for (int64_t i = 0; i < 2; i++)
        halves[i] = build_load(u, element_type(type),
                               build_byte_offset(u, address, integer(u->i64, i * (int64_t)sizeof(float))), 1);
    return assemble_components(u, type, halves);
}

LLVMValueRef compute_lane(const widener *w, LLVMValueRef instruction, uint32_t row, uint32_t lane, bool speculative)
{
    unit *u = w->u;
    const LLVMOpcode opcode = opcode_of(instruction);
    const bool as_written = !speculative && has_invariant_operands(w, instruction);
    if (!as_written && (is_division(opcode) || (opcode == LLVMOr && LLVMGetIsDisjoint(instruction)))) {
        LLVMValueRef left = operand_at(w, instruction, 0, row, lane);
        LLVMValueRef right = operand_at(w, instruction, 1, row, lane);
        return opcode == LLVMOr ? LLVMBuildAdd(u->builder, left, right, "")
                                : build_safe_division(u, opcode, left, right);
    }
    if (is_pair_load(u, instruction))
        return load_pair(u, LLVMTypeOf(instruction), operand_at(w, instruction, 0, row, lane));
    LLVMValueRef copy = LLVMInstructionClone(instruction);
    for (uint32_t i = 0; i < operand_count(instruction); i++)
        LLVMSetOperand(copy, i, operand_at(w, instruction, i, row, lane));
    if (!as_written)
        drop_promises(copy, !speculative && !w->masks && shape_of(w->s, instruction).kind == SHAPE_AFFINE);
    LLVMInsertIntoBuilder(u->builder, copy);
    return copy;
}

LLVMValueRef both(const widener *w, LLVMValueRef a, LLVMValueRef b)
{
    return a == integer(w->u->i1, 1) ? b : LLVMBuildAnd(w->u->builder, a, b, "");
}

static LLVMValueRef compare_lane(const widener *w, LLVMIntPredicate predicate, LLVMValueRef comparison, uint32_t row,
                                 uint32_t lane)
{
    return LLVMBuildICmp(w->u->builder, predicate, operand_at(w, comparison, 0, row, lane),
                         operand_at(w, comparison, 1, row, lane), "");
}

/* For a rising dividend. The first lane's remainder comes with its quotient, and saves dividing for the last lane. */
static LLVMValueRef keeps_quotient(const widener *w, LLVMValueRef division, uint32_t row, bool is_signed)
{
    LLVMBuilderRef b = w->u->builder;
    LLVMValueRef first = operand_at(w, division, 0, row, 0), divisor = operand_at(w, division, 1, row, 0);
    LLVMValueRef remainder = build_safe_division(w->u, is_signed ? LLVMSRem : LLVMURem, first, divisor);
    LLVMValueRef rise = LLVMBuildSub(b, operand_at(w, division, 0, row, w->s->span - 1), first, "");
    LLVMValueRef fits = LLVMBuildICmp(b, LLVMIntULT, rise, LLVMBuildSub(b, divisor, remainder, ""), "");
    if (!is_signed)
        return fits;
    return both(w, fits,
                LLVMBuildICmp(b, LLVMIntSGE, LLVMBuildOr(b, first, divisor, ""), integer(LLVMTypeOf(first), 0), ""));
}

static LLVMValueRef test_ends(const widener *w, LLVMValueRef instruction, uint32_t row, stride_rule rule,
                              LLVMValueRef first)
{
    LLVMBuilderRef builder = w->u->builder;
    const uint32_t last = w->s->span - 1;
    LLVMValueRef holds = integer(w->u->i1, 1);
    for (uint32_t i = 0; i < operand_count(instruction); i++) {
        const int64_t stride = shape_of(w->s, LLVMGetOperand(instruction, i)).stride;
        if (stride)
            holds = both(w, holds,
                         LLVMBuildICmp(builder, rule.is_signed ? LLVMIntSLE : LLVMIntULE,
                                       operand_at(w, instruction, i, row, stride > 0 ? 0 : last),
                                       operand_at(w, instruction, i, row, stride > 0 ? last : 0), ""));
    }
    if (is_division(opcode_of(instruction)) && !LLVMIsAConstant(LLVMGetOperand(instruction, 1)) &&
        shape_of(w->s, LLVMGetOperand(instruction, 0)).stride > 0)
        return both(w, holds, keeps_quotient(w, instruction, row, rule.is_signed));
    const bool is_equality = opcode_of(instruction) == LLVMICmp && LLVMGetICmpPredicate(instruction) <= LLVMIntNE;
    if (is_equality) {
        /* Unequal at both ends could still be equal in between. */
        static const LLVMIntPredicate sides[] = {LLVMIntSLT, LLVMIntSGT};
        for (uint32_t i = 0; i < COUNT_OF(sides); i++)
            holds = both(w, holds,
                         LLVMBuildICmp(builder, LLVMIntEQ, compare_lane(w, sides[i], instruction, row, 0),
                                       compare_lane(w, sides[i], instruction, row, last), ""));
        return holds;
    }
    LLVMValueRef expected = LLVMBuildAdd(builder, first, integer(LLVMTypeOf(first), rule.stride * last), "");
    return both(w, holds,
                LLVMBuildICmp(builder, LLVMIntEQ, compute_lane(w, instruction, row, last, true), expected, ""));
}

static LLVMValueRef test_mask(const widener *w, LLVMValueRef instruction, uint32_t row, bool low)
{
    LLVMBuilderRef builder = w->u->builder;
    const uint32_t moving = shape_of(w->s, LLVMGetOperand(instruction, 0)).stride == 0;
    LLVMValueRef mask = operand_at(w, instruction, 1 - moving, row, 0);
    mask = low ? mask : LLVMBuildNot(builder, mask, "");
    LLVMValueRef carried = LLVMBuildAdd(builder, mask, integer(LLVMTypeOf(mask), 1), "");
    LLVMValueRef low_ones = LLVMBuildAnd(builder, mask, LLVMBuildNot(builder, carried, ""), "");
    LLVMValueRef changing = LLVMBuildXor(builder, operand_at(w, instruction, moving, row, 0),
                                         operand_at(w, instruction, moving, row, w->s->span - 1), "");
    return LLVMBuildICmp(builder, LLVMIntULE, changing, low_ones, "");
}

LLVMValueRef test_stride(const widener *w, LLVMValueRef instruction, uint32_t row, LLVMValueRef first)
{
    LLVMValueRef holds = integer(w->u->i1, 1);
    for (uint32_t i = 0; i < operand_count(instruction); i++)
        holds = both(w, stride_holds(w, LLVMGetOperand(instruction, i), row), holds);
    const stride_rule rule = find_stride_rule(w->u, w->s, instruction);
    if (rule.when == STRIDE_IF_LOW_BITS || rule.when == STRIDE_IF_HIGH_BITS)
        holds = both(w, holds, test_mask(w, instruction, row, rule.when == STRIDE_IF_LOW_BITS));
    if (rule.when == STRIDE_BY_ENDS || rule.when == STRIDE_IF_LOW_BITS || rule.when == STRIDE_IF_HIGH_BITS)
        return both(w, holds, test_ends(w, instruction, row, rule, first));
    if (rule.when == STRIDE_EXACT)
        return holds;
    LLVMValueRef choice = scalar_of(w, LLVMGetOperand(instruction, 0), row);
    return both(w, holds, rule.when == STRIDE_IF_TRUE ? choice : LLVMBuildNot(w->u->builder, choice, ""));
}

static LLVMValueRef allocate_lanes(const widener *w, LLVMValueRef alloca)
{
    LLVMValueRef lanes = new_variable(w->u, LLVMArrayType2(w->u->i8, private_stride(w->u, alloca) * w->s->span));
    LLVMSetAlignment(lanes, LLVMGetAlignment(alloca));
    return lanes;
}

static LLVMValueRef compute_row(const widener *w, LLVMValueRef instruction, uint32_t row)
{
    if (opcode_of(instruction) == LLVMAlloca)
        return allocate_lanes(w, instruction);
    if (shape_of(w->s, instruction).assumed && is_min_or_max(instruction))
        return scalar_of(w, moving_operand(w->s, instruction), row);
    const bool own_row = shape_of(w->s, instruction).rows != ROWS_SAME;
    LLVMValueRef occupied = own_row && !is_pure(instruction) ? any_lane_in_row(w, row) : NULL;
    if (!occupied)
        return compute_lane(w, instruction, row, 0, false);
    conditional branch = begin_if(w->u, occupied, true);
    LLVMValueRef result = compute_lane(w, instruction, row, 0, false);
    end_if(w->u, &branch);
    LLVMTypeRef type = LLVMTypeOf(result);
    return has_kind(type, LLVMVoidTypeKind) ? result : merge(w->u, &branch, result, LLVMConstNull(type));
}

void widen_affine(widener *w, LLVMValueRef instruction)
{
    wide_value *wide = wide_of(w, instruction);
    if (wide->scalars)
        return;
    const shape found = shape_of(w->s, instruction);
    const uint32_t rows = rows_of(w, found);
    wide->scalars = ARENA_NEW(&w->u->memory, LLVMValueRef, rows);
    wide->holds = ARENA_NEW(&w->u->memory, LLVMValueRef, rows);
    for (uint32_t row = 0; row < rows; row++) {
        wide->scalars[row] = compute_row(w, instruction, row);
        if (found.kind == SHAPE_LIKELY)
            wide->holds[row] = test_stride(w, instruction, row, wide->scalars[row]);
    }
}
