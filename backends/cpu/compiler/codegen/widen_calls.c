/* widen_calls.c: call a widened copy of a function that was not inlined, made for the shapes of its arguments. */
#include "widener.h"

/* After these, one copy serves all further calls, with every argument varying. */
#define MAX_SPECIALIZED_COPIES 2u

typedef struct widened_copy {
    const shape *parameters;
    LLVMValueRef function;
} widened_copy;

static bool serves(const widened_copy *copy, const shape *arguments, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (copy->parameters[i].kind == SHAPE_AFFINE &&
            (arguments[i].kind != SHAPE_AFFINE || arguments[i].stride != copy->parameters[i].stride))
            return false;
    return true;
}

static const widened_copy *find_copy(const widener *w, LLVMValueRef call)
{
    unit *u = w->u;
    LLVMValueRef callee = callee_of(call);
    pointer_list *copies = map_get(&u->vector_callees, callee);
    if (!copies) {
        copies = ARENA_NEW(&u->memory, pointer_list, 1);
        map_put(&u->memory, &u->vector_callees, callee, copies);
    }
    const uint32_t count = LLVMCountParams(callee);
    shape *arguments = ARENA_NEW(&u->memory, shape, count);
    for (uint32_t i = 0; i < count; i++) {
        const shape found = shape_of(w->s, LLVMGetOperand(call, i));
        arguments[i] =
            found.kind == SHAPE_AFFINE ? (shape){.kind = SHAPE_AFFINE, .stride = found.stride} : VARYING_SHAPE;
    }
    for (uint32_t i = 0; i < copies->count; i++)
        if (serves(copies->items[i], arguments, count))
            return copies->items[i];
    for (uint32_t i = 0; copies->count >= MAX_SPECIALIZED_COPIES && i < count; i++)
        arguments[i] = VARYING_SHAPE;

    LLVMBasicBlockRef resume = LLVMGetInsertBlock(u->builder);
    const shapes *s = analyze_shapes(u, analyze_flow(u, callee), arguments, false, w->size.lanes, ASSUME_NOTHING);
    widened_copy *copy = ARENA_NEW(&u->memory, widened_copy, 1);
    *copy = (widened_copy){arguments, widen_function(u, s, (tile){w->size.lanes, 1, 1}, true)};
    add_attribute(u, copy->function, ON_FUNCTION, "noinline", 0);
    list_push(&u->memory, copies, copy);
    LLVMPositionBuilderAtEnd(u->builder, resume);
    return copy;
}

static void call_copy(const widener *w, LLVMValueRef call, uint32_t row, uint32_t part, LLVMValueRef mask)
{
    unit *u = w->u;
    const widened_copy *copy = find_copy(w, call);
    LLVMValueRef *arguments = ARENA_NEW(&u->memory, LLVMValueRef, LLVMCountParams(copy->function));
    uint32_t count = 0;
    arguments[count++] = mask;
    for (uint32_t i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        if (copy->parameters[i].kind == SHAPE_AFFINE)
            arguments[count++] = scalar_at(w, argument, row, integer(u->i64, (int64_t)part * w->size.lanes));
        else
            for (uint32_t c = 0; c < component_count(LLVMTypeOf(argument)); c++)
                arguments[count++] = vector_of(w, argument, row, part, c);
    }
    LLVMValueRef returned = build_call(u, copy->function, arguments, count);
    for (uint32_t c = 0; c < component_count(LLVMTypeOf(call)); c++)
        results_of(w, call, row, part)[c] = LLVMBuildExtractValue(u->builder, returned, c, "");
}

void widen_call(const widener *w, LLVMValueRef call, uint32_t row, uint32_t part)
{
    LLVMValueRef mask = mask_of(w, row, part);
    if (!mask || w->size.parts * w->size.rows == 1) {
        call_copy(w, call, row, part, mask ? mask : all_lanes_on(w));
        return;
    }
    result_merge either = begin_either(w, any_lane(w, &mask, 1), call, row, part, 1);
    call_copy(w, call, row, part, mask);
    end_either(w, &either);
}
