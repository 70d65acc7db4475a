/* launch.c: the arrays of a launch: their memory, contents and checksums. */
#include "launch.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SEED 88172645463325252u
#define ALIGNMENT 128u

#define TYPE_ROW(word, type, floating) {#word, sizeof(type), floating},
static const struct {
    const char *name;
    size_t bytes;
    bool floating;
} types[] = {LAUNCH_TYPES(TYPE_ROW)};

bool launch_fail(launch *self, const char *format, ...)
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

bool launch_type_is_floating(launch_type type)
{
    return types[type].floating;
}

static size_t whole_pages(size_t bytes)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    return (bytes + page - 1) / page * page;
}

/* A file that is too short for the range then stops the kernel, instead of feeding it a neighbour's memory. */
static void *map_before_guard(size_t bytes)
{
    const size_t usable = whole_pages(bytes);
    char *pages = mmap(NULL, usable + LAUNCH_GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    if (mprotect(pages, usable, PROT_READ | PROT_WRITE) != 0) {
        munmap(pages, usable + LAUNCH_GUARD_BYTES);
        return NULL;
    }
    madvise(pages, usable, MADV_HUGEPAGE);
    return pages + usable - bytes;
}

bool launch_allocate(launch *self, launch_argument *argument, const char *word)
{
    size_t room = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    for (const launch_argument *earlier = self->arguments; earlier < argument; earlier++)
        room -= earlier->data ? earlier->bytes : 0;
    if (argument->count <= room / types[argument->type].bytes) {
        argument->bytes = argument->count * types[argument->type].bytes;
        if (argument->path ? (argument->data = map_before_guard(argument->bytes)) != NULL
                           : posix_memalign(&argument->data, ALIGNMENT, argument->bytes ? argument->bytes : 1) == 0)
            return true;
    }
    return launch_fail(self, "'%.200s' does not fit in this machine's memory; use smaller arrays", word);
}

bool launch_keep_inputs(launch *self)
{
    for (launch_argument *each = self->arguments; each < self->arguments + self->argument_count; each++) {
        if (each->role != LAUNCH_INPUT || !each->path)
            continue;
        if (!(each->initial = malloc(each->bytes + 1)))
            return launch_fail(self, "out of memory for a copy of %s; use smaller arrays", each->path);
        memcpy(each->initial, each->data, each->bytes);
    }
    return true;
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
        if (argument->initial)
            memcpy(argument->data, argument->initial, argument->bytes);
        else if (argument->role == LAUNCH_INPUT && !argument->path)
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

void launch_kernel_name(const char *path, char *name, size_t size)
{
    const char *file = basename(path);
    snprintf(name, size, "%.*s", (int)strcspn(file, "."), file);
}

void launch_release(launch *self)
{
    for (launch_argument *each = self->arguments; each < self->arguments + self->argument_count; each++) {
        const size_t mapped = whole_pages(each->bytes);
        if (each->path && each->data)
            munmap((char *)each->data + each->bytes - mapped, mapped + LAUNCH_GUARD_BYTES);
        else
            free(each->data);
        free(each->path);
        free(each->initial);
    }
    self->argument_count = 0;
}
