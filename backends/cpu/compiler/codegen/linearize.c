#include "linearize.h"

/* Skipping less than this costs more in mispredictions than it saves. */
#define MAX_UNGUARDED_INSTRUCTIONS 12u

/* The nodes that work-items may be waiting at, lowest first. Lists share their tails. */
typedef struct waiting {
    uint32_t node;
    const struct waiting *rest;
} waiting;

typedef struct linearizer {
    arena *memory;
    const shapes *s;
    const waiting **waiting_at;
    uint32_t *predecessor_counts;
    uint32_t *only_predecessor;
    uint32_t *farthest; /* By node: the farthest successor of it and of its children so far. */
    route *routes;
} linearizer;

static const waiting *prepend(arena *memory, uint32_t node, const waiting *rest)
{
    waiting *first = ARENA_NEW(memory, waiting, 1);
    *first = (waiting){node, rest};
    return first;
}

static const waiting *unite(arena *memory, const waiting *a, const waiting *b)
{
    if (!a || a == b)
        return b;
    if (!b)
        return a;
    const waiting *lower = a->node <= b->node ? a : b;
    const waiting *rest = unite(memory, a->node == lower->node ? a->rest : a, b->node == lower->node ? b->rest : b);
    return rest == lower->rest ? lower : prepend(memory, lower->node, rest);
}

static const waiting *with(const linearizer *l, const waiting *list, uint32_t node)
{
    return unite(l->memory, list, prepend(l->memory, node, NULL));
}

/* Goes to the first of them, and leaves the others waiting there. */
static uint32_t go_to_first(const linearizer *l, const waiting *list)
{
    l->waiting_at[list->node] = unite(l->memory, l->waiting_at[list->node], list->rest);
    return list->node;
}

static bool is_harmless_when_empty(const shapes *s, uint32_t node)
{
    const flow *f = s->flow;
    const flow_node *at = &f->nodes[node];
    if (at->subtree_end != node + 1 || at->successor_count != 1 ||
        f->nodes[node + 1].first_value - at->first_value > MAX_UNGUARDED_INSTRUCTIONS)
        return false;
    for (uint32_t i = at->first_value; i + 1 < f->nodes[node + 1].first_value; i++)
        if (!LLVMIsAPHINode(f->values[i]) && (!is_pure(f->values[i]) || is_division(opcode_of(f->values[i]))))
            return false;
    /* Only a join takes its values under the edge's mask. */
    const uint32_t successor = at->successors[0];
    return s->nodes[successor].join || !f->nodes[successor].block;
}

static void find_mask(const linearizer *l, uint32_t node)
{
    const flow *f = l->s->flow;
    const flow_node *at = &f->nodes[node];
    const waiting *others = l->waiting_at[node];
    const uint32_t scope_end = at->loop == NO_NODE ? f->node_count - 1 : loop_end(f, at->loop);
    route *r = &l->routes[node];

    if (at->loop == node || (!at->block && at->loop != NO_NODE))
        r->mask_from = l->s->nodes[at->loop].divergent_loop ? node : at->parent;
    else if (!others || others->node > scope_end)
        r->mask_from = at->loop == NO_NODE ? 0 : at->loop;
    else if (l->farthest[at->parent] == node ||
             (l->only_predecessor[node] == at->parent && l->predecessor_counts[node] == 1 &&
              !l->s->nodes[at->parent].divergent_branch))
        r->mask_from = at->parent;
    else
        r->mask_from = node;
    if (r->mask_from == node && at->block && at->loop != node && !is_harmless_when_empty(l->s, node))
        r->skip_to = go_to_first(l, others);
}

static const waiting *add_loop_targets(const linearizer *l, uint32_t header, const waiting *list)
{
    const flow *f = l->s->flow;
    const uint32_t end = loop_end(f, header);
    for (uint32_t node = end; node-- > header;)
        for (uint32_t i = 0; i < f->nodes[node].successor_count; i++)
            if (f->nodes[node].successors[i] >= end)
                list = with(l, list, f->nodes[node].successors[i]);
    return list;
}

static void route_node(const linearizer *l, uint32_t node)
{
    const flow_node *at = &l->s->flow->nodes[node];
    route *r = &l->routes[node];
    r->skip_to = NO_NODE;
    if (node > 0)
        find_mask(l, node);

    const waiting *others = l->waiting_at[node];
    if (l->s->nodes[node].divergent_loop)
        others = add_loop_targets(l, node, others);
    if (l->s->nodes[node].divergent_branch) {
        r->next[0] = r->next[1] = go_to_first(l, with(l, with(l, others, at->successors[0]), at->successors[1]));
    } else if (at->block) {
        for (uint32_t i = 0; i < at->successor_count; i++)
            r->next[i] = go_to_first(l, with(l, others, at->successors[i]));
    } else if (at->loop != NO_NODE && l->s->nodes[at->loop].divergent_loop) {
        r->next[0] = others ? go_to_first(l, others) : NO_NODE;
    }
}

static void route_subtree(const linearizer *l, uint32_t node)
{
    const flow_node *at = &l->s->flow->nodes[node];
    route_node(l, node);
    for (uint32_t i = 0; i < at->successor_count; i++) {
        l->farthest[node] = at->successors[i] > l->farthest[node] ? at->successors[i] : l->farthest[node];
        l->predecessor_counts[at->successors[i]]++;
        l->only_predecessor[at->successors[i]] = node;
    }
    for (uint32_t child = node + 1; child < at->subtree_end; child = l->s->flow->nodes[child].subtree_end) {
        route_subtree(l, child);
        l->farthest[node] = l->farthest[child] > l->farthest[node] ? l->farthest[child] : l->farthest[node];
    }
}

const route *linearize(unit *u, const shapes *s)
{
    const uint32_t count = s->flow->node_count;
    const linearizer l = {.memory = &u->memory,
                          .s = s,
                          .waiting_at = ARENA_NEW(&u->memory, const waiting *, count),
                          .predecessor_counts = ARENA_NEW(&u->memory, uint32_t, count),
                          .only_predecessor = ARENA_NEW(&u->memory, uint32_t, count),
                          .farthest = ARENA_NEW(&u->memory, uint32_t, count),
                          .routes = ARENA_NEW(&u->memory, route, count)};
    route_subtree(&l, 0);
    return l.routes;
}
