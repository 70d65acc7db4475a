#include "gaps.h"

#include "permutes.h"

#define MAX_SPLIT_DEPTH 8u
#define MAX_ELEMENT_BYTES 16u
#define MAX_VISITS 2048u

static bool takes_bits_by_launch(LLVMValueRef value)
{
    const LLVMOpcode opcode = opcode_of(value);
    return (is_division(opcode) || opcode == LLVMAnd || opcode == LLVMLShr || opcode == LLVMAShr) &&
           !LLVMIsAConstant(LLVMGetOperand(value, 1));
}

/* The id's upper part is taken as id / gap, or as id - id % gap. */
static bool splits_id(const shapes *s, LLVMValueRef value, uint32_t depth)
{
    if (shape_of(s, value).kind != SHAPE_LIKELY || depth == MAX_SPLIT_DEPTH)
        return false;
    if (takes_bits_by_launch(value))
        return shape_of(s, value).stride == 0;
    if (opcode_of(value) == LLVMSub && takes_bits_by_launch(LLVMGetOperand(value, 1)))
        return true;
    for (uint32_t i = 0; i < operand_count(value); i++)
        if (splits_id(s, LLVMGetOperand(value, i), depth + 1))
            return true;
    return false;
}

typedef struct trial {
    const shapes *s;
    uint32_t lane, visits;
} trial;

/* What the value is in one lane, if the tile starts at 0 and all that the launch decides is 0 too. */
static uint32_t value_in_lane(trial *t, LLVMValueRef value, uint32_t depth)
{
    int64_t constant = 0;
    if (constant_value(value, &constant) || shape_of(t->s, value).kind == SHAPE_AFFINE)
        return (uint32_t)constant + (uint32_t)shape_of(t->s, value).stride * t->lane;
    const LLVMOpcode opcode = opcode_of(value);
    const bool is_cast = opcode == LLVMTrunc || opcode == LLVMZExt || opcode == LLVMSExt;
    if (++t->visits > MAX_VISITS || depth == MAX_SPLIT_DEPTH || !(is_cast || LLVMIsABinaryOperator(value))) {
        t->visits = MAX_VISITS + 1;
        return 0;
    }
    const uint32_t a = value_in_lane(t, LLVMGetOperand(value, 0), depth + 1);
    const uint32_t b = is_cast ? 0 : value_in_lane(t, LLVMGetOperand(value, 1), depth + 1);
    switch (opcode) {
    case LLVMSub:
        return a - b;
    case LLVMMul:
        return a * b;
    case LLVMAnd:
        return a & b;
    case LLVMOr:
        return a | b;
    case LLVMXor:
        return a ^ b;
    case LLVMShl:
        return a << b % 32;
    case LLVMLShr:
    case LLVMAShr:
        return a >> b % 32;
    case LLVMUDiv:
    case LLVMSDiv:
        return b ? a / b : 0;
    case LLVMURem:
    case LLVMSRem:
        return b ? a % b : 0;
    default:
        return a + b;
    }
}

static bool has_constant_gap(const shapes *s, LLVMValueRef index, uint32_t step)
{
    trial t = {s, s->span - 1, 0};
    const uint32_t last = value_in_lane(&t, index, 0);
    t.lane = 0;
    const uint32_t first = value_in_lane(&t, index, 0), gap = 2 * s->span - 1 - (last - first) / step;
    for (t.lane = 1; t.lane < s->span; t.lane++)
        if (value_in_lane(&t, index, 0) - first != step * (t.lane + (t.lane & -gap)))
            return false;
    return t.visits <= MAX_VISITS && gap < s->span;
}

bool may_leave_gaps(const unit *u, const shapes *s, LLVMValueRef access, uint32_t lanes)
{
    LLVMValueRef address = address_of(access);
    LLVMTypeRef type = accessed_type(access);
    if (!u->target.has_permutes || u->wants_short_code || lanes != usual_lanes(&u->target) || LLVMGetVolatile(access) ||
        !has_uniform_base(s, address) || LLVMTypeOf(LLVMGetOperand(address, 1)) != u->i32 ||
        !has_plain_elements(u, type) || size_of(u, element_type(type)) < WORD_BYTES ||
        has_kind(element_type(type), LLVMPointerTypeKind))
        return false;
    const uint64_t bytes = size_of(u, element_type(type)) * component_count(type);
    if (bytes > MAX_ELEMENT_BYTES || !is_zero_or_power_of_two(bytes) || bytes % scale_of(u, address))
        return false;
    const shape found = shape_of(s, address);
    if (found.kind == SHAPE_VARYING)
        return has_constant_gap(s, LLVMGetOperand(address, 1), (uint32_t)(bytes / scale_of(u, address)));
    return found.stride == (int64_t)bytes && splits_id(s, address, 0);
}
