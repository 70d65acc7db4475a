/* link.h: gives an OpenCL module the built-in functions that it calls. */
#ifndef KRT_BUILTINS_LINK_H
#define KRT_BUILTINS_LINK_H

#include <llvm-c/Core.h>
#include <stddef.h>

/* Whether a later stage defines this function. */
typedef bool builtins_provided(const char *symbol);

/*
 * Links the built-ins and lowers printf. Fails, with the reason in `message`, if the program uses a function or
 * variable that nothing defines. The library is part of the executable, so there is no file to find.
 *
 * Needs:  clang's nvptx64 output.
 * Leaves: every function but the kernels with internal linkage. What is still only declared is an LLVM intrinsic, is
 *         `provided`, starts with "__krt_", or is in libm.
 */
bool builtins_link(LLVMModuleRef module, builtins_provided *provided, char *message, size_t message_bytes);

#endif
