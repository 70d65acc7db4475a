/* script.h: the [config] and [test] sections of a piglit file. */
#ifndef KRT_TEST_SCRIPT_H
#define KRT_TEST_SCRIPT_H

#include <stddef.h>
#include <stdint.h>

enum {
    MAX_SETTINGS = 80
};

typedef struct setting {
    const char *key;
    char *value;
} setting;

typedef struct section {
    setting settings[MAX_SETTINGS];
    size_t count;
} section;

/* Cuts the next section out of the text, in place. Returns false at the end. */
bool next_section(char **text, section *result);

/* The test's value for `key`, else the config's, else `otherwise`. */
const char *lookup(const section *test, const section *config, const char *key, const char *otherwise);

/* One arg_in or arg_out, such as "0 buffer float4[2] repeat 1.5 tolerance 2 ulp". */
typedef struct argument {
    size_t index;
    bool is_buffer;
    char kind; /* 'i', 'u' or 'f'. */
    size_t element_bytes;
    size_t width;
    size_t bytes;
    unsigned char *data; /* NULL if the file says so. The caller frees it. */
    double tolerance;
    bool tolerance_in_ulps;
} argument;

bool parse_argument(char *text, argument *result);

/* Added up over a file. The digest covers where they are and what was there. */
typedef struct mismatches {
    size_t compared;
    size_t count;
    uint64_t digest;
    char first[128];
} mismatches;

void find_mismatches(const argument *expected, const unsigned char *got, mismatches *found);

#endif
