#include "function.h"

#include <math.h>

enum {
    MAX_TASKS = 1 << 16,
    ENOUGH_TASKS_PER_THREAD = 8,
};

/* The range is cut along one axis. */
typedef struct spread_call {
    const c_function *function;
    krt_work whole;
    unsigned axis;
    uint32_t tasks;
} spread_call;

bool runs_functions(const krt_device_ops *ops)
{
    return ops->spread && ops->address;
}

void describe_function_params(const krt_arg *args, size_t count, krt_param *params)
{
    for (size_t i = 0; i < count; i++) {
        const bool is_number = args[i].kind == KRT_ARG_VALUE;
        params[i] = (krt_param){
            .name = "",
            .type_name = "",
            .type = is_number ? args[i].type : KRT_TYPE_UNKNOWN,
            .lanes = 1,
            .bytes = is_number ? sizeof(scalar) : 0,
            .is_const = args[i].kind == KRT_ARG_CONST_ARRAY,
        };
    }
}

static krt_value number_value(krt_type type, const scalar *number)
{
    if (type == KRT_TYPE_DOUBLE) {
        const double real = number->as_double;
        return (krt_value){.as_long = fabs(real) < 0x1p63 ? (int64_t)real : 0, .as_double = real};
    }
    const int64_t whole = (int64_t)number->as_ulong;
    return (krt_value){.as_long = whole, .as_double = type == KRT_TYPE_LONG ? (double)whole : (double)number->as_ulong};
}

static krt_value value_of(const bound_arguments *bound, size_t index)
{
    const krt_device *device = bound->kernel->device;
    const krt_binding *binding = &bound->bindings[index];
    const krt_type type = bound->signature->params[index].type;
    if (type != KRT_TYPE_UNKNOWN)
        return number_value(type, &bound->scalars[index]);
    if (binding->kind != KRT_BIND_MEMORY)
        return (krt_value){.data = (void *)binding->value, .bytes = binding->bytes};
    const krt_memory *memory = &bound->memories[binding->memory];
    char *start =
        memory->buffer ? (char *)device->ops->address(device->handle, memory->buffer) + memory->offset : memory->host;
    return (krt_value){.data = start, .bytes = memory->bytes};
}

static size_t task_start(const spread_call *call, uint32_t task)
{
    const size_t first = call->whole.begin[call->axis];
    const size_t extent = call->whole.end[call->axis] - first;
    return first + extent / call->tasks * task + extent % call->tasks * task / call->tasks;
}

static void run_tasks(void *context, uint32_t begin, uint32_t end, uint32_t thread)
{
    (void)thread;
    const spread_call *call = context;
    krt_work work = call->whole;
    work.begin[call->axis] = task_start(call, begin);
    work.end[call->axis] = task_start(call, end);
    call->function->call(&work);
}

/* The outermost axis that can occupy the threads, which keeps rows whole, or else the longest. */
static unsigned choose_axis(const size_t global[3], size_t threads)
{
    unsigned axis = 2;
    for (unsigned inner = 2; inner-- > 0 && global[axis] < ENOUGH_TASKS_PER_THREAD * threads;)
        if (global[inner] > global[axis])
            axis = inner;
    return axis;
}

void call_function(const bound_arguments *bound)
{
    const krt_device *device = bound->kernel->device;
    c_function *function = bound->kernel->handle;
    const krt_range *range = &bound->launch.range;
    const size_t count = bound->launch.binding_count;
    krt_value values[count + 1];
    for (size_t i = 0; i < count; i++)
        values[i] = value_of(bound, i);

    spread_call call = {function, {.args = values, .arg_count = count, .user = function->user}, 0, 0};
    for (int axis = 0; axis < 3; axis++) {
        call.whole.begin[axis] = range->offset[axis];
        call.whole.end[axis] = range->offset[axis] + range->global[axis];
    }
    call.axis = choose_axis(range->global, device->info.compute_units);
    call.tasks = range->global[call.axis] < MAX_TASKS ? (uint32_t)range->global[call.axis] : MAX_TASKS;
    const uint64_t items = range->global[0] * range->global[1] * range->global[2];
    device->ops->spread(device->handle, &(krt_tasks){run_tasks, &call, call.tasks, items, &function->memo});
}
