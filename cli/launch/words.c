/* words.c: reads a launch from its words. */
#include "array_file.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_WORDS (LAUNCH_MAX_ARGUMENTS + 2)
#define HEAD_BYTES 65536 /* The "// run:" line must be within this much of the file. */
#define SPACE " \t\r\n"

/* A long double holds every value of every type exactly. */
static void store(const launch_argument *argument, size_t index, long double value)
{
#define STORE(word, element, floating)                                                                                 \
    case LAUNCH_##word:                                                                                                \
        ((element *)argument->data)[index] = (element)value;                                                           \
        break;
    switch (argument->type) {
        LAUNCH_TYPES(STORE)
    default:
        break;
    }
}

static bool skip(const char **text, const char *prefix)
{
    const size_t length = strlen(prefix);
    if (strncmp(*text, prefix, length) != 0)
        return false;
    *text += length;
    return true;
}

static bool read_count(const char **text, size_t *count)
{
    char *end;
    if (!isdigit((unsigned char)**text))
        return false;
    errno = 0;
    *count = strtoul(*text, &end, 10);
    *text = end;
    return errno == 0;
}

/* Reads "3x4x5". Returns the number of sizes, or 0 if there are none or too many. */
static unsigned read_sizes(const char **text, size_t *sizes, unsigned most)
{
    for (unsigned axis = 0; axis < most && read_count(text, &sizes[axis]); axis++)
        if (!skip(text, "x"))
            return axis + 1;
    return 0;
}

/* Returns the number of dimensions, or 0 if `word` is not a range. */
static unsigned parse_sizes(const char *word, size_t sizes[3])
{
    sizes[1] = sizes[2] = 1;
    const unsigned dimensions = read_sizes(&word, sizes, 3);
    return *word ? 0 : dimensions;
}

static bool parse_range(launch *self, const char *global, const char *local)
{
    self->dimensions = parse_sizes(global, self->global);
    if (!self->dimensions)
        return launch_fail(self, "'%.80s' is not a global size; write it like 1024, 1920x1080 or 64x64x64", global);
    if (strcmp(local, "auto") == 0)
        return true;
    if (parse_sizes(local, self->local) != self->dimensions || !self->local[0] || !self->local[1] || !self->local[2])
        return launch_fail(
            self, "'%.80s' is not a local size for the range %s; write auto, or one size above 0 for each axis", local,
            global);
    return true;
}

static bool parse_scalar(launch *self, launch_argument *argument, const char *word, const char *text)
{
    char *end;
    const long double value = strtold(text, &end);
    if (end == text || *end)
        return launch_fail(self, "'%.80s' has no number after the '='; write it like i32=7 or f32=2.5", word);

    const char *name = launch_type_name(argument->type);
    const int bits = 8 * (int)launch_type_bytes(argument->type);
    const long double lowest = name[0] == 'i' ? -ldexpl(1, bits - 1) : 0;
    const bool fits = launch_type_is_floating(argument->type)
                          ? !isfinite(value) || (bits == 32 ? isfinite((float)value) : isfinite((double)value))
                          : value == truncl(value) && value >= lowest && value < lowest + ldexpl(1, bits);
    if (!fits)
        return launch_fail(self, "'%.80s' is not a value that %s can hold; change the value or the type", word, name);
    argument->role = LAUNCH_SCALAR;
    argument->count = 1;
    if (!launch_allocate(self, argument, word))
        return false;
    store(argument, 0, value);
    return true;
}

/* Reads "N]" or "3x4]". A count too large for any machine becomes SIZE_MAX. */
static bool read_shape(const char **text, launch_argument *argument)
{
    argument->rank = read_sizes(text, argument->shape, LAUNCH_MAX_RANK);
    argument->count = 1;
    for (unsigned axis = 0; axis < argument->rank; axis++)
        if (ckd_mul(&argument->count, argument->count, argument->shape[axis]))
            argument->count = SIZE_MAX;
    return argument->rank && skip(text, "]");
}

/* Reads all but a file's name or a scalar's value, and tells whether those parts make sense together. */
static bool read_description(const char **text, launch_argument *argument)
{
    argument->role = skip(text, "out:") ? LAUNCH_OUTPUT : skip(text, "local") ? LAUNCH_LOCAL : LAUNCH_INPUT;
    while (argument->role != LAUNCH_LOCAL && argument->type < LAUNCH_TYPE_COUNT &&
           !skip(text, launch_type_name(argument->type)))
        argument->type++;
    const bool typed = argument->type < LAUNCH_TYPE_COUNT, input = argument->role == LAUNCH_INPUT;
    if (input && (**text == '@' || (typed && **text == '=')))
        return true;
    if (!typed || !skip(text, "[") || !read_shape(text, argument))
        return false;
    if (input && skip(text, "%"))
        return read_count(text, &argument->modulus) && argument->modulus > 0 && !**text;
    return !**text || (**text == '@' && argument->role != LAUNCH_LOCAL);
}

static bool parse_argument(launch *self, launch_argument *argument, const char *word)
{
#define TYPE_WORD(word, type, floating) " " #word
    const char *text = word;
    if (!read_description(&text, argument) || strcmp(text, "@") == 0)
        return launch_fail(self,
                           "'%.80s' is not an argument; write TYPE=VALUE, TYPE[N], TYPE[N]%%M with M above 0, "
                           "@FILE.npy, TYPE@FILE, out:TYPE[N], out:TYPE[N]@FILE or local[BYTES], where TYPE is one "
                           "of" LAUNCH_TYPES(TYPE_WORD),
                           word);
    if (skip(&text, "="))
        return parse_scalar(self, argument, word, text);
    if (skip(&text, "@") && !(argument->path = strdup(text)))
        return launch_fail(self, "out of memory");
    if (argument->path && argument->role == LAUNCH_INPUT)
        return array_file_read(self, argument);
    argument->bytes = argument->count;
    return argument->role == LAUNCH_LOCAL || launch_allocate(self, argument, word);
}

bool launch_from_words(launch *self, const char *const *words, size_t count)
{
    memset(self, 0, sizeof *self);
    if (count < 2)
        return launch_fail(self, "a launch needs a global and a local size before its arguments, such as: 1024 auto");
    if (count > MAX_WORDS)
        return launch_fail(self, "a launch takes at most %d arguments; pass fewer", LAUNCH_MAX_ARGUMENTS);
    if (!parse_range(self, words[0], words[1]))
        return false;
    for (size_t i = 2; i < count; i++)
        if (!parse_argument(self, &self->arguments[self->argument_count++], words[i]))
            return false;
    launch_fill(self);
    return true;
}

static char *find_line(char *text, const char *label)
{
    for (char *comment = text; (comment = strstr(comment, "//"));) {
        comment += 2;
        comment += strspn(comment, " \t");
        if (strncmp(comment, label, strlen(label)) == 0 && comment[strlen(label)] == ':')
            return comment + strlen(label) + 1;
    }
    return NULL;
}

bool launch_from_file(launch *self, const char *path, const char *label)
{
    char head[HEAD_BYTES + 1];
    memset(self, 0, sizeof *self);
    FILE *file = fopen(path, "rbe");
    const size_t length = file ? fread(head, 1, HEAD_BYTES, file) : 0;
    const int error = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (error)
        return launch_fail(self, "cannot read %s: %s", path, strerror(error));
    head[length] = '\0';

    char *line = find_line(head, label);
    char *end = line ? line + strcspn(line, "\r\n") : NULL;
    if (!line || end == head + HEAD_BYTES)
        return launch_fail(self,
                           "%s has no line '// %s: GLOBAL LOCAL ARG...' near its top; add one, or give those words "
                           "after the file's name",
                           path, label);
    *end = '\0';
    const char *words[MAX_WORDS + 1];
    size_t count = 0;
    for (char *rest, *word = strtok_r(line, SPACE, &rest); word && count <= MAX_WORDS;
         word = strtok_r(NULL, SPACE, &rest))
        words[count++] = word;
    return launch_from_words(self, words, count);
}
