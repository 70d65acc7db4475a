#include "ranges.h"

static const range any_word = {INT32_MIN, INT32_MAX};

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t most(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static range either(range a, range b)
{
    return (range){least(a.low, b.low), most(a.high, b.high)};
}

static range of_type(LLVMTypeRef type)
{
    const uint32_t bits = has_kind(type, LLVMIntegerTypeKind) ? LLVMGetIntTypeWidth(type) : 32;
    return bits < 32 ? (range){-(INT64_C(1) << (bits - 1)), (INT64_C(1) << (bits - 1)) - 1} : any_word;
}

range range_of(const flow *f, const range *ranges, LLVMValueRef value)
{
    int64_t number = 0;
    if (constant_value(value, &number) && number == (int32_t)number)
        return (range){number, number};
    return value_index(f, value) == NO_NODE ? of_type(LLVMTypeOf(value)) : ranges[value_index(f, value)];
}

static range product(range a, range b)
{
    return either((range){least(a.low * b.low, a.low * b.high), most(a.low * b.low, a.low * b.high)},
                  (range){least(a.high * b.low, a.high * b.high), most(a.high * b.low, a.high * b.high)});
}

static range of_call(LLVMValueRef call, range a, range b)
{
    const bool natural = a.low >= 0 && b.low >= 0;
    if (calls(call, "llvm.abs."))
        return (range){0, most(-a.low, a.high)};
    if (calls(call, "llvm.smin.") || (calls(call, "llvm.umin.") && natural))
        return (range){least(a.low, b.low), least(a.high, b.high)};
    if (calls(call, "llvm.smax.") || (calls(call, "llvm.umax.") && natural))
        return (range){most(a.low, b.low), most(a.high, b.high)};
    return is_min_or_max(call) ? either(a, b) : any_word;
}

static range of_operation(LLVMValueRef operation, range a, range b)
{
    const bool by_count = b.low == b.high && b.low >= 0 && b.low < 31;
    const bool natural = a.low >= 0 && b.low >= 0;
    switch (is_addition(operation) ? LLVMAdd : opcode_of(operation)) {
    case LLVMAdd:
        return (range){a.low + b.low, a.high + b.high};
    case LLVMSub:
        return (range){a.low - b.high, a.high - b.low};
    case LLVMMul:
        return product(a, b);
    case LLVMShl:
        return by_count ? product(a, (range){INT64_C(1) << b.low, INT64_C(1) << b.low}) : any_word;
    case LLVMLShr:
    case LLVMAShr:
        return by_count && (natural || opcode_of(operation) == LLVMAShr) ? (range){a.low >> b.low, a.high >> b.low}
                                                                         : any_word;
    case LLVMSDiv:
    case LLVMUDiv:
        return b.low > 0 && (natural || opcode_of(operation) == LLVMSDiv)
                   ? (range){least(a.low / b.low, 0), most(a.high / b.low, 0)}
                   : any_word;
    case LLVMAnd:
        return b.low >= 0 ? (range){0, b.high} : a.low >= 0 ? (range){0, a.high} : any_word;
    case LLVMOr:
    case LLVMXor:
        return natural ? (range){0, a.high + b.high} : any_word;
    case LLVMCall:
        return of_call(operation, a, b);
    default:
        return any_word;
    }
}

static range of_instruction(const flow *f, const range *ranges, LLVMValueRef instruction)
{
    const LLVMOpcode opcode = opcode_of(instruction);
    if (operand_count(instruction) == 0)
        return any_word;
    range first = range_of(f, ranges, LLVMGetOperand(instruction, opcode == LLVMSelect));
    if (opcode == LLVMSExt || (opcode == LLVMZExt && first.low >= 0))
        return first;
    if (opcode == LLVMZExt)
        return (range){0, 2 * of_type(LLVMTypeOf(LLVMGetOperand(instruction, 0))).high + 1};
    if (opcode != LLVMPHI && opcode != LLVMSelect)
        return operand_count(instruction) > 1
                   ? of_operation(instruction, first, range_of(f, ranges, LLVMGetOperand(instruction, 1)))
                   : any_word;
    for (uint32_t i = 1; i < operand_count(instruction); i++)
        first = either(first, range_of(f, ranges, LLVMGetOperand(instruction, i)));
    return first;
}

/* One pass is enough: what comes round a loop still has the whole range of its type. */
const range *find_ranges(unit *u, const flow *f)
{
    range *ranges = ARENA_NEW(&u->memory, range, f->value_count);
    for (uint32_t i = 0; i < f->value_count; i++)
        ranges[i] = of_type(LLVMTypeOf(f->values[i]));
    for (uint32_t i = f->nodes[0].first_value; i < f->value_count; i++) {
        LLVMTypeRef type = LLVMTypeOf(f->values[i]);
        if (!has_kind(type, LLVMIntegerTypeKind) || LLVMGetIntTypeWidth(type) > 32)
            continue;
        const range found = of_instruction(f, ranges, f->values[i]);
        if (found.low >= ranges[i].low && found.high <= ranges[i].high)
            ranges[i] = found;
    }
    return ranges;
}
