/* program.h: programs, their kernels, and the catalog of what parameters those take. */
#ifndef KRT_OPENCL_PROGRAM_H
#define KRT_OPENCL_PROGRAM_H

#include "backends/opencl/host/host.h"

/* ---- catalog.c ---- */

/* A kernel, or a parameter of the kernel before it. It has no pointers, so that it can go to disk as it is. */
typedef struct ocl_entry {
    uint32_t name, type_name; /* Offsets into the catalog's strings. */
    uint32_t is_kernel, is_const;
    uint32_t space, type, lanes;
    uint32_t needs_probe; /* Only a compiler can tell what `type_name` stands for. */
    uint64_t bytes;
} ocl_entry;

/* Drivers need not describe the kernels of a binary, so this is made once, from source, and cached with it. */
typedef struct ocl_catalog {
    krt_text entries;
    krt_text strings;
} ocl_catalog;

static inline ocl_entry *ocl_entries(const ocl_catalog *catalog)
{
    return (ocl_entry *)catalog->entries.data;
}

static inline size_t ocl_entry_count(const ocl_catalog *catalog)
{
    return catalog->entries.length / sizeof(ocl_entry);
}

krt_status ocl_make_catalog(ocl_device *device, const krt_source *source, cl_program program, ocl_catalog *catalog);

/* Whether this driver can answer clGetKernelArgInfo. */
bool ocl_describes_arguments(const ocl_device *device);

/* ---- types.c ---- */

/* Fills in the type of `entry` if `name` is one of the language's own. */
bool ocl_builtin_type(const char *name, ocl_entry *entry);

/* Asks the driver's compiler about each entry that needs it. A type that it will not tell stays unknown. */
krt_status ocl_probe_types(ocl_device *device, const krt_source *source, ocl_catalog *catalog);

/* ---- scan.c: the little that KRT reads in OpenCL C source ---- */

typedef struct ocl_declared {
    char name[OCL_NAME_TEXT], type_name[OCL_NAME_TEXT]; /* "" if unclear. */
    krt_space space;                                    /* KRT_SPACE_UNKNOWN without a qualifier. */
    bool is_pointer, is_const;
    bool is_macro; /* The source redefines `type_name`, or a word of it. */
} ocl_declared;

/* Reads the kernel's `count` parameters. False unless it has exactly one plain definition, with that many. */
bool ocl_scan_parameters(const char *text, const char *kernel, ocl_declared *parameters, size_t count);

/* The strictest alignment that the source may assume of a pointer, which it is free to cast. */
size_t ocl_scan_alignment(const krt_source *source);

/* ---- compile.c ---- */

/* Builds the source with `appendix` after it. The caller releases a `*program` that is not NULL, even on failure. */
cl_int ocl_compile(ocl_device *device, const krt_source *source, const char *appendix, cl_program *program);

/* The same with no appendix, but a failure is explained and leaves NULL. */
krt_status ocl_build_source(ocl_device *device, const krt_source *source, cl_program *program);

/* NULL if the driver will not take it. */
cl_program ocl_build_binary(ocl_device *device, const krt_source *source, const void *binary, size_t bytes);

/* ---- program.c ---- */

typedef struct ocl_program {
    cl_program handle;
    ocl_catalog catalog;
    const char **kernel_names;
    size_t kernel_count;
    size_t alignment; /* That a host array needs to be used in place. */
} ocl_program;

typedef struct ocl_kernel {
    cl_kernel handle;
    const ocl_program *program;
    const char *name;
    size_t max_group_items, group_multiple;

    pthread_mutex_t lock; /* Held from the first argument to the enqueue. Guards `last_range`. */
    krt_range last_range;

    krt_param params[];
} ocl_kernel;

krt_status ocl_build(void *device, const krt_source *source, krt_built *built);
void ocl_release_program(void *device, void *program);
krt_status ocl_create_kernel(void *device, void *program, const char *name, void **kernel, krt_signature *signature);
void ocl_release_kernel(void *device, void *kernel);

#endif
