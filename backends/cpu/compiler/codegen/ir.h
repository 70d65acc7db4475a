/* ir.h: the compilation in progress, and short ways to read and write LLVM's IR. */
#ifndef KRT_CODEGEN_IR_H
#define KRT_CODEGEN_IR_H

#include "arena.h"
#include "target.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

/* OpenCL's address spaces as clang numbers them for nvptx64. A CPU treats them all alike. */
enum {
    SPACE_PRIVATE = 0,
    SPACE_GLOBAL = 1,
    SPACE_LOCAL = 3,
    SPACE_CONSTANT = 4,
};

typedef struct unit {
    arena memory;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTargetDataRef layout;
    LLVMTypeRef i1, i8, i32, i64, pointer, nothing;
    target target;
    krt_cpu_variant variant;
    pointer_map vector_callees; /* For each function, a list of its widened forms. */
    bool wants_short_code;      /* The program is so large that compile time matters most. */
    bool *total_parameters;     /* NULL if the kernel has no totals. */
    bool streams;               /* Some stores go past the cache, and need a fence at the end. */
    bool is_rival;              /* Another form of the kernel starts in the lead. */
    char *message;
    bool failed;
} unit;

/* Sets up the builder and the types. The layout and the target are the caller's. */
void open_unit(unit *u, LLVMModuleRef module);
void close_unit(unit *u);

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is the name that the loop declares. */
#define FOR_EACH_FUNCTION(f, module) for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
#define FOR_EACH_BLOCK(b, f) for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(f); b; b = LLVMGetNextBasicBlock(b))
#define FOR_EACH_IN_BLOCK(i, b) for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i))
#define FOR_EACH_PHI(i, b)                                                                                             \
    for (LLVMValueRef i = LLVMGetFirstInstruction(b); LLVMIsAPHINode(i); i = LLVMGetNextInstruction(i))
#define FOR_EACH_USE(use, value) for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
/* The body may erase the current instruction, and does not see what it inserts next to it. */
#define FOR_EACH_INSTRUCTION(i, f)                                                                                     \
    for (LLVMValueRef i = first_instruction(f), i##_next = NULL; i && (i##_next = next_instruction(i), true);          \
         i = i##_next)
/* NOLINTEND(bugprone-macro-parentheses) */

#define COUNT_OF(array) ((uint32_t)(sizeof(array) / sizeof(array)[0]))

LLVMValueRef first_instruction(LLVMValueRef function);
LLVMValueRef next_instruction(LLVMValueRef instruction);
uint32_t instruction_count(LLVMValueRef function);
uint32_t operand_count(LLVMValueRef user);
/* The first of the phi's edges that comes from that block. */
uint32_t incoming_edge(LLVMValueRef phi, LLVMBasicBlockRef from);
/* 0 for a value that is no instruction. */
LLVMOpcode opcode_of(LLVMValueRef value);
const char *name_of(LLVMValueRef value);
bool name_starts_with(LLVMValueRef value, const char *prefix);
/* The function that `value` calls directly, or NULL. */
LLVMValueRef callee_of(LLVMValueRef value);
/* The same, if that function has a body. */
LLVMValueRef defined_callee_of(LLVMValueRef value);
bool is_cold_call(LLVMValueRef value);
bool calls(LLVMValueRef value, const char *name_prefix);
bool constant_value(LLVMValueRef value, int64_t *number);
/* For a value that is used. */
bool has_one_use(LLVMValueRef value);
bool is_phi_of(LLVMValueRef value, LLVMBasicBlockRef block);
bool is_unsigned_order(LLVMIntPredicate predicate);
bool is_division(LLVMOpcode opcode);
/* An add, or an or of bits that do not overlap. */
bool is_addition(LLVMValueRef value);
bool is_min_or_max(LLVMValueRef value);
/* Its result depends on its operands alone. A division counts, and needs a safe divisor to run out of place. */
bool is_pure(LLVMValueRef instruction);
bool may_read_memory(LLVMValueRef instruction);
bool may_write_memory(LLVMValueRef instruction);
/* The address that a load, store or atomic touches, or NULL. */
LLVMValueRef address_of(LLVMValueRef instruction);
LLVMTypeRef accessed_type(LLVMValueRef load_or_store);
uint32_t space_of(LLVMValueRef pointer);

bool has_kind(LLVMTypeRef type, LLVMTypeKind kind);
LLVMTypeRef element_type(LLVMTypeRef scalar_or_vector);
uint64_t size_of(const unit *u, LLVMTypeRef type);
uint64_t magnitude(int64_t number);
/* At least 1. */
uint32_t bit_width_of(uint64_t number);
bool is_zero_or_power_of_two(uint64_t number);
/* Whether it is a scalar or vector of plain 8- to 64-bit elements. */
bool has_plain_elements(const unit *u, LLVMTypeRef type);
uint64_t round_up(uint64_t value, uint64_t multiple);

bool has_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
void add_attribute(unit *u, LLVMValueRef function, LLVMAttributeIndex index, const char *name, uint64_t value);
void remove_attribute(LLVMValueRef function_or_call, LLVMAttributeIndex index, const char *name);
uint32_t attribute_kind(const char *name);
#define ON_FUNCTION ((LLVMAttributeIndex)LLVMAttributeFunctionIndex)

/* An internal function for the target, with no body yet. */
LLVMValueRef new_function(unit *u, const char *name, LLVMTypeRef type);
LLVMValueRef to_be_inlined(unit *u, LLVMValueRef function);
void set_target_attributes(unit *u, LLVMValueRef function);
/* At the end of the function that the builder is in. */
LLVMBasicBlockRef new_block(unit *u);
void position_at_start(unit *u, LLVMValueRef function);
void position_after(unit *u, LLVMValueRef instruction);
/* Clears the flags that would make a result poison. */
void drop_promises(LLVMValueRef copy, bool keep_signed_range);
void replace_instruction(LLVMValueRef old, LLVMValueRef replacement);

/* For a vector type, the number in every element. */
LLVMValueRef integer(LLVMTypeRef type, int64_t number);
/* An alloca in the entry block of the function that the builder is in. */
LLVMValueRef new_variable(unit *u, LLVMTypeRef type);
LLVMValueRef new_assigned_variable(unit *u, LLVMValueRef initial);
LLVMValueRef load_variable(unit *u, LLVMValueRef variable);
LLVMValueRef build_call(unit *u, LLVMValueRef function, LLVMValueRef *arguments, uint32_t count);
/* `overloads` ends with NULL. */
LLVMValueRef build_intrinsic(unit *u, const char *name, LLVMTypeRef *overloads, LLVMValueRef *arguments,
                             uint32_t count);
/* One whose operands and result all have the same type. */
LLVMValueRef build_binary_intrinsic(unit *u, const char *name, LLVMValueRef a, LLVMValueRef b);
void build_prefetch(unit *u, LLVMValueRef address);
LLVMValueRef build_byte_offset(unit *u, LLVMValueRef pointer, LLVMValueRef offset);
LLVMValueRef build_load(unit *u, LLVMTypeRef type, LLVMValueRef address, uint32_t alignment);
LLVMValueRef build_store(unit *u, LLVMValueRef value, LLVMValueRef address, uint32_t alignment);
/* A NULL mask moves every element. A load gives 0 for the others. */
LLVMValueRef build_masked_load(unit *u, LLVMTypeRef type, LLVMValueRef address, LLVMValueRef mask);
void build_masked_store(unit *u, LLVMValueRef value, LLVMValueRef address, LLVMValueRef mask);
/* The same by writing the other elements back, for memory that no other thread uses. */
void build_blended_store(unit *u, LLVMValueRef value, LLVMValueRef address, LLVMValueRef mask);
void set_metadata(unit *u, LLVMValueRef instruction, const char *kind, LLVMMetadataRef *items, uint32_t count);
LLVMValueRef build_splat(unit *u, LLVMValueRef scalar, uint32_t lanes);
/* <0, step, 2 * step, ...> */
LLVMValueRef lane_steps(unit *u, LLVMTypeRef type, uint32_t lanes, int64_t first, int64_t step);
/* A negative pick leaves its lane undefined. `second` may be NULL. */
LLVMValueRef build_shuffle(unit *u, LLVMValueRef first, LLVMValueRef second, const int32_t *picks, uint32_t count);
/* Joins vectors of one type; the result may have undefined elements at its end. Overwrites `vectors`. */
LLVMValueRef build_concatenation(unit *u, LLVMValueRef *vectors, uint32_t count);

/* for (index = begin; index < end; index += step), where begin < end. */
typedef struct counted_loop {
    LLVMValueRef index, end, step;
} counted_loop;
counted_loop begin_loop(unit *u, LLVMValueRef begin, LLVMValueRef end, int64_t step);
void end_loop(unit *u, const counted_loop *loop);

void set_odds(unit *u, LLVMValueRef branch, uint32_t taken, uint32_t not_taken);

/* if (condition) { ... } else { ... }: begin_if, begin_else, end_if, and then merge for each result. */
typedef struct conditional {
    LLVMBasicBlockRef otherwise, after, then_end, else_end;
} conditional;
conditional begin_if(unit *u, LLVMValueRef condition, bool likely);
void begin_else(unit *u, conditional *branch);
void end_if(unit *u, conditional *branch);
LLVMValueRef merge(unit *u, const conditional *branch, LLVMValueRef from_then, LLVMValueRef from_else);

/* Keeps the first failure. */
[[gnu::format(printf, 2, 3)]] void fail(unit *u, const char *format, ...);
/* LLVM's passes, in the syntax of `opt -passes`. */
void run_passes(unit *u, const char *pipeline);

#endif
