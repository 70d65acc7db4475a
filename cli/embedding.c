/* embedding.c: a krt_embedded as source that is both C and C++. */
#include "cli.h"

#include <ctype.h>
#include <string.h>

#define BYTES_PER_LINE 32
#define RUNNER_PROTOTYPE "krt_status %s_run_(size_t index, krt_range range, const krt_arg *args, size_t count)"

/* Octal for all but the plainest characters, which rules out trigraphs and the end of the string alike. */
static void write_string(krt_text *code, const char *text)
{
    krt_text_add(code, "\"");
    for (const unsigned char *next = (const unsigned char *)text; *next; next++)
        krt_text_printf(code, isalnum(*next) || strchr(" _-./=", *next) ? "%c" : "\\%03o", *next);
    krt_text_add(code, "\"");
}

/* Numbers, since C promises strings only up to 4,095 characters. A final 0 ends text. */
static void write_bytes(krt_text *code, size_t number, const void *data, size_t bytes)
{
    krt_text_printf(code, "static const unsigned char data_%zu[] = {", number);
    for (size_t i = 0; i < bytes; i++)
        krt_text_printf(code, "%s%u,", i % BYTES_PER_LINE ? "" : "\n", ((const unsigned char *)data)[i]);
    krt_text_add(code, "0};\n");
}

static void write_data(krt_text *code, const char *symbol, const krt_embedded *embedded)
{
    write_bytes(code, 0, embedded->text, strlen(embedded->text));
    for (size_t i = 0; i < embedded->binary_count; i++)
        write_bytes(code, i + 1, embedded->binaries[i].data, embedded->binaries[i].bytes);
    krt_text_add(code, "\nstatic const krt_binary binaries[] = {\n");
    for (size_t i = 0; i < embedded->binary_count; i++) {
        krt_text_add(code, "    {");
        write_string(code, embedded->binaries[i].tag);
        krt_text_printf(code, ", data_%zu, %zu},\n", i + 1, embedded->binaries[i].bytes);
    }
    krt_text_printf(code, "    {NULL, NULL, 0}};\n\nconst krt_embedded %s = {", symbol);
    write_string(code, embedded->name);
    krt_text_add(code, ", (const char *)data_0, ");
    write_string(code, embedded->options);
    krt_text_printf(code, ", binaries, %zu, NULL, 0};\n\n", embedded->binary_count);
}

/* Each kernel is created at its first run, and kept. A thread that loses the race releases its own. */
static void write_runner(krt_text *code, const char *symbol, krt_program *program)
{
    krt_text_printf(code, RUNNER_PROTOTYPE "\n{\n    static const char *const names[] = {", symbol);
    for (size_t i = 0; krt_program_kernel_name(program, i); i++) {
        krt_text_add(code, i ? ", " : "");
        write_string(code, krt_program_kernel_name(program, i));
    }
    krt_text_printf(code,
                    "};\n"
                    "    static krt_kernel *kernels[sizeof names / sizeof *names];\n"
                    "    krt_kernel *kernel = __atomic_load_n(&kernels[index], __ATOMIC_ACQUIRE);\n"
                    "    if (!kernel) {\n"
                    "        krt_program *program = NULL;\n"
                    "        krt_status status = krt_program_embedded(NULL, &%s, &program);\n"
                    "        if (status == KRT_OK)\n"
                    "            status = krt_program_kernel(program, names[index], &kernel);\n"
                    "        krt_program_release(program);\n"
                    "        if (status != KRT_OK)\n"
                    "            return status;\n"
                    "        if (!__sync_bool_compare_and_swap(&kernels[index], (krt_kernel *)NULL, kernel)) {\n"
                    "            krt_kernel_release(kernel);\n"
                    "            kernel = __atomic_load_n(&kernels[index], __ATOMIC_ACQUIRE);\n"
                    "        }\n"
                    "    }\n"
                    "    return krt_runv(kernel, range, args, count);\n"
                    "}\n",
                    symbol);
}

void write_declarations(krt_text *code, const char *symbol)
{
    krt_text_printf(code,
                    "#include <krt/krt.h>\n\n"
                    "#ifdef __cplusplus\nextern \"C\" {\n#endif\n"
                    "/* For krt_program_embedded and krt_kernel_create_with. */\n"
                    "extern const krt_embedded %s;\n" RUNNER_PROTOTYPE ";\n"
                    "#ifdef __cplusplus\n}\n#endif\n\n",
                    symbol, symbol);
}

void write_embedding(krt_text *code, const char *symbol, const krt_embedded *embedded, krt_program *program)
{
    krt_text_add(code, GENERATED_NOTICE);
    write_declarations(code, symbol);
    write_data(code, symbol, embedded);
    write_runner(code, symbol, program);
}
