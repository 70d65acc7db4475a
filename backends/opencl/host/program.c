/* program.c: builds programs, through the disk cache where it can, and makes their kernels. */
#include "backends/opencl/host/program.h"

#include "support/hash.h"

#include <stdlib.h>
#include <string.h>

/* A cache entry is this, the catalog's two parts, and the driver's binary. */
typedef struct entry_header {
    uint64_t entry_bytes, string_bytes;
} entry_header;

typedef struct build_job {
    ocl_device *device;
    const krt_source *source;
    ocl_program *program;
    ocl_detail detail; /* OCL_DESCRIBED gets a catalog. */
} build_job;

static krt_key cache_key(const build_job *job)
{
    const ocl_facts *facts = job->device->facts;
    const char *const identity[] = {
        "opencl program",   KRT_VERSION,         facts->platform->name,      facts->platform->version, facts->info.name,
        facts->info.vendor, facts->info.version, facts->info.driver_version, facts->info.extensions};
    krt_key key = job->source->key;
    for (size_t i = 0; i < sizeof identity / sizeof *identity; i++)
        key = krt_hash_string(key, identity[i]);
    return key;
}

/* Returns whether the entry was complete. It may have given the catalog even if not. */
static bool load(const build_job *job)
{
    char *entry = NULL;
    size_t bytes = 0;
    if (!job->source->cacheable || !ocl_host->cache_load(cache_key(job), (void **)&entry, &bytes))
        return false;
    ocl_program *program = job->program;
    entry_header header = {};
    if (bytes >= sizeof header)
        memcpy(&header, entry, sizeof header);
    const size_t binary_at = sizeof header + header.entry_bytes + header.string_bytes;
    if (binary_at <= bytes) {
        krt_text_append(&program->catalog.entries, entry + sizeof header, header.entry_bytes);
        krt_text_append(&program->catalog.strings, entry + sizeof header + header.entry_bytes, header.string_bytes);
    }
    if (binary_at < bytes)
        program->handle = ocl_build_binary(job->device, job->source, job->detail, entry + binary_at, bytes - binary_at);
    free(entry);
    return program->handle || (binary_at == bytes && job->device->facts->is_pocl_cpu);
}

static void store(const build_job *job)
{
    const ocl_catalog *catalog = &job->program->catalog;
    const entry_header header = {catalog->entries.length, catalog->strings.length};
    krt_text entry = {};
    krt_text_append(&entry, &header, sizeof header);
    krt_text_append(&entry, krt_text_string(&catalog->entries), catalog->entries.length);
    krt_text_append(&entry, krt_text_string(&catalog->strings), catalog->strings.length);
    /* pocl keeps its own binaries. Asked for one, it would first compile every kernel for any local size. */
    if (!job->device->facts->is_pocl_cpu)
        ocl_append_binary(job->program->handle, &entry);
    if (!entry.failed)
        ocl_host->cache_store(cache_key(job), entry.data, entry.length);
    krt_text_free(&entry);
}

static krt_status list_kernels(ocl_program *program)
{
    const ocl_catalog *catalog = &program->catalog;
    if (!catalog->entries.failed && !catalog->strings.failed)
        program->kernel_names = (const char **)calloc(ocl_entry_count(catalog) + 1, sizeof(char *));
    if (!program->kernel_names)
        return ocl_no_memory("building a program");
    for (size_t i = 0; i < ocl_entry_count(catalog); i++)
        if (ocl_entries(catalog)[i].is_kernel)
            program->kernel_names[program->kernel_count++] = catalog->strings.data + ocl_entries(catalog)[i].name;
    return KRT_OK;
}

static krt_status run_build(void *argument)
{
    const build_job *job = argument;
    ocl_program *program = job->program;
    const bool cached = load(job);
    krt_status status = KRT_OK;
    ocl_host->log(KRT_LOG_INFO, "%s %s for %s", program->handle ? "loaded the cached binary of" : "building",
                  job->source->name, job->device->facts->info.name);
    if (!program->handle)
        status = ocl_build_source(job->device, job->source, job->detail, &program->handle);
    if (!status && job->detail == OCL_DESCRIBED && !program->catalog.entries.length && !program->catalog.entries.failed)
        status = ocl_make_catalog(job->device, job->source, program->handle, &program->catalog);
    if (!status)
        status = list_kernels(program);
    if (!status && !cached && job->source->cacheable)
        store(job);
    return status;
}

static krt_status build_once(build_job *job)
{
    krt_status status = ocl_check_compiler(job->device);
    if (status)
        return status;
    job->program = calloc(1, sizeof *job->program);
    if (!job->program)
        return ocl_no_memory("building a program");

    /* A driver's LLVM starts at its first build, and sets its signal and exit handlers then. */
    const bool first = !job->device->compiler_works;
    status = ocl_shielded(run_build, job, first);
    if (first && job->device->compiler_works)
        ocl_delay_exit();
    if (status)
        ocl_release_program(job->device, job->program);
    return status;
}

/* A program takes device memory too. */
static krt_status build(build_job *job)
{
    const krt_status status = build_once(job);
    const bool may_be_full = status == KRT_ERROR_DEVICE_FAILED || status == KRT_ERROR_OUT_OF_DEVICE_MEMORY;
    return may_be_full && ocl_sweep_now(job->device) ? build_once(job) : status;
}

krt_status ocl_build(void *device, const krt_source *source, krt_built *built)
{
    build_job job = {.device = device, .source = source, .detail = OCL_DESCRIBED};
    const krt_status status = build(&job);
    if (status)
        return status;
    job.program->source = source;
    if (job.device->facts->info.host_memory)
        job.program->alignment = ocl_scan_alignment(source);
    *built = (krt_built){job.program, job.program->kernel_names, job.program->kernel_count};
    return KRT_OK;
}

krt_status ocl_build_kernel(ocl_device *device, const krt_source *source, const char *name, cl_kernel *handle)
{
    build_job job = {.device = device, .source = source, .detail = OCL_BARE};
    const krt_status status = build(&job);
    if (status)
        return status;
    cl_int code = CL_SUCCESS;
    *handle = cl.clCreateKernel(job.program->handle, name, &code);
    ocl_release_program(device, job.program);
    if (code == CL_INVALID_KERNEL_NAME)
        return ocl_host->fail(KRT_ERROR_NOT_FOUND, "%s has no kernel %s", source->name, name);
    return code ? ocl_driver_failed(device, "creating a kernel", code) : KRT_OK;
}

void ocl_release_program(void *device, void *program)
{
    (void)device;
    ocl_program *released = program;
    if (released->handle && ocl_try_enter()) {
        cl.clReleaseProgram(released->handle);
        ocl_leave();
    }
    krt_text_free(&released->catalog.entries);
    krt_text_free(&released->catalog.strings);
    free((void *)released->kernel_names);
    free(released);
}

static cl_int read_limits(const ocl_facts *facts, cl_kernel kernel, krt_signature *signature)
{
    signature->max_group_items = facts->info.max_group_items;
    signature->group_multiple = 1;
    const struct {
        cl_kernel_work_group_info key;
        size_t bytes;
        void *value;
    } queries[] = {
        {CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t), &signature->max_group_items},
        {CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof(size_t), &signature->group_multiple},
        {CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof signature->required_local, signature->required_local},
        {CL_KERNEL_LOCAL_MEM_SIZE, sizeof(cl_ulong), &signature->local_bytes},
    };
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++) {
        const cl_int status =
            cl.clGetKernelWorkGroupInfo(kernel, facts->id, queries[i].key, queries[i].bytes, queries[i].value, NULL);
        if (status && status != CL_INVALID_VALUE)
            return status;
    }
    return CL_SUCCESS;
}

static ocl_kernel *describe_kernel(const ocl_program *program, const char *name, krt_signature *signature)
{
    const char *strings = program->catalog.strings.data;
    const ocl_entry *entry = ocl_entries(&program->catalog);
    const ocl_entry *end = entry + ocl_entry_count(&program->catalog);
    while (!entry->is_kernel || strcmp(strings + entry->name, name) != 0)
        entry++;
    size_t count = 0;
    while (entry + 1 + count < end && !entry[1 + count].is_kernel)
        count++;

    ocl_kernel *kernel = calloc(1, sizeof *kernel + count * sizeof(krt_param));
    if (!kernel)
        return NULL;
    kernel->program = program;
    kernel->name = strings + entry->name;
    for (size_t i = 0; i < count; i++) {
        entry++;
        kernel->params[i] = (krt_param){.name = strings + entry->name,
                                        .space = (krt_space)entry->space,
                                        .type_name = strings + entry->type_name,
                                        .type = (krt_type)entry->type,
                                        .lanes = entry->lanes,
                                        .bytes = entry->bytes,
                                        .is_const = entry->is_const};
    }
    signature->params = kernel->params;
    signature->param_count = kernel->param_count = count;
    return kernel;
}

krt_status ocl_create_kernel(void *device, void *program, const char *name, void **kernel, krt_signature *signature)
{
    const krt_status status = ocl_enter();
    if (status)
        return status;
    const ocl_facts *facts = ((ocl_device *)device)->facts;
    ocl_kernel *created = describe_kernel(program, name, signature);
    cl_int code = CL_SUCCESS;
    if (created)
        created->handle = cl.clCreateKernel(created->program->handle, name, &code);
    if (created && !code && (code = read_limits(facts, created->handle, signature)))
        cl.clReleaseKernel(created->handle);
    ocl_leave();
    if (!created)
        return ocl_no_memory("creating a kernel");
    if (code) {
        free(created);
        return ocl_driver_failed(device, "creating a kernel", code);
    }
    created->sure_group_items = signature->max_group_items;
    /* NVIDIA's driver says 256 of every kernel. A larger group that lacks registers gets a variant with fewer. */
    if (facts->platform->is_nvidia)
        signature->max_group_items = facts->info.max_group_items;
    created->group_multiple = signature->group_multiple;
    pthread_mutex_init(&created->lock, NULL);
    *kernel = created;
    return KRT_OK;
}

void ocl_release_kernel(void *device, void *kernel)
{
    (void)device;
    ocl_kernel *released = kernel;
    if (ocl_try_enter()) {
        cl.clReleaseKernel(released->handle);
        for (size_t i = 0; i < OCL_MAX_VARIANTS && released->variants[i].handle; i++)
            cl.clReleaseKernel(released->variants[i].handle);
        pthread_mutex_destroy(&released->lock);
        ocl_leave();
    }
    free(released);
}
