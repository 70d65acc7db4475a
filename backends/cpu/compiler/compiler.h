/* compiler.h: the steps of the compiler process around its code generator. */
#ifndef KRT_CPU_COMPILER_H
#define KRT_CPU_COMPILER_H

#include "kernel_abi.h"
#include "protocol.h"

#include <llvm-c/Core.h>

static inline message_field text_field(const krt_text *text)
{
    return (message_field){text->data, text->length};
}

/* The steps return REPLY_DONE or a failure, and add what they have to say to `log`. */

/* Runs a program with a file as its standard input and another as its output. Its failure is REPLY_BAD_SOURCE. */
message_kind run_tool(const char *const *arguments, message_field input, krt_text *output, krt_text *log);

message_kind run_clang(message_field source, message_field options, bool is_quiet, krt_text *bitcode, krt_text *log);

/* Source to a program image. */
message_kind compile_program(message_field source, message_field options, krt_text *image, krt_text *log);

/* Bitcode to an object file. A NULL triple is this machine's. */
message_kind compile_kernel(message_field bitcode, const char *name, const krt_cpu_variant *variant, const char *triple,
                            const char *cpu, krt_text *object, krt_text *log);

message_kind link_kernel(message_field object, krt_text *library, krt_text *log);

/* The module lives in a context of its own, which disposes of it. */
LLVMModuleRef read_module(message_field bitcode);

/* Describes the kernels of a module that has its built-ins, and appends its bitcode. */
void write_image(LLVMModuleRef module, const krt_text *log, krt_text *image);

/* Sets the type, lanes and size of an OpenCL C type that is spelled as clang's metadata resolves it, if it is built in.
 */
bool describe_named_type(const char *name, image_parameter *parameter);

/* The same for a struct, union, array, enum or bool, from how it is stored. */
void describe_stored_type(LLVMModuleRef module, LLVMTypeRef type, image_parameter *parameter);

/* Describes the image's parameters that are still of unknown type, by having clang declare a variable of each. */
message_kind probe_types(message_field source, message_field options, krt_text *image);

/* Runs `work` on a thread with the stack that LLVM needs for large kernels, and exits with its result. */
void start_on_large_stack(int (*work)(void));

/* Answers requests on standard input until the other end hangs up. */
[[noreturn]] void serve(void);

#endif
