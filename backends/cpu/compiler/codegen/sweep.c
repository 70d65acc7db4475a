#include "sweep.h"

typedef struct sweep {
    unit *u;
    const kernel *k;
    const uint32_t *axes;
    const region_plan *plan;
    const item_box *box;
    const LLVMValueRef *arguments;
    LLVMValueRef region, full, masked;
    LLVMValueRef layer; /* The counter of the outermost axis. */
} sweep;

static LLVMValueRef plus(const sweep *s, LLVMValueRef counter, uint32_t amount)
{
    return amount ? LLVMBuildNUWAdd(s->u->builder, counter, integer(LLVMTypeOf(counter), amount), "") : counter;
}

static LLVMValueRef end_within(const sweep *s, LLVMValueRef counter, uint32_t amount, uint32_t axis)
{
    return build_binary_intrinsic(s->u, "llvm.umin", plus(s, counter, amount), s->box->end[axis]);
}

/* Without barriers, private memory only has to last for one tile. */
static LLVMValueRef item_number(const sweep *s, const LLVMValueRef counters[3], uint32_t row)
{
    unit *u = s->u;
    if (!s->k->has_barriers)
        return integer(u->i32, (int64_t)row * s->plan->size.lanes * s->plan->size.parts);
    LLVMValueRef number = counters[s->axes[2]];
    for (uint32_t i = 2; i-- > 0;)
        number = LLVMBuildAdd(u->builder, LLVMBuildMul(u->builder, number, s->box->end[s->axes[i]], ""),
                              counters[s->axes[i]], "");
    return LLVMBuildTruncOrBitCast(u->builder, number, u->i32, "");
}

static LLVMValueRef argument(const sweep *s, uint32_t parameter, LLVMValueRef x, LLVMValueRef y, uint32_t row)
{
    if (parameter >= CONTEXT_GROUP_ID && parameter != CONTEXT_ITEM)
        return s->arguments[parameter];
    LLVMValueRef counters[3];
    counters[s->axes[0]] = x;
    counters[s->axes[1]] = plus(s, y, row);
    counters[s->axes[2]] = s->layer;
    if (parameter == CONTEXT_ITEM)
        return item_number(s, counters, row);
    if (parameter < CONTEXT_LOCAL_ID)
        return LLVMBuildAdd(s->u->builder, s->box->first_id[parameter], counters[parameter], "");
    return s->k->uses_group ? LLVMBuildTruncOrBitCast(s->u->builder, counters[parameter % 3], s->u->i32, "")
                            : integer(s->u->i32, 0);
}

static LLVMValueRef call_at(const sweep *s, LLVMValueRef function, LLVMValueRef x, LLVMValueRef y, LLVMValueRef mask)
{
    LLVMValueRef *arguments = ARENA_NEW(&s->u->memory, LLVMValueRef, LLVMCountParams(function));
    uint32_t count = 0;
    if (mask)
        arguments[count++] = mask;
    for (uint32_t i = 0; i < LLVMCountParams(s->region); i++) {
        const bool by_row = s->plan->full && function == s->full && s->plan->full->values[i].rows != ROWS_SAME;
        for (uint32_t row = 0; row < (by_row ? s->plan->size.rows : 1); row++)
            arguments[count++] = argument(s, i, x, y, row);
    }
    return build_call(s->u, function, arguments, count);
}

static void run_masked(const sweep *s, LLVMValueRef tile_x, LLVMValueRef tile_y)
{
    unit *u = s->u;
    const tile size = s->plan->size;
    const counted_loop y = begin_loop(u, tile_y, end_within(s, tile_y, size.rows, s->axes[1]), 1);
    const counted_loop x =
        begin_loop(u, tile_x, end_within(s, tile_x, size.lanes * size.parts, s->axes[0]), size.lanes);
    LLVMValueRef left = LLVMBuildTruncOrBitCast(u->builder, LLVMBuildSub(u->builder, x.end, x.index, ""), u->i32, "");
    LLVMValueRef mask = LLVMBuildICmp(u->builder, LLVMIntSLT, lane_steps(u, u->i32, size.lanes, 0, 1),
                                      build_splat(u, left, size.lanes), "");
    call_at(s, s->masked, x.index, y.index, mask);
    end_loop(u, &x);
    end_loop(u, &y);
}

static void run_tile(const sweep *s, LLVMValueRef x, LLVMValueRef y)
{
    unit *u = s->u;
    const tile size = s->plan->size;
    if (!s->masked) {
        call_at(s, s->full ? s->full : s->region, x, y, NULL);
        return;
    }
    if (!s->full) {
        run_masked(s, x, y);
        return;
    }
    LLVMValueRef fits =
        LLVMBuildICmp(u->builder, LLVMIntULE, plus(s, x, size.lanes * size.parts), s->box->end[s->axes[0]], "");
    if (size.rows > 1)
        fits =
            LLVMBuildAnd(u->builder, fits,
                         LLVMBuildICmp(u->builder, LLVMIntULE, plus(s, y, size.rows), s->box->end[s->axes[1]], ""), "");
    conditional tried = begin_if(u, fits, true);
    LLVMValueRef done = call_at(s, s->full, x, y, NULL);
    end_if(u, &tried);
    conditional finished = begin_if(u, merge(u, &tried, done, integer(u->i1, 0)), true);
    begin_else(u, &finished);
    run_masked(s, x, y);
    end_if(u, &finished);
}

void build_sweep(unit *u, const kernel *k, const plan *p, uint32_t region, const item_box *box,
                 const LLVMValueRef *arguments)
{
    sweep s = {
        u, k, p->axes, &p->regions[region], box, arguments, .region = to_be_inlined(u, k->regions.items[region])};
    const tile size = s.plan->size;
    LLVMBasicBlockRef resume = LLVMGetInsertBlock(u->builder);
    if (s.plan->full)
        s.full = to_be_inlined(u, widen_function(u, s.plan->full, size, false));
    if (s.plan->masked)
        s.masked = to_be_inlined(u, widen_function(u, s.plan->masked, (tile){size.lanes, 1, 1}, true));
    LLVMPositionBuilderAtEnd(u->builder, resume);

    const counted_loop layer = begin_loop(u, box->begin[s.axes[2]], box->end[s.axes[2]], 1);
    s.layer = layer.index;
    const counted_loop band = begin_loop(u, box->begin[s.axes[1]], box->end[s.axes[1]], s.plan->band);
    const counted_loop x = begin_loop(u, box->begin[s.axes[0]], box->end[s.axes[0]], (int64_t)size.lanes * size.parts);
    if (s.plan->band == size.rows) {
        run_tile(&s, x.index, band.index);
    } else {
        const counted_loop y =
            begin_loop(u, band.index, end_within(&s, band.index, s.plan->band, s.axes[1]), size.rows);
        run_tile(&s, x.index, y.index);
        end_loop(u, &y);
    }
    end_loop(u, &x);
    end_loop(u, &band);
    end_loop(u, &layer);
}
