/* compile.c: calls the driver's compiler, and tells a wrong source from a broken compiler. */
#include "backends/opencl/host/program.h"
#include "backends/pocl/preconditions.h"
#include "support/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

krt_status ocl_check_compiler(const ocl_device *device)
{
    pocl_problem problem;
    if (!device->facts->platform->is_pocl || pocl_can_compile(&problem))
        return KRT_OK;
    return ocl_host->fail(KRT_ERROR_DEVICE_UNAVAILABLE, "%s; %s", problem.reason, problem.fix);
}

/* The caller frees the result, which is NULL if memory ran out. */
static char *options_for(const ocl_device *device, const krt_source *source, ocl_detail detail)
{
    krt_text options = {};
    krt_text_add(&options, source->options);
    /* pocl would otherwise pick the newest version that it knows, and other drivers 1.2. */
    if (device->facts->c_version >= 12 && !strstr(source->options, "-cl-std="))
        krt_text_add(&options, " -cl-std=CL1.2");
    if (detail == OCL_DESCRIBED && ocl_describes_arguments(device))
        krt_text_add(&options, " -cl-kernel-arg-info");
    for (size_t i = 0; i < source->include_dir_count; i++) {
        const char *quote = strchr(source->include_dirs[i], ' ') ? "\"" : "";
        krt_text_printf(&options, " -I %s%s%s", quote, source->include_dirs[i], quote);
    }
    return krt_text_take(&options);
}

cl_program ocl_build_binary(ocl_device *device, const krt_source *source, ocl_detail detail, const void *binary,
                            size_t bytes)
{
    const unsigned char *binaries[] = {binary};
    cl_int accepted = CL_SUCCESS;
    cl_int status = CL_SUCCESS;
    cl_program program =
        cl.clCreateProgramWithBinary(device->context, 1, &device->facts->id, &bytes, binaries, &accepted, &status);
    if (status || !program)
        return NULL;
    char *options = options_for(device, source, detail);
    const bool built = options && !accepted && !cl.clBuildProgram(program, 1, &device->facts->id, options, NULL, NULL);
    free(options);
    if (!built)
        cl.clReleaseProgram(program);
    return built ? program : NULL;
}

static cl_int compile_here(const ocl_device *device, const char *text, const char *options, cl_program *program)
{
    cl_int status = CL_SUCCESS;
    cl_program created = cl.clCreateProgramWithSource(device->context, 1, &text, NULL, &status);
    *program = status ? NULL : created;
    return status ? status : cl.clBuildProgram(created, 1, &device->facts->id, options, NULL, NULL);
}

/* What fails in a builder is compiled again here, for the real cause and the log. */
static cl_int compile_anywhere(ocl_device *device, const krt_source *source, ocl_detail detail, const char *text,
                               const char *options, cl_program *program)
{
    ocl_builder *builder = ocl_take_compiler(device);
    krt_text binary = {};
    if (builder && ocl_compile_in_builder(builder, text, options, &binary))
        *program = ocl_build_binary(device, source, detail, binary.data, binary.length);
    krt_text_free(&binary);
    const cl_int status = *program ? CL_SUCCESS : compile_here(device, text, options, program);
    ocl_return_compiler(device, builder);
    return status;
}

cl_int ocl_compile(ocl_device *device, const krt_source *source, ocl_detail detail, const char *appendix,
                   cl_program *program)
{
    /* NVIDIA's own cache looks at the text alone, and would miss a change in a file that it includes. */
    char stamp[64] = "\n";
    if (!source->cacheable)
        snprintf(stamp, sizeof stamp, "\n\n/* %d %llu */\n", (int)getpid(), (unsigned long long)krt_now_ns());
    char *text = krt_format("%s%s%s", source->text, stamp, appendix);
    char *options = options_for(device, source, detail);
    cl_int status = CL_OUT_OF_HOST_MEMORY;
    *program = NULL;
    if (text && options)
        status = device->facts->platform->is_nvidia ? compile_anywhere(device, source, detail, text, options, program)
                                                    : compile_here(device, text, options, program);
    free(text);
    free(options);
    return status;
}

static cl_int read_log(const ocl_device *device, cl_program program, krt_text *log)
{
    size_t bytes = 0;
    cl_int status = cl.clGetProgramBuildInfo(program, device->facts->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    if (status || !bytes)
        return status;
    char *text = krt_text_reserve(log, bytes);
    if (!text)
        return CL_OUT_OF_HOST_MEMORY;
    status = cl.clGetProgramBuildInfo(program, device->facts->id, CL_PROGRAM_BUILD_LOG, bytes, text, NULL);
    size_t length = status ? 0 : strnlen(text, bytes);
    while (length && strchr(" \t\r\n", text[length - 1]))
        length--;
    krt_text_set_length(log, length);
    return status;
}

static bool is_shortage(cl_int code)
{
    return code == CL_OUT_OF_HOST_MEMORY || code == CL_OUT_OF_RESOURCES || code == CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

static cl_int try_trivial_kernel(ocl_device *device)
{
    const krt_source trivial = {.text = "kernel void krt_trivial(global int *out) { *out = 1; }", .options = ""};
    cl_program program = NULL;
    const cl_int status = ocl_compile(device, &trivial, OCL_BARE, "", &program);
    if (program)
        cl.clReleaseProgram(program);
    if (!status)
        device->compiler_works = true;
    return status;
}

static krt_status blame_compiler(const ocl_facts *facts, cl_int code, const krt_text *log)
{
    const bool nvidia = facts->vendor_id == OCL_VENDOR_NVIDIA || strcasestr(facts->info.vendor, "nvidia") ||
                        strcasestr(facts->platform->name, "nvidia");
    return ocl_host->fail(KRT_ERROR_DEVICE_UNAVAILABLE,
                          "the driver's compiler for %s is broken, and fails even on a trivial kernel: %s%s%.400s; %s",
                          facts->info.name, ocl_code(code).text, log->length ? ": " : ", with an empty log",
                          krt_text_string(log),
                          nvidia ? "make libnvidia-nvvm and libnvidia-ptxjitcompiler visible, as a container often "
                                   "lacks them, or reinstall the driver"
                                 : "reinstall the driver and its compiler");
}

static krt_status explain_failure(ocl_device *device, const krt_source *source, cl_int code, const krt_text *log)
{
    const char *name = device->facts->info.name;
    if (!device->compiler_works || !log->length) {
        const cl_int trivial = try_trivial_kernel(device);
        if (is_shortage(trivial))
            return ocl_driver_failed(device, "building a program", trivial);
        if (trivial)
            return blame_compiler(device->facts, trivial, log);
    }
    if (code == CL_INVALID_BUILD_OPTIONS)
        return ocl_host->fail(
            KRT_ERROR_UNSUPPORTED, "%s (%s) refuses the options \"%s\"; leave out those that it lacks%s%s", name,
            device->facts->info.version, source->options, log->length ? "\n" : "", krt_text_string(log));
    if (!log->length)
        return ocl_host->fail(KRT_ERROR_COMPILER_FAILED,
                              "the driver's compiler for %s failed on %s with %s and an empty log, though it builds a "
                              "trivial kernel; try KRT_BACKEND=cpu to get a message",
                              name, source->name, ocl_code(code).text);
    krt_text placed = {};
    ocl_add_log(source, log->data, &placed);
    const krt_status status = ocl_host->fail(KRT_ERROR_COMPILE, "%s does not compile for %s:\n%s", source->name, name,
                                             placed.failed ? log->data : placed.data);
    krt_text_free(&placed);
    return status;
}

/* Fills `log` and leaves NULL if the build fails. */
static cl_int compile_with_log(ocl_device *device, const krt_source *source, ocl_detail detail, cl_program *program,
                               krt_text *log)
{
    const cl_int code = ocl_compile(device, source, detail, "", program);
    if (!code || !*program)
        return code;
    const cl_int log_status = read_log(device, *program, log);
    cl.clReleaseProgram(*program);
    *program = NULL;
    return is_shortage(log_status) ? log_status : code;
}

krt_status ocl_build_source(ocl_device *device, const krt_source *source, ocl_detail detail, cl_program *program)
{
    krt_text log = {};
    cl_int code = compile_with_log(device, source, detail, program, &log);
    /* Asked to describe a kernel that has no parameters, NVIDIA's compiler writes code that its assembler refuses. */
    if (code && detail == OCL_DESCRIBED && strstr(krt_text_string(&log), "ptxas")) {
        krt_text_free(&log);
        code = compile_with_log(device, source, OCL_BARE, program, &log);
    }
    krt_status status = KRT_OK;
    if (!code)
        device->compiler_works = true;
    else if (is_shortage(code) || (device->has_faulted && code != CL_BUILD_PROGRAM_FAILURE))
        status = ocl_driver_failed(device, "building a program", code);
    else
        status = explain_failure(device, source, code, &log);
    krt_text_free(&log);
    return status;
}
