/* stride_rules.c: the arithmetic of shapes. */
#include "shapes.h"

static const stride_rule no_stride = {.when = STRIDE_NONE};

static uint32_t bit_width(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (has_kind(type, LLVMPointerTypeKind))
        return 64;
    return has_kind(type, LLVMIntegerTypeKind) ? LLVMGetIntTypeWidth(type) : 0;
}

static stride_rule exact(LLVMValueRef instruction, uint64_t stride)
{
    const uint32_t bits = bit_width(instruction);
    if (bits < 8 || bits > 64)
        return no_stride;
    return (stride_rule){.when = STRIDE_EXACT, .stride = (int64_t)(stride << (64 - bits)) >> (64 - bits)};
}

static int64_t operand_stride(const shapes *s, LLVMValueRef instruction, uint32_t index)
{
    return shape_of(s, LLVMGetOperand(instruction, index)).stride;
}

/* Comparing the ends shows a wrap only if the tile covers less than half of the type. */
static stride_rule by_ends(const shapes *s, LLVMValueRef instruction, bool is_signed, int64_t stride)
{
    const uint32_t bits = bit_width(LLVMGetOperand(instruction, 0));
    if (bits < 16 || bits > 64 || bit_width(instruction) > 64)
        return no_stride;
    for (uint32_t i = 0; i < operand_count(instruction); i++)
        if (magnitude(operand_stride(s, instruction, i)) >= (UINT64_C(1) << (bits - 1)) / s->span)
            return no_stride;
    return (stride_rule){.when = STRIDE_BY_ENDS, .is_signed = is_signed, .stride = stride};
}

/* Whether most tiles fit between two multiples of `period`. Tiles start at multiples of their span. */
static bool fits_period(const shapes *s, int64_t stride, uint64_t period)
{
    const uint64_t tiles = period / s->span / magnitude(stride);
    return tiles >= (is_zero_or_power_of_two(period) ? 1 : MIN_TILES_PER_PERIOD);
}

static stride_rule division_rule(const shapes *s, LLVMValueRef instruction, int64_t stride)
{
    const LLVMOpcode opcode = opcode_of(instruction);
    int64_t divisor = 0;
    const bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    const bool is_remainder = opcode == LLVMSRem || opcode == LLVMURem;
    if (constant_value(LLVMGetOperand(instruction, 1), &divisor)) {
        if (divisor > 0 && stride % divisor == 0 && !is_remainder)
            return by_ends(s, instruction, is_signed, stride / divisor);
        if (!fits_period(s, stride, magnitude(divisor)))
            return no_stride;
    }
    return by_ends(s, instruction, is_signed, is_remainder ? stride : 0);
}

static stride_rule shift_right_rule(const shapes *s, LLVMValueRef instruction, int64_t stride)
{
    const bool is_signed = opcode_of(instruction) == LLVMAShr;
    int64_t count = 0;
    if (!constant_value(LLVMGetOperand(instruction, 1), &count))
        return by_ends(s, instruction, is_signed, 0);
    if (count < 0 || count > 62)
        return no_stride;
    const int64_t period = INT64_C(1) << count;
    if (stride % period == 0)
        return by_ends(s, instruction, is_signed, stride / period);
    return fits_period(s, stride, (uint64_t)period) ? by_ends(s, instruction, is_signed, 0) : no_stride;
}

/* Either the mask keeps all the bits that change within a tile, or it keeps none of them. */
static stride_rule mask_rule(const shapes *s, LLVMValueRef instruction, int64_t stride)
{
    int64_t mask = 0;
    if (!constant_value(LLVMGetOperand(instruction, 1), &mask) || mask == 0)
        return no_stride;
    const uint64_t lowest = (uint64_t)mask & (0 - (uint64_t)mask);
    const uint64_t above = (uint64_t)mask + lowest;
    if (!is_zero_or_power_of_two(above))
        return no_stride;
    if (above && magnitude(stride) % lowest == 0)
        return fits_period(s, stride, above) ? by_ends(s, instruction, false, stride) : no_stride;
    /* Two ends that are less than one period apart and give the same result have no other result between them. */
    return fits_period(s, stride, lowest) ? by_ends(s, instruction, false, 0) : no_stride;
}

static bool is_only_compared(LLVMValueRef value)
{
    FOR_EACH_USE (use, value)
        if (!LLVMIsAICmpInst(LLVMGetUser(use)))
            return false;
    return true;
}

/* Sorting networks and Fourier transforms split an id with `size - 1` and `-size`. LLVM may drop their high bits. */
static stride_rule computed_mask_rule(const shapes *s, LLVMValueRef instruction, LLVMValueRef mask, int64_t stride)
{
    int64_t left = 3, right = 2;
    if (LLVMIsABinaryOperator(mask)) {
        constant_value(LLVMGetOperand(mask, 0), &left);
        constant_value(LLVMGetOperand(mask, 1), &right);
    }
    const LLVMOpcode opcode = opcode_of(mask);
    const bool is_given = LLVMIsAArgument(mask) && stride == 1 && !is_only_compared(instruction);
    const bool low = is_given || ((opcode == LLVMAdd || opcode == LLVMXor) && right != 1 &&
                                  is_zero_or_power_of_two((uint64_t)right + 1));
    if (!low && !(opcode == LLVMSub && is_zero_or_power_of_two((uint64_t)left)) && !(opcode == LLVMShl && left == -1))
        return no_stride;
    stride_rule rule = by_ends(s, instruction, false, low ? stride : 0);
    if (rule.when == STRIDE_BY_ENDS)
        rule.when = low ? STRIDE_IF_LOW_BITS : STRIDE_IF_HIGH_BITS;
    return rule;
}

static stride_rule select_rule(const shapes *s, LLVMValueRef select)
{
    const int64_t if_true = operand_stride(s, select, 1);
    const int64_t if_false = operand_stride(s, select, 2);
    if (if_true == if_false)
        return exact(select, (uint64_t)if_true);
    /* In x > 0 ? x - 1 : 0, the uniform choice is the edge case. */
    if (if_true == 0 || if_false == 0)
        return (stride_rule){.when = if_true ? STRIDE_IF_TRUE : STRIDE_IF_FALSE, .stride = if_true | if_false};
    /* In x < 0 ? -x : x, the falling one is. */
    if ((uint64_t)if_true + (uint64_t)if_false == 0)
        return (stride_rule){.when = if_true > 0 ? STRIDE_IF_TRUE : STRIDE_IF_FALSE,
                             .stride = if_true > 0 ? if_true : if_false};
    return no_stride;
}

static bool is_falling_limit(LLVMValueRef value, int64_t stride, bool may_negate)
{
    FOR_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (stride < 0 && (LLVMIsAPHINode(user) || LLVMIsAICmpInst(user)))
            return true;
        if (may_negate && opcode_of(user) == LLVMSub && LLVMIsNull(LLVMGetOperand(user, 0)) &&
            is_falling_limit(user, stride > 0 ? -1 : 1, false))
            return true;
    }
    return false;
}

/* A clamp seldom bites, except in a loop's limit such as min(length, n - id) or -min(radius, id). */
static stride_rule clamp_rule(const shapes *s, LLVMValueRef clamp, int64_t stride)
{
    return by_ends(s, clamp, calls(clamp, "llvm.s"), is_falling_limit(clamp, stride, true) ? 0 : stride);
}

static stride_rule extension_rule(const shapes *s, LLVMValueRef extension, int64_t stride)
{
    /* The ids that come in as 32 bits are far from their limit. */
    if (LLVMIsAArgument(LLVMGetOperand(extension, 0)) &&
        value_index(s->flow, LLVMGetOperand(extension, 0)) < s->bounded_parameters)
        return exact(extension, (uint64_t)stride);
    return by_ends(s, extension, opcode_of(extension) == LLVMSExt, stride);
}

/* A 32-bit index is exact: flatten_addresses makes one only where the whole offset is known to fit. */
static stride_rule address_rule(const unit *u, const shapes *s, LLVMValueRef address)
{
    uint64_t stride = (uint64_t)operand_stride(s, address, 0);
    for (uint32_t i = 2; i < operand_count(address); i++)
        if (operand_stride(s, address, i))
            return no_stride;
    if (operand_count(address) > 1) {
        const int64_t step = operand_stride(s, address, 1);
        if (bit_width(LLVMGetOperand(address, 1)) < 64 && magnitude(step) > (UINT64_C(1) << 29) / s->span)
            return no_stride;
        stride += (uint64_t)step * size_of(u, LLVMGetGEPSourceElementType(address));
    }
    return exact(address, stride);
}

static stride_rule comparison_rule(const shapes *s, LLVMValueRef comparison)
{
    const LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    return by_ends(s, comparison, !is_unsigned_order(predicate), 0);
}

stride_rule find_stride_rule(const unit *u, const shapes *s, LLVMValueRef instruction)
{
    bool all_uniform = true;
    for (uint32_t i = 0; i < operand_count(instruction); i++)
        all_uniform &= operand_stride(s, instruction, i) == 0;
    if (all_uniform)
        return (stride_rule){.when = STRIDE_EXACT};
    if (!bit_width(instruction))
        return no_stride;

    const bool binary = operand_count(instruction) > 1;
    const int64_t left = operand_stride(s, instruction, 0);
    const int64_t right = binary ? operand_stride(s, instruction, 1) : 0;
    int64_t constant = 0;
    const bool by_constant = binary && constant_value(LLVMGetOperand(instruction, 1), &constant);

    switch (opcode_of(instruction)) {
    case LLVMOr:
        return LLVMGetIsDisjoint(instruction) ? exact(instruction, (uint64_t)left + (uint64_t)right) : no_stride;
    case LLVMAdd:
        return exact(instruction, (uint64_t)left + (uint64_t)right);
    case LLVMSub:
        return exact(instruction, (uint64_t)left - (uint64_t)right);
    case LLVMMul:
        return by_constant ? exact(instruction, (uint64_t)left * (uint64_t)constant) : no_stride;
    case LLVMShl:
        return by_constant && (uint64_t)constant < 64 ? exact(instruction, (uint64_t)left << constant) : no_stride;
    case LLVMXor:
        return by_constant && constant == -1 ? exact(instruction, 0 - (uint64_t)left) : no_stride;
    case LLVMTrunc:
    case LLVMFreeze:
        return exact(instruction, (uint64_t)left);
    case LLVMSExt:
    case LLVMZExt:
        return extension_rule(s, instruction, left);
    case LLVMGetElementPtr:
        return address_rule(u, s, instruction);
    case LLVMSelect:
        return select_rule(s, instruction);
    case LLVMICmp:
        return has_kind(LLVMTypeOf(LLVMGetOperand(instruction, 0)), LLVMIntegerTypeKind)
                   ? comparison_rule(s, instruction)
                   : no_stride;
    case LLVMSDiv:
    case LLVMUDiv:
    case LLVMSRem:
    case LLVMURem:
        return right ? no_stride : division_rule(s, instruction, left);
    case LLVMLShr:
    case LLVMAShr:
        return right ? no_stride : shift_right_rule(s, instruction, left);
    case LLVMAnd:
        if (left && right)
            return no_stride;
        return by_constant ? mask_rule(s, instruction, left)
                           : computed_mask_rule(s, instruction, LLVMGetOperand(instruction, left != 0), left | right);
    case LLVMCall:
        if (calls(instruction, "llvm.abs.") && left > 0)
            return by_ends(s, instruction, true, left);
        return is_min_or_max(instruction) && (!left || !right) ? clamp_rule(s, instruction, left | right) : no_stride;
    default:
        return no_stride;
    }
}
