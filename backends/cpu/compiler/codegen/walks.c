/* walks.c: find the accesses with which each work-item moves along its own row of memory, as in a[row * n + k]. */
#include "addresses.h"
#include "permutes.h"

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

static LLVMValueRef find_slider(const unit *u, const shapes *s, LLVMValueRef load, uint32_t loop)
{
    LLVMValueRef address = address_of(load);
    if (!LLVMIsALoadInst(load) || !has_uniform_base(s, address) ||
        scale_of(u, address) % size_of(u, element_type(LLVMTypeOf(load))) ||
        !stands_still(advance_per_turn(u, s->flow, LLVMGetOperand(address, 0), loop)))
        return NULL;
    LLVMValueRef term = LLVMGetOperand(address, 1);
    while (is_addition(term) && !is_uniform(shape_of(s, term))) {
        const uint32_t moving = stands_still(advance_per_turn(u, s->flow, LLVMGetOperand(term, 0), loop));
        if (!stands_still(advance_per_turn(u, s->flow, LLVMGetOperand(term, 1 - moving), loop)))
            return NULL;
        term = LLVMGetOperand(term, moving);
    }
    return is_uniform(shape_of(s, term)) ? term : NULL;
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
    const bool is_steady = advance_per_turn(u, f, address_of(access), loop).kind == ADVANCE_FIXED;
    const advance moves = unclamped_advance(u, f, address_of(access), loop);
    const int64_t distance = (int64_t)magnitude(moves.step);
    if (moves.kind != ADVANCE_FIXED || distance == 0 || distance > MAX_STEP_BYTES || distance % element_bytes ||
        bytes > MAX_STEP_BYTES)
        return (walk){};
    walk found = {array_argument_of(u, s, address_of(access)), (int32_t)moves.step,
                  is_steady ? NULL : find_slider(u, s, access, loop), loop, loop};
    if (!found.array || (!is_steady && !found.slider) ||
        loop_conflicts_with(u, f, loop, access, found.array, is_steady && distance >= bytes))
        return (walk){};
    if (LLVMIsALoadInst(access))
        found.scope = is_steady && found.step > 0 ? outermost_repetition(u, s, access, &found) : loop;
    else if (distance != bytes || STRETCH_BYTES % bytes ||
             !runs_in_every_turn(f, node_index(f, LLVMGetInstructionParent(access)), loop))
        return (walk){};
    return found;
}
