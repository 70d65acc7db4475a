/* obstacles.c: find what keeps a kernel from running its work-items in lockstep. */
#include "plan.h"

/* Whether a value that another work-item can change steers a branch inside a loop. */
static bool steers_loop(unit *u, const flow *f, LLVMValueRef value, pointer_map *seen)
{
    FOR_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        const uint32_t node = node_index(f, LLVMGetInstructionParent(user));
        if (node == NO_NODE || f->nodes[node].depth == 0 || map_get(seen, user))
            continue;
        map_put(&u->memory, seen, user, user);
        if (LLVMIsABranchInst(user) || ((is_pure(user) || LLVMIsAPHINode(user)) && steers_loop(u, f, user, seen)))
            return true;
    }
    return false;
}

static bool reads_shared_state(LLVMValueRef instruction, const pointer_map *readers)
{
    switch (opcode_of(instruction)) {
    case LLVMLoad:
        return LLVMGetVolatile(instruction) && space_of(address_of(instruction)) != SPACE_PRIVATE;
    case LLVMAtomicCmpXchg:
    case LLVMAtomicRMW:
        return LLVMGetFirstUse(instruction) != NULL;
    default:
        return callee_of(instruction) && map_get(readers, callee_of(instruction));
    }
}

const char *find_obstacle(unit *u, const kernel *k)
{
    const call_graph graph = build_call_graph(&u->memory, k->function);
    pointer_map readers = {};
    for (uint32_t i = 0; i < graph.callees_first.count; i++) {
        LLVMValueRef function = ((const call_summary *)graph.callees_first.items[i])->function;
        const flow *f = analyze_flow(u, function);
        pointer_map seen = {};
        for (uint32_t v = f->nodes[0].first_value; v < f->value_count; v++) {
            if (!reads_shared_state(f->values[v], &readers))
                continue;
            map_put(&u->memory, &readers, function, function);
            const bool repeated = f->nodes[node_index(f, LLVMGetInstructionParent(f->values[v]))].depth > 0;
            if (repeated && !name_starts_with(function, IN_TURN_PREFIX) && steers_loop(u, f, f->values[v], &seen))
                return "a loop depends on an atomic or volatile value, and could wait forever for a work-item in the "
                       "same vector";
        }
    }
    const uint32_t *local = u->variant.local;
    if (k->uses_group && local[0] == 1 && local[1] == 1 && local[2] == 1)
        return "each group has one work-item";
    return NULL;
}
