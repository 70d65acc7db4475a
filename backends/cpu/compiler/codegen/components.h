/* components.h: a value of any type, seen as a flat list of scalars. A float4 has four; structs and arrays nest. */
#ifndef KRT_CODEGEN_COMPONENTS_H
#define KRT_CODEGEN_COMPONENTS_H

#include "ir.h"

uint32_t component_count(LLVMTypeRef type);
LLVMTypeRef component_type(LLVMTypeRef type, uint32_t component);
/* Where the member that an extractvalue or insertvalue names begins. */
uint32_t first_component_of_member(LLVMValueRef instruction);
LLVMValueRef extract_component(unit *u, LLVMValueRef whole, uint32_t component);
LLVMValueRef assemble_components(unit *u, LLVMTypeRef type, const LLVMValueRef *components);

#endif
