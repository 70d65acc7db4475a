/*
 * writer.h: the generator's state. Kernels are written by expanding templates, in which `$` and a letter stands for a
 * random piece. expression.c and statement.c each list their letters.
 */
#ifndef KRT_TEST_WRITER_H
#define KRT_TEST_WRITER_H

#include "common/random.h"
#include "sample.h"
#include "testing.h"

typedef enum scalar {
    CHAR,
    UCHAR,
    SHORT,
    USHORT,
    INT,
    UINT,
    LONG,
    ULONG,
    FLOAT,
    DOUBLE,
    SCALAR_COUNT
} scalar;

typedef struct type {
    scalar element;
    unsigned width;
} type;

enum {
    MAX_VARIABLES = 10,
    MAX_LOOP_DEPTH = 3,
    MAX_TRIPS = 7
};

/* What the code around a statement allows. A template works on its own copy. */
typedef struct place {
    type type;         /* Of the expression being written. */
    int depth;         /* How much deeper expressions may nest. */
    int nesting;       /* How much deeper statements may nest. */
    unsigned loops;    /* Loops around it. Their counters are i0, i1 and so on. */
    unsigned label;    /* The number in the template's own labels. */
    unsigned escape;   /* A label that it may jump forward to, or 0. */
    unsigned variable; /* The one that the template assigns to. */
    bool may_break;
    bool may_continue;
    bool may_return;
    bool may_wait;      /* The whole group gets here together, so a barrier is allowed. */
    bool tile_readable; /* No work-item writes `tile` between the barriers around it. */
    bool tile_summable; /* Every work-item only adds to it, atomically. */
} place;

typedef struct writer {
    sample *sample;
    uint64_t random;
    unsigned long seed;
    krt_range range;
    bool has_groups;
    bool has_barriers;
    bool has_vectors;
    bool in_helper;
    unsigned helpers; /* That are defined so far. */
    unsigned labels;
    int statements_left;
    type variables[MAX_VARIABLES];
    unsigned variable_count;
} writer;

#define PUT(w, ...) krt_text_printf(&(w)->sample->text, __VA_ARGS__)
#define ONE_OF(w, array) ((array)[random_below(&(w)->random, COUNT_OF(array))])

static inline unsigned below(writer *w, unsigned limit)
{
    return random_below(&w->random, limit);
}

static inline bool one_in(writer *w, unsigned chances)
{
    return below(w, chances) == 0;
}

/* Returns what to pass to end_cut. */
size_t begin_cut(writer *w, const char *replacement);
void end_cut(writer *w, size_t number);

void expand(writer *w, place at, const char *template);
bool expand_expression_letter(writer *w, place at, char letter);

type random_type(writer *w);
void write_type(writer *w, type t);
void write_index(writer *w, place at, unsigned span);
void write_guarded_load(writer *w, place at);
void write_statements(writer *w, place at, unsigned count);

#endif
