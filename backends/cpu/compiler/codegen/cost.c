/*
 * cost.c: estimate the time of one tile, in vector instructions.
 *
 * It only has to rank a kernel's possible tiles. Each loop costs its instructions or its longest dependent chain,
 * whichever is more, plus the registers that it spills.
 */
#include "gaps.h"
#include "plan.h"

#include "addresses.h"
#include "components.h"
#include "families.h"

#define TRIPS_PER_LOOP 10.0
#define MAX_WEIGHED_DEPTH 3u
#define SLOTS_PER_CYCLE 3.0
#define SCALAR_COST 0.35
#define PERMUTE_COST 12.0
#define COLUMN_SHUFFLE_COST 4.0
#define LOOK_AHEAD 160.0
/* Spills are cheap, since they use the load and store units. */
#define SPILL_COST 1.2
#define COST_OF_STAYING_SPILLED 0.05
#define MASK_REGISTERS 6.0
#define MASK_SPILL_COST 3.0
#define TURN_OVERHEAD 3.0
#define TILE_OVERHEAD 10.0
#define FAR_ROW_COST 8.0
#define FAR_LINE_COST 60.0

typedef struct estimator {
    unit *u;
    const shapes *s;
    tile size;
    bool is_packed;  /* Components share registers. */
    double *latency; /* By value: cycles since the start of its loop's turn, or 0 if it does not wait for the last. */
    double *depth;   /* By value: the same, whether it waits or not. */
    uint32_t *last_use; /* By value. */
    double *chance;     /* By node: that a turn of its loop runs it. */
} estimator;

static double larger(double a, double b)
{
    return a > b ? a : b;
}

static double expected_trips(uint32_t depth)
{
    return depth <= MAX_WEIGHED_DEPTH ? TRIPS_PER_LOOP : 2;
}

double expected_runs(const flow *f, uint32_t node)
{
    double runs = 1;
    for (uint32_t depth = 1; depth <= f->nodes[node].depth; depth++)
        runs *= expected_trips(depth);
    return runs;
}

static double registers_for(const estimator *e, LLVMTypeRef type)
{
    double registers = 0;
    for (uint32_t c = 0; c < component_count(type); c++) {
        const double filled =
            (double)(size_of(e->u, component_type(type, c)) * e->size.lanes) / e->u->target.vector_bytes;
        registers += filled > 1 || e->is_packed ? filled : 1;
    }
    return registers;
}

static double rows_for(const estimator *e, shape found)
{
    return found.rows == ROWS_SAME ? 1 : e->size.rows;
}

static bool is_slow_arithmetic(LLVMValueRef instruction)
{
    return opcode_of(instruction) == LLVMFDiv || calls(instruction, "llvm.sqrt.") ||
           is_division(opcode_of(instruction));
}

static double access_cost(const estimator *e, LLVMValueRef access)
{
    const shape address = shape_of(e->s, address_of(access));
    const bool moves = LLVMIsALoadInst(access) || LLVMIsAStoreInst(access);
    if (!moves)
        return is_uniform(address) ? 4 : 4.0 * e->size.lanes;
    if (address.kind == SHAPE_VARYING || !is_regular_access(e->u, access, address.stride)) {
        const walk along = find_walk(e->u, e->s, access, e->size.lanes);
        if (along.array)
            return registers_for(e, accessed_type(access)) +
                   (along.scope == along.loop ? 2.0 * (double)magnitude(along.step) : 1);
        if (runs_down_columns(e->u, e->s, access, e->size))
            return 2.0 * e->size.lanes / e->size.rows + COLUMN_SHUFFLE_COST;
        if (find_permute(e->u, e->s, access, e->size.lanes) != PERMUTE_NONE ||
            may_leave_gaps(e->u, e->s, access, e->size.lanes))
            return PERMUTE_COST;
        return (LLVMIsALoadInst(access) ? 2.0 : 4.0) * e->size.lanes;
    }
    const double vectors =
        (double)(address.stride < 0 ? -address.stride : address.stride) * e->size.lanes / e->u->target.vector_bytes;
    const bool shuffled =
        !e->is_packed && address.stride != (int64_t)size_of(e->u, element_type(accessed_type(access)));
    return (vectors > 1 ? vectors : 1) * (shuffled ? 3 : 1.5);
}

static double vector_cost(const estimator *e, LLVMValueRef instruction, uint32_t node)
{
    if (address_of(instruction))
        return access_cost(e, instruction);
    switch (opcode_of(instruction)) {
    case LLVMPHI:
        return e->s->nodes[node].join ? registers_for(e, LLVMTypeOf(instruction)) : 0;
    case LLVMBr:
        return 3;
    case LLVMGetElementPtr:
    case LLVMBitCast:
    case LLVMFreeze:
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMShuffleVector:
    case LLVMExtractValue:
    case LLVMInsertValue:
        return 0;
    default:
        return registers_for(e, LLVMTypeOf(instruction)) * (is_slow_arithmetic(instruction) ? 8 : 1);
    }
}

/*
 * A loop that strides by the global size or by a plane lands somewhere new for each row of the tile. It has also lost a
 * cache line by the time that the next tile wants the rest of it.
 */
static double far_load_cost(const estimator *e, LLVMValueRef load, uint32_t node)
{
    const flow_node *at = &e->s->flow->nodes[node];
    if (!LLVMIsALoadInst(load) || at->loop == NO_NODE || space_of(address_of(load)) != SPACE_GLOBAL)
        return 0;
    const shape address = shape_of(e->s, address_of(load));
    if (address.stride < 1 || advance_per_turn(e->u, e->s->flow, address_of(load), at->loop).kind != ADVANCE_STEADY)
        return 0;
    if (address.rows != ROWS_SAME && at->depth == 1)
        return FAR_ROW_COST;
    if (address.stride >= (int64_t)sizeof(float))
        return 0;
    return FAR_LINE_COST * larger(0, 1 - (double)(address.stride * e->s->span) / LINE_BYTES);
}

static double instruction_cost(const estimator *e, uint32_t value, uint32_t node)
{
    const shape found = e->s->values[value];
    LLVMValueRef instruction = e->s->flow->values[value];
    if (found.kind == SHAPE_VARYING)
        return rows_for(e, found) *
               (e->size.parts * vector_cost(e, instruction, node) + far_load_cost(e, instruction, node));
    return rows_for(e, found) * (address_of(instruction)      ? 1
                                 : found.kind == SHAPE_LIKELY ? 3 * SCALAR_COST
                                                              : SCALAR_COST);
}

static double own_latency(const estimator *e, LLVMValueRef instruction, uint32_t node)
{
    if (vector_cost(e, instruction, node) == 0)
        return 0;
    const bool is_integer =
        has_kind(element_type(LLVMTypeOf(instruction)), LLVMIntegerTypeKind) && opcode_of(instruction) != LLVMMul;
    return is_slow_arithmetic(instruction) ? 12 : LLVMIsALoadInst(instruction) ? 6 : is_integer ? 1.5 : 3.5;
}

static void follow_chains(const estimator *e, uint32_t value, uint32_t node, uint32_t header)
{
    const flow *f = e->s->flow;
    LLVMValueRef instruction = f->values[value];
    if (e->s->values[value].kind != SHAPE_VARYING)
        return;
    if (LLVMIsAPHINode(instruction) && node == header) {
        e->latency[value] = 0.5;
        return;
    }
    for (uint32_t i = 0; i < operand_count(instruction); i++) {
        const uint32_t operand = value_index(f, LLVMGetOperand(instruction, i));
        if (operand < f->nodes[header].first_value || operand >= value)
            continue;
        e->latency[value] = larger(e->latency[value], e->latency[operand]);
        e->depth[value] = larger(e->depth[value], e->depth[operand]);
    }
    const double own = own_latency(e, instruction, node);
    e->latency[value] += e->latency[value] > 0 ? own : 0;
    e->depth[value] += own;
}

/* Its own place in the order, or for a phi, the end of the edge that it reads on. */
static void note_uses(const estimator *e, uint32_t user)
{
    const flow *f = e->s->flow;
    LLVMValueRef instruction = f->values[user];
    for (uint32_t i = 0; i < operand_count(instruction); i++) {
        const uint32_t operand = value_index(f, LLVMGetOperand(instruction, i));
        const uint32_t from =
            LLVMIsAPHINode(instruction) ? node_index(f, LLVMGetIncomingBlock(instruction, i)) : NO_NODE;
        const uint32_t at = from == NO_NODE ? user : f->nodes[from + 1].first_value - 1;
        if (operand != NO_NODE && at > e->last_use[operand])
            e->last_use[operand] = at;
    }
}

/* Spills and reloads for one pass over the values from `begin` to `end`. */
static double spill_cost(const estimator *e, uint32_t begin, uint32_t end)
{
    double *freed = ARENA_NEW(&e->u->memory, double, end - begin);
    double live = 0;
    double excess_sum = 0;
    double worst = 0;
    for (uint32_t value = begin; value < end; value++) {
        const shape found = e->s->values[value];
        LLVMTypeRef type = LLVMTypeOf(e->s->flow->values[value]);
        live -= freed[value - begin];
        const bool in_mask_register = type == e->u->i1 && e->u->target.has_mask_registers;
        if (found.kind == SHAPE_VARYING && e->last_use[value] > value && !in_mask_register) {
            const double registers = registers_for(e, type) * rows_for(e, found) * e->size.parts;
            /* LLVM's scheduler finishes a short chain for one vector before it starts the next. */
            const double share =
                e->last_use[value] - value <= 2 && !LLVMIsAPHINode(e->s->flow->values[value]) ? 0.5 : 1;
            live += share * registers;
            freed[(e->last_use[value] < end ? e->last_use[value] : end - 1) - begin] += share * registers;
        }
        const double excess = live - (e->u->target.vector_registers - 3);
        excess_sum += excess > 0 ? excess : 0;
        worst = excess > worst ? excess : worst;
    }
    return worst * SPILL_COST + excess_sum * COST_OF_STAYING_SPILLED;
}

/* A tile runs one side of an if-else that is the same for all its work-items, and both sides of any other. */
static void find_chances(const estimator *e)
{
    const flow *f = e->s->flow;
    for (uint32_t node = 0; node < f->node_count; node++) {
        const flow_node *at = &f->nodes[node];
        if (node == 0 || at->loop == node) {
            e->chance[node] = 1;
            continue;
        }
        const flow_node *parent = &f->nodes[at->parent];
        const uint32_t first = parent->successors[0], second = parent->successors[1];
        const bool is_side = parent->successor_count == 2 && (node == first || node == second) &&
                             f->nodes[first].block && f->nodes[second].block &&
                             f->nodes[first].loop == f->nodes[second].loop &&
                             has_one_use(LLVMBasicBlockAsValue(f->nodes[first].block)) &&
                             has_one_use(LLVMBasicBlockAsValue(f->nodes[second].block));
        e->chance[node] = e->chance[at->parent] * (is_side && !e->s->nodes[at->parent].divergent_branch ? 0.5 : 1);
    }
}

/* One turn of the loop that `first` heads, or the whole function for node 0. */
static double turn_cost(const estimator *e, uint32_t first)
{
    const flow *f = e->s->flow;
    const uint32_t end = f->nodes[first].subtree_end;
    double own = 0;
    double inner = 0;
    double chain = 0;
    double depth = 0;
    double masks = 0;
    double masks_per_vector = 1;
    for (uint32_t node = first; node < end; node++) {
        if (node != first && f->nodes[node].loop == node) {
            inner += turn_cost(e, node) * expected_trips(f->nodes[node].depth);
            node = loop_end(f, node);
            continue;
        }
        for (uint32_t value = f->nodes[node].first_value; value < f->nodes[node + 1].first_value; value++) {
            own += e->chance[node] * instruction_cost(e, value, node);
            follow_chains(e, value, node, first);
            if (LLVMIsACmpInst(f->values[value]) && e->s->values[value].kind == SHAPE_VARYING)
                masks_per_vector =
                    larger(masks_per_vector, registers_for(e, LLVMTypeOf(LLVMGetOperand(f->values[value], 0))));
            chain = larger(chain, e->latency[value]);
            depth = larger(depth, e->depth[value]);
        }
        masks += e->s->nodes[node].divergent_branch;
    }
    const double vectors = e->size.parts * e->size.rows;
    /* The processor starts the next turn early only if this one is short. */
    chain = larger(chain, depth / 2 * (own < LOOK_AHEAD ? own / LOOK_AHEAD : 1));
    if (masks > 0)
        own += MASK_SPILL_COST * larger(0, vectors * masks_per_vector * (masks > 1 ? 2 : 1) - MASK_REGISTERS);
    own += inner > 0 ? 0 : spill_cost(e, f->nodes[first].first_value, f->nodes[end].first_value);
    /* Some overlap is lost near the balance of the two, and the larger the tile, the more work-items wait for one. */
    const double waiting = chain * SLOTS_PER_CYCLE;
    const double turn = own > waiting ? own + waiting / 4 : waiting + own / 4;
    const double idle = e->s->nodes[first].divergent_loop ? 1 + 0.05 * (vectors - 1) : 1;
    return (turn + inner + (first ? TURN_OVERHEAD : TILE_OVERHEAD)) * idle;
}

double estimate_cost(unit *u, const shapes *s, tile size)
{
    const flow *f = s->flow;
    const estimator e = {u,
                         s,
                         size,
                         size.lanes < usual_lanes(&u->target) && packed_vector_bytes(u, s),
                         ARENA_NEW(&u->memory, double, f->value_count),
                         ARENA_NEW(&u->memory, double, f->value_count),
                         ARENA_NEW(&u->memory, uint32_t, f->value_count),
                         ARENA_NEW(&u->memory, double, f->node_count)};
    for (uint32_t value = f->nodes[0].first_value; value < f->value_count; value++)
        note_uses(&e, value);
    find_chances(&e);
    return turn_cost(&e, 0);
}
