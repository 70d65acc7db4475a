/* main.c: the compiler's command line, for looking at generated code and for compiling for other processors. */
#include "compiler.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "usage: " COMPILER_PROGRAM " [OPTION...] FILE.cl KERNEL OUTPUT [-- BUILD-OPTION...]\n"
    "OUTPUT is an object file if it ends in .o, the linked bitcode if it ends in .bc, or else a shared object.\n"
    "  --cpu NAME       native (the default), x86-64, x86-64-v3, x86-64-v4, or generic for AArch64\n"
    "  --triple TRIPLE  for another architecture, such as aarch64-linux-gnu; write a .o file\n"
    "  --lanes N, --local X,Y,Z, --facts BITS, --long-axes BITS   the fields of krt_cpu_variant\n"
    "  --count I,N      compile in N for the parameter at index I\n";

static struct {
    const char *path, *kernel, *output, *triple, *cpu;
    krt_cpu_variant variant;
    krt_text options;
} command = {.cpu = "native"};

static bool parse_numbers(const char *text, uint32_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char *end;
        numbers[i] = (uint32_t)strtoul(text, &end, 0);
        if (end == text || *end != (i + 1 < count ? ',' : '\0'))
            return false;
        text = end + 1;
    }
    return true;
}

static bool parse_count(const char *text)
{
    uint32_t pair[2];
    if (!parse_numbers(text, pair, 2) || pair[0] >= KRT_CPU_COUNTED_PARAMETERS || pair[1] > KRT_CPU_MAX_COUNT)
        return false;
    command.variant.counts[pair[0]] = (uint8_t)pair[1];
    return true;
}

static bool parse_option(int letter)
{
    switch (letter) {
    case 'c':
        command.cpu = optarg;
        return true;
    case 't':
        command.triple = optarg;
        return true;
    case 'n':
        return parse_numbers(optarg, &command.variant.lanes, 1);
    case 'l':
        return parse_numbers(optarg, command.variant.local, 3);
    case 'f':
        return parse_numbers(optarg, &command.variant.facts, 1);
    case 'a':
        return parse_numbers(optarg, &command.variant.long_axes, 1);
    case 'k':
        return parse_count(optarg);
    default:
        return false;
    }
}

static bool parse_command(int argc, char **argv)
{
    static const struct option options[] = {
        {"cpu", required_argument, NULL, 'c'},   {"triple", required_argument, NULL, 't'},
        {"lanes", required_argument, NULL, 'n'}, {"local", required_argument, NULL, 'l'},
        {"facts", required_argument, NULL, 'f'}, {"long-axes", required_argument, NULL, 'a'},
        {"count", required_argument, NULL, 'k'}, {0}};
    for (int letter; (letter = getopt_long(argc, argv, "", options, NULL)) != -1;)
        if (!parse_option(letter))
            return false;
    if (argc - optind < 3)
        return false;
    command.path = argv[optind];
    command.kernel = argv[optind + 1];
    command.output = argv[optind + 2];
    for (int i = optind + 3; i < argc; i++)
        krt_text_append(&command.options, argv[i], strlen(argv[i]) + 1);
    return true;
}

static bool output_ends_in(const char *extension)
{
    const char *dot = strrchr(command.output, '.');
    return dot && strcmp(dot, extension) == 0;
}

static bool write_output(message_field content, krt_text *log)
{
    FILE *file = fopen(command.output, "wbe");
    bool written = file && fwrite(content.data, 1, content.size, file) == content.size;
    if (file && fclose(file) != 0)
        written = false;
    if (!written)
        krt_text_printf(log, "\ncannot write %s: %s", command.output, strerror(errno));
    return written;
}

static bool check_kernel(const krt_text *image, krt_text *log)
{
    const image_header *header = (const image_header *)image->data;
    const image_kernel *kernels = (const image_kernel *)(header + 1);
    for (uint64_t i = 0; i < header->kernel_count; i++) {
        if (strcmp(image->data + kernels[i].name, command.kernel) == 0) {
            krt_text_printf(log, "%s", image->data + kernels[i].refusal);
            return !image->data[kernels[i].refusal];
        }
    }
    krt_text_printf(log, "%s has no kernel '%s'", command.path, command.kernel);
    return false;
}

static bool compile(krt_text *log)
{
    /* These last until the process ends. */
    static krt_text source, image, object, library;
    /* Including the file gives its name in messages and finds its neighbours. */
    krt_text_printf(&source, "#include \"%s\"\n", command.path);
    if (compile_program(text_field(&source), text_field(&command.options), &image, log) != REPLY_DONE ||
        !check_kernel(&image, log))
        return false;
    const uint64_t start = ((const image_header *)image.data)->bitcode;
    const message_field bitcode = {image.data + start, image.length - start};
    if (output_ends_in(".bc"))
        return write_output(bitcode, log);
    if (compile_kernel(bitcode, command.kernel, &command.variant, command.triple, command.cpu, &object, log) !=
        REPLY_DONE)
        return false;
    if (output_ends_in(".o"))
        return write_output(text_field(&object), log);
    return link_kernel(text_field(&object), &library, log) == REPLY_DONE && write_output(text_field(&library), log);
}

static int compile_and_report(void)
{
    static krt_text log;
    const bool compiled = compile(&log);
    if (log.length)
        fprintf(stderr, "%s\n", log.data);
    return compiled ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], COMPILER_SERVE_OPTION) == 0)
        serve();
    if (!parse_command(argc, argv)) {
        fputs(usage, stderr);
        return 2;
    }
    start_on_large_stack(compile_and_report);
    for (;;)
        pause();
}
