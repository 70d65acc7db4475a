/* widen_values.c: the old function's values and masks, in the forms that the new one needs. */
#include "addresses.h"
#include "passes.h"
#include "widener.h"

#define MAX_RECOMPUTED_DEPTH 6u

uint32_t rows_of(const widener *w, shape s)
{
    return s.rows == ROWS_SAME ? 1 : w->size.rows;
}

static uint32_t stored_row(const widener *w, LLVMValueRef value, uint32_t row)
{
    return row == EVERY_ROW || shape_of(w->s, value).rows == ROWS_SAME ? 0 : row;
}

wide_value *wide_of(const widener *w, LLVMValueRef value)
{
    return &w->values[value_index(w->s->flow, value)];
}

LLVMTypeRef vector_type(const widener *w, LLVMTypeRef type, uint32_t component)
{
    return LLVMVectorType(component_type(type, component), w->size.lanes);
}

LLVMValueRef scalar_of(const widener *w, LLVMValueRef value, uint32_t row)
{
    return value_index(w->s->flow, value) == NO_NODE ? value : wide_of(w, value)->scalars[stored_row(w, value, row)];
}

LLVMValueRef stride_holds(const widener *w, LLVMValueRef value, uint32_t row)
{
    return shape_of(w->s, value).kind == SHAPE_LIKELY ? wide_of(w, value)->holds[stored_row(w, value, row)]
                                                      : integer(w->u->i1, 1);
}

LLVMValueRef scalar_at(const widener *w, LLVMValueRef value, uint32_t row, LLVMValueRef lanes)
{
    unit *u = w->u;
    LLVMValueRef first = scalar_of(w, value, row);
    const int64_t stride = shape_of(w->s, value).stride;
    if (stride == 0 || LLVMIsNull(lanes))
        return first;
    const bool is_pointer = has_kind(LLVMTypeOf(value), LLVMPointerTypeKind);
    LLVMTypeRef type = is_pointer ? u->i64 : LLVMTypeOf(value);
    LLVMValueRef distance =
        LLVMBuildMul(u->builder, LLVMBuildIntCast2(u->builder, lanes, type, true, ""), integer(type, stride), "");
    return is_pointer ? build_byte_offset(u, first, distance) : LLVMBuildAdd(u->builder, first, distance, "");
}

LLVMValueRef vector_of(const widener *w, LLVMValueRef value, uint32_t row, uint32_t part, uint32_t component)
{
    unit *u = w->u;
    const shape found = shape_of(w->s, value);
    if (found.kind != SHAPE_AFFINE)
        return results_of(w, value, row, part)[component];
    LLVMValueRef first = scalar_of(w, value, row);
    if (found.stride == 0)
        return build_splat(u, extract_component(u, first, component), w->size.lanes);

    const int64_t start = (int64_t)((uint64_t)found.stride * part * w->size.lanes);
    if (has_kind(LLVMTypeOf(value), LLVMPointerTypeKind))
        return build_byte_offset(u, first, lane_steps(u, u->i64, w->size.lanes, start, found.stride));
    return LLVMBuildAdd(u->builder, build_splat(u, first, w->size.lanes),
                        lane_steps(u, LLVMTypeOf(value), w->size.lanes, start, found.stride), "");
}

LLVMValueRef *results_of(const widener *w, LLVMValueRef instruction, uint32_t row, uint32_t part)
{
    wide_value *wide = wide_of(w, instruction);
    const size_t components = component_count(LLVMTypeOf(instruction));
    if (!wide->vectors)
        wide->vectors = ARENA_NEW(&w->u->memory, LLVMValueRef,
                                  components * w->size.parts * rows_of(w, shape_of(w->s, instruction)));
    return wide->vectors + (stored_row(w, instruction, row) * w->size.parts + part) * components;
}

/* `hidden` has pairs: a wide_value and the vectors that it had. */
static void recompute(const widener *w, LLVMValueRef value, uint32_t row, pointer_list *hidden, uint32_t depth)
{
    if (shape_of(w->s, value).kind != SHAPE_LIKELY || LLVMIsAPHINode(value) || is_division(opcode_of(value)) ||
        depth == MAX_RECOMPUTED_DEPTH)
        return;
    wide_value *wide = wide_of(w, value);
    for (uint32_t i = 0; i < hidden->count; i += 2)
        if (hidden->items[i] == wide)
            return;
    for (uint32_t i = 0; i < operand_count(value); i++)
        recompute(w, LLVMGetOperand(value, i), row, hidden, depth + 1);
    list_push(&w->u->memory, hidden, wide);
    list_push(&w->u->memory, hidden, (void *)wide->vectors);
    wide->vectors = NULL;
    for (uint32_t part = 0; part < w->size.parts; part++)
        if (!widen_arithmetic(w, value, row, part))
            run_per_lane(w, value, row, part);
}

pointer_list recompute_vectors(const widener *w, LLVMValueRef value, uint32_t row)
{
    pointer_list hidden = {};
    if (!w->u->wants_short_code && w->size.parts * w->size.rows > 1)
        recompute(w, value, row, &hidden, 0);
    return hidden;
}

void restore_vectors(const pointer_list *hidden)
{
    for (uint32_t i = 0; i < hidden->count; i += 2)
        ((wide_value *)hidden->items[i])->vectors = (LLVMValueRef *)hidden->items[i + 1];
}

LLVMValueRef mask_of(const widener *w, uint32_t row, uint32_t part)
{
    if (!w->masks)
        return NULL;
    if (row != EVERY_ROW)
        return w->masks[row * w->size.parts + part];
    LLVMValueRef any = w->masks[part];
    for (uint32_t other = 1; other < w->size.rows; other++)
        any = LLVMBuildOr(w->u->builder, any, w->masks[other * w->size.parts + part], "");
    return any;
}

LLVMValueRef lanes_that_are_on(const widener *w, uint32_t row, uint32_t part)
{
    return w->masks ? mask_of(w, row, part) : all_lanes_on(w);
}

LLVMValueRef mask_bits(const widener *w, LLVMValueRef mask)
{
    return LLVMBuildBitCast(w->u->builder, mask, LLVMIntTypeInContext(w->u->context, w->size.lanes), "");
}

LLVMValueRef has_all_lanes(const widener *w, LLVMValueRef mask)
{
    return LLVMBuildIsNull(w->u->builder, LLVMBuildNot(w->u->builder, mask_bits(w, mask), ""), "");
}

LLVMValueRef any_lane(const widener *w, const LLVMValueRef *masks, uint32_t count)
{
    LLVMValueRef any = masks[0];
    for (uint32_t i = 1; i < count; i++)
        any = LLVMBuildOr(w->u->builder, any, masks[i], "");
    return LLVMBuildIsNotNull(w->u->builder, mask_bits(w, any), "");
}

LLVMValueRef any_lane_in_row(const widener *w, uint32_t row)
{
    if (!w->masks || row == EVERY_ROW || w->size.rows == 1)
        return NULL;
    return any_lane(w, w->masks + (size_t)row * w->size.parts, w->size.parts);
}

LLVMValueRef all_lanes_on(const widener *w)
{
    return LLVMConstAllOnes(LLVMVectorType(w->u->i1, w->size.lanes));
}

LLVMValueRef array_bytes(const widener *w, LLVMValueRef array)
{
    return build_argument_bytes(w->u, w->values[CONTEXT_ARGUMENTS].scalars[0], value_index(w->s->flow, array));
}

LLVMValueRef lies_within_array(const widener *w, LLVMValueRef array, uint32_t row, LLVMValueRef address, int64_t bytes)
{
    unit *u = w->u;
    LLVMValueRef start = LLVMBuildPtrDiff2(u->builder, u->i8, address, scalar_of(w, array, row), "");
    LLVMValueRef starts = build_binary_intrinsic(u, "llvm.usub.sat", array_bytes(w, array), integer(u->i64, bytes - 1));
    return LLVMBuildICmp(u->builder, LLVMIntULT, start, starts, "");
}

void assign_at_loop_entry(const widener *w, uint32_t header, LLVMValueRef variable, LLVMValueRef constant)
{
    LLVMBasicBlockRef resume = LLVMGetInsertBlock(w->u->builder);
    LLVMPositionBuilderBefore(w->u->builder, w->loops[header].entry);
    LLVMBuildStore(w->u->builder, constant, variable);
    LLVMPositionBuilderAtEnd(w->u->builder, resume);
}

result_merge begin_either(const widener *w, LLVMValueRef likely, LLVMValueRef instruction, uint32_t row, uint32_t part,
                          uint32_t part_count)
{
    return (result_merge){.branch = begin_if(w->u, LLVMBuildFreeze(w->u->builder, likely, ""), true),
                          .results = results_of(w, instruction, row, part),
                          .count = part_count * component_count(LLVMTypeOf(instruction))};
}

void begin_other(const widener *w, result_merge *either)
{
    either->from_then = ARENA_NEW(&w->u->memory, LLVMValueRef, either->count);
    for (uint32_t i = 0; i < either->count; i++) {
        either->from_then[i] = either->results[i];
        either->results[i] = LLVMGetPoison(LLVMTypeOf(either->from_then[i]));
    }
    begin_else(w->u, &either->branch);
}

void end_either(const widener *w, result_merge *either)
{
    if (!either->from_then)
        begin_other(w, either);
    end_if(w->u, &either->branch);
    for (uint32_t i = 0; i < either->count; i++)
        either->results[i] = merge(w->u, &either->branch, either->from_then[i], either->results[i]);
}
