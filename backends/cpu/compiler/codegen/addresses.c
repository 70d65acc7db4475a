#include "addresses.h"

#include "passes.h"

/* Bounds the search, which follows both operands of each sum. */
#define MAX_ADVANCE_DEPTH 10u
#define MAX_STEP (INT64_C(1) << 28)

LLVMValueRef root_of(unit *u, LLVMValueRef address)
{
    LLVMValueRef root = NULL;
    pointer_list work = {};
    pointer_map seen = {};
    for (;; address = work.items[--work.count]) {
        while (opcode_of(address) == LLVMGetElementPtr ||
               (LLVMIsAConstantExpr(address) && LLVMGetConstOpcode(address) == LLVMGetElementPtr))
            address = LLVMGetOperand(address, 0);
        if (!LLVMIsAPHINode(address)) {
            if ((root && root != address) ||
                !(LLVMIsAArgument(address) || LLVMIsAGlobalVariable(address) || LLVMIsAAllocaInst(address)))
                return NULL;
            root = address;
        } else if (!map_get(&seen, address)) {
            map_put(&u->memory, &seen, address, address);
            for (uint32_t i = 0; i < LLVMCountIncoming(address); i++)
                list_push(&u->memory, &work, LLVMGetIncomingValue(address, i));
        }
        if (!work.count)
            return root;
    }
}

LLVMValueRef array_argument_of(unit *u, const shapes *s, LLVMValueRef address)
{
    if (!s->bounded_parameters || (space_of(address) != SPACE_GLOBAL && space_of(address) != SPACE_CONSTANT))
        return NULL;
    LLVMValueRef root = root_of(u, address);
    return root ? LLVMIsAArgument(root) : NULL;
}

LLVMValueRef build_argument_bytes(unit *u, LLVMValueRef arguments, uint32_t parameter)
{
    const size_t offset = (parameter - CONTEXT_COUNT) * sizeof(krt_cpu_argument) + offsetof(krt_cpu_argument, bytes);
    LLVMValueRef bytes = build_load(u, u->i64, build_byte_offset(u, arguments, integer(u->i64, (int64_t)offset)), 8);
    set_metadata(u, bytes, "invariant.load", NULL, 0);
    return bytes;
}

bool loop_conflicts_with(unit *u, const flow *f, uint32_t header, LLVMValueRef access, LLVMValueRef array,
                         bool advancing)
{
    const bool disjoint = has_attribute(f->function, value_index(f, array) + 1, "noalias");
    const bool stores = LLVMIsAStoreInst(access);
    for (uint32_t i = f->nodes[header].first_value; i < f->nodes[loop_end(f, header)].first_value; i++) {
        LLVMValueRef other = f->values[i];
        LLVMValueRef address = address_of(other);
        if (other == access || !(may_write_memory(other) || (stores && may_read_memory(other))))
            continue;
        if (!address)
            return true;
        if (space_of(address) != SPACE_GLOBAL && space_of(address) != SPACE_CONSTANT)
            continue;
        const bool load_then_store = stores ? LLVMIsALoadInst(other) && i < value_index(f, access)
                                            : LLVMIsAStoreInst(other) && i > value_index(f, access);
        if (advancing && load_then_store && address == address_of(access) &&
            accessed_type(other) == accessed_type(access))
            continue;
        LLVMValueRef root = root_of(u, address);
        if (!disjoint || !root || root == array)
            return true;
    }
    return false;
}

uint32_t loop_around(const flow *f, LLVMValueRef instruction)
{
    return f->nodes[node_index(f, LLVMGetInstructionParent(instruction))].loop;
}

typedef struct loop_view {
    const unit *u;
    const flow *f;
    uint32_t header;
    bool ignores_clamps;
} loop_view;

static const advance unknown = {.kind = ADVANCE_UNKNOWN};
static const advance steady = {.kind = ADVANCE_STEADY};

bool stands_still(advance a)
{
    return a.kind == ADVANCE_FIXED && a.step == 0;
}

static advance fixed(int64_t step)
{
    return step > -MAX_STEP && step < MAX_STEP ? (advance){ADVANCE_FIXED, step} : steady;
}

static advance sum(advance a, advance b)
{
    if (a.kind == ADVANCE_FIXED && b.kind == ADVANCE_FIXED)
        return fixed(a.step + b.step);
    return a.kind > b.kind ? a : b;
}

static advance times(advance a, int64_t factor)
{
    if (a.kind != ADVANCE_FIXED || a.step == 0)
        return a;
    return fixed(factor).kind == ADVANCE_FIXED ? fixed(a.step * factor) : steady;
}

static bool is_outside(const loop_view *l, LLVMValueRef value)
{
    const uint32_t index = value_index(l->f, value);
    return index < l->f->nodes[l->header].first_value || index >= l->f->nodes[loop_end(l->f, l->header)].first_value;
}

static int64_t index_scale(const loop_view *l, LLVMValueRef gep)
{
    return (int64_t)size_of(l->u, LLVMGetGEPSourceElementType(gep));
}

static bool is_sum(LLVMValueRef value)
{
    return is_addition(value) || (opcode_of(value) == LLVMGetElementPtr && operand_count(value) == 2);
}

/* What the way round adds to a header's phi. `next` is the value that it comes back with. */
static advance increment(const loop_view *l, LLVMValueRef phi, LLVMValueRef next)
{
    advance total = fixed(0);
    for (uint32_t depth = 0; next != phi; depth++) {
        if (depth == MAX_ADVANCE_DEPTH || !(is_sum(next) || opcode_of(next) == LLVMSub))
            return unknown;
        const uint32_t side = opcode_of(next) == LLVMAdd && is_outside(l, LLVMGetOperand(next, 0)) ? 0 : 1;
        int64_t amount = 0;
        if (!is_outside(l, LLVMGetOperand(next, side)))
            return unknown;
        const advance added = constant_value(LLVMGetOperand(next, side), &amount) ? fixed(amount) : steady;
        const int64_t scale = opcode_of(next) == LLVMGetElementPtr ? index_scale(l, next) : 1;
        total = sum(total, times(added, opcode_of(next) == LLVMSub ? -1 : scale));
        next = LLVMGetOperand(next, 1 - side);
    }
    return total;
}

static advance follow(const loop_view *l, LLVMValueRef value, uint32_t depth);

/* In for (i = 0; i + 4 <= n; i += 4), LLVM counts i + 4, and i is what that was a turn before. */
static advance lagging_increment(const loop_view *l, LLVMValueRef phi, uint32_t back)
{
    LLVMValueRef ahead = LLVMGetIncomingValue(phi, back);
    int64_t first = 0, second = 0;
    if (!is_phi_of(ahead, LLVMGetInstructionParent(phi)))
        return increment(l, phi, ahead);
    const uint32_t own_back = incoming_edge(ahead, LLVMGetIncomingBlock(phi, back));
    const advance moves = increment(l, ahead, LLVMGetIncomingValue(ahead, own_back));
    const bool in_step = constant_value(LLVMGetIncomingValue(phi, 1 - back), &first) &&
                         constant_value(LLVMGetIncomingValue(ahead, 1 - own_back), &second) &&
                         (uint64_t)second - (uint64_t)first == (uint64_t)moves.step;
    return ahead == phi || (moves.kind == ADVANCE_FIXED && in_step) ? moves : unknown;
}

static advance follow_phi(const loop_view *l, LLVMValueRef phi, uint32_t depth)
{
    const uint32_t node = node_index(l->f, LLVMGetInstructionParent(phi));
    if (l->f->nodes[node].loop != node || LLVMCountIncoming(phi) != 2)
        return unknown;
    const uint32_t back = back_edge(l->f, phi);
    const advance own = lagging_increment(&(loop_view){l->u, l->f, node, false}, phi, back);
    if (node == l->header)
        return own;
    return own.kind == ADVANCE_FIXED ? follow(l, LLVMGetIncomingValue(phi, 1 - back), depth + 1) : unknown;
}

static advance follow_product(LLVMValueRef product, advance left, advance right)
{
    int64_t constant = 0;
    if (!constant_value(LLVMGetOperand(product, 1), &constant)) {
        if (opcode_of(product) == LLVMMul && stands_still(left))
            return stands_still(right) ? right : sum(right, steady);
        return !stands_still(right) ? unknown : stands_still(left) ? left : sum(left, steady);
    }
    if (opcode_of(product) == LLVMMul)
        return times(left, constant);
    return (uint64_t)constant < 32 ? times(left, INT64_C(1) << constant) : unknown;
}

static advance follow(const loop_view *l, LLVMValueRef value, uint32_t depth)
{
    if (is_outside(l, value))
        return fixed(0);
    if (depth == MAX_ADVANCE_DEPTH)
        return unknown;
    if (LLVMIsAPHINode(value))
        return follow_phi(l, value, depth);
    const LLVMOpcode opcode = opcode_of(value);
    const bool extends = opcode == LLVMSExt || opcode == LLVMZExt;
    if (extends || opcode == LLVMTrunc || opcode == LLVMFreeze) {
        /* A narrow counter can wrap where its extension does not. */
        const advance inner = follow(l, LLVMGetOperand(value, 0), depth + 1);
        return extends && !stands_still(inner) ? sum(inner, steady) : inner;
    }
    const bool clamps = l->ignores_clamps && is_min_or_max(value);
    if (!clamps && !is_sum(value) && opcode != LLVMSub && opcode != LLVMMul && opcode != LLVMShl)
        return unknown;
    const advance left = follow(l, LLVMGetOperand(value, 0), depth + 1);
    const advance right = follow(l, LLVMGetOperand(value, 1), depth + 1);
    if (clamps && !stands_still(left) && !stands_still(right))
        return unknown;
    if (opcode == LLVMMul || opcode == LLVMShl)
        return follow_product(value, left, right);
    if (opcode == LLVMGetElementPtr && !stands_still(right) &&
        LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetOperand(value, 1))) < 32)
        return unknown;
    return sum(left, times(right, opcode == LLVMSub ? -1 : opcode == LLVMGetElementPtr ? index_scale(l, value) : 1));
}

advance advance_per_turn(const unit *u, const flow *f, LLVMValueRef value, uint32_t header)
{
    return follow(&(loop_view){u, f, header, false}, value, 0);
}

advance unclamped_advance(const unit *u, const flow *f, LLVMValueRef value, uint32_t header)
{
    return follow(&(loop_view){u, f, header, true}, value, 0);
}
