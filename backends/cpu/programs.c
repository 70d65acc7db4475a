/* programs.c: a program is an image from the compiler or the disk cache. Its kernels get their code at launch. */
#include "check/check.h"
#include "cpu.h"
#include "support/hash.h"

#include <stdlib.h>
#include <string.h>

static void write_options(const krt_source *source, krt_text *words)
{
    krt_text_add(words, source->options);
    if (words->length)
        krt_text_add(words, " ");
    for (size_t i = 0; i < words->length; i++)
        if (words->data[i] == ' ')
            words->data[i] = '\0';
    for (size_t i = 0; i < source->include_dir_count; i++) {
        krt_text_append(words, "-I", sizeof "-I");
        krt_text_append(words, source->include_dirs[i], strlen(source->include_dirs[i]) + 1);
    }
}

static krt_status compile_image(const krt_source *source, cpu_program *program)
{
    krt_text options = {};
    write_options(source, &options);
    message request = {.kind = REQUEST_PROGRAM}, reply = {};
    request.fields[PROGRAM_SOURCE] = (message_field){source->text, source->bytes};
    request.fields[PROGRAM_OPTIONS] = (message_field){options.data, options.length};
    const bool written = !options.failed;
    const krt_status status = written ? cpu_compile(&request, source->name, &reply) : KRT_ERROR_OUT_OF_MEMORY;
    krt_text_free(&options);
    if (status != KRT_OK) {
        if (!written)
            cpu_out_of_memory("build options");
        return status;
    }
    program->storage = reply.storage;
    program->image = reply.fields[REPLY_RESULT].data;
    program->image_bytes = reply.fields[REPLY_RESULT].size;
    if (program->cacheable)
        cpu.host->cache_store(program->key, program->image, program->image_bytes);
    return KRT_OK;
}

static krt_status find_image(const krt_source *source, cpu_program *program)
{
    const krt_binary *embedded = cpu_embedded_image(source);
    if (embedded) {
        /* A copy, for its alignment. */
        program->image = program->storage = malloc(embedded->bytes);
        if (!program->storage)
            return cpu_out_of_memory("a program");
        memcpy(program->storage, embedded->data, embedded->bytes);
        program->embedded = source;
        return KRT_OK;
    }
    const krt_status status = cpu_require_compiler();
    if (status != KRT_OK)
        return status;
    if (!program->cacheable || !cpu.host->cache_load(program->key, &program->storage, &program->image_bytes))
        return compile_image(source, program);
    program->image = program->storage;
    return KRT_OK;
}

krt_status cpu_build(void *device, const krt_source *source, krt_built *built)
{
    (void)device;
    cpu_program found = {
        .source = source,
        .cacheable = source->cacheable,
        .flushes_denormals = strstr(source->options, "-cl-denorms-are-zero") != NULL,
        .key = krt_hash(cpu_compiler_key(), &source->key, sizeof source->key),
    };
    const krt_status status = find_image(source, &found);
    if (status != KRT_OK)
        return status;
    const image_header *header = header_of(found.image);
    cpu_program *program = malloc(sizeof *program + header->kernel_count * sizeof *program->kernel_names);
    if (!program) {
        free(found.storage);
        return cpu_out_of_memory("a program");
    }
    *program = found;
    for (size_t i = 0; i < header->kernel_count; i++)
        program->kernel_names[i] = found.image + kernels_of(found.image)[i].name;
    if (found.image[header->log])
        cpu.host->log(KRT_LOG_INFO, "cpu: warnings for %s:\n%s", source->name, found.image + header->log);
    *built = (krt_built){program, program->kernel_names, header->kernel_count};
    return KRT_OK;
}

void cpu_release_program(void *device, void *program)
{
    (void)device;
    free(((cpu_program *)program)->storage);
    free(program);
}

static krt_param read_parameter(const char *image, const image_parameter *parameter)
{
    return (krt_param){
        .name = image + parameter->name,
        .space = (krt_space)parameter->space,
        .type_name = image + parameter->type_name,
        .type = (krt_type)parameter->type,
        .lanes = parameter->lanes,
        .bytes = parameter->bytes,
        .is_const = parameter->is_const,
    };
}

krt_status cpu_create_kernel(void *device, void *program, const char *name, void **kernel, krt_signature *signature)
{
    (void)device;
    const char *image = ((const cpu_program *)program)->image;
    const image_kernel *record = kernels_of(image);
    const image_parameter *parameters = (const image_parameter *)(record + header_of(image)->kernel_count);
    for (; strcmp(image + record->name, name) != 0; record++)
        parameters += record->parameter_count;
    if (image[record->refusal])
        return cpu.host->fail(record->private_bytes > KRT_CPU_MAX_PRIVATE_BYTES ? KRT_ERROR_LIMIT : KRT_ERROR_COMPILE,
                              "%s", image + record->refusal);

    cpu_kernel *created = calloc(1, sizeof *created + record->parameter_count * sizeof *created->params);
    if (!created)
        return cpu_out_of_memory("a kernel");
    created->program = program;
    created->name = image + record->name;
    created->uses_group = record->uses_group;
    created->counts = created->program->embedded ? 0 : record->counts;
    for (size_t i = 0; i < record->parameter_count; i++)
        created->params[i] = read_parameter(image, &parameters[i]);
    *signature = (krt_signature){
        .params = created->params,
        .param_count = record->parameter_count,
        .required_local = {record->required_local[0], record->required_local[1], record->required_local[2]},
        .max_group_items = CPU_MAX_GROUP_ITEMS,
        .group_multiple = CPU_GROUP_MULTIPLE,
        .local_bytes = record->local_bytes,
    };
    *kernel = created;
    return KRT_OK;
}

void cpu_release_kernel(void *device, void *kernel)
{
    (void)device;
    cpu_kernel *released = kernel;
    for (unsigned i = 0; i < released->variant_count; i++)
        cpu_release_variant(released->variants[i]);
    cpu_release_checked(released->checked);
    free(released);
}
