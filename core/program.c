/* program.c: programs, and the kernels that all callers share. */
#include "crew.h"
#include "embed.h"
#include "errors.h"
#include "source_file.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

typedef struct placement {
    unit *unit;
    const char *name;
    build *built;
    instance *made;
} placement;

typedef struct early_build {
    errand errand; /* Stays first. */
    unit *unit;
    krt_device *device;
} early_build;

static crew builders;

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
    const krt_status status =
        pinned || !self->source.form.binary_count
            ? run_task(pinned, build_there, &place)
            : move_task(NULL, &(itinerary){.task = build_there, .context = &place, .has_binaries = true});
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

krt_status unit_open(source_request request, unit **opened)
{
    krt_text contents = {};
    krt_status status = KRT_OK;
    if (request.embedded) {
        request.text = request.embedded->text;
        request.options = request.embedded->options;
        status = check_embedded(request.embedded);
    }
    if (status == KRT_OK && request.path) {
        status = read_source(request.path, &contents);
        request.text = contents.data;
    }
    if (status == KRT_OK) {
        request.bytes = request.path ? contents.length : strlen(request.text);
        request.options = request.options ? request.options : "";
        status = unit_acquire(&request, opened);
    }
    krt_text_free(&contents);
    return status;
}

static krt_status create_program(krt_device *device, source_request request, krt_program **program)
{
    unit *held = NULL;
    krt_status status = unit_open(request, &held);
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
    return create_program(device, (source_request){.text = source, .options = options}, program);
}

krt_status krt_program_load(krt_device *device, const char *path, const char *options, krt_program **program)
{
    if (program)
        *program = NULL;
    if (!path || !program)
        return fail_null(path ? "program" : "path");
    return create_program(device, (source_request){.path = path, .options = options}, program);
}

krt_status krt_program_embedded(krt_device *device, const krt_embedded *embedded, krt_program **program)
{
    if (program)
        *program = NULL;
    if (!embedded || !program)
        return fail_null(embedded ? "program" : "embedded");
    return create_program(device, (source_request){.embedded = embedded}, program);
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
    const krt_status status =
        moves ? move_task(&first, &(itinerary){.task = instantiate_there, .context = &place}) : first.status;
    if (status != KRT_OK)
        return status;

    claim_take(&program->unit->making);
    *result = find_kernel(program, name);
    if (!*result && (*result = malloc(sizeof **result))) {
        **result = (krt_kernel){.next = program->kernels,
                                .unit = program->unit,
                                .name = place.made->name,
                                .current = place.made,
                                .may_move = !program->pinned};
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
    krt_status status = create_program(device, (source_request){.text = source}, &program);
    if (status == KRT_OK && (status = place_kernel(program, name, kernel)) != KRT_OK)
        krt_program_release(program);
    return status;
}

/* A failure is dropped: the create that needs the result tries again, and reports it. */
static void build_early(errand *task)
{
    early_build *work = (early_build *)task;
    state_unlock();
    krt_program *program = NULL;
    krt_kernel *kernel = NULL;
    if (place_program(work->unit, work->device, &program) == KRT_OK)
        for (size_t i = 0; i < program->home->built.kernel_count; i++)
            place_kernel(program, program->home->built.kernel_names[i], &kernel);
    unit_release(work->unit);
    free(work);
    state_lock();
}

krt_status krt_build_ahead(krt_device *device, const char *source, const char *options)
{
    if (!source)
        return fail_null("source");
    early_build *work = malloc(sizeof *work);
    if (!work)
        return fail_no_memory();
    *work = (early_build){.errand.run = build_early, .device = device};
    krt_status status = unit_open((source_request){.text = source, .options = options}, &work->unit);
    /* Nothing could find the result of a source that is not cached. */
    if (status == KRT_OK && work->unit->source.form.cacheable) {
        state_lock();
        status = crew_muster(&builders);
        if (status == KRT_OK)
            crew_post(&builders, &work->errand);
        state_unlock();
        if (status == KRT_OK)
            return KRT_OK;
    }
    if (work->unit)
        unit_release(work->unit);
    free(work);
    return status;
}
