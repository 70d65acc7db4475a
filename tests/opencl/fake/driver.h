/* driver.h: the fake driver's objects and state. fake_cl.h describes its behaviour. */
#ifndef KRT_FAKE_DRIVER_H
#define KRT_FAKE_DRIVER_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
/* Exporting the entry points lets the fake also stand in for the loader. */
#define CL_API_ENTRY __attribute__((visibility("default")))
#include <CL/cl_icd.h>
#include <stdatomic.h>

enum {
    FAKE_TEXT = 64,
    FAKE_MAX_DEVICES = 4,
    FAKE_MAX_GROUP = 1024,
    FAKE_MAX_GROUP_DEPTH = 64,
    FAKE_GROUP_REGISTERS = 65536,
    FAKE_LOCAL_BYTES = 48 * 1024,
    FAKE_ALIGNMENT = 512,
};

/* clang-format off */
#define FAKE_TEXT_SETTINGS(X) X(name) X(platform) X(suffix) X(vendor) X(driver_version) X(fail) X(abort) X(exit) X(hang)
#define FAKE_NUMBER_SETTINGS(X) \
    X(devices) X(type) X(integrated) X(shadow) X(available) X(compiler) X(fp64) X(units) X(pci_bus) \
    X(kernel_group) X(registers) X(build_ms) X(memory) X(max_alloc) X(max_contexts) X(max_programs) \
    X(fail_at) X(lasting) X(kernel_fault) X(refuse_binaries) X(meddle) X(inert)
#define FAKE_COUNTERS(X) \
    X(calls) X(faults) X(builds) X(binary_loads) X(launches) X(waits) X(group_items) X(bytes_written) X(bytes_read) \
    X(contexts_created) X(contexts) X(queues) X(buffers) X(bytes) X(pinned_buffers) X(pinned_bytes) X(programs) \
    X(kernels) X(events)
/* clang-format on */

#define FAKE_TEXT_FIELD(name) char name[FAKE_TEXT];
#define FAKE_NUMBER_FIELD(name) atomic_long name;
typedef struct fake_state {
    FAKE_TEXT_SETTINGS(FAKE_TEXT_FIELD)
    FAKE_NUMBER_SETTINGS(FAKE_NUMBER_FIELD)
    FAKE_COUNTERS(FAKE_NUMBER_FIELD)
} fake_state;

extern fake_state fake;
extern const cl_icd_dispatch fake_dispatch;

/* Every object starts with this, since the loader finds the dispatch table at offset 0. */
typedef struct fake_object {
    const cl_icd_dispatch *dispatch;
    atomic_int references;
    atomic_long *alive;
} fake_object;

struct _cl_mem {
    fake_object object;
    cl_mem parent;
    size_t origin, size;
    char *data;           /* NULL until first use, and in a sub-buffer. */
    atomic_long *counter; /* That `data` counts toward, or NULL if it is the caller's. */
    void *host;           /* Where a map copies `data` to, for a driver that only pretends to share memory. */
};

typedef struct fake_argument {
    cl_kernel_arg_address_qualifier space;
    size_t size; /* 0 until set. */
    cl_mem buffer;
    void *value;
} fake_argument;

struct _cl_kernel {
    fake_object object;
    cl_program program;
    cl_kernel real;
    char *name;
    size_t registers;
    cl_uint argument_count;
    fake_argument *arguments;
};

/* Counts the call and applies the configured faults. */
cl_int fake_enter(const char *function);
#define FAKE_ENTER()                                                                                                   \
    do {                                                                                                               \
        const cl_int injected = fake_enter(__func__);                                                                  \
        if (injected)                                                                                                  \
            return injected;                                                                                           \
    } while (0)

/* Stores `status` where the caller asked for it, and says whether it is a failure. */
bool fake_failed(cl_int status, cl_int *error);
void *fake_alloc(size_t size);
void *fake_copy(const void *data, size_t size);
void *fake_create(size_t size, atomic_long *alive);
void fake_retain(void *object);
/* True when the last reference went; the caller then frees the object. */
bool fake_release(void *object);

typedef struct fake_query {
    size_t capacity;
    void *value;
    size_t *size;
} fake_query;
cl_int fake_answer(fake_query query, const void *data, size_t size);
cl_int fake_answer_text(fake_query query, const char *text);
#define FAKE_ANSWER(query, type, ...) fake_answer(query, &(type){__VA_ARGS__}, sizeof(type))

/* Commits the buffer's memory if this is its first use. */
cl_int fake_commit(cl_mem buffer);
char *fake_address(cl_mem buffer);

/* pocl, which compiles and runs the kernels. */
typedef struct fake_engine {
    const cl_icd_dispatch *cl;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} fake_engine;
extern fake_engine engine;
void fake_start_engine(void);

typedef struct fake_launch {
    cl_kernel kernel;
    fake_argument *arguments;
    cl_uint dimensions;
    size_t offset[3], global[3], local[3];
} fake_launch;
cl_int fake_execute(const fake_launch *launch);

#endif
