#include "script.h"

#include "testing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r"

/* Joins continued lines and blanks out comments. */
static char *next_line(char **text)
{
    char *const line = *text;
    char *end = line;
    for (bool continued = true; continued && *end;) {
        char *const start = end;
        end += strcspn(end, "\n");
        char *const comment = memchr(start, '#', (size_t)(end - start));
        if (comment)
            memset(comment, ' ', (size_t)(end - comment));
        char *const backslash = memchr(start, '\\', (size_t)(end - start));
        continued = backslash && *end;
        if (continued)
            *backslash = *end = ' ';
    }
    *text = *end ? end + 1 : end;
    while (end > line && strchr(BLANKS, end[-1]))
        end--;
    *end = '\0';
    return line + strspn(line, BLANKS);
}

bool next_section(char **text, section *result)
{
    result->count = 0;
    do {
        if (!**text)
            return false;
    } while (next_line(text)[0] != '[');

    while (**text && (*text)[strspn(*text, BLANKS)] != '[' && result->count < MAX_SETTINGS) {
        char *line = next_line(text);
        char *colon = strchr(line, ':');
        if (colon) {
            line[strcspn(line, BLANKS ":")] = '\0';
            result->settings[result->count++] = (setting){line, colon + 1 + strspn(colon + 1, BLANKS)};
        }
    }
    return true;
}

const char *lookup(const section *test, const section *config, const char *key, const char *otherwise)
{
    for (size_t i = 0; i < test->count; i++)
        if (strcmp(test->settings[i].key, key) == 0)
            return test->settings[i].value;
    return test == config ? otherwise : lookup(config, config, key, otherwise);
}

/* Reads "float4[2]". Returns the number of vectors, or 0. */
static size_t parse_type(const char *word, argument *result)
{
    static const struct {
        const char *name;
        char kind;
        size_t bytes;
    } types[] = {{"char", 'i', 1}, {"uchar", 'u', 1}, {"short", 'i', 2}, {"ushort", 'u', 2},
                 {"int", 'i', 4},  {"uint", 'u', 4},  {"long", 'i', 8},  {"ulong", 'u', 8},
                 {"half", 'f', 2}, {"float", 'f', 4}, {"double", 'f', 8}};

    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (strncmp(word, types[i].name, strlen(types[i].name)) != 0)
            continue;
        char *end = NULL;
        const size_t width = strtoul(word + strlen(types[i].name), &end, 10);
        result->width = width ? width : 1;
        result->kind = types[i].kind;
        result->element_bytes = types[i].bytes;
        return *end == '[' ? strtoul(end + 1, NULL, 10) : 1;
    }
    return 0;
}

/* A 3-vector takes the room of four. */
static size_t offset_of(const argument *shape, size_t element)
{
    return (shape->width == 3 ? element + element / 3 : element) * shape->element_bytes;
}

static void store(const argument *shape, const char *word, unsigned char *to)
{
    union {
        uint64_t integer;
        _Float16 half;
        float single;
        double full;
    } value;
    if (shape->kind != 'f')
        value.integer = strtoull(word, NULL, strchr(word, 'x') || strchr(word, 'X') ? 16 : 10);
    else if (shape->element_bytes == sizeof value.half)
        value.half = (_Float16)strtod(word, NULL);
    else if (shape->element_bytes == sizeof value.single)
        value.single = (float)strtod(word, NULL);
    else
        value.full = strtod(word, NULL);
    memcpy(to, &value, shape->element_bytes);
}

static char *next_word(char **text)
{
    *text += strspn(*text, BLANKS);
    char *word = *text;
    *text += strcspn(*text, BLANKS);
    if (**text)
        *(*text)++ = '\0';
    return word;
}

bool parse_argument(char *text, argument *result)
{
    *result = (argument){.index = strtoul(next_word(&text), NULL, 10)};
    char *word = next_word(&text);
    result->is_buffer = strcmp(word, "buffer") == 0;
    const size_t vectors = parse_type(result->is_buffer ? next_word(&text) : word, result);
    const size_t elements = vectors * result->width;
    result->bytes = offset_of(result, elements);

    word = next_word(&text);
    if (result->bytes == 0 || strcmp(word, "NULL") == 0)
        return result->bytes > 0;
    result->data = calloc(result->bytes, 1);
    const bool repeats = strcmp(word, "repeat") == 0;
    size_t given = 0;
    for (word = repeats ? next_word(&text) : word; *word && strcmp(word, "tolerance") != 0; word = next_word(&text)) {
        if (given == elements)
            return false;
        store(result, word, result->data + offset_of(result, given++));
    }
    for (size_t i = given; repeats && given > 0 && i < elements; i++)
        memcpy(result->data + offset_of(result, i), result->data + offset_of(result, i % given), result->element_bytes);

    result->tolerance = strtod(next_word(&text), NULL);
    result->tolerance_in_ulps = strcmp(next_word(&text), "ulp") == 0;
    return given == elements || repeats;
}

static uint64_t bits_at(const argument *shape, const unsigned char *at)
{
    uint64_t bits = 0;
    memcpy(&bits, at, shape->element_bytes);
    return bits;
}

static double real_of(const argument *shape, uint64_t bits)
{
    const union {
        uint64_t bits;
        _Float16 half;
        float single;
        double full;
    } value = {bits};
    return shape->element_bytes == 2 ? (double)value.half : shape->element_bytes == 4 ? value.single : value.full;
}

static bool is_close(const argument *shape, uint64_t wanted, uint64_t got)
{
    const double steps = (double)(wanted > got ? wanted - got : got - wanted);
    if (shape->kind != 'f')
        return steps <= shape->tolerance;
    const double a = real_of(shape, wanted);
    const double b = real_of(shape, got);
    if (isnan(a) || isnan(b) || a == b)
        return isnan(a) == isnan(b);
    return (shape->tolerance_in_ulps ? steps : fabs(a - b)) <= shape->tolerance;
}

void find_mismatches(const argument *expected, const unsigned char *got, mismatches *found)
{
    for (size_t i = 0; offset_of(expected, i) < expected->bytes; i++, found->compared++) {
        const uint64_t wanted = bits_at(expected, expected->data + offset_of(expected, i));
        const uint64_t value = bits_at(expected, got + offset_of(expected, i));
        if (is_close(expected, wanted, value))
            continue;
        if (found->count++ == 0)
            snprintf(found->first, sizeof found->first, "element %zu of argument %zu is %#llx, not %#llx", i,
                     expected->index, (unsigned long long)value, (unsigned long long)wanted);
        const bool is_nan = expected->kind == 'f' && isnan(real_of(expected, value));
        found->digest = (found->digest * 31 + found->compared) * 0x9e3779b97f4a7c15u + (is_nan ? 1 : value);
    }
}
