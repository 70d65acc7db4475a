#include "arguments.h"

#include "buffer.h"
#include "errors.h"
#include "param_types.h"

#include <inttypes.h>
#include <stdckdint.h>

static const char *const maker_names[] = {
    [KRT_ARG_NONE] = "an empty krt_arg", [KRT_ARG_ARRAY] = "krt_array",   [KRT_ARG_CONST_ARRAY] = "krt_array",
    [KRT_ARG_OUT] = "krt_out",           [KRT_ARG_CONST_OUT] = "krt_out", [KRT_ARG_BUFFER] = "krt_buf",
    [KRT_ARG_SLICE] = "krt_slice",       [KRT_ARG_VALUE] = "krt_val",     [KRT_ARG_BYTES] = "krt_bytes",
    [KRT_ARG_LOCAL] = "krt_local",
};

krt_status refuse_argument_count(const krt_signature *signature, size_t count)
{
    krt_text message = {};
    krt_text_printf(&message, "it takes %zu argument%s, and got %zu; pass ", signature->param_count,
                    signature->param_count == 1 ? "" : "s", count);
    for (size_t i = 0; i < signature->param_count; i++) {
        krt_text_add(&message, i ? ", " : "one each for: ");
        describe_param(&signature->params[i], &message);
    }
    krt_text_add(&message, signature->param_count ? "" : "none");
    return fail_with_text(KRT_ERROR_INVALID_ARGUMENT, &message);
}

[[gnu::cold]] static krt_status refuse_kind(const krt_param *param, const krt_arg *arg)
{
    if (arg->kind == KRT_ARG_PASS)
        return fail(KRT_ERROR_INVALID_ARGUMENT, "krt_pass has a number only in krt_repeat; use krt_val");
    const char *given = maker_names[(unsigned)arg->kind <= KRT_ARG_LOCAL ? arg->kind : KRT_ARG_NONE];
    if (param->space == KRT_SPACE_VALUE)
        return fail(KRT_ERROR_INVALID_ARGUMENT, "it wants a value, and got %s; use krt_val or krt_bytes", given);
    if (param->space == KRT_SPACE_LOCAL)
        return fail(KRT_ERROR_INVALID_ARGUMENT, "it wants local memory, and got %s; use krt_local", given);
    return fail(KRT_ERROR_INVALID_ARGUMENT,
                "it wants an array, and got %s; use krt_array, krt_out, krt_buf or krt_slice", given);
}

static bool takes(const krt_param *param, krt_space space)
{
    return param->space == space || param->space == KRT_SPACE_UNKNOWN ||
           (space == KRT_SPACE_GLOBAL && param->space == KRT_SPACE_CONSTANT);
}

static krt_status describe_array(const krt_param *param, const krt_arg *arg, krt_memory *memory)
{
    if (arg->kind == KRT_ARG_CONST_OUT || (arg->kind == KRT_ARG_OUT && !is_written(param)))
        return fail(KRT_ERROR_INVALID_ARGUMENT, "krt_out is for results, but the %s is const; use krt_array",
                    arg->kind == KRT_ARG_OUT ? "parameter" : "host array");
    size_t bytes = 0;
    if (ckd_mul(&bytes, arg->size, arg->extra) || bytes > PTRDIFF_MAX)
        return fail(KRT_ERROR_LIMIT, "%zu elements of %zu bytes exceed the address space; check for a negative count",
                    arg->size, arg->extra);
    if (!arg->data.host && bytes > 0)
        return fail(KRT_ERROR_INVALID_ARGUMENT, "the array is NULL, with a count of %zu; allocate it", arg->size);
    *memory = (krt_memory){
        .host = bytes ? (void *)arg->data.host : NULL,
        .bytes = bytes,
        .written = is_written(param),
        .copy_in = arg->kind != KRT_ARG_OUT,
        .copy_out = is_written(param) && arg->kind != KRT_ARG_CONST_ARRAY,
    };
    return check_array_type(param, arg, bytes);
}

static krt_status describe_buffer(const krt_param *param, const krt_arg *arg, krt_memory *memory)
{
    krt_buffer *buffer = arg->data.buffer;
    if (!buffer)
        return fail(KRT_ERROR_INVALID_ARGUMENT, "the buffer is NULL; pass one from krt_buffer_create");
    const bool is_slice = arg->kind == KRT_ARG_SLICE;
    const size_t bytes = is_slice ? arg->size : buffer->bytes;
    *memory = (krt_memory){
        .buffer = bytes ? buffer : NULL,
        .offset = is_slice && bytes ? arg->extra : 0,
        .bytes = bytes,
        .written = is_written(param),
    };
    if (!is_slice)
        return KRT_OK;
    const krt_status status = buffer_check_part("krt_slice", buffer, arg->extra, bytes);
    return status == KRT_OK ? check_slice_start(param, arg->extra) : status;
}

static krt_status check_size(const krt_device *device, const krt_param *param, const krt_memory *memory, setback *why)
{
    const bool is_constant = param->space == KRT_SPACE_CONSTANT;
    const uint64_t most = is_constant ? device->info.max_constant_bytes : device->info.max_alloc_bytes;
    if (memory->bytes <= most)
        return KRT_OK;
    *why = SETBACK_SIZE;
    const bool is_imitated =
        imitated && most == (is_constant ? imitated->info.max_constant_bytes : imitated->info.max_alloc_bytes);
    return fail(KRT_ERROR_LIMIT, "%zu bytes exceed the largest %s on " DEVICE_FORMAT ", %" PRIu64 " bytes; %s",
                memory->bytes, is_constant ? "constant argument" : "allocation",
                DEVICE_NAMES(is_imitated ? imitated : device), most,
                is_constant ? "make the parameter `global const`" : "split the data over several runs");
}

static uintptr_t start_of(const krt_memory *memory)
{
    return (uintptr_t)memory->host + memory->offset;
}

/* Gives the index of an equal memory if there is one, and otherwise lists this one. */
static uint32_t list_memory(bound_arguments *bound, const krt_memory *memory)
{
    const uint32_t count = (uint32_t)bound->launch.memory_count;
    for (uint32_t i = 0; i < count && memory->bytes > 0; i++) {
        krt_memory *same = &bound->memories[i];
        if (start_of(same) != start_of(memory) || same->buffer != memory->buffer || same->bytes != memory->bytes)
            continue;
        same->written |= memory->written;
        same->copy_in |= memory->copy_in;
        same->copy_out |= memory->copy_out;
        bound->launch.aliased |= same->written;
        return i;
    }
    bound->memories[bound->launch.memory_count++] = *memory;
    return count;
}

static krt_status bind_memory(const krt_device *device, const krt_param *param, const krt_arg *arg,
                              bound_arguments *bound, krt_binding *binding, setback *why)
{
    krt_memory memory;
    krt_status status = is_buffer(arg) ? describe_buffer(param, arg, &memory) : describe_array(param, arg, &memory);
    if (status == KRT_OK)
        status = check_size(device, param, &memory, why);
    if (status == KRT_OK)
        *binding = (krt_binding){.kind = KRT_BIND_MEMORY, .memory = list_memory(bound, &memory)};
    return status;
}

static krt_status bind_local(const krt_arg *arg, bound_arguments *bound, krt_binding *binding)
{
    if (!bound->is_local_fixed && arg->size > 0)
        return fail(KRT_ERROR_INVALID_ARGUMENT,
                    "krt_local needs a local size, since one that KRT chose could overrun it; "
                    "set one with krt_with_local or krt_kernel_range");
    *binding = (krt_binding){.kind = KRT_BIND_LOCAL, .bytes = arg->size ? arg->size : 1};
    if (ckd_add(&bound->local_bytes, bound->local_bytes, binding->bytes))
        bound->local_bytes = UINT64_MAX;
    return KRT_OK;
}

static krt_status bind_one(size_t index, const krt_arg *arg, bound_arguments *bound, setback *why)
{
    const krt_param *param = &bound->signature->params[index];
    krt_binding *binding = &bound->bindings[index];
    if (arg->kind >= KRT_ARG_ARRAY && arg->kind <= KRT_ARG_SLICE && takes(param, KRT_SPACE_GLOBAL))
        return bind_memory(bound->kernel->device, param, arg, bound, binding, why);
    if (arg->kind == KRT_ARG_VALUE && takes(param, KRT_SPACE_VALUE)) {
        *binding = (krt_binding){.kind = KRT_BIND_VALUE, .value = &bound->scalars[index], .bytes = param->bytes};
        return convert_value(param, arg, &bound->scalars[index]);
    }
    if (arg->kind == KRT_ARG_BYTES && takes(param, KRT_SPACE_VALUE)) {
        *binding = (krt_binding){.kind = KRT_BIND_VALUE, .value = arg->data.host, .bytes = arg->size};
        return arg->data.host ? check_value_bytes(param, arg->size)
                              : fail(KRT_ERROR_INVALID_ARGUMENT, "krt_bytes was given NULL; pass the value's address");
    }
    if (arg->kind == KRT_ARG_LOCAL && takes(param, KRT_SPACE_LOCAL))
        return bind_local(arg, bound, binding);
    return refuse_kind(param, arg);
}

static void add_argument_name(const krt_signature *signature, size_t index, krt_text *text)
{
    krt_text_printf(text, "argument %zu", index + 1);
    if (signature->params[index].space == KRT_SPACE_UNKNOWN)
        return;
    krt_text_add(text, " (");
    describe_param(&signature->params[index], text);
    krt_text_add(text, ")");
}

[[gnu::cold]] static krt_status blame_argument(const krt_signature *signature, size_t index, krt_status status)
{
    krt_text message = {};
    add_argument_name(signature, index, &message);
    krt_text_printf(&message, ": %s", krt_last_error());
    return fail_with_text(status, &message);
}

static size_t first_user(const krt_launch *launch, size_t memory)
{
    size_t index = 0;
    while (launch->bindings[index].kind != KRT_BIND_MEMORY || launch->bindings[index].memory != memory)
        index++;
    return index;
}

[[gnu::cold]] static krt_status refuse_overlap(const krt_signature *signature, const krt_launch *launch, size_t first,
                                               size_t second)
{
    krt_text message = {};
    add_argument_name(signature, first_user(launch, first), &message);
    krt_text_add(&message, " and ");
    add_argument_name(signature, first_user(launch, second), &message);
    krt_text_add(&message, " partly overlap, and one is written; pass the very same array for both, or separate ones");
    return fail_with_text(KRT_ERROR_INVALID_ARGUMENT, &message);
}

/* A write to const host memory goes to a copy, so it can clash with nothing. */
static bool changes(const krt_memory *memory)
{
    return memory->buffer ? memory->written : memory->copy_out;
}

static krt_status check_memories(bound_arguments *bound)
{
    for (size_t i = 0; i < bound->launch.memory_count; i++) {
        const krt_memory *memory = &bound->memories[i];
        bound->has_buffers |= memory->buffer != NULL;
        bound->host_bytes += memory->host ? memory->bytes : 0;
        bound->needs_private_copies |= memory->host && memory->written && !memory->copy_out;
        for (size_t j = 0; j < i; j++) {
            const krt_memory *other = &bound->memories[j];
            if (start_of(memory) < start_of(other) + other->bytes &&
                start_of(other) < start_of(memory) + memory->bytes && memory->buffer == other->buffer &&
                (changes(memory) || changes(other)))
                return refuse_overlap(bound->signature, &bound->launch, j, i);
        }
    }
    return KRT_OK;
}

krt_status bind_arguments(const krt_arg *args, bound_arguments *bound, setback *why)
{
    const krt_device *device = bound->kernel->device;
    const krt_signature *signature = bound->signature;
    bound->launch.bindings = bound->bindings;
    bound->launch.binding_count = signature->param_count;
    bound->launch.memories = bound->memories;
    bound->local_bytes = signature->local_bytes;
    for (size_t i = 0; i < signature->param_count; i++) {
        const krt_status status = bind_one(i, &args[i], bound, why);
        if (status != KRT_OK)
            return blame_argument(signature, i, status);
    }
    if (bound->local_bytes > device->info.local_memory_bytes)
        return fail(KRT_ERROR_LIMIT,
                    "%" PRIu64 " bytes of local memory exceed the limit on " DEVICE_FORMAT ", %" PRIu64
                    " bytes; use smaller tiles or work-groups",
                    bound->local_bytes, LIMIT_NAMES(device, local_memory_bytes), device->info.local_memory_bytes);
    return check_memories(bound);
}
