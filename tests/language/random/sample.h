/* sample.h: a random kernel with its launch. All share one parameter list, and none has a race or undefined behaviour.
 */
#ifndef KRT_TEST_SAMPLE_H
#define KRT_TEST_SAMPLE_H

#include "support/text.h"

#include <krt/krt.h>

enum {
    INPUT_LENGTH = 65536, /* Of every input array. In bytes that is whole pages, so both ends touch a guard. */
    MAX_ITEMS = 6144,
    MAX_GROUP_ITEMS = 256,
    SLOTS = 3,       /* The elements of each output array that one work-item owns. */
    ROW_BYTES = 192, /* The most of `rows` that one work-item owns. */
    COUNTERS = 64,
    MAX_CUTS = 8192,
};

/* A part of the text that can be replaced, leaving a kernel that is just as well defined. */
typedef struct cut {
    size_t begin;
    size_t end;
    char replacement[24];
    bool applied;
} cut;

typedef struct sample {
    krt_text text;      /* Starts with a comment that gives the kernel's name and range. */
    cut cuts[MAX_CUTS]; /* In order of `begin`, the outer ones first. */
    size_t cut_count;
} sample;

/* What every sample's text needs before it. */
extern const char sample_prelude[];

void generate_sample(unsigned long seed, sample *result);

/* Appends the text with its applied cuts. */
void render_sample(const sample *source, krt_text *text);

bool parse_sample_header(const char *text, char name[static 32], krt_range *range);

#endif
