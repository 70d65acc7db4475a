/*
 * krt.h: run OpenCL C kernels on the best device there is. This header is the reference manual.
 *
 *     krt_kernel *add;
 *     krt_status status = krt_kernel_create(NULL, source, "add", &add);
 *     if (status == KRT_OK)
 *         status = krt_run(add, krt_range1(n), krt_array(a, n), krt_array(b, n), krt_out(sum, n));
 *     if (status != KRT_OK)
 *         fprintf(stderr, "%s\n", krt_last_error());
 *     krt_kernel_release(add);
 *
 * What holds for every call:
 * - There is nothing to initialize. A NULL device means the one that krt_best(NULL, ...) gives.
 * - It is thread-safe, on one kernel or buffer too, and has finished its work when it returns unless it says not.
 * - A failed create leaves NULL in its result, and every release takes NULL.
 * - Sizes and offsets are in bytes. A `count` is in elements.
 * - Names that end in an underscore belong to the macros, and are not for direct use.
 */
#ifndef KRT_KRT_H
#define KRT_KRT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KRT_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef struct krt_device krt_device; /* Lives as long as the process, and is never released. */
typedef struct krt_program krt_program;
typedef struct krt_kernel krt_kernel;
typedef struct krt_buffer krt_buffer;
typedef struct krt_job krt_job;

/* ---- Errors ---- */

typedef enum krt_status {
    KRT_OK = 0,
    KRT_ERROR_INVALID_ARGUMENT,     /* The call is wrong on any device. */
    KRT_ERROR_OUT_OF_RANGE,         /* An offset or size passes the end of a buffer. */
    KRT_ERROR_INVALID_SETTING,      /* An environment variable or krt_settings field cannot be understood. */
    KRT_ERROR_NOT_FOUND,            /* No such file or kernel. */
    KRT_ERROR_NO_DEVICE,            /* Every candidate was rejected. The message lists them. */
    KRT_ERROR_DEVICE_UNAVAILABLE,   /* The device will not open or cannot work here. Nothing was started. */
    KRT_ERROR_UNSUPPORTED,          /* KRT or the device lacks a feature, such as images or fp64. */
    KRT_ERROR_LIMIT,                /* The request exceeds a limit. The message gives both. */
    KRT_ERROR_OUT_OF_MEMORY,        /* The host ran out of memory, threads, processes or descriptors. */
    KRT_ERROR_OUT_OF_DEVICE_MEMORY, /* Nothing was started. */
    KRT_ERROR_COMPILE,              /* The source is wrong. The message holds the compiler's log. */
    KRT_ERROR_COMPILER_FAILED,      /* The compiler crashed, was killed or ran out of time. */
    KRT_ERROR_DEVICE_FAILED,        /* A run, copy or driver call failed. Outputs may be half written. */
    KRT_ERROR_CHECK,                /* KRT_CHECK found a fault in the kernel. */
    KRT_ERROR_CANCELLED,            /* krt_cancel stopped the passes. Those that ran are complete. */
} krt_status;

/* This thread's last failure: what failed, why, and the fix. "" if none. Valid until this thread's next KRT call. */
KRT_API const char *krt_last_error(void);

/* The constant's name, such as "KRT_ERROR_COMPILE". */
KRT_API const char *krt_status_name(krt_status status);

/* The library's version, such as "0.1.0". */
KRT_API const char *krt_version(void);

/* ---- Settings and logs ---- */

/* What the environment sets, for code that embeds KRT. Zero or NULL keeps the default. The environment wins. */
typedef struct krt_settings {
    const char *backends;       /* KRT_BACKEND: a name, or a list in order of preference, such as "opencl,cpu". */
    const char *device;         /* KRT_DEVICE: an index into krt_devices, or a part of a device's name. */
    const char *opencl_library; /* KRT_OPENCL_LIBRARY: the ICD loader to open. */
    const char *plugin_path;    /* KRT_PLUGIN_PATH: more folders of backends, separated by colons. */
    const char *cache_dir;      /* KRT_CACHE_DIR: by default krt/ in $XDG_CACHE_HOME or ~/.cache. */
    const char *trace;          /* KRT_TRACE: a file for a Chrome trace. "%p" in it becomes the process id. */
    const char *limits;         /* KRT_LIMITS: a file from `krt info --json`, whose limits hold on every device. */
    bool check;                 /* KRT_CHECK: run every kernel in a checked build. */
    unsigned threads;           /* KRT_THREADS: by default as many as the process may use. */
    bool probe_again;           /* Try the drivers in a child process even if they passed before. */
} krt_settings;

/* Copies the settings. Fails with KRT_ERROR_INVALID_SETTING once any call has looked for devices. */
KRT_API krt_status krt_configure(const krt_settings *settings);

typedef enum krt_log_level {
    KRT_LOG_OFF,
    KRT_LOG_ERROR, /* What no call can return. */
    KRT_LOG_WARN,  /* The default: each cause of a fallback, once per process. */
    KRT_LOG_INFO,  /* The chosen device, builds and the cache. */
    KRT_LOG_DEBUG,
} krt_log_level;

/* Gets one message, with no final newline. Called from any thread, but by one at a time. It must not call KRT. */
typedef void krt_log_callback(krt_log_level level, const char *message, void *user);

/* Sends messages to `callback`, or with NULL to stderr again. The old callback is not running once this returns. */
KRT_API void krt_set_log_callback(krt_log_callback *callback, void *user);

/* Logs messages up to `level`, unless KRT_LOG (off, error, warn, info or debug) says otherwise. */
KRT_API void krt_set_log_level(krt_log_level level);

/* ---- Devices ---- */

typedef enum krt_device_kind {
    KRT_KIND_DISCRETE_GPU = 1,
    KRT_KIND_INTEGRATED_GPU = 2,
    KRT_KIND_GPU = KRT_KIND_DISCRETE_GPU | KRT_KIND_INTEGRATED_GPU, /* Only in a krt_need. */
    KRT_KIND_ACCELERATOR = 4,
    KRT_KIND_CPU = 8,
} krt_device_kind;

/* krt_best prefers the higher rank. A backend may use the numbers in between. */
enum {
    KRT_RANK_POCL = 100,
    KRT_RANK_VENDOR_CPU = 200,
    KRT_RANK_NATIVE_CPU = 300,
    KRT_RANK_ACCELERATOR = 400,
    KRT_RANK_INTEGRATED_GPU = 500,
    KRT_RANK_DISCRETE_GPU = 600,
};

/* No string is NULL. */
typedef struct krt_info {
    const char *name;
    const char *backend;
    const char *vendor;
    const char *version;        /* Such as "OpenCL 3.0 CUDA". */
    const char *driver_version; /* Of the driver or compiler. */
    const char *extensions;     /* Separated by spaces. */
    const char *detail;         /* A few words to show after the name, such as "2 threads, AVX-512". */
    krt_device_kind kind;
    int rank;
    unsigned compute_units;
    unsigned clock_mhz; /* 0 if unknown. */
    bool fp64;
    bool host_memory; /* It works in the host's own memory, so host arrays need no copy. */
    uint64_t global_memory_bytes;
    uint64_t max_alloc_bytes; /* Of one buffer or array. */
    uint64_t local_memory_bytes;
    uint64_t max_constant_bytes; /* Of one `constant` argument. */
    unsigned max_constant_args;
    size_t max_parameter_bytes; /* Of all of a kernel's parameters together. */
    size_t max_group_items;     /* Work-items in one work-group. */
    size_t max_local[3];        /* The local size, by axis. */
} krt_info;

/* Valid before anything has run, and for ever. NULL only if `device` is NULL and krt_best fails. */
KRT_API const krt_info *krt_device_info(krt_device *device);

/* "discrete GPU", "integrated GPU", "GPU", "accelerator" or "CPU". */
KRT_API const char *krt_kind_name(krt_device_kind kind);

/*
 * Asks for a raw clGetDeviceInfo key, with that function's arguments: `value` and `size_needed` may each be NULL.
 * A device with no OpenCL driver answers the keys that krt_info covers, and KRT_ERROR_UNSUPPORTED to the rest.
 */
KRT_API krt_status krt_device_query(krt_device *device, uint32_t key, size_t size, void *value, size_t *size_needed);

/*
 * Every device of the backends that KRT_BACKEND allows, best first, whether or not it will open. KRT owns the list.
 * KRT_DEVICE does not shorten it: a position in this list is the index that KRT_DEVICE takes.
 */
KRT_API krt_status krt_devices(krt_device *const **devices, size_t *count);

/* What a device must have. Zero or NULL asks for nothing. */
typedef struct krt_need {
    unsigned kind; /* One or more of KRT_KIND_*, joined with |. */
    bool fp64;
    uint64_t alloc_bytes;   /* The largest single buffer or array. */
    const char *extensions; /* Separated by spaces or commas. */
    const char *backend;    /* One backend's name. */
    /* Sees each device that meets the rest. A negative score vetoes it; the highest wins; a tie keeps KRT's order. */
    int (*score)(const krt_info *info, void *user);
    void *user;
} krt_need;

/* The best device that meets `need`, which may be NULL, and that opens. */
KRT_API krt_status krt_best(const krt_need *need, krt_device **device);

typedef enum krt_verdict {
    KRT_CHOSEN,
    KRT_USABLE,
    KRT_REJECTED,
} krt_verdict;

/* A device, or something that never became one: a plugin, a library, a driver, or a GPU that no driver claims. */
typedef struct krt_candidate {
    krt_verdict verdict;
    krt_device *device;  /* NULL if it never became a device. */
    const char *backend; /* For a plugin that did not load, its file's name. */
    const char *reason;  /* May have several lines. No string is NULL. */
    const char *fix;     /* "" if there is nothing to fix. */
} krt_candidate;

/* What krt_best makes of each candidate: chosen, then usable, then rejected. One free() releases the list. */
KRT_API krt_status krt_candidates(const krt_need *need, krt_candidate **candidates, size_t *count);

/* The same as text, which the caller frees. Both succeed even when every candidate is rejected. */
KRT_API krt_status krt_explain(const krt_need *need, char **text);

/* "chosen", "usable" or "rejected". */
KRT_API const char *krt_verdict_name(krt_verdict verdict);

/* ---- Programs and kernels ---- */

/*
 * Builds OpenCL C source, or finds it in the cache. `options` may be NULL. It takes -D, -U, -I, -w, -Werror and the
 * standard -cl- options, with quotes around what holds spaces. An include is looked for beside the including file
 * (for `source` itself, in the current folder), and then in each -I folder.
 *
 * With a NULL device, its kernels move to the next candidate when the best one will not open, lacks fp64 that the
 * source needs, or cannot hold a run's host arrays. With a device, they stay there or fail.
 */
KRT_API krt_status krt_program_create(krt_device *device, const char *source, const char *options,
                                      krt_program **program);

/* The same from a file. */
KRT_API krt_status krt_program_load(krt_device *device, const char *path, const char *options, krt_program **program);

/*
 * Starts building on another thread and returns. A later create of the same source finds the result or waits for it,
 * and reports any error. Programs that are handed over together build side by side.
 */
KRT_API krt_status krt_build_ahead(krt_device *device, const char *source, const char *options);

/* Code built ahead of time. A backend uses those whose tag it knows. */
typedef struct krt_binary {
    const char *tag;
    const void *data;
    size_t bytes;
} krt_binary;

/* A program that needs no files and, where a binary fits, no compiler. `krt compile` writes one as C. */
typedef struct krt_embedded {
    const char *name;
    const char *text;    /* With its macros and includes in place. */
    const char *options; /* Those that remain. */
    const krt_binary *binaries;
    size_t binary_count;
    const char *const *files; /* What it was made from, for a build system. May be left out. */
    size_t file_count;
} krt_embedded;

/* Has each backend that can compile the file ahead of time. One free() releases the result. */
KRT_API krt_status krt_embed(const char *path, const char *options, krt_embedded **embedded);

/* Like krt_program_create. A device that can use none of the binaries builds the text. Copies what it needs. */
KRT_API krt_status krt_program_embedded(krt_device *device, const krt_embedded *embedded, krt_program **program);

/* The name of the program's kernel number `index`, or NULL past the last. It lives as long as the program. */
KRT_API const char *krt_program_kernel_name(krt_program *program, size_t index);

/* The kernel keeps its program alive. */
KRT_API krt_status krt_program_kernel(krt_program *program, const char *name, krt_kernel **kernel);

KRT_API void krt_program_release(krt_program *program);

/* The short way to one kernel. Creating the same one again is a table look-up. */
KRT_API krt_status krt_kernel_create(krt_device *device, const char *source, const char *name, krt_kernel **kernel);

/* One argument of a krt_function. */
typedef struct krt_value {
    void *data; /* An array, a buffer's or slice's memory, or krt_bytes. NULL for krt_val. */
    size_t bytes;
    int64_t as_long; /* krt_val and krt_pass fill in both numbers. */
    double as_double;
} krt_value;

/* A part of a range: the ids from `begin` up to `end` on each axis, with the range's offset added. */
typedef struct krt_work {
    size_t begin[3];
    size_t end[3];
    const krt_value *args;
    size_t arg_count;
    void *user;
} krt_work;

/* A kernel in C, which needs no compiler. The cpu backend's threads call it at once. It must not call KRT. */
typedef void krt_function(const krt_work *work);

/* Zero or NULL leaves a field out. Give a function, one of `source`, `path` and `embedded`, or both. */
typedef struct krt_kernel_spec {
    const char *name;
    const char *source;
    const char *path;
    const krt_embedded *embedded;
    const char *options;
    krt_device *const *devices; /* The only devices to use, in order of preference. */
    size_t device_count;
    const krt_need *need;   /* Vetoes devices, and orders them unless `devices` does. Asked only during the create. */
    krt_function *function; /* Runs when no device can run the source. A compile error is still an error. */
    void *user;
} krt_kernel_spec;

/* The long way to one kernel: with its own preferences, or a C function. It moves only among the devices allowed. */
KRT_API krt_status krt_kernel_create_with(const krt_kernel_spec *spec, krt_kernel **kernel);

KRT_API void krt_kernel_release(krt_kernel *kernel);

/* Where it runs now. A run that moved because of its size does not change this. */
KRT_API krt_device *krt_kernel_device(const krt_kernel *kernel);

typedef enum krt_type {
    KRT_TYPE_UNKNOWN, /* The driver would not say. */
    KRT_TYPE_CHAR,
    KRT_TYPE_UCHAR,
    KRT_TYPE_SHORT,
    KRT_TYPE_USHORT,
    KRT_TYPE_INT,
    KRT_TYPE_UINT,
    KRT_TYPE_LONG,
    KRT_TYPE_ULONG,
    KRT_TYPE_HALF,
    KRT_TYPE_FLOAT,
    KRT_TYPE_DOUBLE,
    KRT_TYPE_STRUCT, /* A struct, union or array: anything known only by its size. */
    KRT_TYPE_VOID,
    KRT_TYPE_IMAGE,
    KRT_TYPE_SAMPLER,
} krt_type;

typedef enum krt_space {
    KRT_SPACE_UNKNOWN, /* The driver would not say even whether it is a pointer. */
    KRT_SPACE_VALUE,
    KRT_SPACE_GLOBAL,
    KRT_SPACE_CONSTANT,
    KRT_SPACE_LOCAL,
} krt_space;

/* For a pointer, every field after `space` describes what it points to. */
typedef struct krt_param {
    const char *name; /* "" if unknown. */
    krt_space space;
    const char *type_name; /* As the source spells it, with no qualifier or star: "float4", "real". "" if unknown. */
    krt_type type;         /* With typedefs resolved. For a vector, the type of one lane. */
    unsigned lanes;        /* 1 unless it is a vector. */
    size_t bytes;          /* Its sizeof, or 0 if unknown. */
    bool is_const;
} krt_param;

typedef struct krt_signature {
    const krt_param *params;
    size_t param_count;
    size_t required_local[3]; /* From reqd_work_group_size, or zeros. */
    size_t max_group_items;   /* For this kernel, which can be fewer than the device allows. */
    size_t group_multiple;    /* Groups run fastest at a multiple of this many work-items. */
    uint64_t local_bytes;     /* Declared inside the kernel, apart from its arguments. */
} krt_signature;

/* Its parameters, and its limits on krt_kernel_device. Lives as long as the kernel. A C function lists none. */
KRT_API const krt_signature *krt_kernel_signature(const krt_kernel *kernel);

/* ---- Ranges ---- */

/* Any global size works, and one with a 0 in it runs nothing. A local size must divide it; 0 lets KRT choose. */
typedef struct krt_range {
    size_t global[3];
    size_t local[3];
    size_t offset[3];
    unsigned dimensions; /* 0 means up to the last axis whose global size is not 0. */
} krt_range;

static inline krt_range krt_range1(size_t x)
{
    const krt_range range = {{x, 1, 1}, {0, 0, 0}, {0, 0, 0}, 1};
    return range;
}

static inline krt_range krt_range2(size_t x, size_t y)
{
    const krt_range range = {{x, y, 1}, {0, 0, 0}, {0, 0, 0}, 2};
    return range;
}

static inline krt_range krt_range3(size_t x, size_t y, size_t z)
{
    const krt_range range = {{x, y, z}, {0, 0, 0}, {0, 0, 0}, 3};
    return range;
}

/* For an axis that the range does not have, pass 1 or 0. */
static inline krt_range krt_with_local(krt_range range, size_t x, size_t y, size_t z)
{
    range.local[0] = x;
    range.local[1] = y;
    range.local[2] = z;
    return range;
}

/* Gives `range` with a local size that the device accepts. Sizes that it already has are checked and kept. */
KRT_API krt_status krt_device_range(krt_device *device, krt_range range, krt_range *valid);

/* The same for one kernel, which may allow less than its device or require a size. Use it to size krt_local. */
KRT_API krt_status krt_kernel_range(const krt_kernel *kernel, krt_range range, krt_range *valid);

/* ---- Buffers: data that stays on the device ---- */

/*
 * Copies `initial`, or with NULL is zeroed. A size of 0 is allowed.
 * Calls that use one buffer take turns if either of them writes it, so none sees another's half-done work.
 */
KRT_API krt_status krt_buffer_create(krt_device *device, size_t bytes, const void *initial, krt_buffer **buffer);
KRT_API krt_status krt_buffer_read(krt_buffer *buffer, size_t offset, size_t bytes, void *to);
KRT_API krt_status krt_buffer_write(krt_buffer *buffer, size_t offset, size_t bytes, const void *from);

/* Writes a part of `to`, as krt_buffer_write does. The two may be on different devices, or be one and overlap. */
KRT_API krt_status krt_buffer_copy(krt_buffer *to, size_t to_offset, size_t bytes, krt_buffer *from,
                                   size_t from_offset);

/* Repeats a pattern of any size. `bytes` must be a multiple of that size. */
KRT_API krt_status krt_buffer_fill(krt_buffer *buffer, size_t offset, size_t bytes, const void *pattern,
                                   size_t pattern_bytes);

KRT_API size_t krt_buffer_size(const krt_buffer *buffer);

/* Where its data is now. */
KRT_API krt_device *krt_buffer_device(krt_buffer *buffer);

KRT_API void krt_buffer_release(krt_buffer *buffer);

/* ---- Arguments and runs ----
 *
 * krt_array(p, count)  Host memory, all of which belongs to the run until it returns. It is not copied back where the
 *                      parameter or `p` is const. `float *` serves `float4 *`, and `int *` serves `uint *`, but
 *                      `double *` for `float *` is refused. Structs are checked by size.
 * krt_out(p, count)    The same, with a promise that the kernel writes all of it, so it is not copied in.
 * krt_val(x)           A scalar, converted to the parameter's type. For an integer it must fit exactly.
 *
 * The same array or slice passed twice is one piece of memory. Two that partly overlap are refused if one is written.
 */

typedef enum krt_arg_kind {
    KRT_ARG_NONE,
    KRT_ARG_ARRAY,
    KRT_ARG_CONST_ARRAY,
    KRT_ARG_OUT,
    KRT_ARG_CONST_OUT, /* Always refused. */
    KRT_ARG_BUFFER,
    KRT_ARG_SLICE,
    KRT_ARG_VALUE,
    KRT_ARG_BYTES,
    KRT_ARG_LOCAL,
    KRT_ARG_PASS,
} krt_arg_kind;

/* Make one with the functions and macros below. */
typedef struct krt_arg {
    krt_arg_kind kind;
    krt_type type;
    union {
        const void *host;
        krt_buffer *buffer;
        int64_t as_long;
        uint64_t as_ulong;
        double as_double;
    } data;
    size_t size;  /* Elements of an array; otherwise bytes. */
    size_t extra; /* The size of an array's element, or a slice's offset. */
} krt_arg;

/* An array whose type is known only at run time. `kind` is KRT_ARG_ARRAY, KRT_ARG_CONST_ARRAY or KRT_ARG_OUT. */
static inline krt_arg krt_typed_array(krt_arg_kind kind, krt_type type, size_t element_bytes, const void *p,
                                      size_t count)
{
    const krt_arg arg = {kind, type, {p}, count, element_bytes};
    return arg;
}

/* A whole buffer. It moves to the kernel's device if it is elsewhere. */
static inline krt_arg krt_buf(krt_buffer *buffer)
{
    const krt_arg arg = {KRT_ARG_BUFFER, KRT_TYPE_UNKNOWN, {buffer}, 0, 0};
    return arg;
}

/* A part of a buffer, which may start at any element. */
static inline krt_arg krt_slice(krt_buffer *buffer, size_t offset, size_t bytes)
{
    const krt_arg arg = {KRT_ARG_SLICE, KRT_TYPE_UNKNOWN, {buffer}, bytes, offset};
    return arg;
}

/* A struct, vector or scalar by value, checked by size. */
static inline krt_arg krt_bytes(const void *p, size_t size)
{
    const krt_arg arg = {KRT_ARG_BYTES, KRT_TYPE_UNKNOWN, {p}, size, 0};
    return arg;
}

/* Local memory for each work-group. Refused if the local size is left to KRT, which could overrun it. */
static inline krt_arg krt_local(size_t bytes)
{
    const krt_arg arg = {KRT_ARG_LOCAL, KRT_TYPE_UNKNOWN, {NULL}, bytes, 0};
    return arg;
}

/* The number of the pass, from 0, converted like krt_val. Only for krt_repeat. */
static inline krt_arg krt_pass(void)
{
    const krt_arg arg = {KRT_ARG_PASS, KRT_TYPE_ULONG, {NULL}, 0, 0};
    return arg;
}

/*
 * Each call that ends in "v" has a form without it, which lists the arguments in place:
 * krt_run(kernel, range, args...). In C, krt_args(args...) stands for an array and its count.
 * These are macros in C, so put parentheses around a compound literal that holds a comma.
 */

/* Runs the kernel and waits. */
KRT_API krt_status krt_runv(krt_kernel *kernel, krt_range range, const krt_arg *args, size_t count);

/* Checks such a run and compiles all that it needs, but runs nothing. */
KRT_API krt_status krt_preparev(krt_kernel *kernel, krt_range range, const krt_arg *args, size_t count);

/* ---- Jobs: runs that the caller does not wait for ----
 *
 * A job's runs happen in order, and runs on buffers follow each other on the device with no wait between them.
 * Calls that share a buffer, in jobs or not, take effect in the order in which they were made. Values are copied at
 * once, host arrays belong to the job until krt_wait, and a kernel or buffer may be released at any time.
 */

/* Checks the run and starts it. Pass the job to krt_wait exactly once. A refusal leaves NULL, which fails there. */
KRT_API krt_status krt_startv(krt_job **job, krt_kernel *kernel, krt_range range, const krt_arg *args, size_t count);

/* Adds a run to the job. If it is refused the job fails too, so checking krt_wait is enough. */
KRT_API krt_status krt_thenv(krt_job *job, krt_kernel *kernel, krt_range range, const krt_arg *args, size_t count);

/* Whether krt_wait would return at once. */
KRT_API bool krt_job_done(const krt_job *job);

/* Waits, frees the job and returns its first failure, after which it started no more runs. */
KRT_API krt_status krt_wait(krt_job *job);

/* ---- Passes: the same runs many times ---- */

/* Zero it, and set `count` and perhaps `swap`. */
typedef struct krt_passes {
    uint64_t count;
    krt_buffer *swap[2]; /* These trade places in the arguments after each pass. swap[0] holds the input. */

    uint64_t done;      /* Passes completed. While they run, ask krt_progress. */
    krt_buffer *result; /* Of the two, the one that the next pass would take as its input. */
    bool cancelled_;
} krt_passes;

typedef struct krt_step {
    krt_kernel *kernel;
    krt_range range;
    const krt_arg *args;
    size_t count;
} krt_step;

/* Runs the kernel once for each pass, and waits. Host arrays are copied in before the first and back after the last. */
KRT_API krt_status krt_repeatv(krt_passes *passes, krt_kernel *kernel, krt_range range, const krt_arg *args,
                               size_t count);

/* The same, where each pass runs the steps in order. */
KRT_API krt_status krt_repeat_steps(krt_passes *passes, const krt_step *steps, size_t count);

/* Both are for another thread or a signal handler. A cancel takes effect between passes, or before the first. */
KRT_API uint64_t krt_progress(const krt_passes *passes);
KRT_API void krt_cancel(krt_passes *passes);

/* ---- Profiles ---- */

typedef struct krt_profile {
    uint64_t runs;
    uint64_t build_ns; /* Compiling, or loading from the cache. It counts toward the first run that used the result. */
    uint64_t copy_in_ns;
    uint64_t run_ns;
    uint64_t copy_out_ns;
    uint64_t copy_in_bytes; /* Of host arrays. 0 where the device works on them in place. */
    uint64_t copy_out_bytes;
} krt_profile;

/* Off at first, unless KRT_TRACE is set. While it is on, KRT waits for each run of a job or pass, to time it. */
KRT_API void krt_set_profiling(bool on);

/* Of this thread's last run, repeat or krt_wait while profiling was on. */
KRT_API krt_profile krt_last_profile(void);

/* The kernel's totals on one device, or with NULL on all. Kernels made from the same source share them. */
KRT_API krt_profile krt_kernel_profile(const krt_kernel *kernel, const krt_device *device);

#ifdef __cplusplus
}
#endif

#include "krt_macros.h"

#endif
