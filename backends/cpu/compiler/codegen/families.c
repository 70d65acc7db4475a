#include "families.h"

#include "widener.h"

#include <string.h>

#define MAX_FAMILY_DEPTH 256u

typedef struct matcher {
    unit *u;
    const shapes *s;
    uint32_t count;
    pointer_map known; /* By first member. */
} matcher;

static bool runs_for_all(const shapes *s, LLVMValueRef instruction)
{
    const node_facts *node = &s->nodes[node_index(s->flow, LLVMGetInstructionParent(instruction))];
    return !node->partial && !node->join;
}

/* The lanes' vectors lie end to end. */
static bool is_packed_access(const matcher *m, LLVMValueRef access)
{
    LLVMTypeRef type = accessed_type(access);
    const shape address = shape_of(m->s, address_of(access));
    return has_kind(type, LLVMVectorTypeKind) && component_count(type) == m->count && address.kind == SHAPE_AFFINE &&
           address.stride == (int64_t)(m->count * size_of(m->u, element_type(type))) &&
           is_regular_access(m->u, access, address.stride) && runs_for_all(m->s, access);
}

static bool come_from_one_load(const matcher *m, const LLVMValueRef *members)
{
    LLVMValueRef load = LLVMGetOperand(members[0], 0);
    for (uint32_t c = 0; c < m->count; c++) {
        int64_t index = 0;
        if (LLVMGetOperand(members[c], 0) != load || !constant_value(LLVMGetOperand(members[c], 1), &index) ||
            index != c)
            return false;
    }
    return LLVMIsALoadInst(load) && is_packed_access(m, load);
}

static bool does_the_same(LLVMValueRef a, LLVMValueRef b)
{
    if (!LLVMIsAInstruction(b) || opcode_of(a) != opcode_of(b) || callee_of(a) != callee_of(b) ||
        LLVMGetInstructionParent(a) != LLVMGetInstructionParent(b))
        return false;
    /* The flags of an intrinsic, such as the tests of is.fpclass. */
    for (uint32_t i = elementwise_operands(a); callee_of(a) && i < operand_count(a); i++)
        if (LLVMGetOperand(a, i) != LLVMGetOperand(b, i))
            return false;
    return (!LLVMIsAICmpInst(a) || LLVMGetICmpPredicate(a) == LLVMGetICmpPredicate(b)) &&
           (!LLVMIsAFCmpInst(a) || LLVMGetFCmpPredicate(a) == LLVMGetFCmpPredicate(b));
}

static const family *match(matcher *m, const LLVMValueRef members[MAX_COMPONENTS], uint32_t depth);

/* Those cannot trap, and LLVM turns them into products. */
static bool divide_by_constants(const matcher *m, const family *f)
{
    int64_t divisor = 0;
    for (uint32_t c = 0; c < m->count; c++)
        if (!is_division(opcode_of(f->members[c])) || size_of(m->u, LLVMTypeOf(f->members[c])) > sizeof(int32_t) ||
            !constant_value(LLVMGetOperand(f->members[c], 1), &divisor) || divisor <= 0)
            return false;
    return true;
}

static bool match_inputs(matcher *m, family *f, uint32_t depth)
{
    LLVMValueRef first = f->members[0];
    f->input_count = f->kind == FAMILY_PHIS      ? LLVMCountIncoming(first)
                     : divide_by_constants(m, f) ? 2
                                                 : elementwise_operands(first);
    f->inputs = ARENA_NEW(&m->u->memory, const family *, f->input_count);
    for (uint32_t i = 0; i < f->input_count; i++) {
        LLVMValueRef inputs[MAX_COMPONENTS] = {};
        for (uint32_t c = 0; c < m->count; c++) {
            const uint32_t at =
                f->kind == FAMILY_PHIS ? incoming_edge(f->members[c], LLVMGetIncomingBlock(first, i)) : i;
            inputs[c] = LLVMGetOperand(f->members[c], at);
        }
        f->inputs[i] = match(m, inputs, depth + 1);
        if (!f->inputs[i])
            return false;
    }
    return f->input_count > 0;
}

/* A cycle through phis is taken to match. If any part of it does not, the whole search fails. */
static const family *match(matcher *m, const LLVMValueRef members[MAX_COMPONENTS], uint32_t depth)
{
    LLVMValueRef first = members[0];
    LLVMTypeRef type = LLVMTypeOf(first);
    if (depth > MAX_FAMILY_DEPTH || type != element_type(type) || component_count(type) != 1 ||
        has_kind(type, LLVMPointerTypeKind))
        return NULL;
    const bool uniform = is_uniform(shape_of(m->s, first));
    for (uint32_t c = 0; c < m->count; c++) {
        const shape found = shape_of(m->s, members[c]);
        if (LLVMTypeOf(members[c]) != type ||
            (uniform ? !is_uniform(found) : found.kind != SHAPE_VARYING || !does_the_same(first, members[c])))
            return NULL;
    }
    const family *known = uniform ? NULL : map_get(&m->known, first);
    if (known)
        return memcmp((const void *)known->members, (const void *)members, sizeof known->members) ? NULL : known;

    family *made = ARENA_NEW(&m->u->memory, family, 1);
    memcpy((void *)made->members, (const void *)members, sizeof made->members);
    if (uniform)
        return made;
    map_put(&m->u->memory, &m->known, first, made);
    made->kind = LLVMIsAExtractElementInst(first) ? FAMILY_LOADED
                 : LLVMIsAPHINode(first)          ? FAMILY_PHIS
                                                  : FAMILY_COMPUTED;
    const bool matches = made->kind == FAMILY_LOADED ? come_from_one_load(m, members)
                                                     : runs_for_all(m->s, first) && match_inputs(m, made, depth);
    return matches ? made : NULL;
}

const family *find_stored_family(unit *u, const shapes *s, LLVMValueRef store)
{
    matcher m = {.u = u, .s = s, .count = component_count(accessed_type(store))};
    if (m.count < 2 || !is_packed_access(&m, store))
        return NULL;
    LLVMValueRef members[MAX_COMPONENTS] = {};
    for (LLVMValueRef at = LLVMGetOperand(store, 0); LLVMIsAInsertElementInst(at); at = LLVMGetOperand(at, 0)) {
        int64_t index = 0;
        if (!constant_value(LLVMGetOperand(at, 2), &index) || index < 0 || index >= m.count)
            return NULL;
        members[index] = members[index] ? members[index] : LLVMGetOperand(at, 1);
    }
    for (uint32_t c = 0; c < m.count; c++)
        if (!members[c])
            return NULL;
    return match(&m, members, 0);
}

uint32_t packed_vector_bytes(unit *u, const shapes *s)
{
    uint64_t widest = 0;
    for (uint32_t i = s->flow->nodes[0].first_value; i < s->flow->value_count; i++) {
        LLVMValueRef value = s->flow->values[i];
        if (!may_write_memory(value))
            continue;
        if (!LLVMIsAStoreInst(value) || !find_stored_family(u, s, value))
            return 0;
        widest = size_of(u, accessed_type(value)) > widest ? size_of(u, accessed_type(value)) : widest;
    }
    return (uint32_t)widest;
}
