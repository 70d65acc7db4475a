/* widen_tables.c: loads from a table that fits in a few registers. */
#include "addresses.h"
#include "passes.h"
#include "permutes.h"

#define MAX_TABLE_VECTORS 16u
#define MAX_BYTE_TABLE 256u
#define MAX_TABLE_START 65536
#define MAX_BOUND_DEPTH 6u
#define NO_BOUND (UINT64_C(1) << 31)

static uint64_t lesser(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* A number that the value, read as unsigned, never exceeds; or NO_BOUND. */
static uint64_t upper_bound(LLVMValueRef value, uint32_t depth)
{
    const uint32_t bits = LLVMGetIntTypeWidth(LLVMTypeOf(value));
    const uint64_t any = bits < 31 ? (UINT64_C(1) << bits) - 1 : NO_BOUND;
    if (LLVMIsAConstantInt(value) && bits <= 64)
        return lesser(LLVMConstIntGetZExtValue(value), NO_BOUND);
    const LLVMOpcode opcode = opcode_of(value);
    if (depth > MAX_BOUND_DEPTH)
        return any;
    if (opcode == LLVMZExt || opcode == LLVMTrunc)
        return lesser(upper_bound(LLVMGetOperand(value, 0), depth + 1), any);
    if (!LLVMIsABinaryOperator(value) && !calls(value, "llvm.umin."))
        return any;
    const uint64_t left = upper_bound(LLVMGetOperand(value, 0), depth + 1);
    const uint64_t right = upper_bound(LLVMGetOperand(value, 1), depth + 1);
    const bool by_constant = LLVMIsAConstantInt(LLVMGetOperand(value, 1)) && right < bits;
    switch (opcode) {
    case LLVMAnd:
    case LLVMCall:
        return lesser(left, right);
    case LLVMOr:
    case LLVMXor:
        return lesser((UINT64_C(1) << bit_width_of(left | right)) - 1, any);
    case LLVMAdd:
        return lesser(left + right, any);
    case LLVMMul:
        return lesser(left * right, any);
    case LLVMShl:
        return by_constant && right < 31 ? lesser(left << right, any) : any;
    case LLVMLShr:
        if (by_constant && bits <= 64)
            return lesser((left < NO_BOUND ? left : UINT64_MAX >> (64 - bits)) >> right, any);
        return any;
    case LLVMURem:
        return LLVMIsAConstantInt(LLVMGetOperand(value, 1)) && right && right < NO_BOUND ? right - 1 : any;
    default:
        return any;
    }
}

typedef struct table {
    LLVMValueRef index; /* Counts from the table's start. */
    uint64_t skipped;   /* Bytes from the address's base to that start. */
    uint64_t known;     /* Bytes from there to the end of its variable, or 0 if it is in none. */
    uint64_t reach;     /* Bytes from there that the load can touch. */
    uint32_t bytes;     /* The same in whole vectors; or 0 if that is no small table. */
} table;

/* 0 if the address is not a fixed place in a variable. */
static uint64_t bytes_to_end_of_variable(const unit *u, LLVMValueRef address, uint64_t skipped)
{
    int64_t offset = 0;
    if (LLVMIsAConstantExpr(address) && LLVMGetConstOpcode(address) == LLVMGetElementPtr &&
        operand_count(address) == 2 && LLVMGetGEPSourceElementType(address) == u->i8 &&
        constant_value(LLVMGetOperand(address, 1), &offset) && offset > 0)
        return bytes_to_end_of_variable(u, LLVMGetOperand(address, 0), skipped + (uint64_t)offset);
    const uint64_t bytes = LLVMIsAGlobalVariable(address) ? size_of(u, LLVMGlobalGetValueType(address)) : 0;
    return bytes > skipped ? bytes - skipped : 0;
}

static table find_table(unit *u, const shapes *s, LLVMValueRef load)
{
    LLVMValueRef address = address_of(load);
    table found = {.index = LLVMGetOperand(address, 1)};
    /* One of several tables in an array, as in t[512 + (x & 255)]. */
    int64_t first = 0;
    if (is_addition(found.index) && constant_value(LLVMGetOperand(found.index, 1), &first) && first > 0 &&
        first < MAX_TABLE_START && upper_bound(LLVMGetOperand(found.index, 0), 0) < MAX_TABLE_START) {
        found.index = LLVMGetOperand(found.index, 0);
        found.skipped = (uint64_t)first * scale_of(u, address);
    }
    found.known = bytes_to_end_of_variable(u, LLVMGetOperand(address, 0), found.skipped);
    if (!found.known && space_of(address) != SPACE_LOCAL && !array_argument_of(u, s, address))
        return found;
    uint64_t bytes = upper_bound(found.index, 0) * scale_of(u, address) + size_of(u, LLVMTypeOf(load));
    /* From the middle of a variable, an index with no bound could count back. */
    const bool starts_variable = LLVMIsAGlobalVariable(LLVMGetOperand(address, 0));
    found.reach = found.known && (starts_variable || bytes < NO_BOUND) ? lesser(bytes, found.known) : bytes;
    bytes = round_up(found.reach, u->target.vector_bytes);
    found.bytes = bytes <= (uint64_t)MAX_TABLE_VECTORS * u->target.vector_bytes ? (uint32_t)bytes : 0;
    return found;
}

bool is_word_table(unit *u, const shapes *s, LLVMValueRef load)
{
    const uint32_t vectors = find_table(u, s, load).bytes / u->target.vector_bytes;
    return vectors && (u->target.has_mask_registers || vectors <= 4);
}

bool is_byte_table(unit *u, const shapes *s, LLVMValueRef load)
{
    if (!u->target.has_permutes || u->wants_short_code || !LLVMIsALoadInst(load) || LLVMTypeOf(load) != u->i8 ||
        LLVMGetVolatile(load))
        return false;
    LLVMValueRef address = address_of(load);
    if (shape_of(s, address).kind != SHAPE_VARYING || !has_uniform_base(s, address) || scale_of(u, address) != 1 ||
        LLVMTypeOf(LLVMGetOperand(address, 1)) != u->i32)
        return false;
    const uint32_t bytes = find_table(u, s, load).bytes;
    return bytes && bytes <= MAX_BYTE_TABLE;
}

static bool has_byte_lanes(const widener *w)
{
    return w->size.lanes == w->u->target.vector_bytes;
}

/* The table's last vector must not reach past the end of its variable or array, so the rest of it is made up. */
static LLVMValueRef load_table_vector(const widener *w, const table *t, LLVMValueRef base, uint32_t offset)
{
    unit *u = w->u;
    LLVMTypeRef type = LLVMVectorType(has_byte_lanes(w) ? u->i8 : u->i32, w->size.lanes);
    const uint64_t left = (t->known ? t->known : t->reach) - offset;
    LLVMValueRef address = build_byte_offset(u, base, integer(u->i64, offset));
    if (left >= u->target.vector_bytes)
        return build_load(u, type, address, 1);
    int32_t picks[MAX_LANES * WORD_BYTES];
    for (uint32_t i = 0; i < u->target.vector_bytes; i++)
        picks[i] = i < left ? (int32_t)i : 0;
    LLVMValueRef bytes = build_load(u, LLVMVectorType(u->i8, (uint32_t)left), address, 1);
    return LLVMBuildBitCast(u->builder, build_shuffle(u, bytes, NULL, picks, u->target.vector_bytes), type, "");
}

void look_up_table(const widener *w, LLVMValueRef load, uint32_t row)
{
    unit *u = w->u;
    LLVMValueRef address = address_of(load);
    const table t = find_table(u, w->s, load);
    LLVMValueRef base =
        build_byte_offset(u, scalar_of(w, LLVMGetOperand(address, 0), row), integer(u->i64, (int64_t)t.skipped));
    /* Local memory has padding on both sides, so it is enough that one lane has a valid address. */
    LLVMValueRef readable = t.known ? NULL : any_lane_in_row(w, row);
    LLVMValueRef array = array_argument_of(u, w->s, address);
    if (array)
        readable = lies_within_array(w, array, row, base, (int64_t)t.reach);
    result_merge either = begin_either(w, readable ? readable : integer(u->i1, 1), load, row, 0, w->size.parts);
    LLVMValueRef vectors[MAX_TABLE_VECTORS] = {};
    const uint32_t count = t.bytes / u->target.vector_bytes;
    for (uint32_t i = 0; i < count; i++)
        vectors[i] = LLVMBuildFreeze(u->builder, load_table_vector(w, &t, base, i * u->target.vector_bytes), "");
    for (uint32_t part = 0; part < w->size.parts; part++) {
        if (!has_byte_lanes(w)) {
            pick_elements(w, load, row, part, vectors, count, byte_offsets(w, address, t.index, row, part));
            continue;
        }
        LLVMValueRef indices = vector_of(w, t.index, row, part, 0);
        indices = LLVMBuildFreeze(u->builder, LLVMBuildTrunc(u->builder, indices, LLVMTypeOf(vectors[0]), ""), "");
        *results_of(w, load, row, part) = pick_bytes(w, vectors, count, indices);
    }
    begin_other(w, &either);
    if (!widen_constant_load(w, load, row))
        widen_irregular_access(w, load, row, true);
    end_either(w, &either);
}
