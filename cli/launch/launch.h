/* launch.h: a launch written as words (GLOBAL LOCAL ARG...), with the data it stands for. See docs/cli.md. */
#ifndef KRT_LAUNCH_H
#define KRT_LAUNCH_H

#include <stddef.h>
#include <stdint.h>

#define LAUNCH_MAX_ARGUMENTS 256
#define LAUNCH_ERROR_BYTES 1024
#define LAUNCH_MAX_RANK 6
#define LAUNCH_GUARD_BYTES ((size_t)1 << 20) /* Of unmapped memory, right after each array that has a file. */

/* X(word, C type, is floating-point) */
#define LAUNCH_TYPES(X)                                                                                                \
    X(i8, int8_t, false)                                                                                               \
    X(u8, uint8_t, false)                                                                                              \
    X(i16, int16_t, false)                                                                                             \
    X(u16, uint16_t, false)                                                                                            \
    X(i32, int32_t, false)                                                                                             \
    X(u32, uint32_t, false)                                                                                            \
    X(i64, int64_t, false)                                                                                             \
    X(u64, uint64_t, false)                                                                                            \
    X(f32, float, true)                                                                                                \
    X(f64, double, true)

#define LAUNCH_TYPE_NAME(word, type, floating) LAUNCH_##word,
typedef enum launch_type {
    LAUNCH_TYPES(LAUNCH_TYPE_NAME) LAUNCH_TYPE_COUNT
} launch_type;

typedef enum launch_role {
    LAUNCH_SCALAR,
    LAUNCH_INPUT,
    LAUNCH_OUTPUT,
    LAUNCH_LOCAL,
} launch_role;

typedef struct launch_argument {
    launch_role role;
    launch_type type;
    size_t count; /* Elements. Local memory counts bytes. */
    size_t bytes;
    uint64_t modulus; /* 0 for none. */
    void *data;       /* The array or the scalar. NULL for local memory. */
    char *path;       /* The file that it comes from, or for an output goes to. May be NULL. */
    void *initial;    /* What launch_keep_inputs kept. */
    unsigned rank;
    size_t shape[LAUNCH_MAX_RANK]; /* As NumPy has it: the last axis runs fastest. */
} launch_argument;

static inline bool launch_is_array(const launch_argument *argument)
{
    return argument->role == LAUNCH_INPUT || argument->role == LAUNCH_OUTPUT;
}

typedef struct launch {
    unsigned dimensions;
    size_t global[3];
    size_t local[3]; /* Zeros for "auto". */
    size_t argument_count;
    launch_argument arguments[LAUNCH_MAX_ARGUMENTS];
    char error[LAUNCH_ERROR_BYTES]; /* Why the last call failed. */
    bool file_failed;               /* The words were right, and a file was not. */
} launch;

/* Both allocate the arrays and fill them. Call launch_release afterwards, whether they succeed or not. */
bool launch_from_words(launch *self, const char *const *words, size_t count);
bool launch_from_file(launch *self, const char *path, const char *label); /* From the line "// LABEL: ...". */
void launch_release(launch *self);

/* Puts the arrays back as they were before any run. For those from files, call launch_keep_inputs before the first. */
void launch_fill(launch *self);
bool launch_keep_inputs(launch *self);

/* Gives the argument room for its count and type. `word` names it in an error. */
bool launch_allocate(launch *self, launch_argument *argument, const char *word);

/* Sets the error, and returns false. */
[[gnu::format(printf, 2, 3)]] bool launch_fail(launch *self, const char *format, ...);

double launch_argument_checksum(const launch_argument *argument);
double launch_checksum(const launch *self); /* Over all outputs. */
bool launch_checksums_agree(double a, double b);

/* The file's name without its folder or extension, which is also its kernel's. */
void launch_kernel_name(const char *path, char *name, size_t size);

double launch_element(const launch_argument *argument, size_t index);
const char *launch_type_name(launch_type type);
size_t launch_type_bytes(launch_type type);
bool launch_type_is_floating(launch_type type);

#endif
