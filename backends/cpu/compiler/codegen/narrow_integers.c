/*
 * narrow_integers.c: where a kernel computes with bytes in ints, and 16 bits hold all that matters, use shorts.
 *
 * Twice as many work-items then fit a vector. That takes every varying value, so it is done for all or for none.
 *
 * Needs: scalars, and flatten_addresses.
 */
#include "plan.h"
#include "ranges.h"

#define SHORT_BITS 16

typedef struct narrower {
    unit *u;
    const shapes *s;
    const range *ranges;
    LLVMTypeRef type;
    LLVMValueRef *shorts; /* By value: its low 16 bits. */
} narrower;

typedef enum reading {
    TOO_WIDE,
    LOW_BITS, /* The result's low bits depend on the operands' alone. */
    AS_SIGNED,
    AS_UNSIGNED,
    SATURATED, /* A comparison with a uniform value, which may be clamped to 16 bits first. */
} reading;

static bool is_varying_word(const narrower *n, LLVMValueRef value)
{
    return LLVMTypeOf(value) == n->u->i32 && shape_of(n->s, value).kind == SHAPE_VARYING;
}

static bool lies_within(const narrower *n, LLVMValueRef instruction, uint32_t operand, int64_t low, int64_t high)
{
    const range found = range_of(n->s->flow, n->ranges, LLVMGetOperand(instruction, operand));
    return found.low >= low && found.high <= high;
}

static reading read_whole_values(const narrower *n, LLVMValueRef instruction)
{
    const LLVMOpcode opcode = opcode_of(instruction);
    if (lies_within(n, instruction, 0, 0, UINT16_MAX) && lies_within(n, instruction, 1, 0, UINT16_MAX) &&
        !calls(instruction, "llvm.abs."))
        return AS_UNSIGNED;
    if (opcode != LLVMUDiv && lies_within(n, instruction, 0, -INT16_MAX, INT16_MAX) &&
        lies_within(n, instruction, 1, -INT16_MAX, INT16_MAX))
        return AS_SIGNED;
    const uint32_t limit = !is_uniform(shape_of(n->s, LLVMGetOperand(instruction, 0)));
    return opcode == LLVMICmp && !is_unsigned_order(LLVMGetICmpPredicate(instruction)) &&
                   is_uniform(shape_of(n->s, LLVMGetOperand(instruction, limit))) &&
                   lies_within(n, instruction, 1 - limit, 1 - INT16_MAX, INT16_MAX - 1)
               ? SATURATED
               : TOO_WIDE;
}

static reading find_reading(const narrower *n, LLVMValueRef instruction)
{
    switch (opcode_of(instruction)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor:
    case LLVMPHI:
    case LLVMSelect:
    case LLVMFreeze:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMTrunc:
        return LOW_BITS;
    case LLVMShl:
        return lies_within(n, instruction, 1, 0, SHORT_BITS - 1) ? LOW_BITS : TOO_WIDE;
    case LLVMLShr:
    case LLVMAShr:
        return lies_within(n, instruction, 1, 0, SHORT_BITS - 1) ? read_whole_values(n, instruction) : TOO_WIDE;
    case LLVMSDiv:
    case LLVMUDiv:
        return LLVMIsAConstantInt(LLVMGetOperand(instruction, 1)) ? read_whole_values(n, instruction) : TOO_WIDE;
    case LLVMICmp:
        return read_whole_values(n, instruction);
    default:
        return is_min_or_max(instruction) || calls(instruction, "llvm.abs.") ? read_whole_values(n, instruction)
                                                                             : TOO_WIDE;
    }
}

static bool is_affected(const narrower *n, LLVMValueRef instruction)
{
    bool found = is_varying_word(n, instruction);
    for (uint32_t i = 0; i < operand_count(instruction); i++)
        found |= is_varying_word(n, LLVMGetOperand(instruction, i));
    return found;
}

static bool all_can_narrow(const narrower *n)
{
    const flow *f = n->s->flow;
    for (uint32_t i = f->nodes[0].first_value; i < f->value_count; i++) {
        LLVMTypeRef type = LLVMTypeOf(f->values[i]);
        const bool is_other_wide = n->s->values[i].kind == SHAPE_VARYING && type != n->u->i32 &&
                                   type != n->u->nothing && size_of(n->u, type) > 2;
        if (is_other_wide || (is_affected(n, f->values[i]) && find_reading(n, f->values[i]) == TOO_WIDE))
            return false;
    }
    return true;
}

static LLVMValueRef short_of(const narrower *n, LLVMValueRef value)
{
    if (is_varying_word(n, value))
        return n->shorts[value_index(n->s->flow, value)];
    return LLVMBuildTrunc(n->u->builder, value, n->type, "");
}

static LLVMValueRef narrow_comparison(const narrower *n, LLVMValueRef comparison, reading how)
{
    unit *u = n->u;
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    if (how == AS_UNSIGNED && predicate >= LLVMIntSGT)
        predicate -= LLVMIntSGT - LLVMIntUGT;
    LLVMValueRef sides[2];
    for (uint32_t i = 0; i < 2; i++) {
        LLVMValueRef side = LLVMGetOperand(comparison, i);
        if (how == SATURATED && !is_varying_word(n, side)) {
            side = build_binary_intrinsic(u, "llvm.smax", side, integer(u->i32, -INT16_MAX));
            side = build_binary_intrinsic(u, "llvm.smin", side, integer(u->i32, INT16_MAX));
        }
        sides[i] = short_of(n, side);
    }
    return LLVMBuildICmp(u->builder, predicate, sides[0], sides[1], "");
}

static LLVMValueRef narrow_call(const narrower *n, LLVMValueRef call, reading how)
{
    LLVMValueRef first = short_of(n, LLVMGetOperand(call, 0));
    if (calls(call, "llvm.abs."))
        return build_intrinsic(n->u, "llvm.abs", (LLVMTypeRef[]){n->type, NULL},
                               (LLVMValueRef[]){first, integer(n->u->i1, 0)}, 2);
    static const char *const names[2][2] = {{"llvm.smax", "llvm.smin"}, {"llvm.umax", "llvm.umin"}};
    const bool is_min = calls(call, "llvm.smin.") || calls(call, "llvm.umin.");
    return build_binary_intrinsic(n->u, names[how == AS_UNSIGNED || calls(call, "llvm.u")][is_min], first,
                                  short_of(n, LLVMGetOperand(call, 1)));
}

static LLVMValueRef narrow(const narrower *n, LLVMValueRef instruction)
{
    LLVMBuilderRef b = n->u->builder;
    const reading how = find_reading(n, instruction);
    LLVMOpcode opcode = opcode_of(instruction);
    LLVMValueRef first = LLVMGetOperand(instruction, 0);
    switch (opcode) {
    case LLVMPHI:
        return LLVMBuildPhi(b, n->type, "");
    case LLVMZExt:
    case LLVMSExt:
        return LLVMBuildIntCast2(b, first, n->type, opcode == LLVMSExt, "");
    case LLVMTrunc:
        return LLVMBuildTruncOrBitCast(b, short_of(n, first),
                                       LLVMTypeOf(instruction) == n->u->i32 ? n->type : LLVMTypeOf(instruction), "");
    case LLVMFreeze:
        return LLVMBuildFreeze(b, short_of(n, first), "");
    case LLVMSelect: {
        LLVMValueRef chosen = short_of(n, LLVMGetOperand(instruction, 1));
        return LLVMBuildSelect(b, first, chosen, short_of(n, LLVMGetOperand(instruction, 2)), "");
    }
    case LLVMICmp:
        return narrow_comparison(n, instruction, how);
    case LLVMCall:
        return narrow_call(n, instruction, how);
    default:
        if (how == AS_UNSIGNED)
            opcode = is_division(opcode) ? LLVMUDiv : LLVMLShr;
        else if (opcode == LLVMLShr)
            opcode = LLVMAShr; /* The bits that come down are copies of the sign. */
        first = short_of(n, first);
        return LLVMBuildBinOp(b, opcode, first, short_of(n, LLVMGetOperand(instruction, 1)), "");
    }
}

static void connect_phi(const narrower *n, LLVMValueRef old, LLVMValueRef phi)
{
    for (uint32_t i = 0; i < LLVMCountIncoming(old); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(old, i);
        LLVMPositionBuilderBefore(n->u->builder, LLVMGetBasicBlockTerminator(from));
        const uint32_t same = incoming_edge(old, from);
        LLVMValueRef value = same < i ? LLVMGetIncomingValue(phi, same) : short_of(n, LLVMGetIncomingValue(old, i));
        LLVMAddIncoming(phi, &value, &from, 1);
    }
}

void narrow_integers(unit *u, kernel *k)
{
    const flow *f = analyze_flow(u, k->function);
    const narrower n = {u, analyze_along_axis(u, f, 0), find_ranges(u, f), LLVMInt16TypeInContext(u->context),
                        ARENA_NEW(&u->memory, LLVMValueRef, f->value_count)};
    if (!all_can_narrow(&n))
        return;
    for (uint32_t i = f->nodes[0].first_value; i < f->value_count; i++) {
        LLVMPositionBuilderBefore(u->builder, f->values[i]);
        n.shorts[i] = is_affected(&n, f->values[i]) ? narrow(&n, f->values[i]) : NULL;
    }
    for (uint32_t i = f->nodes[0].first_value; i < f->value_count; i++)
        if (n.shorts[i] && LLVMIsAPHINode(f->values[i]))
            connect_phi(&n, f->values[i], n.shorts[i]);
    for (uint32_t i = f->nodes[0].first_value; i < f->value_count; i++)
        if (n.shorts[i] && LLVMTypeOf(n.shorts[i]) == LLVMTypeOf(f->values[i]))
            LLVMReplaceAllUsesWith(f->values[i], n.shorts[i]);
    run_passes(u, "function(adce)");
}
