/* walks.c: find the accesses with which each work-item moves along its own row of memory, as in a[row * n + k]. */
#include "addresses.h"
#include "widener.h"

#define MAX_STEP_BYTES 32

/* Whether every turn runs the node, and the loop's only way out comes at the end of a turn. */
static bool runs_in_every_turn(const flow *f, uint32_t node, uint32_t header)
{
    const uint32_t end = loop_end(f, header);
    for (uint32_t at = header; at < end; at++) {
        const flow_node *from = &f->nodes[at];
        for (uint32_t i = 0; i < from->successor_count; i++) {
            if (from->successors[i] < end)
                continue;
            if (at < node || at >= f->nodes[node].subtree_end || from->successors[i] > end + 1)
                return false;
        }
    }
    return f->nodes[end + 1].block && f->nodes[end + 1].parent == f->nodes[header].parent;
}

/* A lane that has left a divergent loop no longer has its address, so what was read for it is not to be kept. */
static uint32_t outermost_repetition(unit *u, const shapes *s, LLVMValueRef load, const walk *along)
{
    const flow *f = s->flow;
    uint32_t scope = along->loop;
    while (!s->nodes[scope].divergent_loop) {
        const uint32_t outer = f->nodes[f->nodes[scope].parent].loop;
        if (outer == NO_NODE)
            break;
        const advance again = advance_per_turn(u, f, address_of(load), outer);
        if (again.kind != ADVANCE_FIXED || again.step || loop_conflicts_with(u, f, outer, load, along->array, false))
            break;
        scope = outer;
    }
    return scope;
}

walk find_walk(unit *u, const shapes *s, LLVMValueRef access, uint32_t lanes)
{
    const flow *f = s->flow;
    const uint32_t loop = loop_around(f, access);
    LLVMTypeRef type = accessed_type(access);
    if (loop == NO_NODE || u->wants_short_code || LLVMGetVolatile(access) || !has_plain_elements(u, type) ||
        has_kind(element_type(type), LLVMPointerTypeKind) || lanes * sizeof(float) % u->target.vector_bytes)
        return (walk){};
    const int64_t element_bytes = (int64_t)size_of(u, element_type(type));
    const int64_t bytes = element_bytes * component_count(type);
    const advance moves = advance_per_turn(u, f, address_of(access), loop);
    if (moves.kind != ADVANCE_FIXED || moves.step <= 0 || moves.step > MAX_STEP_BYTES || moves.step % element_bytes ||
        bytes > MAX_STEP_BYTES)
        return (walk){};
    walk found = {array_argument_of(u, s, address_of(access)), (uint32_t)moves.step, loop, loop};
    if (!found.array || loop_conflicts_with(u, f, loop, access, found.array, moves.step >= bytes))
        return (walk){};
    if (LLVMIsALoadInst(access))
        found.scope = outermost_repetition(u, s, access, &found);
    else if (moves.step != bytes || STRETCH_BYTES % bytes ||
             !runs_in_every_turn(f, node_index(f, LLVMGetInstructionParent(access)), loop))
        return (walk){};
    return found;
}
