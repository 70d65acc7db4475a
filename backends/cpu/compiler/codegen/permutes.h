/* permutes.h: picking elements out of a few vectors, by an index for each lane. */
#ifndef KRT_CODEGEN_PERMUTES_H
#define KRT_CODEGEN_PERMUTES_H

#include "widener.h"

#define WORD_BYTES 4u

/* The bytes that one step of an address's index covers. */
uint64_t scale_of(const unit *u, LLVMValueRef address);
/* A vector such as a uchar4. */
bool fills_word(const unit *u, LLVMTypeRef type);
LLVMTypeRef words_type(const widener *w);
LLVMValueRef byte_offsets(const widener *w, LLVMValueRef address, LLVMValueRef index, uint32_t row, uint32_t part);
/* Picks words out of the vectors laid end to end, by the low bits of each index. */
LLVMValueRef pick_words(const widener *w, const LLVMValueRef *vectors, uint32_t count, LLVMValueRef indices);
/* The same by byte offsets, as the result of `load`. */
void pick_elements(const widener *w, LLVMValueRef load, uint32_t row, uint32_t part, const LLVMValueRef *vectors,
                   uint32_t count, LLVMValueRef byte_offsets);
/* Takes the result of `load` out of the words that its byte offsets fall in. */
void take_elements(const widener *w, LLVMValueRef load, uint32_t row, uint32_t part, LLVMValueRef words,
                   LLVMValueRef byte_offsets);
/* Picks a byte for each lane, from at most 256. */
LLVMValueRef pick_bytes(const widener *w, const LLVMValueRef *vectors, uint32_t count, LLVMValueRef indices);

/* widen_tables.c */
bool is_word_table(unit *u, const shapes *s, LLVMValueRef load);
void look_up_table(const widener *w, LLVMValueRef load, uint32_t row);

#endif
