/* ir_build.c: the half of ir.h that writes. */
#include "ir.h"

#include <llvm-c/Error.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void open_unit(unit *u, LLVMModuleRef module)
{
    u->module = module;
    u->context = LLVMGetModuleContext(u->module);
    u->builder = LLVMCreateBuilderInContext(u->context);
    u->i1 = LLVMInt1TypeInContext(u->context);
    u->i8 = LLVMInt8TypeInContext(u->context);
    u->i32 = LLVMInt32TypeInContext(u->context);
    u->i64 = LLVMInt64TypeInContext(u->context);
    u->pointer = LLVMPointerTypeInContext(u->context, SPACE_PRIVATE);
    u->nothing = LLVMVoidTypeInContext(u->context);
}

void close_unit(unit *u)
{
    LLVMDisposeBuilder(u->builder);
    arena_free(&u->memory);
}

void add_attribute(unit *u, LLVMValueRef function, LLVMAttributeIndex index, const char *name, uint64_t value)
{
    LLVMAddAttributeAtIndex(function, index, LLVMCreateEnumAttribute(u->context, attribute_kind(name), value));
}

void remove_attribute(LLVMValueRef function_or_call, LLVMAttributeIndex index, const char *name)
{
    if (LLVMIsAFunction(function_or_call))
        LLVMRemoveEnumAttributeAtIndex(function_or_call, index, attribute_kind(name));
    else
        LLVMRemoveCallSiteEnumAttribute(function_or_call, index, attribute_kind(name));
}

void set_target_attributes(unit *u, LLVMValueRef function)
{
    LLVMAddTargetDependentFunctionAttr(function, "target-cpu", u->target.cpu.name);
    LLVMAddTargetDependentFunctionAttr(function, "target-features", u->target.cpu.features);
    LLVMAddTargetDependentFunctionAttr(function, "frame-pointer", "none");
    /* Otherwise LLVM splits 512-bit vectors on the processors that it thinks prefer 256. */
    LLVMAddTargetDependentFunctionAttr(function, "min-legal-vector-width", "512");
    LLVMAddTargetDependentFunctionAttr(function, "prefer-vector-width", "512");
    add_attribute(u, function, ON_FUNCTION, "nounwind", 0);
}

LLVMValueRef new_function(unit *u, const char *name, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMAddFunction(u->module, name, type);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    set_target_attributes(u, function);
    return function;
}

static LLVMValueRef current_function(const unit *u)
{
    return LLVMGetBasicBlockParent(LLVMGetInsertBlock(u->builder));
}

LLVMValueRef to_be_inlined(unit *u, LLVMValueRef function)
{
    LLVMSetLinkage(function, LLVMInternalLinkage);
    remove_attribute(function, ON_FUNCTION, "noinline");
    add_attribute(u, function, ON_FUNCTION, "alwaysinline", 0);
    return function;
}

LLVMBasicBlockRef new_block(unit *u)
{
    return LLVMAppendBasicBlockInContext(u->context, current_function(u), "");
}

void position_at_start(unit *u, LLVMValueRef function)
{
    LLVMBasicBlockRef entry = LLVMGetFirstBasicBlock(function);
    if (!entry)
        entry = LLVMAppendBasicBlockInContext(u->context, function, "");
    LLVMPositionBuilder(u->builder, entry, LLVMGetFirstInstruction(entry));
}

void position_after(unit *u, LLVMValueRef instruction)
{
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    while (LLVMIsAPHINode(next))
        next = LLVMGetNextInstruction(next);
    LLVMPositionBuilder(u->builder, LLVMGetInstructionParent(instruction), next);
}

void replace_instruction(LLVMValueRef old, LLVMValueRef replacement)
{
    LLVMReplaceAllUsesWith(old, replacement);
    LLVMInstructionEraseFromParent(old);
}

LLVMValueRef integer(LLVMTypeRef type, int64_t number)
{
    LLVMValueRef scalar = LLVMConstInt(element_type(type), (unsigned long long)number, true);
    if (!has_kind(type, LLVMVectorTypeKind))
        return scalar;
    LLVMTypeRef i32 = LLVMInt32TypeInContext(LLVMGetTypeContext(type));
    LLVMValueRef single = LLVMConstVector(&scalar, 1);
    return LLVMConstShuffleVector(single, single, LLVMConstNull(LLVMVectorType(i32, LLVMGetVectorSize(type))));
}

LLVMValueRef new_variable(unit *u, LLVMTypeRef type)
{
    LLVMBasicBlockRef entry = LLVMGetFirstBasicBlock(current_function(u));
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(u->context);
    LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef variable = LLVMBuildAlloca(builder, type, "");
    LLVMDisposeBuilder(builder);
    return variable;
}

LLVMValueRef new_assigned_variable(unit *u, LLVMValueRef initial)
{
    LLVMValueRef variable = new_variable(u, LLVMTypeOf(initial));
    LLVMBuildStore(u->builder, initial, variable);
    return variable;
}

LLVMValueRef load_variable(unit *u, LLVMValueRef variable)
{
    return LLVMBuildLoad2(u->builder, LLVMGetAllocatedType(variable), variable, "");
}

LLVMValueRef build_call(unit *u, LLVMValueRef function, LLVMValueRef *arguments, uint32_t count)
{
    return LLVMBuildCall2(u->builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
}

LLVMValueRef build_intrinsic(unit *u, const char *name, LLVMTypeRef *overloads, LLVMValueRef *arguments, uint32_t count)
{
    size_t overload_count = 0;
    while (overloads[overload_count])
        overload_count++;
    const unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    return build_call(u, LLVMGetIntrinsicDeclaration(u->module, id, overloads, overload_count), arguments, count);
}

LLVMValueRef build_binary_intrinsic(unit *u, const char *name, LLVMValueRef a, LLVMValueRef b)
{
    return build_intrinsic(u, name, (LLVMTypeRef[]){LLVMTypeOf(a), NULL}, (LLVMValueRef[]){a, b}, 2);
}

void build_prefetch(unit *u, LLVMValueRef address)
{
    /* For reading, into every level, as data. */
    LLVMValueRef arguments[] = {address, integer(u->i32, 0), integer(u->i32, 3), integer(u->i32, 1)};
    build_intrinsic(u, "llvm.prefetch", (LLVMTypeRef[]){LLVMTypeOf(address), NULL}, arguments, COUNT_OF(arguments));
}

LLVMValueRef build_byte_offset(unit *u, LLVMValueRef pointer, LLVMValueRef offset)
{
    return LLVMIsNull(offset) ? pointer : LLVMBuildGEP2(u->builder, u->i8, pointer, &offset, 1, "");
}

LLVMValueRef build_load(unit *u, LLVMTypeRef type, LLVMValueRef address, uint32_t alignment)
{
    LLVMValueRef load = LLVMBuildLoad2(u->builder, type, address, "");
    LLVMSetAlignment(load, alignment);
    return load;
}

LLVMValueRef build_store(unit *u, LLVMValueRef value, LLVMValueRef address, uint32_t alignment)
{
    LLVMValueRef store = LLVMBuildStore(u->builder, value, address);
    LLVMSetAlignment(store, alignment);
    return store;
}

LLVMValueRef build_masked_load(unit *u, LLVMTypeRef type, LLVMValueRef address, LLVMValueRef mask)
{
    if (!mask)
        return build_load(u, type, address, 1);
    return build_intrinsic(u, "llvm.masked.load", (LLVMTypeRef[]){type, LLVMTypeOf(address), NULL},
                           (LLVMValueRef[]){address, integer(u->i32, 1), mask, LLVMConstNull(type)}, 4);
}

void build_masked_store(unit *u, LLVMValueRef value, LLVMValueRef address, LLVMValueRef mask)
{
    if (mask)
        build_intrinsic(u, "llvm.masked.store", (LLVMTypeRef[]){LLVMTypeOf(value), LLVMTypeOf(address), NULL},
                        (LLVMValueRef[]){value, address, integer(u->i32, 1), mask}, 4);
    else
        build_store(u, value, address, 1);
}

void build_blended_store(unit *u, LLVMValueRef value, LLVMValueRef address, LLVMValueRef mask)
{
    LLVMValueRef old = build_load(u, LLVMTypeOf(value), address, 1);
    /* Volatile, or LLVM would turn this back into a masked store. */
    LLVMSetVolatile(build_store(u, LLVMBuildSelect(u->builder, mask, value, old, ""), address, 1), true);
}

void set_metadata(unit *u, LLVMValueRef instruction, const char *kind, LLVMMetadataRef *items, uint32_t count)
{
    LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(u->context, kind, (unsigned)strlen(kind)),
                    LLVMMetadataAsValue(u->context, LLVMMDNodeInContext2(u->context, items, count)));
}

LLVMValueRef build_splat(unit *u, LLVMValueRef scalar, uint32_t lanes)
{
    LLVMValueRef empty = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), lanes));
    LLVMValueRef first = LLVMBuildInsertElement(u->builder, empty, scalar, integer(u->i64, 0), "");
    return LLVMBuildShuffleVector(u->builder, first, empty, LLVMConstNull(LLVMVectorType(u->i32, lanes)), "");
}

LLVMValueRef lane_steps(unit *u, LLVMTypeRef type, uint32_t lanes, int64_t first, int64_t step)
{
    LLVMValueRef *steps = ARENA_NEW(&u->memory, LLVMValueRef, lanes);
    for (uint32_t lane = 0; lane < lanes; lane++)
        steps[lane] = integer(type, (int64_t)((uint64_t)first + (uint64_t)step * lane));
    return LLVMConstVector(steps, lanes);
}

LLVMValueRef build_shuffle(unit *u, LLVMValueRef first, LLVMValueRef second, const int32_t *picks, uint32_t count)
{
    LLVMValueRef *indices = ARENA_NEW(&u->memory, LLVMValueRef, count);
    for (uint32_t i = 0; i < count; i++)
        indices[i] = picks[i] < 0 ? LLVMGetPoison(u->i32) : integer(u->i32, picks[i]);
    return LLVMBuildShuffleVector(u->builder, first, second ? second : LLVMGetPoison(LLVMTypeOf(first)),
                                  LLVMConstVector(indices, count), "");
}

LLVMValueRef build_concatenation(unit *u, LLVMValueRef *vectors, uint32_t count)
{
    for (; count > 1; count = (count + 1) / 2) {
        const uint32_t length = 2 * LLVMGetVectorSize(LLVMTypeOf(vectors[0]));
        LLVMValueRef both = lane_steps(u, u->i32, length, 0, 1);
        for (uint32_t i = 0; i < count; i += 2) {
            LLVMValueRef second = i + 1 < count ? vectors[i + 1] : LLVMGetPoison(LLVMTypeOf(vectors[i]));
            vectors[i / 2] = LLVMBuildShuffleVector(u->builder, vectors[i], second, both, "");
        }
    }
    return vectors[0];
}

counted_loop begin_loop(unit *u, LLVMValueRef begin, LLVMValueRef end, int64_t step)
{
    LLVMBasicBlockRef before = LLVMGetInsertBlock(u->builder);
    LLVMBasicBlockRef body = new_block(u);
    LLVMBuildBr(u->builder, body);
    LLVMPositionBuilderAtEnd(u->builder, body);
    LLVMValueRef index = LLVMBuildPhi(u->builder, LLVMTypeOf(begin), "");
    LLVMAddIncoming(index, &begin, &before, 1);
    return (counted_loop){index, end, integer(LLVMTypeOf(begin), step)};
}

void end_loop(unit *u, const counted_loop *loop)
{
    LLVMBasicBlockRef latch = LLVMGetInsertBlock(u->builder);
    LLVMBasicBlockRef after = new_block(u);
    LLVMValueRef next = LLVMBuildNUWAdd(u->builder, loop->index, loop->step, "");
    LLVMAddIncoming(loop->index, &next, &latch, 1);
    LLVMValueRef again = LLVMBuildICmp(u->builder, LLVMIntULT, next, loop->end, "");
    LLVMBuildCondBr(u->builder, again, LLVMGetInstructionParent(loop->index), after);
    LLVMPositionBuilderAtEnd(u->builder, after);
}

void set_odds(unit *u, LLVMValueRef branch, uint32_t taken, uint32_t not_taken)
{
    LLVMMetadataRef weights[] = {LLVMMDStringInContext2(u->context, "branch_weights", 14),
                                 LLVMValueAsMetadata(integer(u->i32, taken)),
                                 LLVMValueAsMetadata(integer(u->i32, not_taken))};
    set_metadata(u, branch, "prof", weights, COUNT_OF(weights));
}

conditional begin_if(unit *u, LLVMValueRef condition, bool likely)
{
    LLVMBasicBlockRef then = new_block(u);
    conditional branch = {.otherwise = new_block(u)};
    branch.after = new_block(u);
    LLVMValueRef jump = LLVMBuildCondBr(u->builder, condition, then, branch.otherwise);
    if (likely)
        set_odds(u, jump, 100, 1);
    LLVMPositionBuilderAtEnd(u->builder, then);
    return branch;
}

void begin_else(unit *u, conditional *branch)
{
    branch->then_end = LLVMGetInsertBlock(u->builder);
    LLVMBuildBr(u->builder, branch->after);
    LLVMPositionBuilderAtEnd(u->builder, branch->otherwise);
}

void end_if(unit *u, conditional *branch)
{
    if (!branch->then_end)
        begin_else(u, branch);
    branch->else_end = LLVMGetInsertBlock(u->builder);
    LLVMBuildBr(u->builder, branch->after);
    LLVMPositionBuilderAtEnd(u->builder, branch->after);
}

LLVMValueRef merge(unit *u, const conditional *branch, LLVMValueRef from_then, LLVMValueRef from_else)
{
    LLVMValueRef phi = LLVMBuildPhi(u->builder, LLVMTypeOf(from_then), "");
    LLVMAddIncoming(phi, (LLVMValueRef[]){from_then, from_else},
                    (LLVMBasicBlockRef[]){branch->then_end, branch->else_end}, 2);
    return phi;
}

void fail(unit *u, const char *format, ...)
{
    if (u->failed)
        return;
    u->failed = true;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(u->message, CODEGEN_MESSAGE_BYTES, format, arguments);
    va_end(arguments);
}

void run_passes(unit *u, const char *pipeline)
{
    if (u->failed)
        return;
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(u->module, pipeline, u->target.machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (error) {
        char *text = LLVMGetErrorMessage(error);
        fail(u, "LLVM refused a pass: %s", text);
        LLVMDisposeErrorMessage(text);
    }
}

void drop_promises(LLVMValueRef copy, bool keep_signed_range)
{
    switch (opcode_of(copy)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMShl:
    case LLVMTrunc:
        LLVMSetNUW(copy, false);
        LLVMSetNSW(copy, keep_signed_range && LLVMGetNSW(copy));
        break;
    case LLVMLShr:
    case LLVMAShr:
        LLVMSetExact(copy, false);
        break;
    case LLVMZExt:
        LLVMSetNNeg(copy, false);
        break;
    case LLVMGetElementPtr:
        LLVMGEPSetNoWrapFlags(copy, 0);
        break;
    default:
        break;
    }
}
