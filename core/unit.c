#include "unit.h"

#include "errors.h"
#include "log.h"
#include "support/clock.h"
#include "trace.h"

#include <stdlib.h>
#include <string.h>

static build *find_build(unit *self, const krt_device *device)
{
    build *found = self->builds;
    while (found && found->device != device)
        found = found->next;
    return found;
}

static krt_status refuse_fp64(const unit *self, const krt_device *device, setback *why)
{
    *why = SETBACK_FP64;
    return fail(KRT_ERROR_UNSUPPORTED,
                "%s uses double, and " DEVICE_FORMAT " lacks fp64; use float, or choose a device with krt_need.fp64",
                self->source.form.name, DEVICE_NAMES(imitated && !imitated->info.fp64 ? imitated : device));
}

/* Where a macro or a conditional hides whether a feature is used, the compiler's complaint decides. */
static krt_status name_real_cause(const unit *self, const krt_device *device, setback *why)
{
    const feature_use *uses = &self->source.uses;
    const char *log = krt_last_error();
    if (uses->image != MENTION_NONE && (strstr(log, "_image") || strstr(log, "image2d") || strstr(log, "sampler")))
        return fail(KRT_ERROR_UNSUPPORTED, "%s: KRT has no images or samplers, and the build failed: %s",
                    uses->image_place, log);
    const bool may_use_fp64 = uses->fp64 != MENTION_NONE || !self->source.form.cacheable;
    if (!device->info.fp64 && may_use_fp64 && (strstr(log, "double") || strstr(log, "fp64")))
        return refuse_fp64(self, device, why);
    return KRT_ERROR_COMPILE;
}

/* Binaries are only a short cut, so a device that rejects them gets the text. */
static krt_status build_somehow(const unit *self, const krt_device *device, krt_built *built)
{
    const krt_source *form = &self->source.form;
    const krt_status status = device->ops->build(device->handle, form, built);
    if (status == KRT_OK || form->binary_count == 0)
        return status;
    log_message(KRT_LOG_INFO, "building %s from its text: %s", form->name, krt_last_error());
    return device->ops->build(device->handle, &self->source.bare_form, built);
}

static krt_status add_build(unit *self, krt_device *device, build **result, setback *why)
{
    if (self->source.uses.fp64 == MENTION_CERTAIN && !device->info.fp64)
        return refuse_fp64(self, device, why);
    build *added = calloc(1, sizeof *added);
    if (!added)
        return fail_no_memory();

    const uint64_t start = krt_now_ns();
    const krt_status status = build_somehow(self, device, &added->built);
    const uint64_t elapsed = krt_now_ns() - start;
    trace_span("build", self->source.form.name, device, start, elapsed, 0);
    if (status != KRT_OK) {
        free(added);
        return status == KRT_ERROR_COMPILE ? name_real_cause(self, device, why) : note_unavailable(status, why);
    }
    log_message(KRT_LOG_INFO, "%s is ready on " DEVICE_FORMAT " after %llu ms%s", self->source.form.name,
                DEVICE_NAMES(device), (unsigned long long)(elapsed / KRT_NS_PER_MS),
                self->source.form.cacheable ? "" : ", and is not cached, since only a compiler can find its includes");
    added->unit = self;
    added->device = device;
    added->unclaimed_ns = elapsed;
    added->next = self->builds;
    self->builds = added;
    *result = added;
    return KRT_OK;
}

krt_status unit_build(unit *self, krt_device *device, build **result, setback *why)
{
    *result = find_build(self, device);
    if (*result)
        return KRT_OK;
    claim_take(&self->making);
    *result = find_build(self, device);
    const krt_status status = *result ? KRT_OK : add_build(self, device, result, why);
    claim_drop(&self->making);
    return status;
}

static krt_status refuse_name(const unit *self, const krt_built *built, const char *name)
{
    krt_text message = {};
    krt_text_printf(&message, "%s has no kernel named \"%s\"; ", self->source.form.name, name);
    for (size_t i = 0; i < built->kernel_count; i++)
        krt_text_printf(&message, "%s%s", i ? ", " : "its kernels are ", built->kernel_names[i]);
    if (built->kernel_count == 0)
        krt_text_add(&message, "it has no kernels at all, so mark a function with `kernel`");
    return fail_with_text(KRT_ERROR_NOT_FOUND, &message);
}

static krt_status check_signature(const instance *made)
{
    const krt_signature *signature = &made->signature;
    const krt_info *info = &made->device->info;
    size_t bytes = 0;
    unsigned constants = 0;
    for (size_t i = 0; i < signature->param_count; i++) {
        const krt_param *param = &signature->params[i];
        if (param->type == KRT_TYPE_IMAGE || param->type == KRT_TYPE_SAMPLER) {
            set_error("kernel %s, parameter %zu (%s %s)", made->name, i + 1, param->type_name, param->name);
            return refuse_images(krt_last_error());
        }
        bytes += param->space <= KRT_SPACE_VALUE ? param->bytes : sizeof(void *);
        constants += param->space == KRT_SPACE_CONSTANT;
    }
    if (signature->param_count > KRT_MAX_PARAMS || bytes > info->max_parameter_bytes)
        return fail(KRT_ERROR_LIMIT,
                    "kernel %s has %zu parameters of %zu bytes in all, and " DEVICE_FORMAT
                    " takes %d of %zu bytes; pass them in an array",
                    made->name, signature->param_count, bytes, LIMIT_NAMES(made->device, max_parameter_bytes),
                    KRT_MAX_PARAMS, info->max_parameter_bytes);
    if (constants > info->max_constant_args)
        return fail(KRT_ERROR_LIMIT,
                    "kernel %s has %u constant parameters, and " DEVICE_FORMAT " takes %u; make some `global const`",
                    made->name, constants, LIMIT_NAMES(made->device, max_constant_args), info->max_constant_args);
    return KRT_OK;
}

static krt_status create_instance(const build *on, instance *made, setback *why)
{
    const krt_device *device = on->device;
    krt_status status =
        device->ops->create_kernel(device->handle, on->built.program, made->name, &made->handle, &made->signature);
    if (status != KRT_OK)
        return note_unavailable(status, why);
    if (!made->signature.max_group_items || made->signature.max_group_items > device->info.max_group_items)
        made->signature.max_group_items = device->info.max_group_items;
    status = check_signature(made);
    if (status != KRT_OK)
        device->ops->release_kernel(device->handle, made->handle);
    return status;
}

static krt_status add_instance(const unit *self, build *on, const char *name, instance **result, setback *why)
{
    size_t index = 0;
    while (index < on->built.kernel_count && strcmp(on->built.kernel_names[index], name) != 0)
        index++;
    if (index == on->built.kernel_count)
        return refuse_name(self, &on->built, name);

    instance *added = malloc(sizeof *added);
    if (!added)
        return fail_no_memory();
    *added =
        (instance){.next = on->instances, .name = on->built.kernel_names[index], .device = on->device, .origin = on};
    const krt_status status = create_instance(on, added, why);
    if (status != KRT_OK) {
        free(added);
        return status;
    }
    on->instances = added;
    *result = added;
    return KRT_OK;
}

static instance *find_instance(build *on, const char *name)
{
    instance *found = on->instances;
    while (found && strcmp(found->name, name) != 0)
        found = found->next;
    return found;
}

krt_status unit_instance(unit *self, krt_device *device, const char *name, instance **result, setback *why)
{
    build *on = NULL;
    krt_status status = unit_build(self, device, &on, why);
    *result = status == KRT_OK ? find_instance(on, name) : NULL;
    if (status != KRT_OK || *result)
        return status;
    claim_take(&self->making);
    *result = find_instance(on, name);
    if (!*result)
        status = add_instance(self, on, name, result, why);
    claim_drop(&self->making);
    return status;
}

static void destroy_build(build *self)
{
    const krt_device *device = self->device;
    for (instance *each = self->instances, *next; each; each = next) {
        next = each->next;
        device->ops->release_kernel(device->handle, each->handle);
        free(each);
    }
    device->ops->release_program(device->handle, self->built.program);
    free(self);
}

static void destroy_program(krt_program *self)
{
    for (krt_kernel *each = self->kernels, *next; each; each = next) {
        next = each->next;
        free(each);
    }
    free(self);
}

void unit_destroy(unit *self)
{
    for (krt_program *each = self->programs, *next; each; each = next) {
        next = each->next;
        destroy_program(each);
    }
    for (build *each = self->builds, *next; each; each = next) {
        next = each->next;
        destroy_build(each);
    }
    source_free(&self->source);
    free(self);
}
