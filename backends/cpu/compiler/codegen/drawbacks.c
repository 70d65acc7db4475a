/* drawbacks.c: find the kernels that could run in lockstep, but are faster one work-item at a time. */
#include "addresses.h"
#include "components.h"
#include "plan.h"
#include "widener.h"

#define MIN_WIDE_COMPONENTS 8u
#define MIN_WIDE_BYTES 16u
/* In scalar instructions for each lane, where about half of the lanes are idle. */
#define GATHER_COST 6.0
#define SCATTER_COST 10.0
#define RECORD_FIELD_COST 0.5
/* The plain operations that it takes to be sure of making up for an awkward one. */
#define DOUBT 30.0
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

typedef double weight_function(unit *u, const shapes *s, LLVMValueRef value, uint32_t node);

/* Sums the weights of the instructions of that shape or a looser one, each as often as it is expected to run. */
static double weigh_from(shape_kind least, unit *u, const shapes *s, weight_function *weight)
{
    const flow *f = s->flow;
    double sum = 0;
    for (uint32_t node = 0; node < f->node_count; node++)
        for (uint32_t i = f->nodes[node].first_value; i < f->nodes[node + 1].first_value; i++)
            if (s->values[i].kind >= least && !is_free(f->values[i]))
                sum += expected_runs(f, node) * weight(u, s, f->values[i], node);
    return sum;
}

static double weigh(unit *u, const shapes *s, weight_function *weight)
{
    return weigh_from(SHAPE_VARYING, u, s, weight);
}

static double on_wide_vectors(unit *u, const shapes *s, LLVMValueRef value, uint32_t node)
{
    const bool in_loop = s->flow->nodes[node].depth > 0;
    if (LLVMIsAInsertElementInst(value) || LLVMIsAShuffleVectorInst(value))
        return -1;
    if (is_wide(u, LLVMIsAStoreInst(value) ? accessed_type(value) : LLVMTypeOf(value), in_loop))
        return 1;
    return in_loop && is_half_wide(u, LLVMTypeOf(value)) ? LLVMIsALoadInst(value) != NULL : -1;
}

/* What keeps vectors from staying as memory has them. families.h has the last word, once they are scalars. */
static double on_mixing_components(unit *u, const shapes *s, LLVMValueRef value, uint32_t node)
{
    if (!address_of(value))
        return !has_kind(LLVMTypeOf(value), LLVMVectorTypeKind) ? has_kind(LLVMTypeOf(value), LLVMFloatTypeKind)
                                                                : !elementwise_operands(value);
    const uint32_t loop = s->flow->nodes[node].loop;
    const shape address = shape_of(s, address_of(value));
    return address.kind == SHAPE_VARYING || address.stride != (int64_t)size_of(u, accessed_type(value)) ||
           (loop != NO_NODE &&
            (s->nodes[loop].divergent_loop || size_of(u, accessed_type(value)) >= u->target.vector_bytes));
}

const char *find_early_drawback(unit *u, const kernel *k)
{
    if (u->variant.lanes)
        return NULL;
    const flow *f = analyze_flow(u, k->function);
    if ((u->variant.facts & KRT_CPU_FEW_ITEMS) && has_loop(f))
        return "the range is too small to fill a vector";
    const shapes *s = analyze_along_axis(u, f, 0);
    if (weigh(u, s, on_wide_vectors) > 0 && (k->has_barriers || weigh(u, s, on_mixing_components) > 0))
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
static double on_records(unit *u, const shapes *s, LLVMValueRef value, uint32_t)
{
    if (LLVMIsAInsertElementInst(value) || LLVMIsAExtractElementInst(value))
        return 0;
    const bool apart = (LLVMIsALoadInst(value) || LLVMIsAStoreInst(value)) && !is_regular(u, s, value);
    return apart ? RECORD_FIELD_COST * (component_count(accessed_type(value)) - 1) : -1;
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

/* What lanes would lose on a scattered access in a loop. */
static double scatter_loss(unit *u, const shapes *s, LLVMValueRef value, uint32_t node)
{
    const uint32_t loop = s->flow->nodes[node].loop;
    if (loop == NO_NODE || !is_scattered(u, s, value))
        return 0;
    const bool wanders = s->nodes[loop].divergent_loop;
    if (!wanders && space_of(address_of(value)) != SPACE_PRIVATE)
        return 0;
    /* No processor gathers bytes or shorts. */
    const bool is_dearest = wanders || size_of(u, accessed_type(value)) < sizeof(int32_t);
    return (LLVMIsALoadInst(value) ? GATHER_COST : SCATTER_COST) * (is_dearest ? 1 : 0.6);
}

static double on_scattered_stores(unit *u, const shapes *s, LLVMValueRef value, uint32_t node)
{
    return LLVMIsAStoreInst(value) ? scatter_loss(u, s, value, node) : 0;
}

static double on_scattered_accesses(unit *u, const shapes *s, LLVMValueRef value, uint32_t node)
{
    return scatter_loss(u, s, value, node) - 1;
}

const char *find_late_drawback(unit *u, const kernel *k)
{
    if (u->variant.lanes || k->has_barriers)
        return NULL;
    const shapes *s = analyze_along_axis(u, analyze_flow(u, k->function), 0);
    if (weigh(u, s, on_scattered_stores) > 0 && weigh(u, s, on_scattered_accesses) > 0)
        return "its work-items go their own ways through memory";
    if (streams_own_stretches(u, s))
        return "each work-item streams through its own stretch of memory";
    return weigh(u, s, on_records) > 0 ? "it does little but copy records" : NULL;
}

static bool is_in_divergent_loop(const shapes *s, uint32_t node)
{
    const flow_node *nodes = s->flow->nodes;
    for (uint32_t loop = nodes[node].loop; loop != NO_NODE; loop = nodes[nodes[loop].parent].loop)
        if (s->nodes[loop].divergent_loop)
            return true;
    return false;
}

static bool is_awkward(unit *u, const shapes *s, LLVMValueRef value)
{
    if (LLVMIsALoadInst(value) || LLVMIsAStoreInst(value))
        return !is_regular(u, s, value) && find_permute(u, s, value, usual_lanes(&u->target)) == PERMUTE_NONE;
    if (opcode_of(value) == LLVMMul || is_division(opcode_of(value)) || calls(value, HIGH_PRODUCT_SYMBOL))
        return LLVMTypeOf(value) == u->i64;
    return !is_pure(value);
}

static double on_doubts(unit *u, const shapes *s, LLVMValueRef value, uint32_t node)
{
    if (is_awkward(u, s, value))
        return DOUBT * (LLVMIsALoadInst(value) || LLVMIsAStoreInst(value) ? component_count(accessed_type(value)) : 1);
    if (LLVMIsAInsertElementInst(value) || LLVMIsAExtractElementInst(value))
        return 0;
    return is_in_divergent_loop(s, node) ? 1 : -1;
}

bool is_doubtful(unit *u, const shapes *s)
{
    return weigh_from(SHAPE_LIKELY, u, s, on_doubts) > 0;
}
