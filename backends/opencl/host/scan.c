/* scan.c: reads tokens of OpenCL C without preprocessing it. Wherever that could mislead, the answer is "unclear". */
#include "backends/opencl/host/program.h"
#include "backends/opencl/host/tokens.h"

#include <stdio.h>
#include <string.h>

enum {
    WIDEST_TYPE_BYTES = 128
};

static bool is_defined(const char *text, token word)
{
    for (token at = token_first(text); at.length; at = token_after(at))
        if (token_is(at, "define") && token_after(at).length == word.length &&
            memcmp(token_after(at).text, word.text, word.length) == 0)
            return true;
    return false;
}

static bool undefines_anything(token from)
{
    for (; from.length; from = token_after(from))
        if (token_is(from, "undef"))
            return true;
    return false;
}

static bool take_qualifier(token word, ocl_declared *parameter)
{
    static const char *const ignored[] = {"restrict",  "restrict__", "volatile",  "private",
                                          "read_only", "write_only", "read_write"};
    if (token_is_keyword(word, "global"))
        parameter->space = KRT_SPACE_GLOBAL;
    else if (token_is_keyword(word, "constant"))
        parameter->space = KRT_SPACE_CONSTANT;
    else if (token_is_keyword(word, "local"))
        parameter->space = KRT_SPACE_LOCAL;
    else if (token_is_keyword(word, "const"))
        parameter->is_const |= !parameter->is_pointer;
    else {
        for (size_t i = 0; i < sizeof ignored / sizeof *ignored; i++)
            if (token_is_keyword(word, ignored[i]))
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
    token name = {};
    for (; !token_is(*at, ",") && !token_is(*at, ")"); *at = token_after(*at)) {
        const bool star = token_is(*at, "*");
        if (star ? parameter->is_pointer : !token_is_word_character(*at->text))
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
        name = star ? (token){} : *at;
    }
    return name.length && append_word(parameter->name, name);
}

/* The opening bracket of the kernel's only definition, or an empty token. */
static token find_definition(const char *text, const char *kernel)
{
    token found = {};
    for (token at = token_first(text); at.length; at = token_after(at)) {
        if (!token_is(at, kernel))
            continue;
        if (is_defined(text, at))
            return (token){};
        const token opening = token_after(at);
        token closing = opening;
        while (token_is(opening, "(") && closing.length && !token_is(closing, ")") && !token_is(closing, ";"))
            closing = token_after(closing);
        if (!token_is(opening, "(") || token_is(closing, ";") || token_is(token_after(closing), ";"))
            continue;
        if (found.length)
            return (token){};
        found = opening;
    }
    return found;
}

bool ocl_scan_parameters(const char *text, const char *kernel, ocl_declared *parameters, size_t count)
{
    token at = find_definition(text, kernel);
    for (size_t i = 0; i < count; i++) {
        if (!token_is(at, i ? "," : "("))
            return false;
        at = token_after(at);
        if (!read_parameter(text, &at, &parameters[i]))
            return false;
    }
    /* Types are probed at the end of the source, where a macro must still mean the same. */
    const bool macros_change = undefines_anything(at);
    for (size_t i = 0; i < count && macros_change; i++)
        if (parameters[i].is_macro)
            parameters[i] = (ocl_declared){.space = parameters[i].space};
    return token_is(at, ")");
}

size_t ocl_scan_alignment(const krt_source *source)
{
    if (!source->cacheable)
        return WIDEST_TYPE_BYTES;
    size_t alignment = sizeof(cl_int);
    for (token at = token_first(source->text); at.length; at = token_after(at)) {
        char word[32];
        snprintf(word, sizeof word, "%.*s", (int)at.length, at.text);
        /* Each of these can make a type that no token names. */
        if (strncmp(at.text, "##", 2) == 0 || strstr(word, "aligned") || strstr(word, "Alignas") ||
            strstr(word, "vector_size") || strstr(word, "vector_type"))
            return WIDEST_TYPE_BYTES;
        /* convert_float8 and vload8 make vectors too, which __typeof__ could name. */
        if (strstr(word, "typeof"))
            return WIDEST_TYPE_BYTES;
        ocl_entry type = {};
        if (ocl_builtin_type(word, &type) && type.lanes > 1 && type.bytes > alignment)
            alignment = type.bytes;
    }
    return alignment;
}
