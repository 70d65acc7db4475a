#include "flow.h"

/* A block while its place is being found. Indices are in reverse postorder. */
typedef struct vertex {
    LLVMBasicBlockRef block;
    uint32_t rank;
    pointer_list predecessors;
    pointer_list children;
    struct vertex *dominator;
    struct vertex *loop;       /* Header of the innermost loop; itself for a header. */
    struct vertex *outer_loop; /* For a header. */
    uint32_t node;
} vertex;

typedef struct search {
    arena *memory;
    pointer_map vertices;
    pointer_list postorder;
} search;

static vertex *visit(search *s, LLVMBasicBlockRef block)
{
    vertex *v = map_get(&s->vertices, block);
    if (v)
        return v;
    v = ARENA_NEW(s->memory, vertex, 1);
    v->block = block;
    map_put(s->memory, &s->vertices, block, v);
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    for (uint32_t i = LLVMGetNumSuccessors(terminator); i-- > 0;)
        list_push(s->memory, &visit(s, LLVMGetSuccessor(terminator, i))->predecessors, v);
    list_push(s->memory, &s->postorder, v);
    return v;
}

/* One sweep is enough, because every edge that goes backward goes to a dominator. */
static void find_dominator(vertex *v)
{
    for (uint32_t i = 0; i < v->predecessors.count; i++) {
        vertex *other = v->predecessors.items[i];
        if (other->rank >= v->rank)
            continue;
        while (v->dominator && v->dominator != other) {
            if (v->dominator->rank > other->rank)
                v->dominator = v->dominator->dominator;
            else
                other = other->dominator;
        }
        v->dominator = other;
    }
}

/* Inner loops must have been found first. */
static void find_loop(arena *memory, vertex *header)
{
    pointer_list work = {};
    for (uint32_t i = 0; i < header->predecessors.count; i++)
        if (((vertex *)header->predecessors.items[i])->rank >= header->rank)
            list_push(memory, &work, header->predecessors.items[i]);
    if (work.count)
        header->loop = header;
    while (work.count) {
        vertex *v = work.items[--work.count];
        if (v->loop) {
            for (v = v->loop; v->outer_loop;)
                v = v->outer_loop;
            if (v == header)
                continue;
            v->outer_loop = header;
        } else {
            v->loop = header;
        }
        for (uint32_t i = 0; i < v->predecessors.count; i++)
            list_push(memory, &work, v->predecessors.items[i]);
    }
}

static bool loop_contains(const vertex *header, const vertex *v)
{
    const vertex *loop = v->loop;
    while (loop && loop != header)
        loop = loop->outer_loop;
    return loop == header;
}

static vertex *find_parent(const vertex *v)
{
    vertex *parent = v->dominator;
    while (parent->loop && !loop_contains(parent->loop, v))
        parent = parent->loop->dominator;
    return parent;
}

static void add_empty_node(flow *f, uint32_t parent)
{
    const uint32_t index = f->node_count++;
    f->nodes[index] = (flow_node){
        .parent = parent, .subtree_end = index + 1, .loop = f->nodes[parent].loop, .depth = f->nodes[parent].depth};
}

static void place(flow *f, vertex *v, uint32_t parent)
{
    v->node = f->node_count++;
    const bool is_header = v->loop == v;
    f->nodes[v->node] = (flow_node){.block = v->block,
                                    .parent = parent,
                                    .loop = v->loop ? v->loop->node : NO_NODE,
                                    .depth = (parent == NO_NODE ? 0 : f->nodes[parent].depth) + is_header};
    for (uint32_t i = 0; i < v->children.count; i++)
        place(f, v->children.items[i], v->node);
    if (is_header || parent == NO_NODE)
        add_empty_node(f, v->node);
    f->nodes[v->node].subtree_end = f->node_count;
}

static void link_successors(flow *f, uint32_t index)
{
    flow_node *node = &f->nodes[index];
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(node->block);
    node->successor_count = LLVMGetNumSuccessors(terminator);
    for (uint32_t i = 0; i < node->successor_count; i++) {
        const uint32_t successor = node_index(f, LLVMGetSuccessor(terminator, i));
        node->successors[i] = successor <= index ? loop_end(f, successor) : successor;
    }
    if (node->successor_count == 0)
        node->successors[node->successor_count++] = f->node_count - 1;
}

static void add_value(arena *memory, flow *f, LLVMValueRef value)
{
    f->values[f->value_count] = value;
    map_put(memory, &f->value_slots, value, (void *)&f->values[f->value_count++]);
}

static void number_values(arena *memory, flow *f)
{
    f->values = ARENA_NEW(memory, LLVMValueRef, LLVMCountParams(f->function) + instruction_count(f->function));
    for (uint32_t i = 0; i < LLVMCountParams(f->function); i++)
        add_value(memory, f, LLVMGetParam(f->function, i));
    for (uint32_t i = 0; i <= f->node_count; i++) {
        f->nodes[i].first_value = f->value_count;
        if (!f->nodes[i].block)
            continue;
        map_put(memory, &f->node_by_block, f->nodes[i].block, &f->nodes[i]);
        FOR_EACH_IN_BLOCK (instruction, f->nodes[i].block)
            add_value(memory, f, instruction);
    }
}

flow *analyze_flow(unit *u, LLVMValueRef function)
{
    search s = {.memory = &u->memory};
    vertex *entry = visit(&s, LLVMGetFirstBasicBlock(function));
    const uint32_t count = s.postorder.count;
    for (uint32_t i = 0; i < count; i++)
        ((vertex *)s.postorder.items[i])->rank = count - 1 - i;
    for (uint32_t i = count; i-- > 0;)
        find_dominator(s.postorder.items[i]);
    for (uint32_t i = 0; i < count; i++)
        find_loop(&u->memory, s.postorder.items[i]);
    for (uint32_t i = count - 1; i-- > 0;)
        list_push(&u->memory, &find_parent(s.postorder.items[i])->children, s.postorder.items[i]);

    flow *f = ARENA_NEW(&u->memory, flow, 1);
    f->function = function;
    f->nodes = ARENA_NEW(&u->memory, flow_node, 2 * (size_t)count + 2);
    place(f, entry, NO_NODE);
    number_values(&u->memory, f);
    for (uint32_t i = 0; i < f->node_count; i++)
        if (f->nodes[i].block)
            link_successors(f, i);
    return f;
}

uint32_t node_index(const flow *f, LLVMBasicBlockRef block)
{
    const flow_node *node = map_get(&f->node_by_block, block);
    return node ? (uint32_t)(node - f->nodes) : NO_NODE;
}

uint32_t value_index(const flow *f, LLVMValueRef value)
{
    const LLVMValueRef *slot = (const LLVMValueRef *)map_get(&f->value_slots, value);
    return slot ? (uint32_t)(slot - f->values) : NO_NODE;
}

uint32_t loop_end(const flow *f, uint32_t header)
{
    return f->nodes[header].subtree_end - 1;
}

LLVMValueRef branch_condition(const flow *f, uint32_t node)
{
    return f->nodes[node].successor_count == 2 ? LLVMGetCondition(LLVMGetBasicBlockTerminator(f->nodes[node].block))
                                               : NULL;
}

uint32_t back_edge(const flow *f, LLVMValueRef phi)
{
    return node_index(f, LLVMGetIncomingBlock(phi, 1)) >= node_index(f, LLVMGetInstructionParent(phi));
}

bool has_loop(const flow *f)
{
    for (uint32_t node = 0; node < f->node_count; node++)
        if (f->nodes[node].depth)
            return true;
    return false;
}
