#include "options.h"

#include "errors.h"
#include "scanner.h"

#include <string.h>

#define SPACES " \t\r\n"

static const char *const standard_flags[] = {
    "-w",
    "-Werror",
    "-cl-std=CL1.1",
    "-cl-std=CL1.2",
    "-cl-std=CL2.0",
    "-cl-std=CL3.0",
    "-cl-opt-disable",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-fast-relaxed-math",
    "-cl-single-precision-constant",
    "-cl-denorms-are-zero",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-strict-aliasing",
    "-cl-kernel-arg-info",
};

/* Reads one word as a shell would. `was_quoted` tells whether quotes were taken out of it. */
static krt_status read_word(const char **cursor, krt_text *word, bool *was_quoted)
{
    const char *at = *cursor + strspn(*cursor, SPACES);
    char quote = '\0';
    *was_quoted = false;
    krt_text_set_length(word, 0);
    for (; *at && (quote || !strchr(SPACES, *at)); at++) {
        if (*at == quote || (!quote && (*at == '"' || *at == '\''))) {
            quote = (char)(quote ? '\0' : *at);
            *was_quoted = true;
            continue;
        }
        if (*at == '\\' && quote != '\'' && at[1] && strchr(quote ? "\"\\" : "\"'\\ ", at[1]))
            at++;
        krt_text_append(word, at, 1);
    }
    if (quote)
        return fail(KRT_ERROR_INVALID_ARGUMENT, "the build options have a %c that is never closed:%s; close it", quote,
                    *cursor);
    *cursor = at + strspn(at, SPACES);
    return word->failed ? fail_no_memory() : KRT_OK;
}

static krt_status add_macro(build_options *options, bool defines, const char *macro)
{
    scanner scan = {.at = macro};
    const token name = next_on_line(&scan);
    const char *equals = macro + strcspn(macro, "=");
    const bool ends_well = *scan.at == '\0' || (defines && strchr("=(", *scan.at));
    if (name.kind != TOKEN_WORD || (*name.start >= '0' && *name.start <= '9') || !ends_well || strpbrk(macro, "\r\n"))
        return fail(KRT_ERROR_INVALID_ARGUMENT,
                    "the build option -%c%s is not a macro on one line; write -DNAME, -DNAME=value or -UNAME",
                    defines ? 'D' : 'U', macro);
    /* The comment keeps a final backslash from joining the next line on. */
    if (defines)
        krt_text_printf(&options->macros, "#define %.*s %s /**/\n", (int)(equals - macro), macro,
                        *equals ? equals + 1 : "1");
    else
        krt_text_printf(&options->macros, "#undef %s\n", macro);
    return KRT_OK;
}

static krt_status add_flag(build_options *options, const char *flag)
{
    const size_t count = sizeof standard_flags / sizeof *standard_flags;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(flag, standard_flags[i]) == 0) {
            krt_text_printf(&options->flags, "%s%s", options->flags.length ? " " : "", flag);
            return KRT_OK;
        }
    }
    krt_text message = {};
    krt_text_printf(&message, "\"%s\" is not a build option; put quotes around a path with spaces, or use -D, -U, -I",
                    flag);
    for (size_t i = 0; i < count; i++)
        krt_text_printf(&message, ", %s", standard_flags[i]);
    return fail_with_text(KRT_ERROR_INVALID_ARGUMENT, &message);
}

static krt_status parse_one(const char **cursor, krt_text *word, build_options *options)
{
    bool was_quoted = false;
    krt_status status = read_word(cursor, word, &was_quoted);
    const char *option = krt_text_string(word);
    if (status != KRT_OK || !option[0])
        return status;
    const char letter = option[1];
    if (option[0] != '-' || !letter || !strchr("DUI", letter))
        return add_flag(options, option);

    const char *value = option + 2;
    if (!*value && !was_quoted) {
        status = read_word(cursor, word, &was_quoted);
        value = krt_text_string(word);
    }
    if (status != KRT_OK)
        return status;
    if (!*value)
        return fail(KRT_ERROR_INVALID_ARGUMENT, "the build option -%c has nothing after it; add the %s", letter,
                    letter == 'I' ? "folder" : "macro's name");
    if (letter != 'I')
        return add_macro(options, letter == 'D', value);
    krt_text_append(&options->include_dirs, value, strlen(value) + 1);
    return KRT_OK;
}

krt_status options_parse(const char *text, build_options *options)
{
    *options = (build_options){};
    krt_text word = {};
    krt_status status = KRT_OK;
    while (status == KRT_OK && *text)
        status = parse_one(&text, &word, options);
    krt_text_free(&word);
    if (status == KRT_OK && (options->macros.failed || options->flags.failed || options->include_dirs.failed))
        return fail_no_memory();
    return status;
}

void options_free(build_options *options)
{
    krt_text_free(&options->macros);
    krt_text_free(&options->flags);
    krt_text_free(&options->include_dirs);
}

const char *next_include_dir(const build_options *options, const char *previous)
{
    const krt_text *dirs = &options->include_dirs;
    const char *next = previous ? previous + strlen(previous) + 1 : dirs->data;
    return next && next < dirs->data + dirs->length ? next : NULL;
}
