/* instrument.h: puts checks into a kernel, before any optimization can remove its faults. */
#ifndef KRT_CHECK_INSTRUMENT_H
#define KRT_CHECK_INSTRUMENT_H

#include "compiler/codegen/codegen.h"

/* Whether the module was built with CHECK_OPTION. */
bool wants_checks(LLVMModuleRef module);

/* Leaves a module for codegen_kernel, at one lane, that exports the symbols of check/abi.h. */
bool instrument_kernel(LLVMValueRef function, char message[CODEGEN_MESSAGE_BYTES]);

#endif
