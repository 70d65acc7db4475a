/*
 * backend.h: what a backend gives to libkrt, and what it gets.
 *
 * A backend is a shared object, best named NAME.so, that exports one constant: `krt_backend`. It does not link
 * libkrt, and it is never unloaded.
 *
 * Core checks every argument, range and limit first, and never passes on an empty range, buffer or copy. Operations
 * are called from any thread, and at the same time, except where a comment says otherwise. One that fails returns
 * host->fail(...) on the calling thread, leaks nothing, and works when it is tried again.
 *
 * Two statuses promise that nothing was started and no argument was changed, so that core may use another device:
 *   KRT_ERROR_DEVICE_UNAVAILABLE    the device will not open, has no working compiler, or cannot work after fork
 *   KRT_ERROR_OUT_OF_DEVICE_MEMORY  it cannot hold the arguments
 */
#ifndef KRT_BACKEND_H
#define KRT_BACKEND_H

#include "krt.h"

#ifdef __cplusplus
extern "C" {
#endif

#define KRT_BACKEND_ABI_VERSION 1u
#define KRT_BACKEND_SYMBOL "krt_backend"

/* The most parameters that a kernel may have. */
#define KRT_MAX_PARAMS 256

/* A 128-bit hash. */
typedef struct krt_key {
    uint64_t low;
    uint64_t high;
} krt_key;

/* ---- Core's services. The table lives as long as the process. ---- */

typedef struct krt_host {
    /* Code and environment merged. An unset string is NULL; `cache_dir` is NULL only if there is no place for it. */
    const krt_settings *settings;

    /* Sets this thread's error and returns `status`. Say what failed and why, then "; " and the fix. */
    krt_status (*fail)(krt_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));
    const char *(*last_error)(void); /* May be an argument of `fail`. */

    /* A warning is shown once per process for each different text. */
    void (*log)(krt_log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));
    bool (*logs)(krt_log_level level);

    /* The disk cache. A damaged entry is a miss, and a failed store is silent. The caller frees `*data`. */
    bool (*cache_load)(krt_key key, void **data, size_t *bytes);
    void (*cache_store)(krt_key key, const void *data, size_t bytes);

    /* Replaces each 0 in `local` so that it divides `global`, within the limits, at a multiple if there is one. */
    void (*choose_local)(const size_t global[3], const size_t max_local[3], size_t max_items, size_t multiple,
                         size_t local[3]);

    /* How many processes an MPI launcher or Slurm put on this machine, this one included. Otherwise 1. */
    unsigned (*node_processes)(void);
} krt_host;

/* ---- Finding devices ---- */

/* Something that did not become a device. */
typedef struct krt_rejection {
    const char *reason; /* May have several lines. The first stands alone in logs. */
    const char *fix;    /* Or NULL. */
    bool hides_gpu;     /* A GPU is, or may well be, out of reach because of this. Core then warns once. */
} krt_rejection;

/* Both calls copy what they are given. If core runs out of memory in one, it discards the listing and asks again. */
typedef struct krt_sink krt_sink;
struct krt_sink {
    /* `device` comes back in each operation. Core fills in info->backend, and takes a NULL string as "". */
    void (*device)(krt_sink *sink, const krt_info *info, void *device);
    void (*reject)(krt_sink *sink, const krt_rejection *rejection);
};

/* ---- Programs ---- */

/* Lives until the backend's program is released. */
typedef struct krt_source {
    /*
     * Ends in a NUL. Core has turned -D and -U into directives and put each include's text in its place, with #line
     * directives that keep the user's file names and lines in the compiler's messages.
     */
    const char *text;
    size_t bytes;
    const char *name;    /* The file's path, or "<source>". */
    const char *options; /* Only -w, -Werror and standard -cl- options, with one space between them. May be "". */

    /* False if core could not tell which files count: `text` then still has its includes. Cache nothing of it. */
    bool cacheable;
    const char *const *include_dirs; /* Absolute, and in search order. None if it is cacheable. */
    size_t include_dir_count;
    krt_key key; /* Covers `text` and `options`. Add the compiler's version and the device for a cache key. */

    /* Of an embedded program. If the build fails, core tries again without them. */
    const krt_binary *binaries;
    size_t binary_count;
} krt_source;

/* What a build gives back. The backend keeps the names until the program is released. */
typedef struct krt_built {
    void *program;
    const char *const *kernel_names;
    size_t kernel_count;
} krt_built;

/* Copies what it is given. */
typedef struct krt_binary_sink krt_binary_sink;
struct krt_binary_sink {
    void (*add)(krt_binary_sink *sink, const krt_binary *binary);
};

/* ---- Launches and copies ---- */

/* In nanoseconds. A backend leaves 0 where it does not know. */
typedef struct krt_timings {
    uint64_t build; /* Compiling that was put off until this launch. */
    uint64_t copy_in;
    uint64_t run;
    uint64_t copy_out;
} krt_timings;

/*
 * Goes with each launch or copy. A backend that finishes the work inline ignores all but the timings. Otherwise it sets
 * `pending` and returns KRT_OK, and core calls `wait` once, on the same thread. Host arrays stay valid until then, but
 * the krt_launch and its values do not.
 *
 * A launch that is not `waited` is a link of a chain: it has no host arrays and is not timed, and core may pass the
 * same completion, with `pending` still set, to further launches. Those must run in order, and one `wait` covers them
 * all. A link that fails leaves `pending` for core to wait on. Outside a chain, core submits nothing that conflicts
 * with unfinished work on the same buffer.
 */
typedef struct krt_completion {
    bool waited; /* Core will wait at once, so the work may as well run inline. */
    bool timed;  /* Fill in `timings`. */
    void *pending;
    krt_timings timings;
} krt_completion;

/* A host array or a part of a buffer. Each is listed once, however many arguments name it. */
typedef struct krt_memory {
    void *buffer;  /* The backend's buffer, or NULL for a host array. */
    size_t offset; /* Into `buffer`. Aligned only to one lane of the element. */
    void *host;    /* Aligned only to one lane of the element. */
    size_t bytes;  /* If 0, both pointers are NULL, and the kernel gets a pointer that it must not use. */
    bool written;  /* A parameter that is not const points at it. Then it overlaps no other memory of the launch. */
    bool copy_in;  /* For a host array: the kernel needs its contents. */
    bool copy_out; /* For a host array: the caller needs the result. */
} krt_memory;

/*
 * A device with info.host_memory may use every host array in place: where const memory meets a parameter that is
 * not const, core passes it a copy. Any other device must not write a host array unless `copy_out` is set.
 */

typedef enum krt_binding_kind {
    KRT_BIND_MEMORY,
    KRT_BIND_VALUE,
    KRT_BIND_LOCAL,
} krt_binding_kind;

typedef struct krt_binding {
    krt_binding_kind kind;
    uint32_t memory;   /* KRT_BIND_MEMORY: an index into the launch's memories. */
    const void *value; /* KRT_BIND_VALUE: already of the parameter's type, at any alignment. */
    size_t bytes;      /* Of the value or the local memory. Never 0 for those. */
} krt_binding;

typedef struct krt_launch {
    /* 1 to 3 dimensions; further axes have a global size of 1. `local` is valid, or all zeros: the backend chooses. */
    krt_range range;
    const krt_binding *bindings; /* One for each parameter. */
    size_t binding_count;
    const krt_memory *memories;
    size_t memory_count;
    bool aliased;   /* A written memory is bound to more than one parameter. */
    bool rehearsal; /* A checked run on copies, ahead of the real run elsewhere. It should print nothing. */
} krt_launch;

/* Work for a backend's threads. */
typedef struct krt_tasks {
    void (*run)(void *context, uint32_t begin, uint32_t end, uint32_t thread);
    void *context;
    uint32_t count; /* At least 1. */
    uint64_t items; /* What the time of all the tasks together is proportional to. */
    void *memo;     /* 8 aligned bytes, at first 0, that every run of this kind of work shares. */
} krt_tasks;

typedef struct krt_device_ops {
    /* Called before any operation but `query`, by one thread at a time, until it has succeeded once. */
    krt_status (*open)(void *device);

    /* Optional: clGetDeviceInfo. Without it, core answers from the device's krt_info. */
    krt_status (*query)(void *device, uint32_t key, size_t size, void *value, size_t *size_needed);

    /* Core keeps built programs in memory; the backend uses the disk cache. KRT_ERROR_COMPILE carries the log. */
    krt_status (*build)(void *device, const krt_source *source, krt_built *built);
    void (*release_program)(void *device, void *program); /* After all of its kernels. */

    /*
     * Called with one of the program's kernel names, by one thread at a time for each program, until it has succeeded
     * once for that name. `signature` arrives zeroed; its params and strings must last until the kernel is released.
     * Report images and samplers by their krt_type, and core refuses them. Never guess a type.
     */
    krt_status (*create_kernel)(void *device, void *program, const char *name, void **kernel, krt_signature *signature);
    void (*release_kernel)(void *device, void *kernel);

    /* Copies `initial`, or zeroes the buffer if that is NULL, and waits. So a lack of memory shows here. */
    krt_status (*create_buffer)(void *device, size_t bytes, const void *initial, void **buffer);
    void (*release_buffer)(void *device, void *buffer);

    krt_status (*read)(void *device, void *buffer, size_t offset, size_t bytes, void *to, krt_completion *done);
    krt_status (*write)(void *device, void *buffer, size_t offset, size_t bytes, const void *from,
                        krt_completion *done);

    /* Optional, and never given parts that overlap. Without it, core reads and writes. */
    krt_status (*copy)(void *device, void *to, size_t to_offset, size_t bytes, void *from, size_t from_offset,
                       krt_completion *done);

    /*
     * Optional. `pattern_bytes` is a power of two up to 128, and divides `offset` and `bytes`. Core writes any other
     * pattern itself. It does the same if this returns KRT_ERROR_UNSUPPORTED, which then needs no message.
     */
    krt_status (*fill)(void *device, void *buffer, size_t offset, size_t bytes, const void *pattern,
                       size_t pattern_bytes, krt_completion *done);

    /* Copies host arrays in, runs the kernel, and copies them out. Success means that the kernel ran. */
    krt_status (*launch)(void *device, void *kernel, const krt_launch *launch, krt_completion *done);

    /* Waits for the work, frees `done->pending` and returns the work's status. Optional if nothing is ever pending. */
    krt_status (*wait)(void *device, krt_completion *done);

    /* Optional: compiles what `launch` would for this launch. Its memories have their sizes, but no buffers. */
    krt_status (*prepare)(void *device, void *kernel, const krt_launch *launch);

    /* Optional: reports binaries for `build` to find in source->binaries, on this machine or another. */
    krt_status (*precompile)(void *device, const krt_source *source, krt_binary_sink *sink);

    /*
     * Optional, for a device with info.host_memory: `launch`, but a fault in the kernel gives KRT_ERROR_CHECK. It runs
     * inline. A host array without `copy_in` is a krt_out, and one without `copy_out` is const.
     */
    krt_status (*check)(void *device, void *kernel, const krt_launch *launch, krt_completion *done);

    /* Optional, and both or neither: they run C functions. `spread` runs each task once, and waits. */
    void (*spread)(void *device, const krt_tasks *tasks);
    void *(*address)(void *device, void *buffer);
} krt_device_ops;

/* ---- The descriptor ---- */

/*
 * Core calls probe, list_devices and diagnose in that order, by one thread at a time over all backends. Each is called
 * once, or again after KRT_ERROR_OUT_OF_MEMORY. Any other failure rejects the backend: with the rejections that it
 * reported, or else with its error message.
 */
typedef struct krt_backend_descriptor {
    uint32_t abi_version; /* Stays first: on a mismatch, core reads no further. */
    const char *name;     /* What users type in KRT_BACKEND, in lower case. */

    /* No device of this backend ranks higher, so it is not started while a better device serves. 0: no promise. */
    int top_rank;

    /* Optional: finds out, at no risk to the process, whether list_devices is safe. If this fails, it is not called. */
    krt_status (*probe)(const krt_host *host, krt_sink *sink);

    /* Finding none is not an error, but report why. */
    krt_status (*list_devices)(const krt_host *host, krt_sink *sink);

    /*
     * Optional: reports further rejections, such as a GPU that no driver claims. Called, even after a failed probe,
     * only for an explanation or when no GPU was chosen.
     */
    krt_status (*diagnose)(const krt_host *host, krt_sink *sink);

    const krt_device_ops *ops;
} krt_backend_descriptor;

KRT_API extern const krt_backend_descriptor krt_backend;

#ifdef __cplusplus
}
#endif

#endif
