#include "array_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC "\x93NUMPY"
#define MAGIC_BYTES 6
#define MAX_HEADER_BYTES 16384 /* NumPy itself refuses more than 10,000. */
#define HEADER_ALIGNMENT 64
#define SPACE " \t\r\n"

typedef struct shape_text {
    char text[LAUNCH_MAX_RANK * 21 + 1];
} shape_text;

static bool is_named_npy(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ".npy") == 0;
}

static shape_text format_shape(const launch_argument *argument)
{
    shape_text shape = {"1"};
    int length = 0;
    for (unsigned axis = 0; axis < argument->rank; axis++)
        length += sprintf(shape.text + length, "%s%zu", axis ? "x" : "", argument->shape[axis]);
    return shape;
}

/* In a Python dictionary's text. "" if the key is missing. */
static const char *value_of(const char *dictionary, const char *key)
{
    const char *found = strstr(dictionary, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\":" SPACE) : "";
}

static bool read_type(launch *self, const char *description, launch_argument *file)
{
    const char order = description[0], *code = description + (order && strchr("<>|=", order));
    const int length = (int)strcspn(code, "'\"");
    for (file->type = 0; file->type < LAUNCH_TYPE_COUNT; file->type++) {
        const char name[] = {launch_type_name(file->type)[0], (char)('0' + launch_type_bytes(file->type))};
        if (length == 2 && (memcmp(code, name, 2) == 0 || (file->type == LAUNCH_u8 && memcmp(code, "b1", 2) == 0)))
            break;
    }
    if (file->type == LAUNCH_TYPE_COUNT)
        return launch_fail(self,
                           "%s holds %s%.*s, and krt reads integers, bool, float32 and float64; convert it with astype",
                           file->path, order == '[' ? "records" : "the NumPy type ", order == '[' ? 0 : length, code);
    if (order == '>' && launch_type_bytes(file->type) > 1)
        return launch_fail(self, "%s has big-endian byte order; save it again with astype('<%.2s')", file->path, code);
    return true;
}

/* Reads "(3, 4)". An array with too many axes counts as flat. */
static bool read_shape(const char *text, launch_argument *file, unsigned *long_axes)
{
    file->count = 1;
    if (*text++ != '(')
        return false;
    for (char *end; *(text += strspn(text, "L," SPACE)) != ')'; text = end) {
        const size_t size = strtoul(text, &end, 10);
        if (*text < '0' || *text > '9' || ckd_mul(&file->count, file->count, size))
            return false;
        *long_axes += size > 1;
        if (file->rank++ < LAUNCH_MAX_RANK)
            file->shape[file->rank - 1] = size;
    }
    if (file->rank > LAUNCH_MAX_RANK) {
        file->rank = 1;
        file->shape[0] = file->count;
    }
    return true;
}

/* `head` is the start of the file, followed by zeros. Gives the offset of the elements. */
static bool describe_npy(launch *self, char *head, size_t file_bytes, launch_argument *file, size_t *offset)
{
    const size_t length_bytes = head[MAGIC_BYTES] == 1 ? 2 : 4, start = MAGIC_BYTES + 2 + length_bytes;
    uint32_t length = 0;
    unsigned long_axes = 0;
    memcpy(&length, head + MAGIC_BYTES + 2, length_bytes);
    *offset = start + length;
    const bool whole = *offset <= MAX_HEADER_BYTES && *offset <= file_bytes;
    head[whole ? *offset : start] = '\0';
    const char *order = value_of(head + start, "fortran_order");
    if (!*order || !read_shape(value_of(head + start, "shape"), file, &long_axes))
        return launch_fail(self, "%s has a damaged .npy header; save it again with numpy.save", file->path);
    if (!read_type(self, value_of(head + start, "descr"), file))
        return false;
    if (*order == 'T' && long_axes > 1)
        return launch_fail(self, "%s is in Fortran order; save numpy.ascontiguousarray of it instead", file->path);
    const size_t held = file_bytes - *offset, element = launch_type_bytes(file->type);
    if (held % element || held / element != file->count)
        return launch_fail(
            self, "%s has the wrong length: its header says %zu %s values, and %zu bytes follow; save it again",
            file->path, file->count, launch_type_name(file->type), held);
    return true;
}

static bool describe_raw(launch *self, size_t file_bytes, launch_argument *file)
{
    if (is_named_npy(file->path))
        return launch_fail(self, "%s is not a NumPy file; write it with numpy.save, or rename it if it is raw",
                           file->path);
    if (file->type == LAUNCH_TYPE_COUNT)
        return launch_fail(self, "%s is not a .npy file, so its type is unknown; for raw values write TYPE@FILE",
                           file->path);
    file->rank = 1;
    file->shape[0] = file->count = file_bytes / launch_type_bytes(file->type);
    if (file_bytes % launch_type_bytes(file->type))
        return launch_fail(self, "%s has the wrong length: %zu bytes are no whole number of %s values; check the type",
                           file->path, file_bytes, launch_type_name(file->type));
    return true;
}

static bool check_expectation(launch *self, const launch_argument *expected, const launch_argument *file)
{
    if (expected->type != LAUNCH_TYPE_COUNT && expected->type != file->type)
        return launch_fail(self, "%s holds %s, not %s; convert it with astype, or leave the type out", file->path,
                           launch_type_name(file->type), launch_type_name(expected->type));
    const bool shapes_differ =
        expected->rank > 1 && file->rank > 1 && memcmp(expected->shape, file->shape, sizeof file->shape) != 0;
    if (expected->rank && (expected->count != file->count || shapes_differ))
        return launch_fail(self, "%s holds %s values, not %s; use a file of that length, or change the argument",
                           file->path, format_shape(file).text, format_shape(expected).text);
    return true;
}

static bool cannot_read(launch *self, const char *path, const char *why)
{
    return launch_fail(self, "cannot read %s: %s", path, why);
}

static bool load(launch *self, launch_argument *argument, FILE *stream)
{
    char head[MAX_HEADER_BYTES + 1] = "";
    struct stat status;
    if (fstat(fileno(stream), &status) != 0 || !S_ISREG(status.st_mode))
        return cannot_read(self, argument->path, "it is not a regular file");
    const bool npy = fread(head, 1, MAX_HEADER_BYTES, stream) >= MAGIC_BYTES && memcmp(head, MAGIC, MAGIC_BYTES) == 0;
    launch_argument file = {.path = argument->path, .type = argument->type};
    size_t offset = 0;
    if (!(npy ? describe_npy(self, head, (size_t)status.st_size, &file, &offset)
              : describe_raw(self, (size_t)status.st_size, &file)) ||
        !check_expectation(self, argument, &file))
        return false;
    argument->type = file.type;
    argument->count = file.count;
    if (argument->rank < 2 && file.rank) {
        argument->rank = file.rank;
        memcpy(argument->shape, file.shape, sizeof file.shape);
    }
    argument->role = argument->rank ? LAUNCH_INPUT : LAUNCH_SCALAR;
    if (!launch_allocate(self, argument, argument->path))
        return false;
    if (fseek(stream, (long)offset, SEEK_SET) != 0 ||
        fread(argument->data, 1, argument->bytes, stream) != argument->bytes)
        return cannot_read(self, argument->path, ferror(stream) ? strerror(errno) : "it is changing");
    return true;
}

bool array_file_read(launch *self, launch_argument *argument)
{
    /* Opening a pipe would otherwise wait for its writer. */
    const int descriptor = open(argument->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "rb");
    self->file_failed = !(stream ? load(self, argument, stream) : cannot_read(self, argument->path, strerror(errno)));
    if (stream)
        fclose(stream);
    else if (descriptor >= 0)
        close(descriptor);
    return !self->file_failed;
}

void array_file_header(const launch_argument *argument, const char *path, krt_text *header)
{
    static const char start[] = MAGIC "\1\0\0\0";
    if (!is_named_npy(path))
        return;
    const size_t element = launch_type_bytes(argument->type), start_bytes = sizeof start - 1;
    krt_text_append(header, start, start_bytes);
    krt_text_printf(header, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (", element > 1 ? '<' : '|',
                    launch_type_name(argument->type)[0], element);
    for (unsigned axis = 0; axis < argument->rank; axis++)
        krt_text_printf(header, "%s%zu", axis ? ", " : "", argument->shape[axis]);
    krt_text_printf(header, "%s), }", argument->rank == 1 ? "," : "");
    krt_text_printf(header, "%*s\n", (int)(HEADER_ALIGNMENT - 1 - header->length % HEADER_ALIGNMENT), "");
    const uint16_t length = (uint16_t)(header->length - start_bytes);
    if (!header->failed)
        memcpy(header->data + start_bytes - sizeof length, &length, sizeof length);
}
