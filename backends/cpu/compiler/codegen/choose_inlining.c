/*
 * choose_inlining.c: mark what to inline, so that code grows by a bounded amount however the calls nest.
 *
 * Needs:  locals promoted to values, so that sizes mean something.
 * Leaves: alwaysinline or noinline on every function but the kernel. Whatever holds a barrier is inlined.
 */
#include "passes.h"

/* Cheaper than the call that it replaces. */
#define TRIVIAL_SIZE 12u
/* Instructions that inlining may add to a program. Vectorizing multiplies them again. */
#define GROWTH_BUDGET 8000u
/* For one formula, such as exp. A call of it loses little, since it keeps nothing in memory. */
#define FORMULA_GROWTH_BUDGET 1000u
#define MANY_CALLS 24u
#define MAX_FLAT_SIZE 2000000u
/* Each inlined copy has its own arrays, where calls in turn would have shared a stack frame. */
#define MAX_COPIED_PRIVATE_BYTES 8192u

typedef struct candidate {
    uint64_t size; /* With all that is inlined into it. */
    uint64_t call_count;
    bool inlined;
} candidate;

static bool is_formula(LLVMValueRef function)
{
    bool takes_reals = false;
    for (LLVMValueRef parameter = LLVMGetFirstParam(function); parameter; parameter = LLVMGetNextParam(parameter)) {
        if (has_kind(LLVMTypeOf(parameter), LLVMPointerTypeKind) && LLVMGetFirstUse(parameter))
            return false;
        LLVMTypeRef type = element_type(LLVMTypeOf(parameter));
        takes_reals |= has_kind(type, LLVMFloatTypeKind) || has_kind(type, LLVMDoubleTypeKind);
    }
    return takes_reals;
}

/* Inlines each function whose copies add at most `limit`, and returns the size of the whole program. */
static uint64_t try_limit(const call_graph *graph, const pointer_map *candidates, uint64_t limit)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < graph->callees_first.count; i++) {
        const call_summary *summary = graph->callees_first.items[i];
        candidate *self = map_get(candidates, summary->function);
        self->size = 0;
        FOR_EACH_INSTRUCTION (instruction, summary->function) {
            const candidate *callee =
                defined_callee_of(instruction) ? map_get(candidates, callee_of(instruction)) : NULL;
            self->size += callee && callee->inlined ? callee->size : 1;
        }
        self->size = self->size < MAX_FLAT_SIZE ? self->size : MAX_FLAT_SIZE;
        const uint64_t growth = self->size * (self->call_count - 1);
        const bool fits = self->size <= TRIVIAL_SIZE ||
                          (growth <= limit && (growth <= FORMULA_GROWTH_BUDGET || self->call_count < MANY_CALLS ||
                                               !is_formula(summary->function)));
        const bool allowed = !has_attribute(summary->function, ON_FUNCTION, "noinline") &&
                             (self->call_count == 1 || summary->private_bytes <= MAX_COPIED_PRIVATE_BYTES);
        self->inlined = self->call_count > 0 && (summary->has_barriers || (fits && allowed));
        total += self->inlined ? 0 : self->size;
    }
    return total;
}

void choose_inlining(unit *u, kernel *k)
{
    const call_graph graph = build_call_graph(&u->memory, k->function);
    pointer_map candidates = {};
    for (uint32_t i = 0; i < graph.callees_first.count; i++) {
        LLVMValueRef function = ((const call_summary *)graph.callees_first.items[i])->function;
        candidate *self = ARENA_NEW(&u->memory, candidate, 1);
        FOR_EACH_USE (use, function)
            self->call_count++;
        map_put(&u->memory, &candidates, function, self);
    }
    const uint64_t smallest = try_limit(&graph, &candidates, 0);
    if (smallest >= MAX_FLAT_SIZE) {
        fail(u,
             "the kernel has over %u instructions once each function with a barrier is copied to its callers; "
             "split it into several kernels",
             MAX_FLAT_SIZE);
        return;
    }
    for (uint64_t limit = GROWTH_BUDGET; try_limit(&graph, &candidates, limit) > smallest + GROWTH_BUDGET;)
        limit /= 2;

    for (uint32_t i = 0; i + 1 < graph.callees_first.count; i++) {
        LLVMValueRef function = ((const call_summary *)graph.callees_first.items[i])->function;
        const bool inlined = ((const candidate *)map_get(&candidates, function))->inlined;
        remove_attribute(function, ON_FUNCTION, inlined ? "noinline" : "alwaysinline");
        add_attribute(u, function, ON_FUNCTION, inlined ? "alwaysinline" : "noinline", 0);
    }
}
