#include "bound.h"

static const krt_type krt_types[] = {
    [LAUNCH_i8] = KRT_TYPE_CHAR,    [LAUNCH_u8] = KRT_TYPE_UCHAR,  [LAUNCH_i16] = KRT_TYPE_SHORT,
    [LAUNCH_u16] = KRT_TYPE_USHORT, [LAUNCH_i32] = KRT_TYPE_INT,   [LAUNCH_u32] = KRT_TYPE_UINT,
    [LAUNCH_i64] = KRT_TYPE_LONG,   [LAUNCH_u64] = KRT_TYPE_ULONG, [LAUNCH_f32] = KRT_TYPE_FLOAT,
    [LAUNCH_f64] = KRT_TYPE_DOUBLE,
};

static krt_arg scalar(const launch_argument *argument)
{
#define SCALAR(word, element, floating)                                                                                \
    case LAUNCH_##word:                                                                                                \
        return krt_val(*(const element *)argument->data);
    switch (argument->type) {
        LAUNCH_TYPES(SCALAR)
    default:
        return (krt_arg){};
    }
}

/* Launch words have no structs, so numbers of any type stand for a whole number of them. */
static krt_arg array(const launch_argument *argument, const krt_param *param)
{
    if (param && param->type == KRT_TYPE_STRUCT && param->bytes && argument->bytes % param->bytes == 0)
        return krt_typed_array(KRT_ARG_ARRAY, KRT_TYPE_STRUCT, param->bytes, argument->data,
                               argument->bytes / param->bytes);
    return krt_typed_array(KRT_ARG_ARRAY, krt_types[argument->type], launch_type_bytes(argument->type), argument->data,
                           argument->count);
}

void bound_to_arrays(bound_launch *self, const launch *from, krt_kernel *kernel)
{
    *self = (bound_launch){.launch = from, .kernel = kernel, .range.dimensions = from->dimensions};
    for (int axis = 0; axis < 3; axis++) {
        self->range.global[axis] = from->global[axis];
        self->range.local[axis] = from->local[axis];
    }
    const krt_signature *signature = krt_kernel_signature(kernel);
    for (size_t i = 0; i < from->argument_count; i++) {
        const launch_argument *argument = &from->arguments[i];
        /* An output is no krt_out: a kernel may add to its zeros, or leave some. */
        if (launch_is_array(argument))
            self->args[i] = array(argument, i < signature->param_count ? &signature->params[i] : NULL);
        else
            self->args[i] = argument->role == LAUNCH_LOCAL ? krt_local(argument->bytes) : scalar(argument);
    }
}

bool bound_to_buffers(bound_launch *self, const launch *from, krt_kernel *kernel)
{
    bound_to_arrays(self, from, kernel);
    for (size_t i = 0; i < from->argument_count; i++) {
        const launch_argument *argument = &from->arguments[i];
        if (!launch_is_array(argument))
            continue;
        if (krt_buffer_create(krt_kernel_device(kernel), argument->bytes, argument->data, &self->buffers[i]) != KRT_OK)
            return false;
        self->args[i] = krt_buf(self->buffers[i]);
    }
    return true;
}

bool bound_run(void *self)
{
    const bound_launch *bound = self;
    return krt_runv(bound->kernel, bound->range, bound->args, bound->launch->argument_count) == KRT_OK;
}

bool bound_fetch(const bound_launch *self)
{
    for (size_t i = 0; i < self->launch->argument_count; i++) {
        const launch_argument *argument = &self->launch->arguments[i];
        if (self->buffers[i] && argument->role == LAUNCH_OUTPUT &&
            krt_buffer_read(self->buffers[i], 0, argument->bytes, argument->data) != KRT_OK)
            return false;
    }
    return true;
}

void bound_release(bound_launch *self)
{
    for (size_t i = 0; i < self->launch->argument_count; i++)
        krt_buffer_release(self->buffers[i]);
}
