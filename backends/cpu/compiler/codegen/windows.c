#include "windows.h"

#include "addresses.h"

#define MAX_SUM_DEPTH 8u
#define MAX_STEP 64

static bool is_known_early(const shapes *s, LLVMValueRef value)
{
    return shape_of(s, value).early && shape_of(s, value).rows == ROWS_SAME;
}

/* Returns the counter's first value, or NULL. */
static LLVMValueRef add_counter(const unit *u, const shapes *s, LLVMValueRef phi, bool subtracts, sliding_window *w)
{
    const uint32_t header = node_index(s->flow, LLVMGetInstructionParent(phi));
    if (w->step || s->flow->nodes[header].loop != header || !find_counting(u, s->flow, header, &w->loop))
        return NULL;
    const int64_t step = constant_step(u, s->flow, phi);
    if (!step || magnitude(step) > MAX_STEP)
        return NULL;
    w->step = subtracts ? -step : step;
    return LLVMGetIncomingValue(phi, 1 - back_edge(s->flow, phi));
}

static bool add_terms(const unit *u, const shapes *s, LLVMValueRef value, bool subtracts, uint32_t depth,
                      sliding_window *w)
{
    if (!value || depth == MAX_SUM_DEPTH || w->term_count == MAX_WINDOW_TERMS)
        return false;
    if (is_addition(value) || opcode_of(value) == LLVMSub)
        return add_terms(u, s, LLVMGetOperand(value, 0), subtracts, depth + 1, w) &&
               add_terms(u, s, LLVMGetOperand(value, 1), subtracts != (opcode_of(value) == LLVMSub), depth + 1, w);
    if (is_known_early(s, value)) {
        w->terms[w->term_count] = value;
        w->subtracts[w->term_count++] = subtracts;
        return true;
    }
    if (is_min_or_max(value) && shape_of(s, value).assumed)
        return add_terms(u, s, moving_operand(s, value), subtracts, depth + 1, w);
    return LLVMIsAPHINode(value) && add_terms(u, s, add_counter(u, s, value, subtracts, w), subtracts, depth + 1, w);
}

/* A window starts on one side of its work-item and moves past it. Other loops often run far enough to meet the bound.
 */
static bool starts_behind(const shapes *s, const sliding_window *w)
{
    for (uint32_t i = 0; i < w->term_count; i++) {
        int64_t number = 1;
        constant_value(w->terms[i], &number);
        if (number && is_uniform(shape_of(s, w->terms[i])) && (w->subtracts[i] != (number < 0)) == (w->step > 0))
            return true;
    }
    return false;
}

static bool depends_on_place(const shapes *s, const sliding_window *w)
{
    for (uint32_t i = 0; i < w->term_count; i++)
        if (shape_of(s, w->terms[i]).by_place)
            return true;
    return false;
}

bool find_window(const unit *u, const shapes *s, LLVMValueRef instruction, sliding_window *found)
{
    if ((!is_min_or_max(instruction) && !LLVMIsAICmpInst(instruction)) ||
        LLVMTypeOf(LLVMGetOperand(instruction, 0)) != u->i32)
        return false;
    const shape moving = shape_of(s, moving_operand(s, instruction));
    *found = (sliding_window){.stride = moving.stride, .bound = still_operand(s, instruction)};
    const counting *loop = &found->loop;
    return moving.kind == SHAPE_AFFINE && moving.stride > 0 && moving.stride <= MAX_STEP &&
           is_known_early(s, found->bound) && is_uniform(shape_of(s, found->bound)) &&
           add_terms(u, s, moving_operand(s, instruction), false, 0, found) && found->step && starts_behind(s, found) &&
           depends_on_place(s, found) && LLVMTypeOf(loop->counter) == u->i32 && magnitude(loop->step) == 1 &&
           is_known_early(s, loop->first) && is_known_early(s, loop->limit) && is_uniform(shape_of(s, loop->first)) &&
           is_uniform(shape_of(s, loop->limit));
}

/* A limit that differs between groups, or in a small group, would fall within too many tiles. */
static bool ends_in_few_tiles(const shapes *s, const counting *loop)
{
    return !shape_of(s, loop->limit).by_place && (s->assume == ASSUME_ALL || shape_of(s, loop->first).by_place);
}

static bool steps_evenly(const shapes *s, shared_loop *found)
{
    const counting *loop = &found->loop;
    if (opcode_of(loop->next) != LLVMAdd)
        return false;
    const uint32_t side = LLVMGetOperand(loop->next, 1) == loop->counter;
    found->step = LLVMGetOperand(loop->next, 1 - side);
    return LLVMGetOperand(loop->next, side) == loop->counter && is_known_early(s, found->step) &&
           is_uniform(shape_of(s, found->step)) && (!loop->step || loop->step >= s->span);
}

bool find_shared_loop(const unit *u, const shapes *s, LLVMValueRef test, shared_loop *found)
{
    const flow *f = s->flow;
    const uint32_t header = loop_around(f, test);
    if (header == NO_NODE || !LLVMIsAICmpInst(test))
        return false;
    const counting *loop = &found->loop;
    FOR_EACH_PHI (phi, f->nodes[header].block) {
        if (!find_tested_counter(u, f, phi, &found->loop) || branch_condition(f, node_index(f, loop->latch)) != test)
            continue;
        const int64_t stride = shape_of(s, loop->first).stride;
        return rises_to_limit(loop->relation) && size_of(u, LLVMTypeOf(phi)) >= sizeof(int32_t) &&
               steps_evenly(s, found) && is_known_early(s, loop->first) && stride > 0 && stride <= MAX_STEP &&
               is_known_early(s, loop->limit) && is_uniform(shape_of(s, loop->limit)) && ends_in_few_tiles(s, loop);
    }
    return false;
}
