#include "chain.h"

#include "buffer.h"
#include "errors.h"
#include "profile.h"
#include "settings.h"
#include "submit.h"

krt_device *chain_device(const krt_step *step)
{
    const instance *kernel = step->kernel->current;
    if (!kernel->device->ops->wait || !kernel->origin || settings.check || is_profiling())
        return NULL;
    for (size_t i = 0; i < step->count; i++)
        if (is_host_array(&step->args[i]) && step->args[i].size > 0)
            return NULL;
    return kernel->device;
}

void chain_open(chain *self, krt_device *device, const buffer_use *uses, size_t count)
{
    setback why = SETBACK_NONE;
    if (buffers_lock_on(device, uses, count, &why) == KRT_OK)
        *self = (chain){.device = device, .uses = uses, .use_count = count};
}

static void note_name(chain *self, const char *name)
{
    for (size_t i = 0; i < self->name_count; i++)
        if (self->names[i] == name)
            return;
    if (self->name_count < sizeof self->names / sizeof *self->names)
        self->names[self->name_count++] = name;
}

krt_status chain_run(chain *self, const krt_step *step, bound_arguments *bound, krt_profile *profile)
{
    instance *kernel = step->kernel->current;
    if (kernel->device == self->device && kernel->origin) {
        setback why = SETBACK_NONE;
        note_name(self, kernel->name);
        const krt_status status = bound && bound->kernel == kernel
                                      ? name_failure(kernel, submit_link(bound, &self->done, &why))
                                      : act_on(kernel, step, submit_link, &self->done, &why);
        if (why == SETBACK_NONE)
            return status;
    }
    const krt_status status = chain_close(self, KRT_OK);
    return status == KRT_OK ? run_step(step, profile) : status;
}

static krt_status blame_kernels(const chain *self, krt_status status)
{
    krt_text message = {};
    for (size_t i = 0; i < self->name_count; i++)
        krt_text_printf(&message, "%s%s", i ? " or " : "kernel ", self->names[i]);
    const bool may_be_more = self->name_count == sizeof self->names / sizeof *self->names;
    krt_text_printf(&message, "%s: %s", may_be_more ? " or one after them" : "", krt_last_error());
    return fail_with_text(status, &message);
}

krt_status chain_wait(chain *self)
{
    if (!self->device)
        return KRT_OK;
    krt_status status = device_finish(self->device, KRT_OK, &self->done);
    if (status != KRT_OK)
        status = blame_kernels(self, status);
    self->done = (krt_completion){};
    self->name_count = 0;
    return status;
}

krt_status chain_close(chain *self, krt_status status)
{
    const krt_status earlier = chain_wait(self);
    buffers_unlock(self->uses, self->use_count);
    *self = (chain){};
    return earlier != KRT_OK ? earlier : status;
}
