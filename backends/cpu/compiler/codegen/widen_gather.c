/* widen_gather.c: loads and stores whose lanes can be anywhere. */
#include "addresses.h"
#include "widener.h"

#define NOWHERE_SYMBOL "krt.nowhere"
#define LARGEST_VECTOR_BYTES 128u

bool has_uniform_base(const shapes *s, LLVMValueRef address)
{
    return opcode_of(address) == LLVMGetElementPtr && operand_count(address) == 2 &&
           is_uniform(shape_of(s, LLVMGetOperand(address, 0)));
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

static void find_lane_addresses(const widener *w, LLVMValueRef address, uint32_t row, uint32_t part,
                                LLVMValueRef *lanes)
{
    unit *u = w->u;
    LLVMValueRef mask = mask_of(w, row, part);
    if (!mask && shape_of(w->s, address).kind == SHAPE_AFFINE) {
        for (uint32_t lane = 0; lane < w->size.lanes; lane++)
            lanes[lane] = scalar_at(w, address, row, integer(u->i64, (int64_t)part * w->size.lanes + lane));
    } else if (has_uniform_base(w->s, address) &&
               (!mask || array_argument_of(u, w->s, address) == LLVMGetOperand(address, 0))) {
        LLVMValueRef base = scalar_of(w, LLVMGetOperand(address, 0), row);
        LLVMValueRef indices = vector_of(w, LLVMGetOperand(address, 1), row, part, 0);
        /* Some lane of the tile reads this array, so it has a first element. */
        if (mask)
            indices = LLVMBuildSelect(u->builder, mask, indices, LLVMConstNull(LLVMTypeOf(indices)), "");
        indices = spill_vector(w, indices);
        for (uint32_t lane = 0; lane < w->size.lanes; lane++) {
            LLVMValueRef index = read_spilled(u, indices, integer(u->i64, lane));
            lanes[lane] = LLVMBuildGEP2(u->builder, LLVMGetGEPSourceElementType(address), base, &index, 1, "");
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
    for (uint32_t lane = 0; lane < w->size.lanes; lane++)
        build_store(
            u, LLVMBuildShuffleVector(u->builder, all, all, lane_steps(u, u->i32, count, (int64_t)lane * count, 1), ""),
            lanes[lane], 1);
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

static void use_gather_or_scatter(const widener *w, LLVMValueRef access, uint32_t row, uint32_t part)
{
    unit *u = w->u;
    LLVMValueRef mask = mask_of(w, row, part);
    mask = mask ? mask : all_lanes_on(w);
    LLVMValueRef pointers = gather_addresses(w, address_of(access), row, part);
    LLVMValueRef alignment = integer(u->i32, (int64_t)size_of(u, accessed_type(access)));
    LLVMTypeRef overloads[] = {vector_type(w, accessed_type(access), 0), LLVMTypeOf(pointers), NULL};
    if (LLVMIsALoadInst(access))
        *results_of(w, access, row, part) =
            build_intrinsic(u, "llvm.masked.gather", overloads,
                            (LLVMValueRef[]){pointers, alignment, mask, LLVMGetPoison(overloads[0])}, 4);
    else
        build_intrinsic(
            u, "llvm.masked.scatter", overloads,
            (LLVMValueRef[]){vector_of(w, LLVMGetOperand(access, 0), row, part, 0), pointers, alignment, mask}, 4);
}

void widen_irregular_part(const widener *w, LLVMValueRef access, uint32_t row, uint32_t part, bool rare)
{
    const unit *u = w->u;
    LLVMTypeRef type = accessed_type(access);
    const bool is_load = LLVMIsALoadInst(access);
    const bool plain = has_plain_elements(u, type) && size_of(u, type) <= LARGEST_VECTOR_BYTES;
    const bool short_code = rare || u->wants_short_code;
    const bool in_hardware =
        plain && type == element_type(type) && size_of(u, type) >= 4 && w->size.lanes >= 4 &&
        ((is_load ? u->target.has_fast_gather : u->target.has_fast_scatter) || (u->target.has_gather && short_code));
    if (in_hardware)
        use_gather_or_scatter(w, access, row, part);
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
