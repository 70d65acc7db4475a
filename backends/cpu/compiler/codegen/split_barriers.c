/*
 * split_barriers.c: cut the kernel into regions that contain no barrier.
 *
 * One thread runs a whole group, so it cannot wait at a barrier. It finishes a region for every work-item, and then
 * starts the region that follows the barrier where they stopped. A region is a copy of all the code that can be
 * reached from its start without passing a barrier.
 *
 * A value that crosses a barrier is recomputed if that is cheap, which also keeps its stride visible. Otherwise it is
 * kept once for the group if it is uniform, and once per work-item if not.
 *
 * Needs:  every barrier inlined into the kernel; lay_out_private_memory; FLOW_PASSES.
 * Leaves: k->regions, and no k->function.
 */
#include "addresses.h"
#include "components.h"
#include "passes.h"
#include "shapes.h"

#define MAX_RECOMPUTED 40u
#define MAX_STATE_ALIGNMENT 16u

typedef enum keeping {
    NOT_KEPT,
    RECOMPUTED,
    KEPT_FOR_GROUP,
    KEPT_PER_ITEM,
} keeping;

typedef struct crossing {
    keeping how;
    uint64_t offset;
    uint32_t recompute_cost; /* 0 until it is known. */
} crossing;

typedef struct splitter {
    unit *u;
    kernel *k;
    const shapes *s;
    crossing *values;
    pointer_list barriers;
    bool items_leave_early; /* Some may return while others go on to a barrier, which GPUs allow. */
    uint64_t alive_offset;
    uint32_t carried_spaces; /* A bit for each address space whose pointers can cross a barrier in memory. */
} splitter;

typedef struct region {
    const splitter *whole;
    LLVMValueRef function;
    LLVMValueRef prologue_end;
    LLVMValueRef *copies;    /* By value. */
    LLVMValueRef *variables; /* By value, for those that cross a barrier. */
    LLVMValueRef *restored;
    LLVMBasicBlockRef *heads; /* By node: the copy of its start. */
    LLVMBasicBlockRef *tails; /* By node: the block that holds the copy of its terminator. */
    pointer_list originals;
    pointer_list *next_regions;
} region;

static bool is_barrier(LLVMValueRef instruction)
{
    return calls(instruction, BARRIER_SYMBOL);
}

/* Walks back from `from`, which is not included, and tells whether a barrier comes before the definition. */
static bool meets_barrier(const flow *f, LLVMValueRef definition, LLVMValueRef from, LLVMValueRef *visited_for)
{
    LLVMBasicBlockRef block = LLVMGetInstructionParent(from);
    for (LLVMValueRef at = LLVMGetPreviousInstruction(from); at; at = LLVMGetPreviousInstruction(at))
        if (at == definition || is_barrier(at))
            return at != definition;
    FOR_EACH_USE (use, LLVMBasicBlockAsValue(block)) {
        const uint32_t predecessor = node_index(f, LLVMGetInstructionParent(LLVMGetUser(use)));
        if (predecessor == NO_NODE || visited_for[predecessor] == definition)
            continue;
        visited_for[predecessor] = definition;
        if (meets_barrier(f, definition, LLVMGetUser(use), visited_for))
            return true;
    }
    return false;
}

static bool crosses_barrier(const flow *f, LLVMValueRef value, LLVMValueRef *visited_for)
{
    FOR_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsAPHINode(user)) {
            if (meets_barrier(f, value, user, visited_for))
                return true;
            continue;
        }
        for (uint32_t i = 0; i < LLVMCountIncoming(user); i++)
            if (LLVMGetIncomingValue(user, i) == value &&
                meets_barrier(f, value, LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(user, i)), visited_for))
                return true;
    }
    return false;
}

static uint32_t recompute_cost(splitter *p, LLVMValueRef value)
{
    const uint32_t index = value_index(p->s->flow, value);
    if (!LLVMIsAInstruction(value) || is_uniform(p->s->values[index]))
        return 0;
    crossing *self = &p->values[index];
    if (self->recompute_cost)
        return self->recompute_cost;
    const bool is_index =
        has_kind(LLVMTypeOf(value), LLVMIntegerTypeKind) || has_kind(LLVMTypeOf(value), LLVMPointerTypeKind);
    uint32_t cost = is_pure(value) && is_index ? 1 : MAX_RECOMPUTED + 1;
    for (uint32_t i = 0; i < operand_count(value) && cost <= MAX_RECOMPUTED; i++)
        cost += recompute_cost(p, LLVMGetOperand(value, i));
    return self->recompute_cost = cost;
}

/* The loop's phi that `value` goes round to, if the phi's slots are free by the time that `value` is computed. */
static const crossing *find_slots_to_share(const splitter *p, LLVMValueRef value)
{
    const flow *f = p->s->flow;
    const uint32_t header = loop_around(f, value);
    if (header == NO_NODE || is_phi_of(value, f->nodes[header].block))
        return NULL;
    FOR_EACH_PHI (phi, f->nodes[header].block) {
        bool is_free = p->values[value_index(f, phi)].how == KEPT_PER_ITEM && LLVMCountIncoming(phi) == 2 &&
                       (LLVMGetIncomingValue(phi, 0) == value || LLVMGetIncomingValue(phi, 1) == value);
        FOR_EACH_USE (use, phi) {
            LLVMValueRef user = LLVMGetUser(use);
            is_free &= value_index(f, user) <= value_index(f, value) && !is_phi_of(user, f->nodes[header].block);
        }
        if (is_free)
            return &p->values[value_index(f, phi)];
    }
    return NULL;
}

static void keep(splitter *p, LLVMValueRef value)
{
    const uint32_t index = value_index(p->s->flow, value);
    if (!LLVMIsAInstruction(value) || p->values[index].how != NOT_KEPT)
        return;
    crossing *self = &p->values[index];
    const shape found = p->s->values[index];
    LLVMTypeRef type = LLVMTypeOf(value);
    if (is_uniform(found) ? found.early && is_pure(value) : recompute_cost(p, value) <= MAX_RECOMPUTED) {
        self->how = RECOMPUTED;
        for (uint32_t i = 0; i < operand_count(value); i++)
            keep(p, LLVMGetOperand(value, i));
    } else if (is_uniform(found)) {
        self->how = KEPT_FOR_GROUP;
        self->offset = round_up(p->k->state_bytes, MAX_STATE_ALIGNMENT);
        p->k->state_bytes = self->offset + size_of(p->u, type);
    } else {
        const crossing *shared = find_slots_to_share(p, value);
        self->how = KEPT_PER_ITEM;
        self->offset = shared ? shared->offset : reserve_item_bytes(p->k, 0, sizeof(uint64_t));
        for (uint32_t i = 0; !shared && i < component_count(type); i++)
            p->k->item_bytes += size_of(p->u, component_type(type, i));
    }
}

static LLVMValueRef state_address(const region *r, enum context_parameter side, uint64_t offset)
{
    unit *u = r->whole->u;
    return build_byte_offset(u, LLVMGetParam(r->function, side), integer(u->i64, (int64_t)offset));
}

/* Stores `value` in the work-item's slots, or with NULL, loads from them. */
static LLVMValueRef access_slots(const region *r, LLVMTypeRef type, uint64_t offset, LLVMValueRef value)
{
    unit *u = r->whole->u;
    const uint32_t count = component_count(type);
    LLVMValueRef *loaded = ARENA_NEW(&u->memory, LLVMValueRef, count);
    for (uint32_t i = 0; i < count; i++) {
        LLVMTypeRef own = component_type(type, i);
        const uint64_t bytes = size_of(u, own);
        LLVMTypeRef stored =
            has_kind(own, LLVMIntegerTypeKind) ? LLVMIntTypeInContext(u->context, 8 * (uint32_t)bytes) : own;
        LLVMValueRef address = build_item_address(u, r->function, integer(u->i64, (int64_t)offset), bytes);
        if (value)
            build_store(u, LLVMBuildZExtOrBitCast(u->builder, extract_component(u, value, i), stored, ""), address, 1);
        else
            loaded[i] = LLVMBuildTruncOrBitCast(u->builder, build_load(u, stored, address, 1), own, "");
        offset += bytes;
    }
    return value ? NULL : assemble_components(u, type, loaded);
}

/* What `value` was when the region started. Where it had no value yet, nothing uses the result. */
static LLVMValueRef restore(region *r, LLVMValueRef value)
{
    unit *u = r->whole->u;
    const uint32_t index = value_index(r->whole->s->flow, value);
    if (!LLVMIsAInstruction(value))
        return index == NO_NODE ? value : r->copies[index];
    if (r->restored[index])
        return r->restored[index];
    const crossing *kept = &r->whole->values[index];
    LLVMValueRef result = NULL;
    if (kept->how == KEPT_FOR_GROUP) {
        result = build_load(u, LLVMTypeOf(value), state_address(r, CONTEXT_STATE_IN, kept->offset), 1);
    } else if (kept->how == KEPT_PER_ITEM) {
        result = access_slots(r, LLVMTypeOf(value), kept->offset, NULL);
    } else {
        result = LLVMInstructionClone(value);
        for (uint32_t i = 0; i < operand_count(value); i++)
            LLVMSetOperand(result, i, restore(r, LLVMGetOperand(value, i)));
        /* The test that protected a division may not cover a work-item that has left. */
        if (is_division(opcode_of(value)) && r->whole->items_leave_early) {
            LLVMValueRef safe =
                build_safe_division(u, opcode_of(value), LLVMGetOperand(result, 0), LLVMGetOperand(result, 1));
            LLVMDeleteInstruction(result);
            return r->restored[index] = safe;
        }
        LLVMInsertIntoBuilder(u->builder, result);
    }
    return r->restored[index] = result;
}

/* Moves the builder. */
static LLVMValueRef variable_for(region *r, uint32_t index)
{
    unit *u = r->whole->u;
    if (!r->variables[index]) {
        LLVMValueRef value = r->whole->s->flow->values[index];
        LLVMPositionBuilderBefore(u->builder, r->prologue_end);
        r->variables[index] = new_variable(u, LLVMTypeOf(value));
        LLVMBuildStore(u->builder, restore(r, value), r->variables[index]);
    }
    return r->variables[index];
}

static LLVMValueRef use_before(region *r, LLVMValueRef value, LLVMValueRef user)
{
    const uint32_t index = value_index(r->whole->s->flow, value);
    if (index == NO_NODE)
        return value;
    if (r->whole->values[index].how == NOT_KEPT)
        return r->copies[index];
    LLVMValueRef variable = variable_for(r, index);
    LLVMPositionBuilderBefore(r->whole->u->builder, user);
    return load_variable(r->whole->u, variable);
}

static void set_alive(const region *r, bool alive)
{
    if (r->whole->items_leave_early)
        access_slots(r, r->whole->u->i32, r->whole->alive_offset, integer(r->whole->u->i32, alive));
}

static void stop_at(const region *r, LLVMValueRef barrier)
{
    unit *u = r->whole->u;
    uint32_t next = 0;
    while (next < r->whole->barriers.count && r->whole->barriers.items[next] != barrier)
        next++;
    list_push(&u->memory, r->next_regions, integer(u->i32, next + 1));
    set_alive(r, true);
    build_store(u, integer(u->i32, next + 1), state_address(r, CONTEXT_STATE_OUT, 0), 1);
    LLVMBuildRetVoid(u->builder);
}

/* Copies instructions with their old operands, up to each barrier, and returns the block that they start in. */
static LLVMBasicBlockRef copy_from(region *r, LLVMValueRef first)
{
    unit *u = r->whole->u;
    const flow *f = r->whole->s->flow;
    const uint32_t node = node_index(f, LLVMGetInstructionParent(first));
    const bool is_head = !LLVMGetPreviousInstruction(first);
    if (is_head && r->heads[node])
        return r->heads[node];
    LLVMBasicBlockRef block = LLVMAppendBasicBlockInContext(u->context, r->function, "");
    if (is_head)
        r->heads[node] = block;

    LLVMPositionBuilderAtEnd(u->builder, block);
    for (LLVMValueRef at = first; at; at = LLVMGetNextInstruction(at)) {
        if (is_barrier(at)) {
            stop_at(r, at);
            return block;
        }
        if (LLVMIsAReturnInst(at))
            set_alive(r, false);
        LLVMValueRef copy =
            LLVMIsAPHINode(at) ? LLVMBuildPhi(u->builder, LLVMTypeOf(at), "") : LLVMInstructionClone(at);
        if (!LLVMIsAPHINode(at))
            LLVMInsertIntoBuilder(u->builder, copy);
        r->copies[value_index(f, at)] = copy;
        list_push(&u->memory, &r->originals, at);
    }
    r->tails[node] = block;
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    for (uint32_t i = 0; i < LLVMGetNumSuccessors(terminator); i++)
        LLVMSetSuccessor(terminator, i, copy_from(r, LLVMGetFirstInstruction(LLVMGetSuccessor(terminator, i))));
    return block;
}

static void connect_operands(region *r, LLVMValueRef original, LLVMValueRef copy)
{
    for (uint32_t i = 0; i < operand_count(original); i++) {
        LLVMValueRef operand = LLVMGetOperand(original, i);
        if (LLVMIsAPHINode(original)) {
            const uint32_t from = node_index(r->whole->s->flow, LLVMGetIncomingBlock(original, i));
            if (from == NO_NODE || !r->tails[from])
                continue;
            operand = use_before(r, operand, LLVMGetBasicBlockTerminator(r->tails[from]));
            LLVMAddIncoming(copy, &operand, &r->tails[from], 1);
        } else if (!LLVMValueIsBasicBlock(operand)) {
            LLVMSetOperand(copy, i, use_before(r, operand, copy));
        }
    }
}

static void save(region *r, uint32_t index)
{
    unit *u = r->whole->u;
    const crossing *kept = &r->whole->values[index];
    LLVMValueRef value = r->copies[index];
    LLVMValueRef variable = variable_for(r, index);
    position_after(u, value);
    LLVMBuildStore(u->builder, value, variable);
    if (kept->how == KEPT_FOR_GROUP)
        build_store(u, value, state_address(r, CONTEXT_STATE_OUT, kept->offset), 1);
    else if (kept->how == KEPT_PER_ITEM)
        access_slots(r, LLVMTypeOf(value), kept->offset, value);
}

static void enter(region *r, LLVMBasicBlockRef body, bool is_first)
{
    unit *u = r->whole->u;
    LLVMPositionBuilderAtEnd(u->builder, LLVMGetFirstBasicBlock(r->function));
    if (is_first || !r->whole->items_leave_early) {
        r->prologue_end = LLVMBuildBr(u->builder, body);
        return;
    }
    LLVMValueRef alive = access_slots(r, u->i32, r->whole->alive_offset, NULL);
    LLVMBasicBlockRef gone = new_block(u);
    r->prologue_end = LLVMBuildCondBr(u->builder, LLVMBuildIsNotNull(u->builder, alive, ""), body, gone);
    LLVMPositionBuilderAtEnd(u->builder, gone);
    LLVMBuildRetVoid(u->builder);
}

/* A pointer that comes out of memory may be one that an earlier region derived from a parameter, unseen by LLVM. */
static uint32_t find_carried_spaces(const splitter *p)
{
    const flow *f = p->s->flow;
    uint32_t spaces = 0;
    for (uint32_t i = f->nodes[0].first_value; i < f->value_count; i++) {
        LLVMValueRef value = f->values[i];
        const bool kept = p->values[i].how == KEPT_FOR_GROUP || p->values[i].how == KEPT_PER_ITEM;
        if (!kept && !LLVMIsALoadInst(value) && !LLVMIsAIntToPtrInst(value))
            continue;
        for (uint32_t c = 0; c < component_count(LLVMTypeOf(value)); c++) {
            LLVMTypeRef type = component_type(LLVMTypeOf(value), c);
            if (has_kind(type, LLVMPointerTypeKind))
                spaces |= 1u << LLVMGetPointerAddressSpace(type);
        }
    }
    return spaces;
}

static LLVMValueRef build_region(const splitter *p, LLVMValueRef first)
{
    unit *u = p->u;
    const flow *f = p->s->flow;
    arena scratch = {};
    region r = {.whole = p,
                .next_regions = &p->k->next_regions[p->k->regions.count],
                .function = new_function(u, "krt.region", LLVMGlobalGetValueType(f->function)),
                .copies = ARENA_NEW(&scratch, LLVMValueRef, f->value_count),
                .variables = ARENA_NEW(&scratch, LLVMValueRef, f->value_count),
                .restored = ARENA_NEW(&scratch, LLVMValueRef, f->value_count),
                .heads = ARENA_NEW(&scratch, LLVMBasicBlockRef, f->node_count),
                .tails = ARENA_NEW(&scratch, LLVMBasicBlockRef, f->node_count)};
    LLVMSetLinkage(r.function, LLVMExternalLinkage);
    mark_disjoint_arguments(u, r.function, p->carried_spaces);
    LLVMGetParams(r.function, r.copies);
    position_at_start(u, r.function);
    enter(&r, copy_from(&r, first), first == first_instruction(f->function));

    /* Saves go in first, so that each lies between its value and the loads that follow. */
    for (uint32_t i = 0; i < r.originals.count; i++) {
        const uint32_t index = value_index(f, r.originals.items[i]);
        if (p->values[index].how != NOT_KEPT)
            save(&r, index);
    }
    for (uint32_t i = 0; i < r.originals.count; i++)
        connect_operands(&r, r.originals.items[i], r.copies[value_index(f, r.originals.items[i])]);
    arena_free(&scratch);
    return r.function;
}

void split_barriers(unit *u, kernel *k)
{
    splitter p = {.u = u, .k = k, .s = analyze_uniformity(u, k->function, true)};
    const flow *f = p.s->flow;
    p.values = ARENA_NEW(&u->memory, crossing, f->value_count);
    k->state_bytes = sizeof(uint32_t);

    LLVMValueRef *visited_for = ARENA_NEW(&u->memory, LLVMValueRef, f->node_count);
    for (uint32_t i = f->nodes[0].first_value; i < f->value_count; i++) {
        if (is_barrier(f->values[i])) {
            list_push(&u->memory, &p.barriers, f->values[i]);
            p.items_leave_early |= p.s->nodes[node_index(f, LLVMGetInstructionParent(f->values[i]))].partial;
        } else if (crosses_barrier(f, f->values[i], visited_for)) {
            keep(&p, f->values[i]);
        }
    }
    p.carried_spaces = find_carried_spaces(&p);
    if (p.items_leave_early)
        p.alive_offset = reserve_item_bytes(k, sizeof(uint32_t), sizeof(uint32_t));

    k->next_regions = ARENA_NEW(&u->memory, pointer_list, p.barriers.count + 1);
    list_push(&u->memory, &k->regions, build_region(&p, first_instruction(k->function)));
    for (uint32_t i = 0; i < p.barriers.count; i++)
        list_push(&u->memory, &k->regions, build_region(&p, LLVMGetNextInstruction(p.barriers.items[i])));
    LLVMDeleteFunction(k->function);
    k->function = NULL;
}
