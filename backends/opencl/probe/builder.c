/* builder.c: compiles for an application whose own copy of the driver is busy compiling. See protocol.h. */
#include "backends/opencl/probe/probe.h"
#include "support/file.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Devices that agree in these take each other's binaries. */
static const ocl_facts *find_device(const char *name, const char *driver_version)
{
    static ocl_listing listing;
    ocl_list(&listing);
    for (const ocl_facts *each = listing.devices; each < listing.devices + listing.device_count; each++)
        if (strcmp(each->info.name, name) == 0 && strcmp(each->info.driver_version, driver_version) == 0)
            return each;
    return NULL;
}

static bool receive(krt_text *text)
{
    uint64_t bytes = 0;
    krt_text_free(text);
    char *room = fread(&bytes, sizeof bytes, 1, stdin) == 1 ? krt_text_reserve(text, bytes) : NULL;
    if (!room || fread(room, 1, bytes, stdin) != bytes)
        return false;
    krt_text_set_length(text, bytes);
    return true;
}

static bool answer(int output, cl_context context, cl_device_id device, const char *options, const char *source)
{
    cl_int code = CL_SUCCESS;
    krt_text binary = {};
    cl_program program = cl.clCreateProgramWithSource(context, 1, &source, NULL, &code);
    if (!code && !cl.clBuildProgram(program, 1, &device, options, NULL, NULL))
        ocl_append_binary(program, &binary);
    if (!code)
        cl.clReleaseProgram(program);
    const uint64_t bytes = binary.length;
    const bool sent = !krt_write_all(output, &bytes, sizeof bytes) && !krt_write_all(output, binary.data, bytes);
    krt_text_free(&binary);
    return sent;
}

void probe_serve_builds(int output, const char *loader, const char *name, const char *driver_version)
{
    void *library = dlopen(loader, RTLD_NOW | RTLD_LOCAL);
    const ocl_facts *facts = library && !ocl_bind(library) ? find_device(name, driver_version) : NULL;
    cl_int code = CL_SUCCESS;
    cl_context context = facts ? ocl_create_context(facts, &code) : NULL;
    if (!context || code || krt_write_all(output, "", 1))
        return;
    krt_text options = {};
    krt_text source = {};
    while (receive(&options) && receive(&source) && answer(output, context, facts->id, options.data, source.data))
        ;
    krt_text_free(&options);
    krt_text_free(&source);
}
