/*
 * shapes.c: find each value's shape and each branch's divergence, which depend on each other.
 *
 * The search is optimistic: a loop's values start out as its first iteration has them, and widen until nothing changes.
 */
#include "shapes.h"

#include "passes.h"
#include "windows.h"

typedef struct analysis {
    unit *u;
    shapes *s;
    uint32_t *labels; /* For spread_divergence; all 0 between its calls. */
    uint32_t label_count;
    uint32_t open_labels;
    bool changed;
} analysis;

shape shape_of(const shapes *s, LLVMValueRef value)
{
    const uint32_t index = value_index(s->flow, value);
    return index == NO_NODE ? UNIFORM_SHAPE : s->values[index];
}

bool is_uniform(shape s)
{
    return s.kind == SHAPE_AFFINE && s.stride == 0;
}

bool is_invariant(shape s)
{
    return is_uniform(s) && s.rows == ROWS_SAME;
}

LLVMValueRef moving_operand(const shapes *s, LLVMValueRef instruction)
{
    return LLVMGetOperand(instruction, shape_of(s, LLVMGetOperand(instruction, 0)).stride == 0);
}

LLVMValueRef still_operand(const shapes *s, LLVMValueRef instruction)
{
    return LLVMGetOperand(instruction, moving_operand(s, instruction) == LLVMGetOperand(instruction, 0));
}

uint64_t private_stride(const unit *u, LLVMValueRef alloca)
{
    const uint64_t bytes = size_of(u, LLVMGetAllocatedType(alloca));
    return round_up(bytes ? bytes : 1, LLVMGetAlignment(alloca));
}

static shape anything(const shapes *s)
{
    return (shape){.kind = SHAPE_VARYING, .rows = s->has_rows ? ROWS_ANY : ROWS_SAME};
}

/* Work-items with the same label came the same way. Where two labels meet, they join. */
static void carry_label(analysis *a, uint32_t node, uint32_t label)
{
    if (!a->labels[node]) {
        a->labels[node] = label;
        a->open_labels++;
    } else if (a->labels[node] != label) {
        a->labels[node] = ++a->label_count;
        a->s->nodes[node].join = true;
    }
}

static void make_loop_divergent(analysis *a, uint32_t header)
{
    const flow *f = a->s->flow;
    const uint32_t end = loop_end(f, header);
    a->s->nodes[header].divergent_loop = true;
    for (uint32_t node = header; node <= end; node++) {
        a->s->nodes[node].partial = true;
        for (uint32_t i = 0; i < f->nodes[node].successor_count; i++) {
            const uint32_t exit = f->nodes[node].successors[i];
            if (exit > end) {
                a->s->nodes[exit].join = true;
                carry_label(a, exit, ++a->label_count);
            }
        }
    }
}

/* Follows the two sides of a divergent branch until only one path is left. */
static void spread_divergence(analysis *a, uint32_t branch)
{
    const flow *f = a->s->flow;
    a->s->nodes[branch].divergent_branch = a->changed = true;
    a->label_count = 2;
    carry_label(a, f->nodes[branch].successors[0], 1);
    carry_label(a, f->nodes[branch].successors[1], 2);

    for (uint32_t node = branch + 1; a->open_labels; node++) {
        const uint32_t label = a->labels[node];
        if (!label)
            continue;
        a->labels[node] = 0;
        if (--a->open_labels == 0)
            break;
        a->s->nodes[node].partial = true;
        const flow_node *at = &f->nodes[node];
        for (uint32_t i = 0; i < at->successor_count; i++)
            carry_label(a, at->successors[i], label);
        /* Some go round a loop that holds the branch, while others are already out of it. */
        if (!at->block && at->loop <= branch)
            make_loop_divergent(a, at->loop);
    }
}

static shape phi_shape(const shapes *s, LLVMValueRef phi, uint32_t node, shape so_far)
{
    if (s->nodes[node].join)
        return anything(s);
    for (uint32_t i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef value = LLVMGetIncomingValue(phi, i);
        const shape incoming = shape_of(s, value);
        if (incoming.kind == SHAPE_UNKNOWN || LLVMIsUndef(value))
            continue;
        const bool agrees = so_far.kind == SHAPE_UNKNOWN || so_far.stride == incoming.stride;
        const shape_kind kind = !agrees ? SHAPE_VARYING : incoming.kind > so_far.kind ? incoming.kind : so_far.kind;
        so_far = (shape){.kind = kind,
                         .stride = kind == SHAPE_VARYING ? 0 : incoming.stride,
                         .rows = so_far.rows || incoming.rows ? ROWS_ANY : ROWS_SAME};
    }
    so_far.kind = so_far.kind == SHAPE_UNKNOWN ? SHAPE_AFFINE : so_far.kind;
    return so_far;
}

static bool keeps_order(LLVMValueRef instruction)
{
    switch (opcode_of(instruction)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMShl:
    case LLVMTrunc:
    case LLVMSExt:
    case LLVMZExt:
    case LLVMFreeze:
    case LLVMICmp:
        return true;
    case LLVMOr:
        return LLVMGetIsDisjoint(instruction);
    default:
        return is_min_or_max(instruction);
    }
}

/* The most general of the operands' shapes, without a stride. */
static shape combine_operands(const shapes *s, LLVMValueRef instruction)
{
    shape all = UNIFORM_SHAPE;
    for (uint32_t i = 0; i < operand_count(instruction); i++) {
        const shape operand = shape_of(s, LLVMGetOperand(instruction, i));
        all.kind = operand.kind > all.kind ? operand.kind : all.kind;
        all.rows = operand.rows > all.rows ? operand.rows : all.rows;
        all.early &= operand.early;
        all.by_place |= operand.by_place;
    }
    if (all.rows == ROWS_ORDERED && !keeps_order(instruction))
        all.rows = ROWS_ANY;
    return all;
}

static shape assume_if_early(const shapes *s, LLVMValueRef instruction, shape found)
{
    if (!found.early || s->assume == ASSUME_NOTHING || (s->assume == ASSUME_BY_PLACE && !found.by_place))
        return found;
    if (found.kind == SHAPE_LIKELY) {
        found.kind = SHAPE_AFFINE;
        found.assumed = true;
    }
    if (opcode_of(instruction) == LLVMICmp && found.rows == ROWS_ORDERED &&
        LLVMTypeOf(instruction) == element_type(LLVMTypeOf(instruction))) {
        found.rows = ROWS_SAME;
        found.assumed = true;
    }
    return found;
}

static bool is_subtracted(LLVMValueRef value)
{
    FOR_EACH_USE (use, value)
        if (opcode_of(LLVMGetUser(use)) == LLVMSub && LLVMGetOperand(LLVMGetUser(use), 1) == value)
            return true;
    return false;
}

/* `unwritten`: the function has not written to memory yet, and is sure to get here. */
static shape instruction_shape(const analysis *a, LLVMValueRef instruction, bool unwritten)
{
    const shapes *s = a->s;
    if (opcode_of(instruction) == LLVMAlloca)
        return (shape){
            .kind = SHAPE_AFFINE, .stride = (int64_t)private_stride(a->u, instruction), .rows = anything(s).rows};
    if (may_write_memory(instruction) && opcode_of(instruction) != LLVMStore)
        return anything(s);

    shape found = combine_operands(s, instruction);
    const bool pure = is_pure(instruction);
    const stride_rule rule =
        found.kind == SHAPE_VARYING ? (stride_rule){.when = STRIDE_NONE} : find_stride_rule(a->u, s, instruction);
    /* Of the values that are likely uniform, only integers and pointers lead to a cheaper address. */
    const bool worth_a_test = pure && (has_kind(LLVMTypeOf(instruction), LLVMIntegerTypeKind) ||
                                       has_kind(LLVMTypeOf(instruction), LLVMPointerTypeKind));
    if (rule.when != STRIDE_EXACT)
        found.kind = SHAPE_LIKELY;
    if (rule.when == STRIDE_NONE || (found.kind == SHAPE_LIKELY && !worth_a_test))
        return (shape){.kind = SHAPE_VARYING, .rows = found.rows ? ROWS_ANY : ROWS_SAME};

    found.stride = rule.stride;
    if (!pure)
        found.early &= unwritten && opcode_of(instruction) == LLVMLoad && !LLVMGetVolatile(instruction);
    /* The passes of a sort or a transform take every gap in turn, so half of the launches would fail such a test. */
    if (rule.when == STRIDE_IF_HIGH_BITS || (rule.when == STRIDE_IF_LOW_BITS && is_subtracted(instruction)))
        found.early = false;
    found = assume_if_early(s, instruction, found);
    if (found.kind == SHAPE_LIKELY && s->assume != ASSUME_NOTHING && (rule.stride || LLVMIsAICmpInst(instruction)) &&
        (find_window(a->u, s, instruction, &(sliding_window){}) ||
         find_shared_loop(a->u, s, instruction, &(shared_loop){})))
        return (shape){.kind = SHAPE_AFFINE, .stride = rule.stride, .assumed = true};
    found.early &= found.kind == SHAPE_AFFINE;
    return found;
}

static void analyze_node(analysis *a, uint32_t node)
{
    shapes *s = a->s;
    const flow *f = s->flow;
    bool unwritten = node == 0;
    for (uint32_t i = f->nodes[node].first_value; i < f->nodes[node + 1].first_value; i++) {
        LLVMValueRef instruction = f->values[i];
        const shape old = s->values[i];
        const shape found = LLVMIsAPHINode(instruction) ? phi_shape(s, instruction, node, old)
                                                        : instruction_shape(a, instruction, unwritten);
        a->changed |= found.kind != old.kind || found.stride != old.stride || found.rows != old.rows;
        s->values[i] = found;
        s->assumption_count += found.assumed;
        unwritten = unwritten && !may_write_memory(instruction);
    }
    LLVMValueRef condition = branch_condition(f, node);
    if (condition && !s->nodes[node].divergent_branch && !is_invariant(shape_of(s, condition)))
        spread_divergence(a, node);
}

shapes *analyze_shapes(unit *u, const flow *f, const shape *parameters, bool is_kernel, uint32_t span,
                       assumptions assume)
{
    shapes *s = ARENA_NEW(&u->memory, shapes, 1);
    *s = (shapes){.flow = f,
                  .values = ARENA_NEW(&u->memory, shape, f->value_count),
                  .nodes = ARENA_NEW(&u->memory, node_facts, f->node_count),
                  .span = span,
                  .bounded_parameters = is_kernel ? CONTEXT_COUNT : 0,
                  .assume = assume};
    for (uint32_t i = 0; i < LLVMCountParams(f->function); i++) {
        s->values[i] = parameters[i];
        s->has_rows |= parameters[i].rows != ROWS_SAME;
    }
    analysis a = {.u = u, .s = s, .labels = ARENA_NEW(&u->memory, uint32_t, f->node_count), .changed = true};
    while (a.changed) {
        a.changed = false;
        s->assumption_count = 0;
        for (uint32_t node = 0; node < f->node_count; node++)
            analyze_node(&a, node);
    }
    return s;
}

shapes *analyze_uniformity(unit *u, LLVMValueRef function, bool is_kernel)
{
    const uint32_t count = LLVMCountParams(function);
    shape *parameters = ARENA_NEW(&u->memory, shape, count);
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = !is_kernel || i < CONTEXT_GROUP_ID || i == CONTEXT_ITEM ? VARYING_SHAPE : UNIFORM_SHAPE;
    return analyze_shapes(u, analyze_flow(u, function), parameters, is_kernel, 1, ASSUME_NOTHING);
}
