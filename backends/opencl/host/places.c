/* places.c: gives a compiler's log the user's files and lines, since NVIDIA's compiler ignores #line in its messages.
 */
#include "backends/opencl/host/program.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define RAW_FILE "<kernel>:"
#define MARKER "#line "

/* A line of the text that the driver got, and where it came from. */
typedef struct place {
    const char *at;
    unsigned long raw_line, line;
    const char *quoted_file; /* Just after the opening quote, or NULL. */
} place;

/* A log goes mostly forward, so this starts from the place before. */
static void find_place(const char *text, unsigned long raw_line, place *here)
{
    if (raw_line < here->raw_line)
        *here = (place){text, 1, 1, NULL};
    for (const char *end; here->raw_line < raw_line && (end = strchr(here->at, '\n')); here->at = end + 1) {
        here->raw_line++;
        here->line++;
        if (strncmp(here->at, MARKER, strlen(MARKER)) != 0 || !isdigit((unsigned char)here->at[strlen(MARKER)]))
            continue;
        char *rest = NULL;
        here->line = strtoul(here->at + strlen(MARKER), &rest, 10);
        if (strncmp(rest, " \"", 2) == 0)
            here->quoted_file = rest + 2;
    }
}

/* Core escapes a character as three octal digits. */
static void add_file(const char *quoted, krt_text *text)
{
    while (*quoted && *quoted != '"' && *quoted != '\n') {
        char c = *quoted++;
        if (c == '\\' && strspn(quoted, "01234567") >= 3) {
            c = (char)((quoted[0] - '0') << 6 | (quoted[1] - '0') << 3 | (quoted[2] - '0'));
            quoted += 3;
        }
        krt_text_append(text, &c, 1);
    }
}

void ocl_add_log(const krt_source *source, const char *log, krt_text *text)
{
    place here = {source->text, 1, 1, NULL};
    for (const char *raw; (raw = strstr(log, RAW_FILE));) {
        char *rest = NULL;
        find_place(source->text, strtoul(raw + strlen(RAW_FILE), &rest, 10), &here);
        krt_text_append(text, log, (size_t)(raw - log));
        if (here.quoted_file)
            add_file(here.quoted_file, text);
        else
            krt_text_add(text, source->name);
        krt_text_printf(text, ":%lu", here.line);
        log = rest;
    }
    krt_text_add(text, log);
}
