/* checker.h: what the passes of this folder share. instrument.c holds their order. */
#ifndef KRT_CHECK_CHECKER_H
#define KRT_CHECK_CHECKER_H

#include "check/abi.h"
#include "compiler/codegen/passes.h"
#include "support/text.h"

typedef struct checker {
    unit *u;
    LLVMValueRef kernel;
    kernel_facts facts;
    check_table table;
    krt_text variables; /* Of check_variable. Until the table is written, names are offsets into `strings`. */
    krt_text sites;
    krt_text strings;
    pointer_map file_names;
    pointer_list constants; /* For each variable, its address or a null pointer. */
} checker;

/* What an instruction does through one of its operands. */
typedef struct operand_use {
    check_kind kind;
    LLVMValueRef bytes;
    uint32_t alignment;
    bool uses_old_value;
    bool copies_struct;
} operand_use;

/* Both work on constant expressions too. */
bool is_address_step(LLVMValueRef value);
LLVMValueRef find_base_pointer(LLVMValueRef pointer);

uint32_t add_string(checker *c, const char *text, size_t length);
uint32_t object_count(const checker *c);
check_space space_of_pointer(LLVMValueRef pointer);
/* False if it does not touch memory through that operand. */
bool describe_use(unit *u, LLVMValueRef instruction, uint32_t operand, operand_use *use);

/* vector_parts.c */
void zero_vector_padding(unit *u, LLVMValueRef function);
void narrow_vector_loads(unit *u, LLVMValueRef function);

/* variables.c */
void number_objects(checker *c);

/* accesses.c */
void guard_function(checker *c, LLVMValueRef function);

#endif
