/* frontend.c: OpenCL C to unoptimized bitcode, by clang. */
#include "builtins/extensions.h"
#include "check/abi.h"
#include "compiler.h"

#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/*
 * clang declares a built-in's overloads anew at each call, in up to 60 KB. From this size of source, reading all the
 * declarations once is cheaper.
 */
#define LONG_SOURCE_BYTES (192u << 10)

static const char clang_extensions[] = BUILTINS_CLANG_EXTENSIONS;
static const char clang_headers[] = KRT_CLANG_RESOURCE_DIR "/include";

static const char *const fixed_arguments[] = {
    KRT_CLANG, "-cc1", "-x", "cl", "-cl-std=CL1.2", "-emit-llvm-bc", "-o", "-", "-",
    /* The target whose types and address spaces match libclc's. Kernels must not take it for the real one. */
    "-triple", "nvptx64--", "-U__NVPTX__", "-U__PTX__", "-D__OPENCL_VERSION__=120", clang_extensions,
    "-internal-isystem", clang_headers, "-finclude-default-header", "-cl-kernel-arg-info", "-O2",
    "-disable-llvm-passes", "-ffp-contract=on",
    /* Kernels written for GPUs read one type through a pointer to another all the time. */
    "-relaxed-aliasing", "-ferror-limit", "20", "-disable-free", "-disable-llvm-verifier"};

static const char *const passed_options[] = {"-cl-std=CL1.0",
                                             "-cl-std=CL1.1",
                                             "-cl-std=CL1.2",
                                             "-cl-single-precision-constant",
                                             "-cl-mad-enable",
                                             "-cl-no-signed-zeros",
                                             "-cl-finite-math-only",
                                             "-cl-unsafe-math-optimizations",
                                             "-cl-fast-relaxed-math",
                                             "-cl-fp32-correctly-rounded-divide-sqrt",
                                             "-w",
                                             "-Werror"};

/* None of these changes the code. */
static const char *const ignored_options[] = {"-cl-denorms-are-zero", "-cl-opt-disable", "-cl-strict-aliasing",
                                              "-cl-kernel-arg-info", "-cl-uniform-work-group-size"};

static bool is_among(const char *word, const char *const *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(word, list[i]) == 0)
            return true;
    return false;
}

static void add_argument(krt_text *arguments, const char *word)
{
    krt_text_append(arguments, &word, sizeof word);
}

static void refuse_option(const char *word, krt_text *log)
{
    krt_text_printf(log, "the build option '%s' is not supported; use -D NAME, -D NAME=VALUE, -I FOLDER", word);
    for (size_t i = 0; i < COUNT(passed_options); i++)
        krt_text_printf(log, ", %s", passed_options[i]);
    for (size_t i = 0; i < COUNT(ignored_options); i++)
        krt_text_printf(log, "%s %s", i + 1 < COUNT(ignored_options) ? "," : " or", ignored_options[i]);
}

/* Only OpenCL's own options reach clang, which has others that load plugins and write files. */
static bool add_options(krt_text *arguments, message_field options, krt_text *log)
{
    bool wants_value = false, checked = false;
    for (size_t at = 0; at < options.size; at += strlen(options.data + at) + 1) {
        const char *word = options.data + at;
        const bool takes_value = strncmp(word, "-D", 2) == 0 || strncmp(word, "-I", 2) == 0;
        if (wants_value || takes_value || is_among(word, passed_options, COUNT(passed_options))) {
            add_argument(arguments, word);
        } else if (strcmp(word, CHECK_OPTION) == 0) {
            checked = true;
        } else if (!is_among(word, ignored_options, COUNT(ignored_options))) {
            refuse_option(word, log);
            return false;
        }
        wants_value = !wants_value && takes_value && !word[2];
    }
    add_argument(arguments, checked ? "-debug-info-kind=line-tables-only" : "-discard-value-names");
    if (wants_value)
        krt_text_printf(log, "the build options end in -D or -I; add the name or the folder");
    return !wants_value;
}

static message_kind run_once(message_field source, message_field options, bool is_quiet, bool declares_all,
                             krt_text *bitcode, krt_text *log)
{
    krt_text arguments = {};
    message_kind outcome = REPLY_BAD_OPTION;
    krt_text_append(&arguments, fixed_arguments, sizeof fixed_arguments);
    if (!declares_all)
        add_argument(&arguments, "-fdeclare-opencl-builtins");
    if (is_quiet)
        add_argument(&arguments, "-w");
    if (add_options(&arguments, options, log)) {
        add_argument(&arguments, NULL);
        outcome =
            arguments.failed ? REPLY_NO_MEMORY : run_tool((const char *const *)arguments.data, source, bitcode, log);
    }
    krt_text_free(&arguments);
    return outcome;
}

message_kind run_clang(message_field source, message_field options, bool is_quiet, krt_text *bitcode, krt_text *log)
{
    if (source.size >= LONG_SOURCE_BYTES) {
        const message_kind outcome = run_once(source, options, is_quiet, true, bitcode, log);
        if (outcome != REPLY_BAD_SOURCE)
            return outcome;
        /* A program may give a built-in's name to something of its own, which only the other way allows. */
        krt_text_free(bitcode);
        krt_text_free(log);
    }
    return run_once(source, options, is_quiet, false, bitcode, log);
}
