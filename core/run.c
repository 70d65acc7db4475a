/* A run that succeeds where its data is allocates nothing, and locks only its own buffers. */
#include "run.h"

#include "buffer.h"
#include "errors.h"
#include "function.h"
#include "profile.h"
#include "range.h"
#include "submit.h"

typedef struct attempt {
    const krt_step *step;
    run_action *action;
    void *context;
    bool is_lasting_move; /* The kernel stays on the device that takes this run. */
} attempt;

static krt_status bind_step(const krt_step *step, bound_arguments *bound, setback *why)
{
    const krt_status status =
        settle_range(bound->kernel->device, bound->signature, &bound->launch.range, &bound->is_local_fixed);
    return status == KRT_OK ? bind_arguments(step->args, bound, why) : status;
}

static inline krt_status bind_and_act(instance *kernel, const krt_signature *signature, const krt_step *step,
                                      run_action *action, void *context, setback *why)
{
    if (step->count != signature->param_count)
        return refuse_argument_count(signature, step->count);
    /* Sized by the call, so that a thread with a small stack can make it. */
    krt_binding bindings[step->count + 1];
    krt_memory memories[step->count + 1];
    scalar scalars[step->count + 1];
    bound_arguments bound = {.kernel = kernel,
                             .signature = signature,
                             .launch.range = step->range,
                             .bindings = bindings,
                             .memories = memories,
                             .scalars = scalars};

    const krt_status status = bind_step(step, &bound, why);
    return status != KRT_OK || is_empty_range(&bound.launch.range) ? status : action(&bound, context, why);
}

static krt_status act_on_function(instance *kernel, const krt_step *step, run_action *action, void *context,
                                  setback *why)
{
    if (step->count > KRT_MAX_PARAMS)
        return refuse_too_many_arguments(step->count);
    krt_param params[step->count + 1];
    describe_function_params(step->args, step->count, params);
    const krt_signature signature = {.params = params, .param_count = step->count};
    return bind_and_act(kernel, &signature, step, action, context, why);
}

krt_status name_failure(const instance *kernel, krt_status status)
{
    return status == KRT_OK ? KRT_OK : fail(status, "kernel %s: %s", kernel->name, krt_last_error());
}

krt_status act_on(instance *kernel, const krt_step *step, run_action *action, void *context, setback *why)
{
    const krt_status status = kernel->origin ? bind_and_act(kernel, &kernel->signature, step, action, context, why)
                                             : act_on_function(kernel, step, action, context, why);
    return name_failure(kernel, status);
}

size_t binding_room(const krt_step *step)
{
    return sizeof(bound_arguments) + step->count * (sizeof(krt_binding) + sizeof(krt_memory) + sizeof(scalar));
}

bound_arguments *bind_ahead(const krt_step *step, void *room)
{
    instance *kernel = step->kernel->current;
    bound_arguments *bound = room;
    *bound = (bound_arguments){.kernel = kernel, .signature = &kernel->signature, .launch.range = step->range};
    bound->bindings = (krt_binding *)(bound + 1);
    bound->memories = (krt_memory *)(bound->bindings + step->count);
    bound->scalars = (scalar *)(bound->memories + step->count);
    setback why = SETBACK_NONE;
    const bool is_bound =
        kernel->origin && step->count == kernel->signature.param_count && bind_step(step, bound, &why) == KRT_OK;
    return is_bound && !is_empty_range(&bound->launch.range) ? bound : NULL;
}

static krt_status try_instance(const attempt *self, instance *there, setback *why)
{
    const krt_status status = act_on(there, self->step, self->action, self->context, why);
    if (status == KRT_OK && self->is_lasting_move)
        self->step->kernel->current = there;
    return status;
}

static krt_status try_there(krt_device *device, void *context, setback *why)
{
    const attempt *self = context;
    const krt_kernel *kernel = self->step->kernel;
    instance *there = NULL;
    const krt_status status = unit_instance(kernel->unit, device, kernel->name, &there, why);
    return status == KRT_OK ? try_instance(self, there, why) : status;
}

static krt_status try_function(krt_device *device, void *context, setback *why)
{
    (void)device;
    const attempt *self = context;
    return try_instance(self, self->step->kernel->function, why);
}

static bool uses_buffers(const krt_step *step)
{
    for (size_t i = 0; i < step->count; i++)
        if (is_buffer(&step->args[i]))
            return true;
    return false;
}

static krt_status act_anywhere(const krt_step *step, run_action *action, void *context)
{
    const krt_kernel *kernel = step->kernel;
    instance *current = kernel->current;
    failed_try first = {.device = current->device};
    first.status = act_on(current, step, action, context, &first.why);
    if (first.why == SETBACK_NONE || !kernel->may_move || !current->origin ||
        (first.why == SETBACK_SIZE && uses_buffers(step)))
        return first.status;
    attempt again = {step, action, context, first.why != SETBACK_SIZE};
    return move_task(&first, &(itinerary){try_there, &again, kernel->devices, kernel->device_count, NULL,
                                          kernel->function ? try_function : NULL,
                                          kernel->unit && kernel->unit->source.form.binary_count});
}

krt_status run_step(const krt_step *step, krt_profile *profile)
{
    return act_anywhere(step, submit, profile);
}

static krt_status note_device(bound_arguments *bound, void *device, setback *why)
{
    *why = SETBACK_NONE;
    *(krt_device **)device = bound->kernel->device;
    return KRT_OK;
}

krt_status check_step(const krt_step *step, krt_device **device)
{
    *device = NULL;
    return act_anywhere(step, note_device, (void *)device);
}

bool writes_argument(const krt_step *step, size_t index)
{
    const krt_signature *signature = &step->kernel->current->signature;
    return index >= signature->param_count || is_written(&signature->params[index]);
}

size_t add_uses(buffer_use *uses, size_t count, const krt_step *step)
{
    for (size_t i = 0; i < step->count; i++)
        if (is_buffer(&step->args[i]) && step->args[i].data.buffer)
            count = add_use(uses, count, step->args[i].data.buffer, writes_argument(step, i));
    return count;
}

static bool meets_a_line(const krt_step *step)
{
    for (size_t i = 0; i < step->count && step->count <= KRT_MAX_PARAMS; i++)
        if (is_buffer(&step->args[i]) && step->args[i].data.buffer && has_line(step->args[i].data.buffer))
            return true;
    return false;
}

static krt_status run_in_turn(const krt_step *step, krt_profile *profile)
{
    buffer_use uses[step->count];
    turn place = {.uses = uses, .count = add_uses(uses, 0, step)};
    turn_take(&place);
    const krt_status status = run_step(step, profile);
    turn_leave(&place);
    return status;
}

krt_status krt_runv(krt_kernel *kernel, krt_range range, const krt_arg *args, size_t count)
{
    if (!kernel || (!args && count))
        return fail_null(kernel ? "args" : "kernel");
    const krt_step step = {kernel, range, args, count};
    krt_profile *profile = is_profiling() ? fresh_profile() : NULL;
    return meets_a_line(&step) ? run_in_turn(&step, profile) : run_step(&step, profile);
}

krt_status krt_preparev(krt_kernel *kernel, krt_range range, const krt_arg *args, size_t count)
{
    if (!kernel || (!args && count))
        return fail_null(kernel ? "args" : "kernel");
    return act_anywhere(&(krt_step){kernel, range, args, count}, prepare, NULL);
}
