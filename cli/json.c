#include "cli.h"

#include <stdlib.h>
#include <string.h>

json_t *json_text(const char *text)
{
    json_t *string = json_string(text);
    char *ascii = string ? NULL : strdup(text);
    for (char *next = ascii; next && *next; next++)
        if (*next & 0x80)
            *next = '?';
    if (ascii)
        string = json_string(ascii);
    free(ascii);
    return string;
}

int print_json(json_t *document)
{
    if (!document)
        return fail("out of memory");
    json_dumpf(document, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(document);
    return EXIT_SUCCESS;
}
