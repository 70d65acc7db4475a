/* source.h: from what the caller passes to the one form of a program that backends and caches use. */
#ifndef KRT_CORE_SOURCE_H
#define KRT_CORE_SOURCE_H

#include "includes.h"

#include <krt/backend.h>

typedef struct source_request {
    const char *path; /* NULL for a source that is not a file. */
    const char *text;
    size_t bytes;
    const char *options;
    const krt_embedded *embedded; /* If the text and options are its. */
    bool is_for_elsewhere;        /* It is being embedded, so KRT_LIMITS must leave no mark on it. */
} source_request;

typedef struct prepared_source {
    krt_source form;
    krt_source bare_form; /* The same without binaries. */
    krt_text files;       /* As in an expansion. */
    feature_use uses;
    bool has_includes;
} prepared_source;

/* Leaves nothing to free if it fails. */
krt_status source_prepare(const source_request *request, prepared_source *source);
void source_free(prepared_source *source);

krt_status refuse_images(const char *place);

#endif
