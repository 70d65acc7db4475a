/* objects.c: gives each argument and variable of a checked kernel its memory and its bounds. */
#include "run.h"

#include <dlfcn.h>
#include <stdlib.h>

static krt_status reserve(uint64_t bytes, cpu_buffer **buffer)
{
    void *created = NULL;
    const krt_status status = cpu_create_buffer(NULL, bytes ? bytes : 1, NULL, &created);
    *buffer = created;
    return status;
}

static krt_status bind_local(check_run *run, uint32_t id, uint64_t bytes)
{
    const krt_status status = reserve(bytes, &run->facts[id].memory);
    if (status == KRT_OK)
        run->objects[id] = (check_object){.data = run->facts[id].memory->data,
                                          .readable_bytes = bytes,
                                          .writable_bytes = bytes,
                                          .granule = CHECK_GRANULE_UNDECIDED,
                                          .starts_unwritten = true};
    return status;
}

static void bind_memory(check_run *run, uint32_t id, uint32_t index)
{
    const krt_memory *memory = &run->launch->memories[index];
    const cpu_buffer *buffer = memory->buffer;
    object_facts *facts = &run->facts[id];
    const bool changes = memory->written && (buffer || memory->copy_out);
    run->objects[id] = (check_object){
        .data = buffer ? buffer->data + memory->offset : memory->host,
        .readable_bytes = memory->bytes,
        .writable_bytes = changes && !facts->param->is_const ? memory->bytes : 0,
        .granule = changes ? CHECK_GRANULE_UNDECIDED : 0,
        .starts_unwritten = changes && !buffer && !memory->copy_in,
    };
    const krt_binding *bindings = run->launch->bindings;
    facts->owner = 1;
    while (bindings[facts->owner - 1].kind != KRT_BIND_MEMORY || bindings[facts->owner - 1].memory != index)
        facts->owner++;
}

static krt_status bind_argument(check_run *run, uint32_t id)
{
    const krt_binding *binding = &run->launch->bindings[id - 1];
    const krt_param *param = &run->kernel->params[id - 1];
    run->facts[id] = (object_facts){.name = param->name,
                                    .param = param,
                                    .space = binding->kind == KRT_BIND_LOCAL ? CHECK_LOCAL : CHECK_GLOBAL,
                                    .element_bytes = param->bytes ? param->bytes : 1,
                                    .owner = id};
    if (binding->kind == KRT_BIND_LOCAL)
        return bind_local(run, id, binding->bytes);
    if (binding->kind == KRT_BIND_MEMORY)
        bind_memory(run, id, binding->memory);
    else
        run->arguments[id - 1].address = binding->value;
    return KRT_OK;
}

static krt_status bind_variable(check_run *run, uint32_t id, const check_variable *variable, void *constant)
{
    run->facts[id] = (object_facts){.name = (const char *)run->table + variable->name,
                                    .space = (check_space)variable->space,
                                    .element_bytes = variable->element_bytes ? variable->element_bytes : 1,
                                    .owner = id};
    if (variable->space == CHECK_LOCAL)
        return bind_local(run, id, variable->bytes);
    const bool is_private = variable->space == CHECK_PRIVATE;
    run->objects[id] =
        (check_object){.data = is_private ? run->frames->data + variable->frame_offset : constant,
                       .readable_bytes = variable->bytes,
                       .writable_bytes = is_private ? variable->bytes : 0,
                       .item_stride = is_private && run->table->has_barriers ? run->table->frame_bytes : 0};
    return KRT_OK;
}

krt_status bind_objects(check_run *run)
{
    void *const *constants = dlsym(run->code->library, CHECK_CONSTANTS_SYMBOL);
    const uint32_t first_variable = 1 + (uint32_t)run->launch->binding_count;
    run->object_count = first_variable + run->table->variable_count;
    run->facts = calloc(run->object_count, sizeof *run->facts);
    if (!run->facts)
        return cpu_out_of_memory("a checked run");
    const uint64_t frame_count = run->table->has_barriers ? run->state->group_items : 1;
    krt_status status = reserve(run->table->frame_bytes * frame_count, &run->frames);
    for (uint32_t id = 1; status == KRT_OK && id < first_variable; id++)
        status = bind_argument(run, id);
    for (uint32_t i = 0; status == KRT_OK && i < run->table->variable_count; i++)
        status = bind_variable(run, first_variable + i, &run->variables[i], constants[i]);
    return status;
}

static void release(cpu_buffer *buffer)
{
    if (buffer)
        cpu_release_buffer(NULL, buffer);
}

void release_objects(check_run *run)
{
    for (uint32_t id = 0; run->facts && id < run->object_count; id++) {
        release(run->facts[id].memory);
        release(run->facts[id].history);
    }
    release(run->frames);
    free(run->facts);
}
