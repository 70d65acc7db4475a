/* scan.c: reads tokens of OpenCL C without preprocessing it. Wherever that could mislead, the answer is "unclear". */
#include "backends/opencl/host/program.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum {
    WIDEST_TYPE_BYTES = 128
};

typedef struct token {
    const char *text;
    size_t length; /* 0 at the end. */
} token;

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static const char *skip_blanks(const char *at)
{
    for (;;) {
        if (isspace((unsigned char)*at)) {
            at++;
        } else if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else {
            return at;
        }
    }
}

static token after(token previous)
{
    const char *start = skip_blanks(previous.text + previous.length);
    const char *end = start + (*start != '\0');
    if (is_word_character(*start)) {
        while (is_word_character(*end))
            end++;
    } else if (*start == '"' || *start == '\'') {
        while (*end && *end != *start && *end != '\n')
            end += end[0] == '\\' && end[1] ? 2 : 1;
        end += *end == *start;
    }
    return (token){start, (size_t)(end - start)};
}

static token first_in(const char *text)
{
    return after((token){text, 0});
}

static bool is(token word, const char *text)
{
    return word.length == strlen(text) && memcmp(word.text, text, word.length) == 0;
}

/* With or without two underscores in front. */
static bool is_keyword(token word, const char *keyword)
{
    return is(word, keyword) || (word.length > 2 && strncmp(word.text, "__", 2) == 0 &&
                                 is((token){word.text + 2, word.length - 2}, keyword));
}

static bool is_defined(const char *text, token word)
{
    for (token at = first_in(text); at.length; at = after(at))
        if (is(at, "define") && after(at).length == word.length && memcmp(after(at).text, word.text, word.length) == 0)
            return true;
    return false;
}

static bool undefines_anything(token from)
{
    for (; from.length; from = after(from))
        if (is(from, "undef"))
            return true;
    return false;
}

static bool take_qualifier(token word, ocl_declared *parameter)
{
    static const char *const ignored[] = {"restrict",  "restrict__", "volatile",  "private",
                                          "read_only", "write_only", "read_write"};
    if (is_keyword(word, "global"))
        parameter->space = KRT_SPACE_GLOBAL;
    else if (is_keyword(word, "constant"))
        parameter->space = KRT_SPACE_CONSTANT;
    else if (is_keyword(word, "local"))
        parameter->space = KRT_SPACE_LOCAL;
    else if (is_keyword(word, "const"))
        parameter->is_const |= !parameter->is_pointer;
    else {
        for (size_t i = 0; i < sizeof ignored / sizeof *ignored; i++)
            if (is_keyword(word, ignored[i]))
                return true;
        return false;
    }
    return true;
}

static bool append_word(char text[OCL_NAME_TEXT], token word)
{
    const size_t length = strlen(text);
    const int added =
        snprintf(text + length, OCL_NAME_TEXT - length, "%s%.*s", length ? " " : "", (int)word.length, word.text);
    return length + (size_t)added < OCL_NAME_TEXT;
}

/* Reads up to the comma or the closing bracket. False for all but words and one star. */
static bool read_parameter(const char *text, token *at, ocl_declared *parameter)
{
    token name = {0};
    for (; !is(*at, ",") && !is(*at, ")"); *at = after(*at)) {
        const bool star = is(*at, "*");
        if (star ? parameter->is_pointer : !is_word_character(*at->text))
            return false;
        if (!star && take_qualifier(*at, parameter))
            continue;
        /* Only the last word is the name. After a star, any other is a macro for a qualifier. */
        if (name.length && !parameter->is_pointer) {
            if (!append_word(parameter->type_name, name))
                return false;
            parameter->is_macro |= is_defined(text, name);
        }
        parameter->is_pointer |= star;
        name = star ? (token){0} : *at;
    }
    return name.length && append_word(parameter->name, name);
}

/* The opening bracket of the kernel's only definition, or an empty token. */
static token find_definition(const char *text, const char *kernel)
{
    token found = {0};
    for (token at = first_in(text); at.length; at = after(at)) {
        if (!is(at, kernel))
            continue;
        if (is_defined(text, at))
            return (token){0};
        const token opening = after(at);
        token closing = opening;
        while (is(opening, "(") && closing.length && !is(closing, ")") && !is(closing, ";"))
            closing = after(closing);
        if (!is(opening, "(") || is(closing, ";") || is(after(closing), ";"))
            continue;
        if (found.length)
            return (token){0};
        found = opening;
    }
    return found;
}

bool ocl_scan_parameters(const char *text, const char *kernel, ocl_declared *parameters, size_t count)
{
    token at = find_definition(text, kernel);
    for (size_t i = 0; i < count; i++) {
        if (!is(at, i ? "," : "("))
            return false;
        at = after(at);
        if (!read_parameter(text, &at, &parameters[i]))
            return false;
    }
    /* Types are probed at the end of the source, where a macro must still mean the same. */
    const bool macros_change = undefines_anything(at);
    for (size_t i = 0; i < count && macros_change; i++)
        if (parameters[i].is_macro)
            parameters[i] = (ocl_declared){.space = parameters[i].space};
    return is(at, ")");
}

size_t ocl_scan_alignment(const krt_source *source)
{
    if (!source->cacheable)
        return WIDEST_TYPE_BYTES;
    size_t alignment = sizeof(cl_int);
    for (token at = first_in(source->text); at.length; at = after(at)) {
        char word[32];
        snprintf(word, sizeof word, "%.*s", (int)at.length, at.text);
        /* Each of these can make a type that no token names. */
        if (strncmp(at.text, "##", 2) == 0 || strstr(word, "aligned") || strstr(word, "Alignas") ||
            strstr(word, "vector_size") || strstr(word, "vector_type"))
            return WIDEST_TYPE_BYTES;
        /* convert_float8 and vload8 make vectors too, which __typeof__ could name. */
        if (strstr(word, "typeof"))
            return WIDEST_TYPE_BYTES;
        ocl_entry type = {0};
        if (ocl_builtin_type(word, &type) && type.lanes > 1 && type.bytes > alignment)
            alignment = type.bytes;
    }
    return alignment;
}
