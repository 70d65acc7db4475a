/* program.c: the public handles to programs and kernels. */
#include "errors.h"
#include "range.h"
#include "source_file.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

typedef struct placement {
    unit *unit;
    const char *name;
    build *built;
    const instance *made;
} placement;

static krt_status build_there(krt_device *device, void *context, setback *why)
{
    placement *place = context;
    return unit_build(place->unit, device, &place->built, why);
}

static krt_status instantiate_there(krt_device *device, void *context, setback *why)
{
    placement *place = context;
    return unit_instance(place->unit, device, place->name, &place->made, why);
}

static krt_program *find_program(unit *self, const krt_device *pinned)
{
    krt_program *found = self->programs;
    while (found && found->pinned != pinned)
        found = found->next;
    return found;
}

static krt_status place_program(unit *self, krt_device *pinned, krt_program **result)
{
    *result = find_program(self, pinned);
    if (*result)
        return KRT_OK;
    placement place = {.unit = self};
    const krt_status status = run_task(pinned, build_there, &place);
    if (status != KRT_OK)
        return status;

    claim_take(&self->making);
    *result = find_program(self, pinned);
    if (!*result && (*result = malloc(sizeof **result))) {
        **result = (krt_program){.next = self->programs, .unit = self, .pinned = pinned, .home = place.built};
        self->programs = *result;
    }
    claim_drop(&self->making);
    return *result ? KRT_OK : fail_no_memory();
}

static krt_status create_program(krt_device *device, const char *path, const char *text, size_t bytes,
                                 const char *options, krt_program **program)
{
    unit *held = NULL;
    krt_status status = unit_acquire(path, text, bytes, options ? options : "", &held);
    if (status == KRT_OK && (status = place_program(held, device, program)) != KRT_OK)
        unit_release(held);
    return status;
}

krt_status krt_program_create(krt_device *device, const char *source, const char *options, krt_program **program)
{
    if (program)
        *program = NULL;
    if (!source || !program)
        return fail_null(source ? "program" : "source");
    return create_program(device, NULL, source, strlen(source), options, program);
}

krt_status krt_program_load(krt_device *device, const char *path, const char *options, krt_program **program)
{
    if (program)
        *program = NULL;
    if (!path || !program)
        return fail_null(path ? "program" : "path");
    krt_text contents = {0};
    krt_status status = read_source(path, &contents);
    if (status == KRT_OK)
        status = create_program(device, path, contents.data, contents.length, options, program);
    krt_text_free(&contents);
    return status;
}

const char *krt_program_kernel_name(krt_program *program, size_t index)
{
    return program && index < program->home->built.kernel_count ? program->home->built.kernel_names[index] : NULL;
}

void krt_program_release(krt_program *program)
{
    if (program)
        unit_release(program->unit);
}

static krt_kernel *find_kernel(krt_program *program, const char *name)
{
    krt_kernel *found = program->kernels;
    while (found && strcmp(found->name, name) != 0)
        found = found->next;
    return found;
}

static krt_status place_kernel(krt_program *program, const char *name, krt_kernel **result)
{
    *result = find_kernel(program, name);
    if (*result)
        return KRT_OK;
    placement place = {.unit = program->unit, .name = name};
    failed_try first = {.device = program->home->device};
    first.status = instantiate_there(first.device, &place, &first.why);
    const bool moves = first.status != KRT_OK && first.why != SETBACK_NONE && !program->pinned;
    const krt_status status = moves ? move_task(&first, instantiate_there, &place) : first.status;
    if (status != KRT_OK)
        return status;

    claim_take(&program->unit->making);
    *result = find_kernel(program, name);
    if (!*result && (*result = malloc(sizeof **result))) {
        **result =
            (krt_kernel){.next = program->kernels, .program = program, .name = place.made->name, .current = place.made};
        program->kernels = *result;
    }
    claim_drop(&program->unit->making);
    return *result ? KRT_OK : fail_no_memory();
}

krt_status krt_program_kernel(krt_program *program, const char *name, krt_kernel **kernel)
{
    if (!kernel)
        return fail_null("kernel");
    *kernel = NULL;
    if (!program || !name)
        return fail_null(program ? "name" : "program");
    const krt_status status = place_kernel(program, name, kernel);
    if (status == KRT_OK)
        unit_retain(program->unit);
    return status;
}

krt_status krt_kernel_create(krt_device *device, const char *source, const char *name, krt_kernel **kernel)
{
    if (!kernel)
        return fail_null("kernel");
    *kernel = NULL;
    if (!source || !name)
        return fail_null(source ? "name" : "source");
    /* The program's reference becomes the kernel's. */
    krt_program *program = NULL;
    krt_status status = create_program(device, NULL, source, strlen(source), NULL, &program);
    if (status == KRT_OK && (status = place_kernel(program, name, kernel)) != KRT_OK)
        krt_program_release(program);
    return status;
}

void krt_kernel_release(krt_kernel *kernel)
{
    if (kernel)
        krt_program_release(kernel->program);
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
