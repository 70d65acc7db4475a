/*
 * retry_loops.c: make a call of each loop that retries a compare-and-exchange, as a float atomic is written.
 *
 * Such a loop waits for nobody, so each lane can run the whole of it in turn, and the kernel around it vectorizes.
 *
 * Needs: FLOW_PASSES.
 */
#include "passes.h"

static bool is_in(LLVMValueRef value, LLVMBasicBlockRef block)
{
    return LLVMIsAInstruction(value) && LLVMGetInstructionParent(value) == block;
}

static LLVMValueRef without_casts(LLVMValueRef value)
{
    while (opcode_of(value) == LLVMBitCast)
        value = LLVMGetOperand(value, 0);
    return value;
}

/* The compare-and-exchange that `value` is that member of, or NULL. */
static LLVMValueRef exchange_of(LLVMValueRef value, uint32_t member)
{
    return opcode_of(value) == LLVMExtractValue && LLVMGetIndices(value)[0] == member
               ? LLVMIsAAtomicCmpXchgInst(LLVMGetOperand(value, 0))
               : NULL;
}

/* A lock expects a value that only another work-item can put there. */
static bool expects_what_it_saw(LLVMValueRef exchange, LLVMBasicBlockRef loop)
{
    LLVMValueRef expected = without_casts(LLVMGetOperand(exchange, 1));
    if (!is_in(expected, loop) || is_in(address_of(exchange), loop))
        return false;
    if (LLVMIsAPHINode(expected))
        return exchange_of(without_casts(LLVMGetIncomingValue(expected, incoming_edge(expected, loop))), 0) == exchange;
    return LLVMIsALoadInst(expected) && address_of(expected) == address_of(exchange);
}

static bool retries(LLVMBasicBlockRef loop)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(loop);
    if (!LLVMIsABranchInst(branch) || !LLVMIsConditional(branch) || LLVMGetSuccessor(branch, 1) != loop)
        return false;
    LLVMValueRef exchange = exchange_of(LLVMGetCondition(branch), 1);
    if (!exchange || !is_in(exchange, loop) || !expects_what_it_saw(exchange, loop))
        return false;
    FOR_EACH_IN_BLOCK (i, loop)
        if (LLVMIsAPHINode(i) ? LLVMCountIncoming(i) != 2
                              : i != branch && i != exchange && !is_pure(i) && !LLVMIsALoadInst(i))
            return false;
    return true;
}

typedef struct crossings {
    pointer_list inputs, outputs;
} crossings;

static crossings find_crossings(unit *u, LLVMBasicBlockRef loop)
{
    crossings found = {};
    pointer_map seen = {};
    FOR_EACH_IN_BLOCK (i, loop) {
        for (uint32_t o = 0; o < operand_count(i); o++) {
            LLVMValueRef input = LLVMGetOperand(i, o);
            if ((LLVMIsAArgument(input) || LLVMIsAInstruction(input)) && !is_in(input, loop) &&
                !map_get(&seen, input)) {
                map_put(&u->memory, &seen, input, input);
                list_push(&u->memory, &found.inputs, input);
            }
        }
        bool escapes = false;
        FOR_EACH_USE (use, i)
            escapes |= !is_in(LLVMGetUser(use), loop);
        if (escapes)
            list_push(&u->memory, &found.outputs, i);
    }
    return found;
}

static LLVMValueRef copy_of(const pointer_map *copies, LLVMValueRef value)
{
    return map_get(copies, value) ? map_get(copies, value) : value;
}

static LLVMValueRef build_copy(unit *u, LLVMBasicBlockRef loop, const crossings *edge)
{
    LLVMTypeRef *types = ARENA_NEW(&u->memory, LLVMTypeRef, edge->inputs.count);
    for (uint32_t i = 0; i < edge->inputs.count; i++)
        types[i] = LLVMTypeOf(edge->inputs.items[i]);
    LLVMTypeRef result = edge->outputs.count ? LLVMTypeOf(edge->outputs.items[0]) : u->nothing;
    LLVMValueRef function = new_function(u, IN_TURN_PREFIX, LLVMFunctionType(result, types, edge->inputs.count, false));
    add_attribute(u, function, ON_FUNCTION, "noinline", 0);
    pointer_map copies = {};
    for (uint32_t i = 0; i < edge->inputs.count; i++)
        map_put(&u->memory, &copies, edge->inputs.items[i], LLVMGetParam(function, i));

    position_at_start(u, function);
    LLVMBasicBlockRef entry = LLVMGetInsertBlock(u->builder), body = new_block(u), done = new_block(u);
    LLVMBuildBr(u->builder, body);
    LLVMPositionBuilderAtEnd(u->builder, body);
    map_put(&u->memory, &copies, LLVMBasicBlockAsValue(loop), LLVMBasicBlockAsValue(body));
    FOR_EACH_IN_BLOCK (i, loop) {
        LLVMValueRef copy = LLVMIsAPHINode(i) ? LLVMBuildPhi(u->builder, LLVMTypeOf(i), "") : LLVMInstructionClone(i);
        map_put(&u->memory, &copies, i, copy);
        if (LLVMIsAPHINode(i))
            continue;
        for (uint32_t o = 0; o < operand_count(i); o++)
            LLVMSetOperand(copy, o, copy_of(&copies, LLVMGetOperand(i, o)));
        LLVMInsertIntoBuilder(u->builder, copy);
    }
    LLVMSetSuccessor(LLVMGetBasicBlockTerminator(body), 0, done);
    FOR_EACH_PHI (phi, loop)
        for (uint32_t i = 0; i < 2; i++)
            LLVMAddIncoming(copy_of(&copies, phi), (LLVMValueRef[]){copy_of(&copies, LLVMGetIncomingValue(phi, i))},
                            LLVMGetIncomingBlock(phi, i) == loop ? &body : &entry, 1);
    LLVMPositionBuilderAtEnd(u->builder, done);
    if (edge->outputs.count)
        LLVMBuildRet(u->builder, copy_of(&copies, edge->outputs.items[0]));
    else
        LLVMBuildRetVoid(u->builder);
    return function;
}

static void outline(unit *u, LLVMBasicBlockRef loop)
{
    const crossings edge = find_crossings(u, loop);
    if (edge.outputs.count > 1)
        return;
    LLVMValueRef function = build_copy(u, loop, &edge), branch = LLVMGetBasicBlockTerminator(loop);
    LLVMPositionBuilderAtEnd(u->builder, loop);
    LLVMValueRef call = build_call(u, function, (LLVMValueRef *)edge.inputs.items, edge.inputs.count);
    LLVMBuildBr(u->builder, LLVMGetSuccessor(branch, 0));
    if (edge.outputs.count)
        LLVMReplaceAllUsesWith(edge.outputs.items[0], call);
    LLVMInstructionEraseFromParent(branch);
    for (LLVMValueRef old; (old = LLVMGetFirstInstruction(loop)) != call;)
        replace_instruction(old, LLVMGetPoison(LLVMTypeOf(old)));
}

void outline_retry_loops(unit *u, kernel *k)
{
    (void)k;
    FOR_EACH_FUNCTION (function, u->module)
        FOR_EACH_BLOCK (block, function)
            if (!name_starts_with(function, IN_TURN_PREFIX) && retries(block))
                outline(u, block);
}
