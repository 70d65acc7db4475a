#include "plan.h"

#include "addresses.h"
#include "components.h"
#include "families.h"

/* Instructions times vectors per tile. Compile time is about proportional to it. */
#define TILE_CODE_BUDGET 2400u
#define MAX_TWICE_COMPILED 3000u
#define MAX_TILE_PRIVATE_BYTES ((uint64_t)256 << 10)
/* A larger tile, or another axis, has to promise this much more. */
#define REQUIRED_GAIN 1.04
#define USUAL_LENGTH 16384.0
#define USUAL_WIDTH 1024.0
#define USUAL_NARROW_WIDTH 144.0
/* For each vector. Large tiles take long to compile, and lose more than the estimate shows at every edge. */
#define LARGE_TILE_PENALTY 0.02
#define MASKED_SLOWDOWN 1.5
#define BROKEN_TILE_PENALTY 2.0
#define MAX_VECTORS_WITHOUT_LOOPS 4u
#define ROWS_PER_BAND 32u
#define MIN_PACKED_BYTES 16u
#define MAX_LOADS_OF_SHORT_KERNEL 4u
#define MAX_PACKED_ASSUMPTIONS 4u

typedef struct planner {
    unit *u;
    const kernel *k;
    const flow **flows;
    uint32_t instructions;
} planner;

/* 0 if the launch decides. */
static uint32_t known_extent(const planner *p, uint32_t axis)
{
    return p->k->uses_group ? p->u->variant.local[axis] : 0;
}

static bool is_long(const planner *p, uint32_t axis)
{
    if (known_extent(p, axis))
        return known_extent(p, axis) > 1;
    const uint32_t long_axes = p->u->variant.long_axes ? p->u->variant.long_axes : 1;
    return p->k->uses_group ? axis == 0 : long_axes >> axis & 1;
}

static shapes *analyze_tile(unit *u, const flow *f, const uint32_t axes[3], tile size, assumptions assume)
{
    shape *parameters = ARENA_NEW(&u->memory, shape, LLVMCountParams(f->function));
    for (uint32_t i = 0; i < LLVMCountParams(f->function); i++) {
        const bool is_id = i < CONTEXT_GROUP_ID;
        parameters[i] = UNIFORM_SHAPE;
        parameters[i].stride = i == CONTEXT_ITEM || (is_id && i % 3 == axes[0]);
        parameters[i].rows =
            size.rows > 1 && (i == CONTEXT_ITEM || (is_id && i % 3 == axes[1])) ? ROWS_ORDERED : ROWS_SAME;
        parameters[i].by_place = i < CONTEXT_GLOBAL_SIZE && i - i % 3 != CONTEXT_LOCAL_ID;
    }
    return analyze_shapes(u, f, parameters, true, size.lanes * size.parts, assume);
}

const shapes *analyze_along_axis(unit *u, const flow *f, uint32_t axis)
{
    return analyze_tile(u, f, (uint32_t[]){axis, (axis + 1) % 3, (axis + 2) % 3}, (tile){usual_lanes(&u->target), 1, 1},
                        ASSUME_NOTHING);
}

const shapes *analyze_usual_tile(unit *u, const flow *f)
{
    return analyze_tile(u, f, (uint32_t[]){0, 1, 2}, (tile){usual_lanes(&u->target), 1, 1}, ASSUME_ALL);
}

static bool fits(const planner *p, const uint32_t axes[3], tile size)
{
    const uint32_t vectors = size.parts * size.rows;
    const uint32_t width = known_extent(p, axes[0]);
    const uint32_t height = known_extent(p, axes[1]);
    if (vectors == 1)
        return true;
    const uint32_t span = size.lanes * size.parts;
    return vectors * p->instructions <= TILE_CODE_BUDGET && (size.rows == 1 || is_long(p, axes[1])) &&
           (size.parts == 1 || (width & (span - 1)) == 0 || width > 4 * span) && height % size.rows == 0 &&
           p->k->private_bytes * vectors * size.lanes <= MAX_TILE_PRIVATE_BYTES;
}

/* One test for each axis is a check of the bounds. More are there to find the edges. */
static bool looks_for_edges(const shapes *s)
{
    uint32_t along_row = 0;
    for (uint32_t i = 0; i < s->flow->value_count; i++) {
        LLVMValueRef test = s->flow->values[i];
        along_row += s->values[i].assumed && s->values[i].early && LLVMIsAICmpInst(test) &&
                     shape_of(s, LLVMGetOperand(test, 0)).stride != shape_of(s, LLVMGetOperand(test, 1)).stride;
    }
    return s->assumption_count > 2 || along_row > 1;
}

/* The share of work-items that a tile leaves to masked vectors: at the end of each row, and where its tests fail. */
static double masked_share(const planner *p, const uint32_t axes[3], tile size, const shapes *s)
{
    const double span = size.lanes * size.parts;
    const bool narrow = p->u->variant.narrow_axes >> axes[0] & 1;
    const double width = p->k->uses_group || (!narrow && !is_long(p, axes[1])) ? USUAL_LENGTH
                         : narrow                                              ? USUAL_NARROW_WIDTH
                                                                               : USUAL_WIDTH;
    const double share = span * (looks_for_edges(s) ? 2 : 0.5) / width;
    return share < 1 ? share : 1;
}

/* Returns the cost per work-item. */
static double choose_tile(const planner *p, const flow *f, const plan *whole, bool may_assume, region_plan *chosen)
{
    static const uint32_t candidates[][2] = {{1, 1}, {2, 1}, {1, 2}, {4, 1}, {2, 2}, {1, 4},
                                             {4, 2}, {2, 4}, {1, 8}, {4, 4}, {2, 8}};
    const uint32_t width = known_extent(p, whole->axes[0]);
    const shapes *across = is_long(p, whole->axes[1]) ? analyze_along_axis(p->u, f, whole->axes[1]) : NULL;
    double best = 0;
    double masked_cost = 0;
    for (uint32_t i = 0; i < COUNT_OF(candidates); i++) {
        const tile size = {whole->lanes, candidates[i][0], candidates[i][1]};
        const bool is_large = size.parts * size.rows > MAX_VECTORS_WITHOUT_LOOPS && !p->k->has_barriers;
        /* With no loop, only a transposition gains from a large tile, and only from its rows. */
        const bool needs_columns = is_large && !has_loop(f);
        if (!fits(p, whole->axes, size) || (needs_columns && size.parts > 1))
            continue;
        const bool few_tiles = width < 4 * size.lanes * size.parts;
        const assumptions assume = has_loop(f) && few_tiles ? ASSUME_BY_PLACE : ASSUME_ALL;
        shapes *s = analyze_tile(p->u, f, whole->axes, size, may_assume ? assume : ASSUME_NOTHING);
        s->across = across;
        if (needs_columns && !has_columns(p->u, s, size))
            continue;
        double cost = estimate_cost(p->u, s, size) / (size.lanes * size.parts * size.rows);
        masked_cost = i == 0 ? cost * MASKED_SLOWDOWN : masked_cost;
        cost += (masked_cost - cost) * masked_share(p, whole->axes, size, s);
        if (is_large)
            cost *= 1 + LARGE_TILE_PENALTY * size.parts * size.rows;
        if (i == 0 || cost * REQUIRED_GAIN < best) {
            best = cost;
            *chosen = (region_plan){.size = size, .full = s};
        }
    }
    return best;
}

/* Some branch tests for the edge, and no address depends on it. */
static bool only_guards_need_edges(const shapes *s)
{
    bool has_guard = false;
    for (uint32_t node = 0; node < s->flow->node_count; node++)
        has_guard |=
            s->nodes[node].divergent_branch && shape_of(s, branch_condition(s->flow, node)).kind != SHAPE_VARYING;
    for (uint32_t i = s->flow->nodes[0].first_value; i < s->flow->value_count; i++)
        if (address_of(s->flow->values[i]) && shape_of(s, address_of(s->flow->values[i])).kind != SHAPE_AFFINE)
            return false;
    return has_guard;
}

/* In short rows most tiles touch an edge. They may do better to take it under masks than to break up. */
static double plan_region(const planner *p, const flow *f, const plan *whole, region_plan *chosen)
{
    const double cost = choose_tile(p, f, whole, true, chosen);
    if (!looks_for_edges(chosen->full) || !(p->u->variant.narrow_axes >> whole->axes[0] & 1))
        return cost;
    region_plan whole_tiles;
    if (choose_tile(p, f, whole, false, &whole_tiles) < BROKEN_TILE_PENALTY * cost &&
        only_guards_need_edges(whole_tiles.full))
        *chosen = whole_tiles;
    return cost;
}

/* As in a transposition or a rotation: neighbouring lanes are far apart in memory, and the next row may be near them.
 */
static bool crosses_rows(const planner *p, const flow *f, const plan *whole)
{
    const shapes *s = analyze_tile(p->u, f, whole->axes, (tile){whole->lanes, 1, 2}, ASSUME_NOTHING);
    for (uint32_t i = f->nodes[0].first_value; i < f->value_count; i++) {
        LLVMValueRef address = address_of(f->values[i]);
        if (address && space_of(address) == SPACE_GLOBAL &&
            (shape_of(s, address).kind == SHAPE_VARYING || magnitude(shape_of(s, address).stride) > LINE_BYTES) &&
            shape_of(s, address).rows != ROWS_SAME &&
            find_permute(p->u, s, f->values[i], whole->lanes) != PERMUTE_TABLE &&
            find_permute(p->u, s, f->values[i], whole->lanes) != PERMUTE_NEARBY)
            return true;
    }
    return false;
}

/* A loop loads vectors that every row needs, as in a matrix product, or gathers from around some place. */
static bool rows_share_loads(const flow *f, const region_plan *region)
{
    for (uint32_t i = f->nodes[0].first_value; region->full && i < f->value_count; i++) {
        const shape found = region->full->values[i];
        if (LLVMIsALoadInst(f->values[i]) && loop_around(f, f->values[i]) != NO_NODE && !is_uniform(found) &&
            (found.rows == ROWS_SAME || shape_of(region->full, address_of(f->values[i])).kind == SHAPE_VARYING))
            return true;
    }
    return false;
}

static void complete_region(const planner *p, const flow *f, const plan *whole, region_plan *region)
{
    const uint32_t width = known_extent(p, whole->axes[0]);
    const tile size = region->size;
    const bool always_full = width && (width & (size.lanes * size.parts - 1)) == 0;
    if (always_full && region->full->assumption_count && p->instructions > MAX_TWICE_COMPILED)
        region->full = analyze_tile(p->u, f, whole->axes, size, ASSUME_NOTHING);
    if (!always_full || region->full->assumption_count) {
        region->masked = analyze_tile(p->u, f, whole->axes, (tile){size.lanes, 1, 1}, ASSUME_NOTHING);
        if (p->instructions > MAX_TWICE_COMPILED || (width && width < size.lanes))
            region->full = NULL;
    }
    const bool shares_cache = !p->k->uses_group && is_long(p, whole->axes[1]) &&
                              ((size.rows > 1 && rows_share_loads(f, region)) || crosses_rows(p, f, whole));
    region->band = shares_cache ? ROWS_PER_BAND : size.rows;
}

/* The address of a byte in a table, or the widened byte that is its index. Neither is ever computed. */
static bool only_indexes_byte_tables(unit *u, const shapes *s, LLVMValueRef value)
{
    if (opcode_of(value) != LLVMGetElementPtr && opcode_of(value) != LLVMZExt)
        return false;
    FOR_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!is_byte_table(u, s, user) && !only_indexes_byte_tables(u, s, user))
            return false;
    }
    return true;
}

/* Vectors are filled with 32-bit values, unless all that differ between work-items are narrower. */
static uint32_t usual_value_bytes(const planner *p, uint32_t axis)
{
    uint64_t widest = 1, widest_whole = 1;
    bool has_table = false;
    for (uint32_t r = 0; r < p->k->regions.count; r++) {
        const flow *f = p->flows[r];
        const shapes *s = analyze_tile(p->u, f, (uint32_t[]){axis, (axis + 1) % 3, (axis + 2) % 3},
                                       (tile){MAX_LANES, 1, 1}, ASSUME_ALL);
        for (uint32_t i = f->nodes[0].first_value; i < f->value_count; i++) {
            LLVMValueRef value = f->values[i];
            LLVMTypeRef type = LLVMIsAStoreInst(value) ? accessed_type(value) : LLVMTypeOf(value);
            has_table |= is_byte_table(p->u, s, value);
            if (s->values[i].kind != SHAPE_VARYING || !component_count(type) ||
                (!LLVMGetFirstUse(value) && !LLVMIsAStoreInst(value)) || only_indexes_byte_tables(p->u, s, value))
                type = p->u->i8;
            widest_whole = size_of(p->u, type) > widest_whole ? size_of(p->u, type) : widest_whole;
            type = element_type(type);
            widest = size_of(p->u, type) > widest ? size_of(p->u, type) : widest;
            if (widest >= sizeof(float) || defined_callee_of(value))
                return sizeof(float);
        }
    }
    /* Only a table repays the shuffles that spread a uchar4 over so many lanes. */
    if (has_table)
        return widest == 1 ? 1 : sizeof(float);
    return widest_whole >= sizeof(float) ? sizeof(float) : widest_whole == 1 && !p->u->variant.narrow_axes ? 1 : 2;
}

static uint32_t count_loads(const flow *f)
{
    uint32_t loads = 0;
    for (uint32_t i = 0; i < f->value_count; i++)
        loads += LLVMIsALoadInst(f->values[i]) != NULL;
    return loads;
}

/* Vectors that stay as memory has them fill a register with few work-items. 0 for any other kernel. */
static uint32_t packed_lanes(const planner *p, uint32_t axis)
{
    if (p->k->has_barriers)
        return 0;
    const shapes *s = analyze_tile(p->u, p->flows[0], (uint32_t[]){axis, (axis + 1) % 3, (axis + 2) % 3},
                                   (tile){usual_lanes(&p->u->target), 1, 1}, ASSUME_ALL);
    const uint32_t bytes = packed_vector_bytes(p->u, s);
    const bool is_busy = has_loop(s->flow) || count_loads(s->flow) > MAX_LOADS_OF_SHORT_KERNEL;
    /* The tiles that fail their tests would crawl on so few lanes. */
    if (bytes < MIN_PACKED_BYTES * (is_busy ? 1 : 2) || s->assumption_count > MAX_PACKED_ASSUMPTIONS)
        return 0;
    return p->u->target.vector_bytes > 2 * bytes ? p->u->target.vector_bytes / bytes : 2;
}

static uint32_t choose_lanes(const planner *p, uint32_t axis)
{
    uint32_t lanes = p->u->variant.lanes ? p->u->variant.lanes : packed_lanes(p, axis);
    lanes = lanes ? lanes : p->u->target.vector_bytes / usual_value_bytes(p, axis);
    lanes = lanes < MAX_LANES ? lanes : MAX_LANES;
    while (known_extent(p, axis) && lanes > 2 && lanes / 2 >= known_extent(p, axis))
        lanes /= 2;
    return lanes;
}

bool is_small(const unit *u)
{
    uint32_t instructions = 0;
    FOR_EACH_FUNCTION (function, u->module)
        instructions += instruction_count(function);
    return instructions <= MAX_TWICE_COMPILED;
}

plan plan_vectors(unit *u, const kernel *k)
{
    planner p = {.u = u, .k = k, .flows = ARENA_NEW(&u->memory, const flow *, k->regions.count)};
    for (uint32_t i = 0; i < k->regions.count; i++) {
        p.flows[i] = analyze_flow(u, k->regions.items[i]);
        p.instructions += p.flows[i]->value_count - p.flows[i]->nodes[0].first_value;
    }
    u->wants_short_code = !is_small(u);

    static const uint32_t orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 1, 0}, {2, 0, 1}};
    plan best = {};
    double best_cost = 0;
    for (uint32_t i = 0; i < COUNT_OF(orders); i++) {
        const uint32_t *axes = orders[i];
        if (!is_long(&p, axes[0]) || (!is_long(&p, axes[1]) && (is_long(&p, axes[2]) || axes[1] > axes[2])))
            continue;
        plan tried = {{axes[0], axes[1], axes[2]},
                      choose_lanes(&p, axes[0]),
                      ARENA_NEW(&u->memory, region_plan, k->regions.count)};
        double cost = 0;
        for (uint32_t r = 0; r < k->regions.count; r++)
            cost += plan_region(&p, p.flows[r], &tried, &tried.regions[r]);
        if (!best.regions || cost * REQUIRED_GAIN < best_cost) {
            best = tried;
            best_cost = cost;
        }
    }
    if (!best.regions)
        return plan_scalar(u, k);
    for (uint32_t r = 0; r < k->regions.count; r++)
        complete_region(&p, p.flows[r], &best, &best.regions[r]);
    return best;
}

plan plan_scalar(unit *u, const kernel *k)
{
    const plan scalar = {{0, 1, 2}, 1, ARENA_NEW(&u->memory, region_plan, k->regions.count)};
    for (uint32_t r = 0; r < k->regions.count; r++)
        scalar.regions[r] = (region_plan){.size = {1, 1, 1}, .band = 1};
    return scalar;
}
