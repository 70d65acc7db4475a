/*
 * widen_function.c: emit the nodes along their routes, with their masks and phis.
 *
 * Masks and phis are variables that edges assign, and LLVM turns them back into values. Nothing else needs one, since
 * linearizing keeps every definition ahead of its uses.
 */
#include "counters.h"
#include "latches.h"
#include "linearize.h"
#include "passes.h"
#include "widener.h"

#define ODDS_AGAINST_COLD 100000u

/* The variables behind a phi, as wide_value has its values. */
typedef struct phi_state {
    LLVMValueRef *scalars, *holds, *vectors;
} phi_state;

typedef struct emitter {
    widener w;
    const flow *f;
    const route *routes;
    LLVMBasicBlockRef *blocks;     /* By node. */
    const LLVMValueRef **masks;    /* By node, once it is emitted. */
    LLVMValueRef **mask_variables; /* By node, if its edges build its mask. */
    phi_state *phis;               /* By value. */
    LLVMValueRef *result_variables;
    LLVMTypeRef result_type;
    uint32_t piece_count;
} emitter;

static LLVMValueRef *new_values(const emitter *e, uint32_t count)
{
    return ARENA_NEW(&e->w.u->memory, LLVMValueRef, count);
}

static LLVMValueRef last_emitted(const emitter *e)
{
    return LLVMGetLastInstruction(LLVMGetInsertBlock(e->w.u->builder));
}

static uint32_t vector_count(const emitter *e, LLVMValueRef phi)
{
    return rows_of(&e->w, shape_of(e->w.s, phi)) * e->w.size.parts * component_count(LLVMTypeOf(phi));
}

static LLVMValueRef *new_scalar_variables(const emitter *e, LLVMTypeRef type, uint32_t count)
{
    LLVMValueRef *variables = new_values(e, count);
    for (uint32_t i = 0; i < count; i++)
        variables[i] = new_assigned_variable(e->w.u, LLVMGetPoison(type));
    return variables;
}

static phi_state new_phi_state(const emitter *e, LLVMValueRef phi)
{
    const shape found = shape_of(e->w.s, phi);
    LLVMTypeRef type = LLVMTypeOf(phi);
    phi_state state = {};
    if (found.kind != SHAPE_VARYING)
        state.scalars = new_scalar_variables(e, type, rows_of(&e->w, found));
    if (found.kind == SHAPE_LIKELY)
        state.holds = new_scalar_variables(e, e->w.u->i1, rows_of(&e->w, found));
    if (found.kind != SHAPE_AFFINE)
        state.vectors = new_values(e, vector_count(e, phi));
    for (uint32_t i = 0; state.vectors && i < vector_count(e, phi); i++)
        state.vectors[i] =
            new_assigned_variable(e->w.u, LLVMGetPoison(vector_type(&e->w, type, i % component_count(type))));
    return state;
}

/* The parent runs before any edge into the node, and again for each turn of a loop around both. */
static void create_variables(const emitter *e, uint32_t node)
{
    unit *u = e->w.u;
    if (e->routes[node].mask_from == node) {
        e->mask_variables[node] = new_values(e, e->piece_count);
        for (uint32_t i = 0; i < e->piece_count; i++)
            e->mask_variables[node][i] = new_assigned_variable(u, LLVMConstNull(vector_type(&e->w, u->i1, 0)));
    }
    if (e->f->nodes[node].loop == node) {
        e->w.loops[node].turn = new_variable(u, u->i64);
        e->w.loops[node].entry = LLVMBuildStore(u->builder, integer(u->i64, 0), e->w.loops[node].turn);
    }
    if (!e->f->nodes[node].block)
        return;
    FOR_EACH_PHI (phi, e->f->nodes[node].block)
        e->phis[value_index(e->f, phi)] = new_phi_state(e, phi);
}

static void assign_vectors(const emitter *e, const LLVMValueRef *variables, LLVMValueRef value, uint32_t rows,
                           const LLVMValueRef *masks)
{
    unit *u = e->w.u;
    const uint32_t parts = e->w.size.parts;
    for (uint32_t piece = 0; piece < rows * parts; piece++) {
        for (uint32_t c = 0; c < component_count(LLVMTypeOf(value)); c++, variables++) {
            LLVMValueRef vector = vector_of(&e->w, value, piece / parts, piece % parts, c);
            if (masks)
                vector = LLVMBuildSelect(u->builder, masks[piece], vector, load_variable(u, *variables), "");
            LLVMBuildStore(u->builder, vector, *variables);
        }
    }
}

static void assign_phi(const emitter *e, LLVMValueRef phi, LLVMBasicBlockRef from, const LLVMValueRef *masks)
{
    const uint32_t edge = incoming_edge(phi, from);
    LLVMValueRef value = LLVMGetIncomingValue(phi, edge);
    const phi_state *state = &e->phis[value_index(e->f, phi)];
    const uint32_t rows = rows_of(&e->w, shape_of(e->w.s, phi));
    if (state->vectors)
        assign_vectors(e, state->vectors, value, rows, masks);
    for (uint32_t row = 0; state->scalars && row < rows; row++)
        LLVMBuildStore(e->w.u->builder, scalar_of(&e->w, value, row), state->scalars[row]);
    for (uint32_t row = 0; state->holds && row < rows; row++)
        LLVMBuildStore(e->w.u->builder, stride_holds(&e->w, value, row), state->holds[row]);
    wide_value *wide = wide_of(&e->w, phi);
    wide->edges = wide->edges ? wide->edges : new_values(e, LLVMCountIncoming(phi));
    wide->edges[edge] = e->w.masks ? NULL : last_emitted(e);
}

static void add_arrivals(const emitter *e, uint32_t to, const LLVMValueRef *masks)
{
    unit *u = e->w.u;
    for (uint32_t i = 0; e->mask_variables[to] && i < e->piece_count; i++) {
        LLVMValueRef variable = e->mask_variables[to][i];
        LLVMBuildStore(u->builder,
                       masks ? LLVMBuildOr(u->builder, load_variable(u, variable), masks[i], "") : all_lanes_on(&e->w),
                       variable);
    }
}

static void take_edge(const emitter *e, uint32_t from, uint32_t to, const LLVMValueRef *masks)
{
    add_arrivals(e, to, masks);
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(e->f->nodes[from].block);
    if (LLVMIsAReturnInst(terminator) && operand_count(terminator))
        assign_vectors(e, e->result_variables, LLVMGetOperand(terminator, 0), 1, masks);
    if (to == e->f->node_count - 1)
        return;
    const uint32_t owner = e->f->nodes[to].block ? to : e->f->nodes[to].loop;
    /* The node's mask is cheaper than the edge's. Its other lanes are overwritten if they arrive by a later edge. */
    FOR_EACH_PHI (phi, e->f->nodes[owner].block)
        assign_phi(e, phi, e->f->nodes[from].block, e->w.s->nodes[to].join ? e->w.masks : NULL);
}

/* A select, because the condition can be poison in a lane that is off. */
static const LLVMValueRef *split_masks(const emitter *e, LLVMValueRef condition, bool truth)
{
    LLVMBuilderRef builder = e->w.u->builder;
    LLVMValueRef *masks = new_values(e, e->piece_count);
    for (uint32_t i = 0; i < e->piece_count; i++) {
        masks[i] = vector_of(&e->w, condition, i / e->w.size.parts, i % e->w.size.parts, 0);
        if (!truth)
            masks[i] = LLVMBuildNot(builder, masks[i], "");
        if (e->w.masks)
            masks[i] = LLVMBuildSelect(builder, e->w.masks[i], masks[i], LLVMConstNull(LLVMTypeOf(masks[i])), "");
    }
    return masks;
}

/* Counting each work-item's turns is cheaper than blending in a counter that they share. */
static bool count_turns(const emitter *e, const latch *l, LLVMValueRef result, LLVMValueRef counter)
{
    unit *u = e->w.u;
    const int64_t step = constant_step(u, e->f, counter);
    if (u->target.has_mask_registers || LLVMTypeOf(counter) != u->i32 ||
        shape_of(e->w.s, counter).kind != SHAPE_AFFINE || !step)
        return false;
    LLVMTypeRef type = vector_type(&e->w, u->i32, 0);
    LLVMValueRef first = LLVMGetIncomingValue(counter, 1 - back_edge(e->f, counter));
    for (uint32_t i = 0; i < e->piece_count; i++) {
        LLVMValueRef variable = new_variable(u, type);
        assign_at_loop_entry(&e->w, l->header, variable, LLVMConstNull(type));
        LLVMValueRef turns = LLVMBuildAdd(u->builder, load_variable(u, variable),
                                          LLVMBuildZExt(u->builder, e->w.masks[i], type, ""), "");
        LLVMBuildStore(u->builder, turns, variable);
        LLVMValueRef start = vector_of(&e->w, first, i / e->w.size.parts, i % e->w.size.parts, 0);
        LLVMBuildStore(u->builder,
                       LLVMBuildAdd(u->builder, start, LLVMBuildMul(u->builder, turns, integer(type, step), ""), ""),
                       e->phis[value_index(e->f, result)].vectors[i]);
    }
    return true;
}

static bool is_kept_in(const emitter *e, LLVMValueRef result, LLVMValueRef carrier)
{
    return carrier && shape_of(e->w.s, carrier).kind == SHAPE_VARYING &&
           vector_count(e, carrier) == vector_count(e, result);
}

/* A sum that stops changing in the lanes that have left is its own result, which saves a register and often a blend. */
static void end_turn(const emitter *e, uint32_t node, const latch *l)
{
    unit *u = e->w.u;
    LLVMBasicBlockRef block = e->f->nodes[node].block, exit = e->f->nodes[l->exit].block;
    add_arrivals(e, loop_end(e->f, l->header), split_masks(e, l->own_test, l->repeats_if));
    add_arrivals(e, l->exit, split_masks(e, branch_condition(e->f, node), !l->repeats_if));
    if (l->shared_test) {
        LLVMValueRef test = scalar_of(&e->w, l->shared_test, 0);
        e->w.loops[l->header].may_repeat = l->repeats_if ? test : LLVMBuildNot(u->builder, test, "");
    }
    pointer_map kept = {};
    FOR_EACH_PHI (result, exit)
        if (is_kept_in(e, result, carrier_of(e->w.s, l, result)))
            map_put(&u->memory, &kept, carrier_of(e->w.s, l, result), result);
    FOR_EACH_PHI (phi, e->f->nodes[l->header].block)
        assign_phi(e, phi, block, map_get(&kept, phi) ? e->w.masks : NULL);
    FOR_EACH_PHI (result, exit) {
        LLVMValueRef carrier = carrier_of(e->w.s, l, result);
        if (is_kept_in(e, result, carrier))
            for (uint32_t i = 0; i < vector_count(e, result); i++)
                LLVMBuildStore(u->builder, load_variable(u, e->phis[value_index(e->f, carrier)].vectors[i]),
                               e->phis[value_index(e->f, result)].vectors[i]);
        else if (!carrier || !count_turns(e, l, result, carrier))
            assign_phi(e, result, block, e->w.masks);
    }
}

static void leave_node(const emitter *e, uint32_t node)
{
    unit *u = e->w.u;
    const flow_node *at = &e->f->nodes[node];
    const route *r = &e->routes[node];
    LLVMValueRef condition = branch_condition(e->f, node);
    if (condition && !e->w.s->nodes[node].divergent_branch) {
        LLVMBasicBlockRef sides[] = {new_block(u), new_block(u)};
        LLVMBuildCondBr(u->builder, scalar_of(&e->w, condition, 0), sides[0], sides[1]);
        for (uint32_t i = 0; i < 2; i++) {
            LLVMPositionBuilderAtEnd(u->builder, sides[i]);
            take_edge(e, node, at->successors[i], e->w.masks);
            LLVMBuildBr(u->builder, e->blocks[r->next[i]]);
        }
        return;
    }
    latch l;
    if (find_latch(e->w.s, node, &l))
        end_turn(e, node, &l);
    else
        for (uint32_t i = 0; i < at->successor_count; i++)
            take_edge(e, node, at->successors[i], condition ? split_masks(e, condition, i == 0) : e->w.masks);
    LLVMBuildBr(u->builder, e->blocks[r->next[0]]);
}

static LLVMValueRef *load_variables(const emitter *e, const LLVMValueRef *variables, uint32_t count)
{
    LLVMValueRef *values = variables ? new_values(e, count) : NULL;
    for (uint32_t i = 0; values && i < count; i++)
        values[i] = load_variable(e->w.u, variables[i]);
    return values;
}

static void read_phi(const emitter *e, LLVMValueRef phi)
{
    const phi_state *state = &e->phis[value_index(e->f, phi)];
    const uint32_t rows = rows_of(&e->w, shape_of(e->w.s, phi));
    wide_value *wide = wide_of(&e->w, phi);
    wide->scalars = load_variables(e, state->scalars, rows);
    wide->holds = load_variables(e, state->holds, rows);
    wide->vectors = load_variables(e, state->vectors, vector_count(e, phi));
}

static void widen_row(const widener *w, LLVMValueRef instruction, uint32_t row)
{
    if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) {
        widen_access(w, instruction, row);
        return;
    }
    if (address_of(instruction)) {
        widen_atomic(w, instruction, row);
        return;
    }
    const bool has_wide_copy = defined_callee_of(instruction) && !is_cold_call(instruction) &&
                               !name_starts_with(callee_of(instruction), IN_TURN_PREFIX);
    for (uint32_t part = 0; part < w->size.parts; part++) {
        if (has_wide_copy)
            widen_call(w, instruction, row, part);
        else if (!widen_arithmetic(w, instruction, row, part))
            run_per_lane(w, instruction, row, part);
    }
}

static void widen_instruction(emitter *e, LLVMValueRef instruction)
{
    const shape found = shape_of(e->w.s, instruction);
    if (LLVMIsAPHINode(instruction)) {
        read_phi(e, instruction);
        return;
    }
    if (opcode_of(instruction) == LLVMFence) {
        LLVMInsertIntoBuilder(e->w.u->builder, LLVMInstructionClone(instruction));
        return;
    }
    if (found.kind != SHAPE_VARYING)
        widen_affine(&e->w, instruction);
    for (uint32_t row = 0; found.kind != SHAPE_AFFINE && row < rows_of(&e->w, found); row++)
        widen_row(&e->w, instruction, found.rows == ROWS_SAME ? EVERY_ROW : row);
}

static const LLVMValueRef *find_masks(const emitter *e, uint32_t node)
{
    return e->mask_variables[node] ? load_variables(e, e->mask_variables[node], e->piece_count)
                                   : e->masks[e->routes[node].mask_from];
}

static void repeat_loop(const emitter *e, uint32_t end)
{
    unit *u = e->w.u;
    const uint32_t header = e->f->nodes[end].loop;
    const bool divergent = e->w.s->nodes[header].divergent_loop;
    LLVMValueRef turn = e->w.loops[header].turn;
    LLVMBuildStore(u->builder, LLVMBuildNUWAdd(u->builder, load_variable(u, turn), integer(u->i64, 1), ""), turn);
    for (uint32_t i = 0; divergent && e->w.masks && i < e->piece_count; i++)
        LLVMBuildStore(u->builder, e->w.masks[i], e->mask_variables[header][i]);
    if (!divergent || e->routes[end].next[0] == NO_NODE) {
        LLVMBuildBr(u->builder, e->blocks[header]);
        return;
    }
    /* Either may be poison where the other says to stop. */
    LLVMValueRef repeats = any_lane(&e->w, e->w.masks, e->piece_count), may_repeat = e->w.loops[header].may_repeat;
    if (may_repeat)
        repeats = LLVMBuildAnd(u->builder, LLVMBuildFreeze(u->builder, may_repeat, ""),
                               LLVMBuildFreeze(u->builder, repeats, ""), "");
    LLVMBuildCondBr(u->builder, repeats, e->blocks[header], e->blocks[e->routes[end].next[0]]);
}

static void finish_loop(const emitter *e, uint32_t header)
{
    const pointer_list *pending = &e->w.loops[header].at_exit;
    for (uint32_t i = 0; i < pending->count; i++)
        LLVMInsertIntoBuilder(e->w.u->builder, LLVMInstructionClone(pending->items[i]));
}

static void finish(const emitter *e)
{
    unit *u = e->w.u;
    const uint32_t count = component_count(e->result_type);
    for (uint32_t c = 0; c < count; c++)
        e->result_variables[c] = load_variable(u, e->result_variables[c]);
    if (count)
        LLVMBuildAggregateRet(u->builder, e->result_variables, count);
    else
        LLVMBuildRet(u->builder, integer(u->i1, 1));
}

static void skip_if_empty(const emitter *e, uint32_t node)
{
    unit *u = e->w.u;
    LLVMBasicBlockRef body = new_block(u);
    LLVMValueRef guard = LLVMBuildCondBr(u->builder, any_lane(&e->w, e->w.masks, e->piece_count), body,
                                         e->blocks[e->routes[node].skip_to]);
    /* A call takes every vector register, and the odds keep those spills off the usual way. */
    FOR_EACH_IN_BLOCK (instruction, e->f->nodes[node].block)
        if (is_cold_call(instruction))
            set_odds(u, guard, 1, ODDS_AGAINST_COLD);
    LLVMPositionBuilderAtEnd(u->builder, body);
}

static void emit_node(emitter *e, uint32_t node)
{
    unit *u = e->w.u;
    const flow_node *at = &e->f->nodes[node];
    LLVMMoveBasicBlockAfter(e->blocks[node], LLVMGetLastBasicBlock(LLVMGetBasicBlockParent(e->blocks[node])));
    LLVMPositionBuilderAtEnd(u->builder, e->blocks[node]);
    e->w.masks = e->masks[node] = find_masks(e, node);
    if (!at->block) {
        if (at->loop == NO_NODE)
            finish(e);
        else
            repeat_loop(e, node);
        return;
    }
    if (node > 0 && !at[-1].block)
        finish_loop(e, at[-1].loop);
    if (e->routes[node].skip_to != NO_NODE)
        skip_if_empty(e, node);
    for (uint32_t child = node + 1; child < at->subtree_end; child = e->f->nodes[child].subtree_end)
        create_variables(e, child);
    for (uint32_t i = at->first_value; i + 1 < e->f->nodes[node + 1].first_value; i++) {
        LLVMValueRef before = last_emitted(e);
        widen_instruction(e, e->f->values[i]);
        e->w.values[i].end = last_emitted(e) == before ? NULL : last_emitted(e);
    }
    leave_node(e, node);
}

static uint32_t parameter_count(const widener *w, uint32_t index)
{
    const shape found = w->s->values[index];
    return found.kind == SHAPE_AFFINE ? rows_of(w, found) : component_count(LLVMTypeOf(w->s->flow->values[index]));
}

static LLVMTypeRef widened_type(const emitter *e, bool masked)
{
    unit *u = e->w.u;
    pointer_list parameters = {};
    if (masked)
        list_push(&u->memory, &parameters, vector_type(&e->w, u->i1, 0));
    for (uint32_t i = 0; i < LLVMCountParams(e->f->function); i++) {
        LLVMTypeRef type = LLVMTypeOf(e->f->values[i]);
        for (uint32_t c = 0; c < parameter_count(&e->w, i); c++)
            list_push(&u->memory, &parameters,
                      e->w.s->values[i].kind == SHAPE_AFFINE ? type : vector_type(&e->w, type, c));
    }
    pointer_list results = {};
    for (uint32_t c = 0; c < component_count(e->result_type); c++)
        list_push(&u->memory, &results, vector_type(&e->w, e->result_type, c));
    LLVMTypeRef result =
        results.count ? LLVMStructTypeInContext(u->context, (LLVMTypeRef *)results.items, results.count, false) : u->i1;
    return LLVMFunctionType(result, (LLVMTypeRef *)parameters.items, parameters.count, false);
}

static void bind_parameters(const emitter *e, LLVMValueRef function, bool masked)
{
    LLVMValueRef *parameters = new_values(e, LLVMCountParams(function));
    LLVMGetParams(function, parameters);
    e->masks[0] = masked ? parameters : NULL;
    for (uint32_t i = 0, at = masked; i < LLVMCountParams(e->f->function); at += parameter_count(&e->w, i++)) {
        const shape found = e->w.s->values[i];
        *(found.kind == SHAPE_AFFINE ? &e->w.values[i].scalars : &e->w.values[i].vectors) = parameters + at;
        if (is_invariant(found) && has_attribute(e->f->function, i + 1, "noalias"))
            add_attribute(e->w.u, function, at + 1, "noalias", 0);
    }
}

static void enter_function(emitter *e)
{
    unit *u = e->w.u;
    e->result_variables = new_values(e, component_count(e->result_type));
    for (uint32_t c = 0; c < component_count(e->result_type); c++)
        e->result_variables[c] = new_assigned_variable(u, LLVMGetPoison(vector_type(&e->w, e->result_type, c)));
    if (e->w.s->assumption_count) {
        conditional guard = begin_if(u, test_assumptions(&e->w), true);
        LLVMBuildBr(u->builder, e->blocks[0]);
        LLVMDeleteBasicBlock(guard.after);
        LLVMPositionBuilderAtEnd(u->builder, guard.otherwise);
        LLVMBuildRet(u->builder, integer(u->i1, 0));
    } else {
        LLVMBuildBr(u->builder, e->blocks[0]);
    }
}

LLVMValueRef widen_function(unit *u, const shapes *s, tile size, bool masked)
{
    const flow *f = s->flow;
    emitter e = {.w = {.u = u,
                       .s = s,
                       .short_rows = analyze_short_rows(u, s, size.lanes),
                       .size = size,
                       .transposes = has_columns(u, s, size),
                       .values = ARENA_NEW(&u->memory, wide_value, f->value_count),
                       .loops = ARENA_NEW(&u->memory, loop_state, f->node_count)},
                 .f = f,
                 .routes = linearize(u, s),
                 .blocks = ARENA_NEW(&u->memory, LLVMBasicBlockRef, f->node_count),
                 .masks = ARENA_NEW(&u->memory, const LLVMValueRef *, f->node_count),
                 .mask_variables = ARENA_NEW(&u->memory, LLVMValueRef *, f->node_count),
                 .phis = ARENA_NEW(&u->memory, phi_state, f->value_count),
                 .result_type = LLVMGetReturnType(LLVMGlobalGetValueType(f->function)),
                 .piece_count = size.parts * size.rows};
    LLVMValueRef function = new_function(u, masked ? "krt.masked" : "krt.full", widened_type(&e, masked));
    bind_parameters(&e, function, masked);
    position_at_start(u, function);
    for (uint32_t node = 0; node < f->node_count; node++)
        e.blocks[node] = new_block(u);
    enter_function(&e);
    for (uint32_t node = 0; node < f->node_count; node++)
        emit_node(&e, node);
    return function;
}
