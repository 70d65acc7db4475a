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

/* ---- rewrite.c: versions of a source for ranges that the driver cannot take as they are ---- */

enum {
    OCL_PADDING_BITS = 9,
};

/* A rewritten kernel's name, if it is padded. */
#define OCL_PADDED_KERNEL "krt_padded_kernel"

/* It is compared as bytes. All zeros is the program as the user wrote it. */
typedef struct ocl_recipe {
    uint32_t padded_axes; /* So many are rounded up, by as much as the low OCL_PADDING_BITS of their offsets say. */
    uint32_t has_offset;  /* The other bits of a padded offset are not all 0. */
    uint64_t registers;   /* The most that a work-item may use, or 0. */
    uint64_t size[3];     /* A global size that is too large for the driver to report, or 0. */
    uint64_t base[3];     /* The part of the offset that is too large for it. */
} ocl_recipe;

/* Whether the kernel seems to have no use for work-groups. The compiler has the last word, on the rewritten text. */
bool ocl_ignores_groups(const char *source, const char *kernel);

/* The source without its kernels that have no parameters. */
void ocl_drop_bare_kernels(const char *source, krt_text *text);

void ocl_rewrite(const char *source, const char *kernel, const ocl_recipe *recipe, krt_text *text);

/* ---- places.c ---- */

void ocl_add_log(const krt_source *source, const char *log, krt_text *text);

/* ---- compile.c ---- */

/* Fails where pocl would abort, or skip the kernel, if it had to compile now. */
krt_status ocl_check_compiler(const ocl_device *device);

/* Whether the driver is to keep what clGetKernelArgInfo needs. */
typedef enum ocl_detail {
    OCL_BARE,
    OCL_DESCRIBED,
} ocl_detail;

/* Builds the source with `appendix` after it. The caller releases a `*program` that is not NULL, even on failure. */
cl_int ocl_compile(ocl_device *device, const krt_source *source, ocl_detail detail, const char *appendix,
                   cl_program *program);

/* The same with no appendix, but a failure is explained and leaves NULL. */
krt_status ocl_build_source(ocl_device *device, const krt_source *source, ocl_detail detail, cl_program *program);

/* NULL if the driver will not take it. */
cl_program ocl_build_binary(ocl_device *device, const krt_source *source, ocl_detail detail, const void *binary,
                            size_t bytes);

/* ---- program.c ---- */

typedef struct ocl_program {
    cl_program handle;
    const krt_source *source;
    ocl_catalog catalog;
    const char **kernel_names;
    size_t kernel_count;
    size_t alignment; /* That a host array needs to be used in place. */
} ocl_program;

enum {
    OCL_MAX_VARIANTS = 8,
    OCL_KNOWN_ARGUMENTS = 32,
};

typedef struct ocl_variant {
    ocl_recipe recipe;
    cl_kernel handle;
} ocl_variant;

/* What the driver is given for a range. */
typedef struct ocl_shape {
    cl_kernel handle;
    size_t global[3], local[3], offset[3]; /* A local size of 0 is left to the driver. */
} ocl_shape;

/* What the driver already has. Setting any argument again, even to the same, slows the next enqueue by a twentieth. */
typedef struct ocl_arguments {
    cl_kernel handle; /* NULL if nothing is known. */
    uint64_t memory_epoch;
    uint64_t bits[OCL_KNOWN_ARGUMENTS];
} ocl_arguments;

typedef enum ocl_grouping {
    OCL_GROUPING_UNKNOWN,
    OCL_GROUPING_MATTERS,
    OCL_GROUPING_IGNORED,
} ocl_grouping;

typedef struct ocl_kernel {
    cl_kernel handle;
    const ocl_program *program;
    const char *name;
    size_t sure_group_items; /* What the driver promises. */
    size_t group_multiple;

    pthread_mutex_t lock; /* Held from the choice of a shape to the enqueue. Guards the rest. */
    krt_range last_range;
    ocl_shape last_shape; /* For `last_range`, unless its handle is NULL. */
    ocl_arguments arguments;
    ocl_grouping grouping;
    bool lacks_registers; /* A group of over `sure_group_items` did not start. */
    size_t variants_made;
    ocl_variant variants[OCL_MAX_VARIANTS];

    size_t param_count;
    krt_param params[];
} ocl_kernel;

krt_status ocl_build(void *device, const krt_source *source, krt_built *built);
void ocl_release_program(void *device, void *program);
krt_status ocl_create_kernel(void *device, void *program, const char *name, void **kernel, krt_signature *signature);
void ocl_release_kernel(void *device, void *kernel);

/* Builds through the disk cache, and makes one kernel that needs no catalog. */
krt_status ocl_build_kernel(ocl_device *device, const krt_source *source, const char *name, cl_kernel *handle);

/* ---- shape.c and variant.c: call these with the kernel's lock held ---- */

/* Sets the kernel's `last_shape`. Adds the time of any compiling to `*build_ns`. */
krt_status ocl_shape_range(ocl_device *device, ocl_kernel *kernel, const krt_range *range, uint64_t *build_ns);

/* NULL if it has not been built. */
cl_kernel ocl_find_variant(const ocl_kernel *kernel, const ocl_recipe *recipe);

/* Finds or builds it. Past OCL_MAX_VARIANTS, the oldest gives way. */
krt_status ocl_get_variant(ocl_device *device, ocl_kernel *kernel, const ocl_recipe *recipe, cl_kernel *handle);

#endif
