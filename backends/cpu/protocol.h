/*
 * protocol.h: what the cpu backend and its compiler process say to each other over a socket.
 *
 * Each request gets one reply. A message is a kind and a few byte strings. Both ends come from one build, so
 * structs travel as they are.
 */
#ifndef KRT_CPU_PROTOCOL_H
#define KRT_CPU_PROTOCOL_H

#include "support/child.h"

#include <krt/krt.h>

#define COMPILER_PROGRAM "krt-cpu-compiler"
#define COMPILER_SERVE_OPTION "--serve"
#define COMPILER_TIME_LIMIT_MS 300000u /* For one request. */
#define COMPILER_IDLE_MS 30000u        /* A compiler exits after this long without a request. */
#define COMPILER_MEMORY_GIB 4

typedef enum message_kind {
    REQUEST_PROGRAM,  /* Source to linked bitcode. */
    REQUEST_KERNEL,   /* Bitcode to a shared object. */
    REPLY_DONE,       /* REPLY_TEXT has warnings or remarks. */
    REPLY_BAD_OPTION, /* The rest are failures, which REPLY_TEXT explains. */
    REPLY_BAD_SOURCE,
    REPLY_NO_MEMORY,
    REPLY_TOOL_FAILED, /* Not the source's fault: clang or the linker is missing or crashed. */
} message_kind;

enum {
    PROGRAM_SOURCE,
    PROGRAM_OPTIONS, /* Words, each ended by a NUL. */
};
enum {
    KERNEL_BITCODE,
    KERNEL_NAME,
    KERNEL_VARIANT, /* A krt_cpu_variant. */
    KERNEL_CPU,     /* LLVM's name for an instruction set, perhaps after NATIVE_WITHIN. */
};
/*
 * This machine's own processor, unless it has wider vectors than the named set. An application that runs under an
 * emulator such as Valgrind sees fewer instructions than its compiler does.
 */
#define NATIVE_WITHIN "native:"
enum {
    REPLY_TEXT,
    REPLY_RESULT, /* A program image or a shared object. */
};
#define MESSAGE_FIELDS 4

typedef struct message_field {
    const char *data; /* In a received message: aligned to 8, and followed by a NUL. */
    size_t size;
} message_field;

typedef struct message {
    message_kind kind;
    message_field fields[MESSAGE_FIELDS];
    void *storage; /* Behind the fields of a received message; the receiver frees it. */
} message;

/* Both return 0 or an errno value, as krt_child_send does. */
int message_send(const krt_child *peer, uint64_t deadline, const message *sent);
int message_receive(const krt_child *peer, uint64_t deadline, message *received);

/*
 * A program image is one block, which is also what the disk cache keeps: an image_header, the image_kernels, all
 * their image_parameters in order, then strings and bitcode. Those two are given as offsets into the block.
 */
#define IMAGE_VERSION 1u /* Images are embedded in applications, so raise it with any change to what follows. */

typedef struct image_header {
    uint64_t kernel_count;
    uint64_t parameter_count;
    uint64_t log;
    uint64_t bitcode; /* Runs to the end of the block. */
} image_header;

typedef struct image_kernel {
    uint64_t name;
    uint64_t refusal; /* Why it cannot run; an empty string if it can. */
    uint64_t parameter_count;
    uint64_t uses_group;
    uint32_t dimensions; /* The range that it seems to be written for: 1, 2 or 3. */
    uint32_t counts;     /* From codegen_find_counts. Of no use without the bitcode. */
    uint64_t required_local[3];
    uint64_t local_bytes;
    uint64_t private_bytes;
} image_kernel;

/* As in krt_param. */
typedef struct image_parameter {
    uint64_t name;
    uint64_t type_name;
    uint64_t resolved_name; /* The type's name without typedefs. */
    uint64_t bytes;
    uint32_t space;
    uint32_t type;
    uint32_t lanes;
    uint32_t is_const;
} image_parameter;

#endif
