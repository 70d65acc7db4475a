/* widen_lanes.c: the way that works for any instruction, which is a loop over the lanes that are on. */
#include "widener.h"

/* Skylake stalls when it reads an element from the upper half of a larger store. */
#define FORWARDED_BYTES 32u

/* Vectors of odd-sized integers are packed in memory, so a lane would have no address. */
static LLVMTypeRef stored_type(const unit *u, LLVMTypeRef element)
{
    return has_kind(element, LLVMIntegerTypeKind) ? LLVMIntTypeInContext(u->context, 8 * (uint32_t)size_of(u, element))
                                                  : element;
}

static LLVMValueRef new_spill(const widener *w, LLVMTypeRef element)
{
    LLVMValueRef spill = new_variable(w->u, LLVMVectorType(stored_type(w->u, element), w->size.lanes));
    LLVMSetAlignment(spill, w->u->target.vector_bytes);
    return spill;
}

LLVMValueRef spill_vector(const widener *w, LLVMValueRef vector)
{
    LLVMValueRef spill = new_spill(w, LLVMGetElementType(LLVMTypeOf(vector)));
    vector = LLVMBuildZExtOrBitCast(w->u->builder, vector, LLVMGetAllocatedType(spill), "");
    const uint32_t element_bytes = (uint32_t)size_of(w->u, element_type(LLVMTypeOf(vector)));
    const uint32_t count =
        w->size.lanes * element_bytes > FORWARDED_BYTES ? FORWARDED_BYTES / element_bytes : w->size.lanes;
    /* Volatile, or LLVM would take each lane out of the register, which is slower than a load. */
    for (uint32_t first = 0; first < w->size.lanes; first += count) {
        LLVMValueRef some =
            LLVMBuildShuffleVector(w->u->builder, vector, vector, lane_steps(w->u, w->u->i32, count, first, 1), "");
        LLVMSetVolatile(build_store(w->u, some,
                                    build_byte_offset(w->u, spill, integer(w->u->i64, (int64_t)first * element_bytes)),
                                    1),
                        true);
    }
    return spill;
}

static LLVMValueRef lane_address(const unit *u, LLVMValueRef spill, LLVMValueRef lane)
{
    return LLVMBuildInBoundsGEP2(u->builder, LLVMGetElementType(LLVMGetAllocatedType(spill)), spill, &lane, 1, "");
}

LLVMValueRef read_spilled(unit *u, LLVMValueRef spill, LLVMValueRef lane)
{
    return LLVMBuildLoad2(u->builder, LLVMGetElementType(LLVMGetAllocatedType(spill)), lane_address(u, spill, lane),
                          "");
}

typedef struct lane_source {
    LLVMValueRef value;
    LLVMValueRef *spills;      /* By component, unless it is affine. */
    struct lane_source *index; /* For a uniform address plus an index, which is cheaper to spill than the sum. */
} lane_source;

static lane_source prepare_source(const widener *w, LLVMValueRef value, uint32_t row, uint32_t part)
{
    lane_source source = {.value = value};
    if (shape_of(w->s, value).kind == SHAPE_AFFINE)
        return source;
    if (has_uniform_base(w->s, value)) {
        source.index = ARENA_NEW(&w->u->memory, lane_source, 1);
        *source.index = prepare_source(w, LLVMGetOperand(value, 1), row, part);
        return source;
    }
    const uint32_t count = component_count(LLVMTypeOf(value));
    source.spills = ARENA_NEW(&w->u->memory, LLVMValueRef, count);
    for (uint32_t c = 0; c < count; c++)
        source.spills[c] = spill_vector(w, vector_of(w, value, row, part, c));
    return source;
}

static LLVMValueRef read_lane(const widener *w, const lane_source *source, uint32_t row, uint32_t part,
                              LLVMValueRef lane)
{
    unit *u = w->u;
    if (source->index) {
        LLVMValueRef index = read_lane(w, source->index, row, part, lane);
        return address_at(w, source->value, row, index);
    }
    if (!source->spills)
        return scalar_at(w, source->value, row,
                         LLVMBuildAdd(u->builder, lane, integer(u->i64, (int64_t)part * w->size.lanes), ""));
    LLVMTypeRef type = LLVMTypeOf(source->value);
    LLVMValueRef *components = ARENA_NEW(&u->memory, LLVMValueRef, component_count(type));
    for (uint32_t c = 0; c < component_count(type); c++) {
        LLVMValueRef stored = read_spilled(u, source->spills[c], lane);
        components[c] = LLVMBuildTruncOrBitCast(u->builder, stored, component_type(type, c), "");
    }
    return assemble_components(u, type, components);
}

static const lane_source *prepare_sources(const widener *w, LLVMValueRef instruction, uint32_t row, uint32_t part)
{
    lane_source *sources = ARENA_NEW(&w->u->memory, lane_source, operand_count(instruction));
    for (uint32_t i = 0; i < operand_count(instruction); i++)
        sources[i] = prepare_source(w, LLVMGetOperand(instruction, i), row, part);
    return sources;
}

static LLVMValueRef run_lane(const widener *w, LLVMValueRef instruction, const lane_source *sources, uint32_t row,
                             uint32_t part, LLVMValueRef lane)
{
    LLVMValueRef copy = LLVMInstructionClone(instruction);
    for (uint32_t i = 0; i < operand_count(instruction); i++)
        LLVMSetOperand(copy, i, read_lane(w, &sources[i], row, part, lane));
    LLVMInsertIntoBuilder(w->u->builder, copy);
    return copy;
}

void run_unrolled_if_full(const widener *w, LLVMValueRef instruction, uint32_t row, uint32_t part)
{
    unit *u = w->u;
    LLVMValueRef mask = mask_of(w, row, part);
    conditional full = begin_if(u, mask ? has_all_lanes(w, mask) : integer(u->i1, 1), true);
    const lane_source *sources = prepare_sources(w, instruction, row, part);
    for (uint32_t lane = 0; lane < w->size.lanes; lane++)
        run_lane(w, instruction, sources, row, part, integer(u->i64, lane));
    begin_else(u, &full);
    if (mask)
        run_per_lane(w, instruction, row, part);
    end_if(u, &full);
}

void run_briefly_per_lane(const widener *w, LLVMValueRef instruction, uint32_t row, uint32_t part)
{
    LLVMTypeRef moved = LLVMTypeOf(LLVMIsAStoreInst(instruction) ? LLVMGetOperand(instruction, 0) : instruction);
    /* In a loop over an array, only the last turn has lanes that are off. */
    const uint32_t node = node_index(w->s->flow, LLVMGetInstructionParent(instruction));
    const bool mostly_full = !w->masks || w->s->flow->nodes[node].loop == node;
    if (!mostly_full || w->u->wants_short_code || LLVMGetFirstUse(instruction) || component_count(moved) > 1)
        run_per_lane(w, instruction, row, part);
    else
        run_unrolled_if_full(w, instruction, row, part);
}

void run_per_lane(const widener *w, LLVMValueRef instruction, uint32_t row, uint32_t part)
{
    unit *u = w->u;
    const lane_source *sources = prepare_sources(w, instruction, row, part);
    LLVMValueRef mask = lanes_that_are_on(w, row, part);
    LLVMValueRef left = new_variable(u, u->i64);
    LLVMValueRef bits = LLVMBuildZExtOrBitCast(u->builder, mask_bits(w, mask), u->i64, "");
    LLVMBuildStore(u->builder, bits, left);
    LLVMBasicBlockRef body = new_block(u);
    LLVMBasicBlockRef after = new_block(u);
    LLVMBuildCondBr(u->builder, LLVMBuildIsNotNull(u->builder, bits, ""), body, after);

    LLVMPositionBuilderAtEnd(u->builder, body);
    bits = load_variable(u, left);
    LLVMValueRef lane =
        build_intrinsic(u, "llvm.cttz", (LLVMTypeRef[]){u->i64, NULL}, (LLVMValueRef[]){bits, integer(u->i1, 1)}, 2);
    LLVMValueRef copy = run_lane(w, instruction, sources, row, part, lane);

    LLVMTypeRef type = LLVMTypeOf(instruction);
    const uint32_t count = LLVMGetFirstUse(instruction) ? component_count(type) : 0;
    LLVMValueRef *results = results_of(w, instruction, row, part);
    for (uint32_t c = 0; c < count; c++) {
        results[c] = new_spill(w, component_type(type, c));
        LLVMValueRef stored = LLVMBuildZExtOrBitCast(u->builder, extract_component(u, copy, c),
                                                     stored_type(u, component_type(type, c)), "");
        LLVMBuildStore(u->builder, stored, lane_address(u, results[c], lane));
    }
    bits = LLVMBuildAnd(u->builder, bits, LLVMBuildAdd(u->builder, bits, integer(u->i64, -1), ""), "");
    LLVMBuildStore(u->builder, bits, left);
    LLVMBuildCondBr(u->builder, LLVMBuildIsNotNull(u->builder, bits, ""), body, after);

    LLVMPositionBuilderAtEnd(u->builder, after);
    for (uint32_t c = 0; c < component_count(type); c++) {
        LLVMTypeRef wide = vector_type(w, type, c);
        results[c] = c < count ? LLVMBuildTruncOrBitCast(u->builder,
                                                         build_load(u, LLVMGetAllocatedType(results[c]), results[c],
                                                                    LLVMGetAlignment(results[c])),
                                                         wide, "")
                               : LLVMGetPoison(wide);
    }
}
