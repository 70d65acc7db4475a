/* kernel.c: kernels with preferences or a C function of their own, and what any kernel can be asked. */
#include "discovery.h"
#include "errors.h"
#include "function.h"
#include "need.h"
#include "range.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

typedef struct private_kernel {
    krt_kernel kernel; /* Stays first. */
    c_function function;
    char name[];
} private_kernel;

static krt_status check_spec(const krt_kernel_spec *spec)
{
    const int sources = (spec->source != NULL) + (spec->path != NULL) + (spec->embedded != NULL);
    const char *mistake = NULL;
    if (sources > 1 || (sources == 0 && !spec->function))
        mistake = "it is unclear what to run; give one of `source`, `path` and `embedded`, or a `function`, or both";
    else if (sources > 0 && !spec->name)
        mistake = "`name` is NULL; name one of the source's kernels";
    else if (spec->embedded && spec->options && spec->options[0])
        mistake = "an embedded program has its options built in; give them to `krt compile` instead";
    else if (!spec->devices != !spec->device_count)
        mistake = "it has only one of `devices` and `device_count`; give both or neither";
    for (size_t i = 0; !mistake && i < spec->device_count; i++)
        if (!spec->devices[i])
            mistake = "`devices` holds a NULL; take each from krt_devices or krt_best";
    return mistake ? fail(KRT_ERROR_INVALID_ARGUMENT, "krt_kernel_create_with: %s", mistake) : KRT_OK;
}

static krt_status list_devices(const krt_kernel_spec *spec, krt_kernel *kernel)
{
    standing *standings = NULL;
    size_t count = spec->device_count;
    const krt_status status = spec->devices ? KRT_OK : rank_devices(spec->need, &standings, &count);
    kernel->devices = status == KRT_OK ? (krt_device **)calloc(count + 1, sizeof(krt_device *)) : NULL;
    for (size_t i = 0; kernel->devices && i < count; i++) {
        if (spec->devices ? meets_need(spec->devices[i], spec->need) : !standings[i].against.reason[0])
            kernel->devices[kernel->device_count++] = spec->devices ? spec->devices[i] : standings[i].device;
    }
    free(standings);
    return status != KRT_OK || kernel->devices ? status : fail_no_memory();
}

static krt_status start_there(krt_device *device, void *context, setback *why)
{
    krt_kernel *kernel = context;
    instance *made = NULL;
    const krt_status status = unit_instance(kernel->unit, device, kernel->name, &made, why);
    kernel->current = made;
    return status;
}

static krt_status start_as_function(krt_device *device, void *context, setback *why)
{
    (void)device;
    *why = SETBACK_NONE;
    krt_kernel *kernel = context;
    kernel->current = kernel->function;
    return KRT_OK;
}

static krt_status place_source(const krt_kernel_spec *spec, krt_kernel *kernel)
{
    const source_request request = {
        .path = spec->path, .text = spec->source, .options = spec->options, .embedded = spec->embedded};
    krt_status status = unit_open(request, &kernel->unit);
    if (status == KRT_OK && (spec->devices || spec->need))
        status = list_devices(spec, kernel);
    if (status != KRT_OK)
        return status;
    if (spec->devices && kernel->device_count == 0 && !kernel->function)
        return fail(KRT_ERROR_NO_DEVICE, "kernel %s: the need rules out each of `devices`; krt_explain says why",
                    kernel->name);
    kernel->may_move = true;
    return move_task(NULL, &(itinerary){.task = start_there,
                                        .context = kernel,
                                        .devices = kernel->devices,
                                        .device_count = kernel->device_count,
                                        .need = spec->need,
                                        .last_resort = kernel->function ? start_as_function : NULL,
                                        .has_binaries = kernel->unit->source.form.binary_count > 0});
}

/* Where no backend runs functions, one that is only an alternative is dropped. */
static krt_status attach_function(const krt_kernel_spec *spec, private_kernel *self)
{
    krt_device *host = NULL;
    const krt_status status = next_able_device(runs_functions, NULL, &host);
    if (status != KRT_OK || !host)
        return status;
    self->function = (c_function){.call = spec->function, .user = spec->user};
    self->function.instance =
        (instance){.name = self->name,
                   .device = host,
                   .handle = &self->function,
                   .signature = {.max_group_items = host->info.max_group_items, .group_multiple = 1}};
    self->kernel.function = &self->function.instance;
    self->kernel.current = self->kernel.function;
    return KRT_OK;
}

krt_status krt_kernel_create_with(const krt_kernel_spec *spec, krt_kernel **kernel)
{
    if (kernel)
        *kernel = NULL;
    if (!spec || !kernel)
        return fail_null(spec ? "kernel" : "spec");
    krt_status status = check_spec(spec);
    if (status != KRT_OK)
        return status;
    const char *name = spec->name ? spec->name : "<function>";
    private_kernel *made = calloc(1, sizeof *made + strlen(name) + 1);
    if (!made)
        return fail_no_memory();
    made->kernel.name = memcpy(made->name, name, strlen(name) + 1);
    made->kernel.is_private = true;
    made->kernel.references = 1;

    status = spec->function ? attach_function(spec, made) : KRT_OK;
    if (status == KRT_OK && (spec->source || spec->path || spec->embedded))
        status = place_source(spec, &made->kernel);
    else if (status == KRT_OK && !made->kernel.function)
        status = fail(KRT_ERROR_NO_DEVICE,
                      "kernel %s: C functions run on the cpu backend, which is missing; `krt doctor` says why", name);
    if (status == KRT_OK)
        *kernel = &made->kernel;
    else
        krt_kernel_release(&made->kernel);
    return status;
}

void kernel_retain(krt_kernel *kernel)
{
    if (kernel->is_private)
        kernel->references++;
    else
        unit_retain(kernel->unit);
}

void krt_kernel_release(krt_kernel *kernel)
{
    if (!kernel || (kernel->is_private && --kernel->references > 0))
        return;
    unit *held = kernel->unit;
    if (kernel->is_private) {
        free((void *)kernel->devices);
        free(kernel);
    }
    if (held)
        unit_release(held);
}

krt_device *krt_kernel_device(const krt_kernel *kernel)
{
    return kernel ? kernel->current->device : NULL;
}

const krt_signature *krt_kernel_signature(const krt_kernel *kernel)
{
    return kernel ? &kernel->current->signature : NULL;
}

krt_status krt_kernel_range(const krt_kernel *kernel, krt_range range, krt_range *valid)
{
    if (!kernel || !valid)
        return fail_null(kernel ? "valid" : "kernel");
    const instance *current = kernel->current;
    return complete_range(current->device, &current->signature, range, valid);
}
