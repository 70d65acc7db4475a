#ifndef KRT_BUILTINS_PRINTF_LOWER_H
#define KRT_BUILTINS_PRINTF_LOWER_H

#include <llvm-c/Core.h>
#include <stddef.h>

/* Fails, with the reason in `message`, on an argument that printf cannot print. */
bool lower_printf(LLVMModuleRef module, char *message, size_t message_bytes);

#endif
