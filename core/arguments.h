/* arguments.h: checking a run's arguments against the kernel's parameters, and turning them into a krt_launch. */
#ifndef KRT_CORE_ARGUMENTS_H
#define KRT_CORE_ARGUMENTS_H

#include "errors.h"
#include "unit.h"

typedef union scalar {
    uint8_t as_uchar;
    uint16_t as_ushort;
    uint32_t as_uint;
    uint64_t as_ulong;
    float as_float;
    double as_double;
} scalar;

/*
 * The caller gives each array room for one item per argument.
 * Until `has_handles`, a memory's `buffer` is the krt_buffer and not yet the backend's.
 */
typedef struct bound_arguments {
    instance *kernel;
    const krt_signature *signature; /* The kernel's, or for a C function one made to fit the arguments. */
    krt_launch launch;
    krt_binding *bindings;
    krt_memory *memories;
    scalar *scalars;
    bool is_local_fixed;
    bool has_buffers;
    bool has_handles;
    bool needs_private_copies; /* Const host memory meets a parameter that is not const. */
    uint64_t host_bytes;
    uint64_t local_bytes;
} bound_arguments;

static inline bool is_buffer(const krt_arg *arg)
{
    return arg->kind == KRT_ARG_BUFFER || arg->kind == KRT_ARG_SLICE;
}

static inline bool is_host_array(const krt_arg *arg)
{
    return arg->kind >= KRT_ARG_ARRAY && arg->kind <= KRT_ARG_CONST_OUT;
}

static inline bool is_written(const krt_param *param)
{
    return !param->is_const && param->space != KRT_SPACE_CONSTANT;
}

/* There is an argument for each parameter. Messages leave out the kernel's name. */
krt_status bind_arguments(const krt_arg *args, bound_arguments *bound, setback *why);

krt_status refuse_argument_count(const krt_signature *signature, size_t count);

static inline krt_status refuse_too_many_arguments(size_t count)
{
    return fail(KRT_ERROR_LIMIT, "%zu arguments exceed the %d that a run may have; pass them in an array", count,
                KRT_MAX_PARAMS);
}

#endif
