/* printf_host.c: formats a kernel's printf, as section 6.12.13 of OpenCL 1.2 defines it, and writes it to stdout. */
#include "printf_host.h"

#include "printf_abi.h"

#include <dlfcn.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

typedef struct conversion {
    char for_c[48]; /* The same conversion of one component, for the C library. */
    char letter;
    unsigned long components;
    unsigned integer_bits;
} conversion;

static unsigned parse_length(const char **at)
{
    static const struct {
        char text[3];
        unsigned char bits;
    } lengths[] = {{"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64}, {"l", 64}, {"z", 64}};

    for (size_t i = 0; i < sizeof lengths / sizeof lengths[0]; i++) {
        const size_t length = strlen(lengths[i].text);
        if (strncmp(*at, lengths[i].text, length) == 0) {
            *at += length;
            return lengths[i].bits;
        }
    }
    return 32;
}

/* Reads from just after a '%'. Returns the end of the conversion, or NULL if it is malformed. */
static const char *parse_conversion(const char *start, conversion *parsed)
{
    const char *at = start + strspn(start, "-+ #0");
    at += strspn(at, DIGITS);
    if (*at == '.')
        at += 1 + strspn(at + 1, DIGITS);
    const int layout_length = (int)(at - start);

    parsed->components = 1;
    if (*at == 'v') {
        char *end = NULL;
        parsed->components = strtoul(at + 1, &end, 10);
        at = end;
    }
    parsed->integer_bits = parse_length(&at);
    parsed->letter = *at;
    if (*at == '\0')
        return NULL;

    const int length = snprintf(parsed->for_c, sizeof parsed->for_c, "%%%.*s%s%c", layout_length, start,
                                strchr("diouxX", *at) ? "ll" : "", *at);
    return (size_t)length < sizeof parsed->for_c ? at + 1 : NULL;
}

static bool print_component(FILE *text, const conversion *how, uint32_t kind, printf_word value)
{
    const unsigned unused_bits = 64 - how->integer_bits;
    const uint64_t top_aligned = (uint64_t)value.integer << unused_bits;

    if (kind == PRINTF_INTEGER && strchr("di", how->letter))
        return fprintf(text, how->for_c, (long long)top_aligned >> unused_bits) >= 0;
    if (kind == PRINTF_INTEGER && strchr("ouxX", how->letter))
        return fprintf(text, how->for_c, (unsigned long long)top_aligned >> unused_bits) >= 0;
    if (kind == PRINTF_INTEGER && how->letter == 'c')
        return fprintf(text, how->for_c, (int)value.integer) >= 0;
    if (kind == PRINTF_REAL && strchr("fFeEgGaA", how->letter))
        return fprintf(text, how->for_c, value.real) >= 0;
    if ((kind == PRINTF_STRING && strchr("sp", how->letter)) || (kind == PRINTF_POINTER && how->letter == 'p'))
        return fprintf(text, how->for_c, value.pointer) >= 0;
    return false;
}

static bool print_argument(FILE *text, const conversion *how, const printf_word *argument)
{
    if (argument->shape.kind == PRINTF_END || argument->shape.components != how->components)
        return false;
    for (uint32_t i = 0; i < argument->shape.components; i++)
        if ((i > 0 && fputc(',', text) == EOF) || !print_component(text, how, argument->shape.kind, argument[1 + i]))
            return false;
    return true;
}

/* A conversion that does not match its argument is printed as it stands, so that the mistake shows. */
static bool print_all(FILE *text, const char *format, const printf_word *argument)
{
    bool matched = true;
    while (*format) {
        if (format[0] != '%' || format[1] == '%') {
            (void)fputc(*format, text);
            format += format[0] == '%' ? 2 : 1;
            continue;
        }
        conversion how;
        const char *end = parse_conversion(format + 1, &how);
        if (!end) {
            (void)fputs(format, text);
            return false;
        }
        if (!print_argument(text, &how, argument)) {
            (void)fwrite(format, 1, (size_t)(end - format), text);
            matched = false;
        }
        if (argument->shape.kind != PRINTF_END)
            argument += 1 + argument->shape.components;
        format = end;
    }
    return matched;
}

int builtins_printf(const char *format, const printf_word *arguments)
{
    /* A decimal comma from the application's locale would run into the commas between components. */
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return -1;
    const locale_t before = uselocale(plain);

    /* The lock keeps one call's text together, and the flush makes it visible by the time the run returns. */
    flockfile(stdout);
    const bool matched = print_all(stdout, format, arguments);
    const bool written = fflush(stdout) == 0;
    funlockfile(stdout);

    uselocale(before);
    freelocale(plain);
    return matched && written ? 0 : -1;
}

void builtins_connect_printf(void *library)
{
    printf_hook **hook = (printf_hook **)dlsym(library, PRINTF_HOOK_SYMBOL);
    if (hook)
        *hook = builtins_printf;
}
