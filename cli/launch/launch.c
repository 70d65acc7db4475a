#include "launch.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SEED 88172645463325252u
#define MAX_WORDS (LAUNCH_MAX_ARGUMENTS + 2)
#define HEAD_BYTES 65536 /* The "// run:" line must be within this much of the file. */
#define SPACE " \t\r\n"

#define TYPE_ROW(word, type, floating) {#word, sizeof(type), floating},
static const struct {
    const char *name;
    size_t bytes;
    bool floating;
} types[] = {LAUNCH_TYPES(TYPE_ROW)};

__attribute__((format(printf, 2, 3))) static bool fail(launch *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->error, sizeof self->error, format, arguments);
    va_end(arguments);
    return false;
}

const char *launch_type_name(launch_type type)
{
    return types[type].name;
}

size_t launch_type_bytes(launch_type type)
{
    return types[type].bytes;
}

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

double launch_element(const launch_argument *argument, size_t index)
{
#define LOAD(word, type, floating)                                                                                     \
    case LAUNCH_##word:                                                                                                \
        return (double)((const type *)argument->data)[index];
    switch (argument->type) {
        LAUNCH_TYPES(LOAD)
    default:
        return 0;
    }
}

static void fill_input(const launch_argument *argument, uint64_t *stream)
{
    const unsigned shift = argument->type == LAUNCH_u8 ? 56 : 32;
    uint64_t state = *stream;
#define FILL(word, element, floating)                                                                                  \
    case LAUNCH_##word:                                                                                                \
        for (size_t i = 0; i < argument->count; i++) {                                                                 \
            state ^= state << 13;                                                                                      \
            state ^= state >> 7;                                                                                       \
            state ^= state << 17;                                                                                      \
            ((element *)argument->data)[i] = argument->modulus ? (element)((state >> 32) % argument->modulus)          \
                                             : (floating)      ? (element)((double)(state >> 40) / 0x1p24)             \
                                                               : (element)(state >> shift);                                 \
        }                                                                                                              \
        break;
    switch (argument->type) {
        LAUNCH_TYPES(FILL)
    default:
        break;
    }
    *stream = state;
}

void launch_fill(launch *self)
{
    uint64_t stream = SEED;
    for (size_t i = 0; i < self->argument_count; i++) {
        const launch_argument *argument = &self->arguments[i];
        if (argument->role == LAUNCH_INPUT)
            fill_input(argument, &stream);
        else if (argument->role == LAUNCH_OUTPUT)
            memset(argument->data, 0, argument->bytes);
    }
}

double launch_argument_checksum(const launch_argument *argument)
{
    double sum = 0;
    for (size_t i = 0; i < argument->count; i++)
        sum += fabs(launch_element(argument, i)) * (double)(1 + i % 13);
    return sum;
}

double launch_checksum(const launch *self)
{
    double sum = 0;
    for (size_t i = 0; i < self->argument_count; i++)
        if (self->arguments[i].role == LAUNCH_OUTPUT)
            sum += launch_argument_checksum(&self->arguments[i]);
    return sum;
}

bool launch_checksums_agree(double a, double b)
{
    return a == b || (isnan(a) && isnan(b)) || fabs(a - b) <= 1e-4 * fmin(a, b);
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

/* Returns the number of dimensions, or 0 if `word` is not a range. */
static unsigned parse_sizes(const char *word, size_t sizes[3])
{
    sizes[1] = sizes[2] = 1;
    for (unsigned axis = 0; axis < 3 && read_count(&word, &sizes[axis]); axis++)
        if (!skip(&word, "x"))
            return *word ? 0 : axis + 1;
    return 0;
}

static bool parse_range(launch *self, const char *global, const char *local)
{
    self->dimensions = parse_sizes(global, self->global);
    if (!self->dimensions)
        return fail(self, "'%.80s' is not a global size; write it like 1024, 1920x1080 or 64x64x64", global);
    if (strcmp(local, "auto") == 0)
        return true;
    if (parse_sizes(local, self->local) != self->dimensions || !self->local[0] || !self->local[1] || !self->local[2])
        return fail(self, "'%.80s' is not a local size for the range %s; write auto, or one size above 0 for each axis",
                    local, global);
    return true;
}

static bool allocate(launch *self, launch_argument *argument, const char *word)
{
    size_t room = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    for (const launch_argument *earlier = self->arguments; earlier < argument; earlier++)
        room -= earlier->data ? earlier->bytes : 0;
    if (argument->count <= room / types[argument->type].bytes) {
        argument->bytes = argument->count * types[argument->type].bytes;
        if (posix_memalign(&argument->data, 128, argument->bytes ? argument->bytes : 1) == 0)
            return true;
    }
    return fail(self, "'%.80s' does not fit in this machine's memory; use smaller arrays", word);
}

static bool parse_scalar(launch *self, launch_argument *argument, const char *word, const char *text)
{
    char *end;
    const long double value = strtold(text, &end);
    if (end == text || *end)
        return fail(self, "'%.80s' has no number after the '='; write it like i32=7 or f32=2.5", word);

    const char *name = types[argument->type].name;
    const int bits = 8 * (int)types[argument->type].bytes;
    const long double lowest = name[0] == 'i' ? -ldexpl(1, bits - 1) : 0;
    const bool fits = types[argument->type].floating
                          ? !isfinite(value) || (bits == 32 ? isfinite((float)value) : isfinite((double)value))
                          : value == truncl(value) && value >= lowest && value < lowest + ldexpl(1, bits);
    if (!fits)
        return fail(self, "'%.80s' is not a value that %s can hold; change the value or the type", word, name);
    argument->role = LAUNCH_SCALAR;
    argument->count = 1;
    if (!allocate(self, argument, word))
        return false;
    store(argument, 0, value);
    return true;
}

static bool parse_argument(launch *self, launch_argument *argument, const char *word)
{
    const char *text = word;
    argument->role = skip(&text, "out:") ? LAUNCH_OUTPUT : skip(&text, "local") ? LAUNCH_LOCAL : LAUNCH_INPUT;
    while (argument->role != LAUNCH_LOCAL && argument->type < LAUNCH_TYPE_COUNT &&
           !skip(&text, types[argument->type].name))
        argument->type++;
    bool valid = argument->type < LAUNCH_TYPE_COUNT;
    if (valid && argument->role == LAUNCH_INPUT && skip(&text, "="))
        return parse_scalar(self, argument, word, text);

    valid = valid && skip(&text, "[") && read_count(&text, &argument->count) && skip(&text, "]");
    if (valid && argument->role == LAUNCH_INPUT && skip(&text, "%"))
        valid = read_count(&text, &argument->modulus) && argument->modulus > 0;
#define TYPE_WORD(word, type, floating) " " #word
    if (!valid || *text)
        return fail(self,
                    "'%.80s' is not an argument; write TYPE=VALUE, TYPE[N], TYPE[N]%%M with M above 0, out:TYPE[N] "
                    "or local[BYTES], where TYPE is one of" LAUNCH_TYPES(TYPE_WORD),
                    word);
    argument->bytes = argument->count;
    return argument->role == LAUNCH_LOCAL || allocate(self, argument, word);
}

bool launch_from_words(launch *self, const char *const *words, size_t count)
{
    memset(self, 0, sizeof *self);
    if (count < 2)
        return fail(self, "a launch needs a global and a local size before its arguments, such as: 1024 auto");
    if (count > MAX_WORDS)
        return fail(self, "a launch takes at most %d arguments; pass fewer", LAUNCH_MAX_ARGUMENTS);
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
        return fail(self, "cannot read %s: %s", path, strerror(error));
    head[length] = '\0';

    char *line = find_line(head, label);
    char *end = line ? line + strcspn(line, "\r\n") : NULL;
    if (!line || end == head + HEAD_BYTES)
        return fail(self,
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

void launch_kernel_name(const char *path, char *name, size_t size)
{
    const char *file = basename(path);
    snprintf(name, size, "%.*s", (int)strcspn(file, "."), file);
}

void launch_release(launch *self)
{
    for (size_t i = 0; i < self->argument_count; i++)
        free(self->arguments[i].data);
    self->argument_count = 0;
}
