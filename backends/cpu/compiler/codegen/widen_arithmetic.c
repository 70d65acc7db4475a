/*
 * widen_arithmetic.c: the vector form of each instruction that touches no memory.
 *
 * These run in masked-off lanes too, so none may trap and none keeps a promise such as nsw.
 */
#include "passes.h"
#include "widener.h"

#include <stdio.h>

static uint32_t operand_components(const piece *p, uint32_t index)
{
    return component_count(LLVMTypeOf(LLVMGetOperand(p->instruction, index)));
}

static LLVMValueRef offset_address(const piece *p)
{
    const uint32_t count = operand_count(p->instruction);
    LLVMValueRef *operands = ARENA_NEW(&p->w->u->memory, LLVMValueRef, count);
    for (uint32_t i = 0; i < count; i++) {
        LLVMValueRef old = LLVMGetOperand(p->instruction, i);
        operands[i] = is_uniform(shape_of(p->w->s, old)) ? scalar_of(p->w, old, p->row) : operand(p, i, 0);
    }
    return LLVMBuildGEP2(p->w->u->builder, LLVMGetGEPSourceElementType(p->instruction), operands[0], operands + 1,
                         count - 1, "");
}

/* A bitcast between types with different numbers of components, as from uchar4 to uint. Both CPUs are little-endian. */
static LLVMValueRef regroup_bits(const piece *p, uint32_t component)
{
    const unit *u = p->w->u;
    LLVMTypeRef to = element_type(LLVMTypeOf(p->instruction));
    const uint32_t to_bits = (uint32_t)LLVMSizeOfTypeInBits(u->layout, to);
    const uint32_t from_bits =
        (uint32_t)LLVMSizeOfTypeInBits(u->layout, element_type(LLVMTypeOf(LLVMGetOperand(p->instruction, 0))));
    LLVMTypeRef to_integers = LLVMVectorType(LLVMIntTypeInContext(u->context, to_bits), p->w->size.lanes);
    LLVMTypeRef from_integers = LLVMVectorType(LLVMIntTypeInContext(u->context, from_bits), p->w->size.lanes);

    const uint32_t begin = component * to_bits;
    LLVMValueRef result = LLVMConstNull(to_integers);
    for (uint32_t at = begin / from_bits * from_bits; at < begin + to_bits; at += from_bits) {
        LLVMValueRef bits = LLVMBuildBitCast(u->builder, operand(p, 0, at / from_bits), from_integers, "");
        bits = LLVMBuildLShr(u->builder, bits, integer(from_integers, at < begin ? begin - at : 0), "");
        /* An undefined component, such as the fourth of a 3-vector, must not spoil its neighbours. */
        bits = LLVMBuildIntCast2(u->builder, LLVMBuildFreeze(u->builder, bits, ""), to_integers, false, "");
        bits = LLVMBuildShl(u->builder, bits, integer(to_integers, at > begin ? at - begin : 0), "");
        result = LLVMBuildOr(u->builder, result, bits, "");
    }
    return LLVMBuildBitCast(u->builder, result, LLVMVectorType(to, p->w->size.lanes), "");
}

static LLVMValueRef select_if_index(const piece *p, uint32_t index_operand, uint32_t index, LLVMValueRef chosen,
                                    LLVMValueRef otherwise)
{
    LLVMValueRef indices = operand(p, index_operand, 0);
    LLVMValueRef here = LLVMBuildICmp(p->w->u->builder, LLVMIntEQ, indices, integer(LLVMTypeOf(indices), index), "");
    if (LLVMIsAConstant(here))
        return LLVMIsNull(here) ? otherwise : chosen;
    return LLVMBuildSelect(p->w->u->builder, here, chosen, otherwise, "");
}

static LLVMValueRef extract_element(const piece *p)
{
    LLVMValueRef result = operand(p, 0, 0);
    for (uint32_t i = 1; i < operand_components(p, 0); i++)
        result = select_if_index(p, 1, i, operand(p, 0, i), result);
    return result;
}

static LLVMValueRef shuffle_component(const piece *p, uint32_t component)
{
    const int pick = LLVMGetMaskValue(p->instruction, component);
    if (pick == LLVMGetUndefMaskElem())
        return LLVMGetPoison(vector_type(p->w, LLVMTypeOf(p->instruction), component));
    return operand(p, (uint32_t)pick / operand_components(p, 0), (uint32_t)pick % operand_components(p, 0));
}

static LLVMValueRef insert_member(const piece *p, uint32_t component)
{
    const uint32_t within = component - first_component_of_member(p->instruction);
    return within < operand_components(p, 1) ? operand(p, 1, within) : operand(p, 0, component);
}

static LLVMValueRef compute_elementwise(const piece *p, uint32_t c)
{
    LLVMValueRef operands[MAX_ELEMENTWISE_OPERANDS] = {};
    /* A select of vectors may have one condition for all components. */
    for (uint32_t i = 0; i < elementwise_operands(p->instruction); i++)
        operands[i] = operand(p, i, operand_components(p, i) > 1 ? c : 0);
    /* Intel's processors shift by a vector of counts in half the steps that one count takes. */
    const LLVMOpcode opcode = opcode_of(p->instruction);
    if ((opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr) && p->w->u->target.has_permutes &&
        is_uniform(shape_of(p->w->s, LLVMGetOperand(p->instruction, 1))))
        operands[1] = as_one_step(p->w->u, operands[1]);
    return build_elementwise(p->w->u, p->instruction, operands);
}

static LLVMValueRef compute_component(const piece *p, uint32_t c)
{
    const LLVMOpcode opcode = opcode_of(p->instruction);
    switch (opcode) {
    case LLVMGetElementPtr:
        return offset_address(p);
    case LLVMExtractElement:
        return extract_element(p);
    case LLVMInsertElement:
        return select_if_index(p, 2, c, operand(p, 1, 0), operand(p, 0, c));
    case LLVMShuffleVector:
        return shuffle_component(p, c);
    case LLVMExtractValue:
        return operand(p, 0, first_component_of_member(p->instruction) + c);
    case LLVMInsertValue:
        return insert_member(p, c);
    default:
        break;
    }
    if (opcode == LLVMTrunc && is_high_product(p))
        return widen_high_product(p);
    if (is_division(opcode))
        return widen_division(p, c);
    if (opcode == LLVMBitCast && operand_components(p, 0) != component_count(LLVMTypeOf(p->instruction)))
        return regroup_bits(p, c);
    return compute_elementwise(p, c);
}

static void widen_intrinsic(const piece *p, LLVMValueRef *results)
{
    const uint32_t components = operand_components(p, 0);
    for (uint32_t c = 0; c < components; c++) {
        results[c] = compute_elementwise(p, c);
        if (has_kind(LLVMTypeOf(p->instruction), LLVMStructTypeKind)) {
            results[components + c] = LLVMBuildExtractValue(p->w->u->builder, results[c], 1, "");
            results[c] = LLVMBuildExtractValue(p->w->u->builder, results[c], 0, "");
        }
    }
}

/* lower_target_calls knows these by the start of their names. */
static LLVMValueRef widen_target_call(const piece *p, LLVMValueRef scalar_form)
{
    unit *u = p->w->u;
    char name[64];
    (void)snprintf(name, sizeof name, "%s.%u", name_of(scalar_form), p->w->size.lanes);
    const uint32_t count = LLVMCountParams(scalar_form);
    LLVMValueRef arguments[] = {operand(p, 0, 0), operand(p, count - 1, 0)};
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    LLVMValueRef function = LLVMGetNamedFunction(u->module, name);
    if (!function)
        function = LLVMAddFunction(u->module, name, LLVMFunctionType(type, (LLVMTypeRef[]){type, type}, count, false));
    return build_call(u, function, arguments, count);
}

bool widen_arithmetic(const widener *w, LLVMValueRef instruction, uint32_t row, uint32_t part)
{
    const piece p = {w, instruction, row, part};
    LLVMValueRef *results = results_of(w, instruction, row, part);
    LLVMValueRef callee = callee_of(instruction);
    if (callee) {
        const bool is_elementwise = elementwise_operands(instruction) > 0;
        if (is_elementwise)
            widen_intrinsic(&p, results);
        else if (is_target_query(name_of(callee)))
            results[0] = widen_target_call(&p, callee);
        return is_elementwise || is_target_query(name_of(callee));
    }
    if (!is_pure(instruction) ||
        (opcode_of(instruction) == LLVMGetElementPtr && component_count(LLVMTypeOf(instruction)) > 1))
        return false;
    for (uint32_t c = 0; c < component_count(LLVMTypeOf(instruction)); c++)
        results[c] = compute_component(&p, c);
    return true;
}
