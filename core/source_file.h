/* source_file.h: the text of one file, cleaned of how it was saved. */
#ifndef KRT_CORE_SOURCE_FILE_H
#define KRT_CORE_SOURCE_FILE_H

#include "scanner.h"
#include "support/text.h"

#include <krt/krt.h>

/* Of one file, and of a program with its includes. */
#define MAX_SOURCE_BYTES ((size_t)64 << 20)

krt_status read_source(const char *path, krt_text *contents);

/* Appends `text` with no byte order mark, and with "\n" after every line. */
krt_status clean_source(const char *name, const char *text, size_t bytes, krt_text *clean);

/* What makes a second inclusion of a file do nothing. */
typedef struct include_guard {
    token macro;      /* Of an "#ifndef X, #define X ... #endif" around the whole file, or else empty. */
    bool has_once;    /* It has a #pragma once, */
    bool always_once; /* and no condition can skip it. */
} include_guard;

include_guard find_guard(const char *text);

bool opens_conditional(token directive);

#endif
