/* widen_gather.c: loads and stores whose lanes can be anywhere. */
#include "addresses.h"
#include "permutes.h"

#define NOWHERE_SYMBOL "krt.nowhere"
#define LARGEST_VECTOR_BYTES 128u

bool has_uniform_base(const shapes *s, LLVMValueRef address)
{
    return opcode_of(address) == LLVMGetElementPtr && operand_count(address) == 2 &&
           is_uniform(shape_of(s, LLVMGetOperand(address, 0)));
}

LLVMValueRef address_at(const widener *w, LLVMValueRef address, uint32_t row, LLVMValueRef index)
{
    return LLVMBuildGEP2(w->u->builder, LLVMGetGEPSourceElementType(address),
                         scalar_of(w, LLVMGetOperand(address, 0), row), &index, 1, "");
}

/* What a masked-off lane reads. */
static LLVMValueRef nowhere(unit *u, LLVMTypeRef pointer)
{
    LLVMValueRef zeros = LLVMGetNamedGlobal(u->module, NOWHERE_SYMBOL);
    if (!zeros) {
        LLVMTypeRef type = LLVMArrayType2(u->i8, LARGEST_VECTOR_BYTES);
        zeros = LLVMAddGlobal(u->module, type, NOWHERE_SYMBOL);
        LLVMSetInitializer(zeros, LLVMConstNull(type));
        LLVMSetLinkage(zeros, LLVMInternalLinkage);
        LLVMSetAlignment(zeros, LARGEST_VECTOR_BYTES);
    }
    return LLVMConstIntToPtr(LLVMConstPtrToInt(zeros, u->i64), pointer);
}

void find_lane_addresses(const widener *w, LLVMValueRef address, uint32_t row, uint32_t part, LLVMValueRef *lanes)
{
    unit *u = w->u;
    LLVMValueRef mask = mask_of(w, row, part);
    if (!mask && shape_of(w->s, address).kind == SHAPE_AFFINE) {
        for (uint32_t lane = 0; lane < w->size.lanes; lane++)
            lanes[lane] = scalar_at(w, address, row, integer(u->i64, (int64_t)part * w->size.lanes + lane));
    } else if (has_uniform_base(w->s, address) &&
               (!mask || array_argument_of(u, w->s, address) == LLVMGetOperand(address, 0))) {
        LLVMValueRef indices = vector_of(w, LLVMGetOperand(address, 1), row, part, 0);
        /* Some lane of the tile reads this array, so it has a first element. */
        if (mask)
            indices = LLVMBuildSelect(u->builder, mask, indices, LLVMConstNull(LLVMTypeOf(indices)), "");
        indices = spill_vector(w, indices);
        for (uint32_t lane = 0; lane < w->size.lanes; lane++) {
            LLVMValueRef index = read_spilled(u, indices, integer(u->i64, lane));
            lanes[lane] = address_at(w, address, row, index);
        }
    } else {
        LLVMValueRef pointers = vector_of(w, address, row, part, 0);
        if (mask)
            pointers = LLVMBuildSelect(u->builder, mask, pointers,
                                       build_splat(u, nowhere(u, LLVMTypeOf(address)), w->size.lanes), "");
        LLVMValueRef spill = spill_vector(w, pointers);
        for (uint32_t lane = 0; lane < w->size.lanes; lane++)
            lanes[lane] = read_spilled(u, spill, integer(u->i64, lane));
    }
}

static void load_each_lane(const widener *w, LLVMValueRef load, uint32_t row, uint32_t part)
{
    unit *u = w->u;
    LLVMTypeRef type = LLVMTypeOf(load);
    LLVMValueRef lanes[MAX_LANES] = {};
    find_lane_addresses(w, address_of(load), row, part, lanes);
    for (uint32_t lane = 0; lane < w->size.lanes; lane++)
        lanes[lane] = build_load(u, type, lanes[lane], 1);

    LLVMValueRef *results = results_of(w, load, row, part);
    if (!has_kind(type, LLVMVectorTypeKind)) {
        results[0] = assemble_components(u, vector_type(w, type, 0), lanes);
        return;
    }
    LLVMValueRef all = build_concatenation(u, lanes, w->size.lanes);
    for (uint32_t c = 0; c < component_count(type); c++)
        results[c] = pick_component(u, all, w->size.lanes, component_count(type), c);
}

void store_each_share(const widener *w, LLVMValueRef all, uint32_t count, const LLVMValueRef *lanes)
{
    unit *u = w->u;
    for (uint32_t lane = 0; lane < w->size.lanes; lane++)
        build_store(
            u, LLVMBuildShuffleVector(u->builder, all, all, lane_steps(u, u->i32, count, (int64_t)lane * count, 1), ""),
            lanes[lane], 1);
}

static void store_each_lane(const widener *w, LLVMValueRef store, uint32_t row, uint32_t part)
{
    unit *u = w->u;
    const uint32_t count = component_count(accessed_type(store));
    if (w->masks || count == 1 || count > MAX_COMPONENTS) {
        run_briefly_per_lane(w, store, row, part);
        return;
    }
    LLVMValueRef vectors[MAX_COMPONENTS] = {};
    for (uint32_t c = 0; c < count; c++)
        vectors[c] = vector_of(w, LLVMGetOperand(store, 0), row, part, c);
    LLVMValueRef all = pack_components(u, vectors, count, count);
    LLVMValueRef lanes[MAX_LANES] = {};
    find_lane_addresses(w, address_of(store), row, part, lanes);
    store_each_share(w, all, count, lanes);
}

/* A base and 32-bit offsets take one instruction, where whole addresses take two. */
static LLVMValueRef gather_addresses(const widener *w, LLVMValueRef address, uint32_t row, uint32_t part)
{
    const shape found = shape_of(w->s, address);
    if (found.kind != SHAPE_AFFINE || magnitude(found.stride) > INT32_MAX / MAX_LANES)
        return vector_of(w, address, row, part, 0);
    LLVMValueRef first = scalar_at(w, address, row, integer(w->u->i64, (int64_t)part * w->size.lanes));
    /* This does nothing but keep LLVM from adding the offsets first, outside a loop. */
    first = build_intrinsic(w->u, "llvm.strip.invariant.group", (LLVMTypeRef[]){LLVMTypeOf(first), NULL}, &first, 1);
    return build_byte_offset(w->u, first, lane_steps(w->u, w->u->i32, w->size.lanes, 0, found.stride));
}

static LLVMValueRef build_gather(const widener *w, LLVMTypeRef element, LLVMValueRef pointers, LLVMValueRef mask)
{
    LLVMTypeRef overloads[] = {LLVMVectorType(element, w->size.lanes), LLVMTypeOf(pointers), NULL};
    return build_intrinsic(w->u, "llvm.masked.gather", overloads,
                           (LLVMValueRef[]){pointers, integer(w->u->i32, 1), mask, LLVMGetPoison(overloads[0])}, 4);
}

/* A vector of four or eight bytes, such as a float2, moves as one integer. */
static void use_gather_or_scatter(const widener *w, LLVMValueRef access, uint32_t row, uint32_t part)
{
    unit *u = w->u;
    LLVMValueRef mask = lanes_that_are_on(w, row, part);
    LLVMValueRef pointers = gather_addresses(w, address_of(access), row, part);
    LLVMTypeRef type = accessed_type(access);
    const uint32_t count = component_count(type), lanes = w->size.lanes;
    LLVMTypeRef moved =
        count > 1 ? LLVMIntTypeInContext(u->context, 8 * (uint32_t)size_of(u, type)) : element_type(type);
    if (LLVMIsALoadInst(access)) {
        LLVMValueRef all = LLVMBuildBitCast(u->builder, build_gather(w, moved, pointers, mask),
                                            LLVMVectorType(element_type(type), lanes * count), "");
        for (uint32_t c = 0; c < count; c++)
            results_of(w, access, row, part)[c] = pick_component(u, all, lanes, count, c);
        return;
    }
    LLVMValueRef vectors[MAX_COMPONENTS] = {};
    for (uint32_t c = 0; c < count; c++) {
        vectors[c] = vector_of(w, LLVMGetOperand(access, 0), row, part, c);
        /* An undefined component must not spoil its neighbours. */
        vectors[c] = count > 1 ? LLVMBuildFreeze(u->builder, vectors[c], "") : vectors[c];
    }
    LLVMValueRef all =
        LLVMBuildBitCast(u->builder, pack_components(u, vectors, count, count), LLVMVectorType(moved, lanes), "");
    build_intrinsic(u, "llvm.masked.scatter", (LLVMTypeRef[]){LLVMTypeOf(all), LLVMTypeOf(pointers), NULL},
                    (LLVMValueRef[]){all, pointers, integer(u->i32, 1), mask}, 4);
}

static bool fits_gather(const unit *u, LLVMTypeRef type)
{
    const uint64_t bytes = size_of(u, type);
    return (bytes == 4 || bytes == 8) && bytes == size_of(u, element_type(type)) * component_count(type);
}

static bool lies_within_words(const widener *w, LLVMValueRef load)
{
    const unit *u = w->u;
    LLVMValueRef address = address_of(load);
    LLVMTypeRef type = LLVMTypeOf(load);
    return (type == u->i8 || type == LLVMInt16TypeInContext(u->context)) && has_uniform_base(w->s, address) &&
           LLVMTypeOf(LLVMGetOperand(address, 1)) == u->i32 && scale_of(u, address) % size_of(u, type) == 0 &&
           (u->variant.facts & KRT_CPU_COMPACT) && !LLVMGetVolatile(load);
}

/* No processor gathers bytes or shorts, but the aligned word around each lies in the same page. */
static void gather_words_around(const widener *w, LLVMValueRef load, uint32_t row, uint32_t part)
{
    unit *u = w->u;
    LLVMBuilderRef b = u->builder;
    LLVMValueRef address = address_of(load), base = scalar_of(w, LLVMGetOperand(address, 0), row);
    LLVMValueRef skew = LLVMBuildAnd(b, LLVMBuildPtrToInt(b, base, u->i32, ""), integer(u->i32, WORD_BYTES - 1), "");
    LLVMValueRef odd = LLVMBuildAnd(b, skew, integer(u->i32, (int64_t)size_of(u, LLVMTypeOf(load)) - 1), "");
    result_merge either = begin_either(w, LLVMBuildIsNull(b, odd, ""), load, row, part, 1);
    LLVMValueRef offsets = LLVMBuildAdd(b, byte_offsets(w, address, LLVMGetOperand(address, 1), row, part),
                                        build_splat(u, skew, w->size.lanes), "");
    LLVMValueRef pointers =
        build_byte_offset(u, build_byte_offset(u, base, LLVMBuildNeg(b, skew, "")),
                          LLVMBuildAnd(b, offsets, integer(words_type(w), -(int64_t)WORD_BYTES), ""));
    LLVMValueRef words = build_gather(w, u->i32, pointers, lanes_that_are_on(w, row, part));
    take_elements(w, load, row, part, LLVMBuildFreeze(b, words, ""), offsets);
    begin_other(w, &either);
    run_per_lane(w, load, row, part);
    end_either(w, &either);
}

void widen_irregular_part(const widener *w, LLVMValueRef access, uint32_t row, uint32_t part, bool rare)
{
    const unit *u = w->u;
    LLVMTypeRef type = accessed_type(access);
    const bool is_load = LLVMIsALoadInst(access);
    const bool plain = has_plain_elements(u, type) && size_of(u, type) <= LARGEST_VECTOR_BYTES;
    const bool short_code = rare || u->wants_short_code;
    const bool gathers = size_of(u, type) == sizeof(int64_t) ? u->target.gathers_longs : u->target.has_fast_gather;
    const bool in_hardware = plain && fits_gather(u, type) && w->size.lanes >= 4 &&
                             ((is_load ? gathers : u->target.has_fast_scatter) || (u->target.has_gather && short_code));
    if (in_hardware)
        use_gather_or_scatter(w, access, row, part);
    else if (is_load && u->target.has_fast_gather && !short_code && w->size.lanes >= usual_lanes(&u->target) &&
             lies_within_words(w, access))
        gather_words_around(w, access, row, part);
    else if (short_code || !plain)
        run_per_lane(w, access, row, part);
    else if (is_load)
        load_each_lane(w, access, row, part);
    else
        store_each_lane(w, access, row, part);
}

void widen_irregular_access(const widener *w, LLVMValueRef access, uint32_t row, bool rare)
{
    for (uint32_t part = 0; part < w->size.parts; part++)
        widen_irregular_part(w, access, row, part, rare);
}
