/* cpu.h: what the parts of the cpu backend share. There is one device, so its state is global. */
#ifndef KRT_CPU_H
#define KRT_CPU_H

#include "contest.h"
#include "kernel_abi.h"
#include "pool.h"
#include "protocol.h"

#include <krt/backend.h>

#define CPU_MAX_GROUP_ITEMS 4096u
#define CPU_GROUP_MULTIPLE 16u
#define CPU_MAX_VARIANTS 16u

/* machine.c: the processors that this process may use. */
typedef struct cpu_machine {
    cpu_set_t cpus[8]; /* Room for the 8,192 that Linux can have. */
    unsigned usable;   /* Less the share of other ranks on this node. */
    const char *limit; /* What keeps it from using them all, or NULL. */
    uint64_t cache_bytes;
    char name[128];
    char vendor[64];
} cpu_machine;

krt_status cpu_find_machine(cpu_machine *machine);

/* target.c: the code to generate. */
typedef struct cpu_target {
    const char *cpu;     /* The instruction set, as LLVM names it. */
    bool native;         /* Also use whatever else this very processor has. */
    const char *vectors; /* For people. */
    uint32_t lanes;
    krt_key key; /* Differs between processors that would get different code. */
} cpu_target;

krt_status cpu_find_target(cpu_target *target);

/* The instruction sets of this architecture, each a superset of the one before. Returns false past the last. */
bool cpu_portable_target(size_t level, cpu_target *target);

/* plugin.c. Constant once the device is listed. */
typedef struct cpu_device {
    const krt_host *host;
    cpu_machine machine;
    cpu_target target;
    unsigned threads;
} cpu_device;

extern cpu_device cpu;

krt_status cpu_out_of_memory(const char *what_for);

/* compilers.c: the compiler processes. */
krt_status cpu_compilers_find(void); /* KRT_ERROR_DEVICE_UNAVAILABLE if a part is missing. */
krt_status cpu_compilers_open(void);
krt_status cpu_require_compiler(void);
krt_key cpu_compiler_key(void);

/* On success the caller frees reply->storage. `subject` names what is being compiled, for errors. */
krt_status cpu_compile(const message *request, const char *subject, message *reply);

/* Lets one thread at a time compile for whatever holds `turn`, which starts at 0. A fork frees every turn. */
void cpu_take_turn(unsigned *turn);
void cpu_end_turn(unsigned *turn);

/* programs.c */
typedef struct cpu_program {
    void *storage;
    const char *image;
    size_t image_bytes;
    bool cacheable;
    bool flushes_denormals;
    krt_key key;
    const krt_source *source;
    const krt_source *embedded; /* If set, its binaries hold all the code, and the image has no bitcode. */
    const char *kernel_names[];
} cpu_program;

static inline const image_header *header_of(const char *image)
{
    return (const image_header *)image;
}

static inline const image_kernel *kernels_of(const char *image)
{
    return (const image_kernel *)(header_of(image) + 1);
}

typedef struct cpu_form {
    krt_cpu_entry *entry;
    krt_cpu_layout layout;
} cpu_form;

typedef struct cpu_variant {
    krt_cpu_variant assumes;
    cpu_form forms[2]; /* The second has no entry if there is no rival. */
    contest contest;
    pool_cost cost;
    void *library;
} cpu_variant;

typedef struct cpu_kernel {
    const cpu_program *program;
    const char *name;
    bool uses_group;
    uint32_t counts; /* A bit for each parameter that a variant may have a value for. */
    unsigned turn;
    unsigned check_turn;
    struct checked_kernel *checked; /* Its twin with checks, once a run has needed that. */
    _Atomic unsigned variant_count; /* Variants are only ever added, so a launch reads them without a lock. */
    cpu_variant *variants[CPU_MAX_VARIANTS];
    krt_param params[];
} cpu_kernel;

krt_status cpu_build(void *device, const krt_source *source, krt_built *built);
void cpu_release_program(void *device, void *program);
krt_status cpu_create_kernel(void *device, void *program, const char *name, void **kernel, krt_signature *signature);
void cpu_release_kernel(void *device, void *kernel);

/* variants.c: finds code that is valid for a launch described by `wanted`, and compiles it on first use. */
krt_status cpu_find_variant(cpu_kernel *kernel, krt_cpu_variant wanted, cpu_variant **variant, uint64_t *build_ns);
void cpu_release_variant(cpu_variant *variant);

/* From the cache or the compiler: its remark, a NUL, and the shared object. The caller frees `entry` either way. */
krt_status cpu_find_code(const cpu_program *program, const char *name, const cpu_target *target,
                         const krt_cpu_variant *assumes, krt_text *entry);

/* precompiled.c: code that travels inside an application. */
krt_status cpu_precompile(void *device, const krt_source *source, krt_binary_sink *sink);
const krt_binary *cpu_embedded_image(const krt_source *source); /* NULL if there is none that this KRT can use. */

/* The fastest embedded code that is valid for `wanted`, in the form of cpu_find_code. Its data is NULL if none is. */
message_field cpu_embedded_code(const krt_source *source, const char *name, const krt_cpu_variant *wanted);

/* workspace.c: the stack and scratch memory of a thread that launches kernels. They last until it ends. */
typedef struct cpu_workspace {
    char *stack_top;
    char *scratch;
    size_t scratch_bytes;
} cpu_workspace;

krt_status cpu_workspaces_open(void);
krt_status cpu_find_workspace(size_t scratch_bytes, const cpu_workspace **workspace);
void cpu_call_on_stack(const krt_cpu_launch *launch, const krt_cpu_argument *arguments, void *scratch,
                       const krt_cpu_box *box, krt_cpu_entry *entry, char *stack_top);

/* launch.c */
void cpu_describe_range(const cpu_kernel *kernel, const krt_range *range, krt_cpu_launch *launch);
krt_status cpu_launch(void *device, void *kernel, const krt_launch *launch, krt_completion *done);
krt_status cpu_prepare(void *device, void *kernel, const krt_launch *launch);

/* buffers.c */
typedef struct cpu_buffer {
    char *data;
    void *mapping; /* NULL if `data` is from the heap. */
    size_t mapping_bytes;
} cpu_buffer;

krt_status cpu_create_buffer(void *device, size_t bytes, const void *initial, void **buffer);
void cpu_release_buffer(void *device, void *buffer);
krt_status cpu_read(void *device, void *buffer, size_t offset, size_t bytes, void *to, krt_completion *done);
krt_status cpu_write(void *device, void *buffer, size_t offset, size_t bytes, const void *from, krt_completion *done);
krt_status cpu_copy(void *device, void *to, size_t to_offset, size_t bytes, void *from, size_t from_offset,
                    krt_completion *done);

static inline uint64_t cpu_round_up(uint64_t value, uint64_t power_of_two)
{
    return (value + power_of_two - 1) & ~(power_of_two - 1);
}

#endif
