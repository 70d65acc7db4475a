/* drawbacks.c: find the kernels that could run in lockstep, but are faster one work-item at a time. */
#include "addresses.h"
#include "components.h"
#include "plan.h"

#define MIN_WIDE_COMPONENTS 8u
#define MIN_WIDE_BYTES 16u
/* In scalar instructions for each lane, where about half of the lanes are idle. */
#define GATHER_COST 6.0
#define SCATTER_COST 10.0
#define RECORD_FIELD_COST 0.5
#define MAX_LIGHT_OPERATIONS 5u

static bool is_wide(const unit *u, LLVMTypeRef type, bool in_loop)
{
    return has_kind(type, LLVMVectorTypeKind) && component_count(type) >= MIN_WIDE_COMPONENTS &&
           size_of(u, type) >= (in_loop ? u->target.vector_bytes : MIN_WIDE_BYTES);
}

/* Lanes would double the speed of arithmetic on these at best, and each load would cost a transposition. */
static bool is_half_wide(const unit *u, LLVMTypeRef type)
{
    return has_kind(type, LLVMVectorTypeKind) && component_count(type) >= 4 &&
           2 * size_of(u, type) >= u->target.vector_bytes;
}

static bool is_free(LLVMValueRef instruction)
{
    return LLVMIsAPHINode(instruction) || LLVMIsAGetElementPtrInst(instruction) || LLVMIsATerminatorInst(instruction);
}

static bool works_on_wide_vectors(unit *u, const shapes *s)
{
    const flow *f = s->flow;
    double balance = 0;
    for (uint32_t node = 0; node < f->node_count; node++) {
        for (uint32_t i = f->nodes[node].first_value; i < f->nodes[node + 1].first_value; i++) {
            LLVMValueRef value = f->values[i];
            if (s->values[i].kind != SHAPE_VARYING || is_free(value))
                continue;
            const bool wide = is_wide(u, LLVMIsAStoreInst(value) ? accessed_type(value) : LLVMTypeOf(value),
                                      f->nodes[node].depth > 0);
            const bool rearranges = LLVMIsAInsertElementInst(value) || LLVMIsAShuffleVectorInst(value);
            if (wide && !rearranges)
                balance += expected_runs(f, node);
            else if (f->nodes[node].depth && is_half_wide(u, LLVMTypeOf(value)) && !rearranges)
                balance += LLVMIsALoadInst(value) ? expected_runs(f, node) : 0;
            else
                balance -= expected_runs(f, node);
        }
    }
    return balance > 0;
}

const char *find_early_drawback(unit *u, const kernel *k)
{
    if (u->variant.lanes)
        return NULL;
    const flow *f = analyze_flow(u, k->function);
    if ((u->variant.facts & KRT_CPU_FEW_ITEMS) && has_loop(f))
        return "the range is too small to fill a vector";
    if (works_on_wide_vectors(u, analyze_along_axis(u, f, 0)))
        return "its own vector types fill the registers";
    return NULL;
}

static bool is_scattered(unit *u, const shapes *s, LLVMValueRef access)
{
    const uint32_t lanes = usual_lanes(&u->target);
    return (LLVMIsALoadInst(access) || LLVMIsAStoreInst(access)) &&
           shape_of(s, address_of(access)).kind == SHAPE_VARYING && !find_walk(u, s, access, lanes).array &&
           find_permute(u, s, access, lanes) == PERMUTE_NONE;
}

static bool is_regular(const unit *u, const shapes *s, LLVMValueRef access)
{
    const shape address = shape_of(s, address_of(access));
    return address.kind != SHAPE_VARYING && is_regular_access(u, access, address.stride);
}

/* Records that are too long to shuffle into lanes as they lie, and of which little is computed. */
static bool mostly_copies_records(unit *u, const shapes *s)
{
    const flow *f = s->flow;
    double balance = 0;
    for (uint32_t node = 0; node < f->node_count; node++) {
        for (uint32_t i = f->nodes[node].first_value; i < f->nodes[node + 1].first_value; i++) {
            LLVMValueRef value = f->values[i];
            if (s->values[i].kind != SHAPE_VARYING || is_free(value) || LLVMIsAInsertElementInst(value) ||
                LLVMIsAExtractElementInst(value))
                continue;
            const bool moves = LLVMIsALoadInst(value) || LLVMIsAStoreInst(value);
            const bool apart = moves && !is_regular(u, s, value);
            balance +=
                expected_runs(f, node) * (apart ? RECORD_FIELD_COST * (component_count(accessed_type(value)) - 1) : -1);
        }
    }
    return balance > 0;
}

/* Each work-item's loop reads and writes a stretch of its own. Transposing that costs more than light work gains. */
static bool streams_own_stretches(unit *u, const shapes *s)
{
    const flow *f = s->flow;
    uint32_t stores = 0, operations = 0;
    for (uint32_t node = 0; node < f->node_count; node++) {
        for (uint32_t i = f->nodes[node].first_value; f->nodes[node].depth && i < f->nodes[node + 1].first_value; i++) {
            LLVMValueRef value = f->values[i];
            if (s->values[i].kind != SHAPE_VARYING)
                continue;
            /* A sum of floats would wait for each addition. */
            if (LLVMIsAPHINode(value) && !has_kind(LLVMTypeOf(value), LLVMIntegerTypeKind))
                return false;
            if (LLVMIsALoadInst(value) || LLVMIsAStoreInst(value)) {
                const walk along = find_walk(u, s, value, usual_lanes(&u->target));
                if (!along.array || along.scope != along.loop || is_regular(u, s, value))
                    return false;
                stores += LLVMIsAStoreInst(value) != NULL;
            } else {
                operations += !is_free(value);
            }
        }
    }
    return stores > 0 && operations <= MAX_LIGHT_OPERATIONS;
}

const char *find_late_drawback(unit *u, const kernel *k)
{
    if (u->variant.lanes || k->has_barriers)
        return NULL;
    const shapes *s = analyze_along_axis(u, analyze_flow(u, k->function), 0);
    const flow *f = s->flow;
    double scalar_cost = 0, gather_cost = 0, scatter_cost = 0;
    for (uint32_t node = 0; node < f->node_count; node++) {
        const bool wanders = f->nodes[node].loop != NO_NODE && s->nodes[f->nodes[node].loop].divergent_loop;
        for (uint32_t i = f->nodes[node].first_value; i < f->nodes[node + 1].first_value; i++) {
            /* Lanes gain nothing on the rest, such as counting turns or clearing an array. */
            if (s->values[i].kind == SHAPE_VARYING && !is_free(f->values[i]))
                scalar_cost += expected_runs(f, node);
            if (f->nodes[node].loop == NO_NODE || !is_scattered(u, s, f->values[i]) ||
                (!wanders && space_of(address_of(f->values[i])) != SPACE_PRIVATE))
                continue;
            /* No processor gathers bytes or shorts. */
            const bool is_dearest = wanders || size_of(u, accessed_type(f->values[i])) < sizeof(int32_t);
            const double runs = expected_runs(f, node) * (is_dearest ? 1 : 0.6);
            if (LLVMIsALoadInst(f->values[i]))
                gather_cost += GATHER_COST * runs;
            else
                scatter_cost += SCATTER_COST * runs;
        }
    }
    if (scatter_cost > 0 && gather_cost + scatter_cost > scalar_cost)
        return "its work-items go their own ways through memory";
    if (streams_own_stretches(u, s))
        return "each work-item streams through its own stretch of memory";
    return mostly_copies_records(u, s) ? "it does little but copy records" : NULL;
}
