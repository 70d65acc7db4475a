/* source.h: from what the caller passes to the one form of a program that backends and caches use. */
#ifndef KRT_CORE_SOURCE_H
#define KRT_CORE_SOURCE_H

#include "includes.h"

#include <krt/backend.h>

typedef struct prepared_source {
    krt_source form;
    feature_use uses;
    bool has_includes;
} prepared_source;

/* `path` is NULL for a source that is not a file. Leaves nothing to free if it fails. */
krt_status source_prepare(const char *path, const char *text, size_t bytes, const char *options,
                          prepared_source *source);
void source_free(prepared_source *source);

krt_status refuse_images(const char *place);

#endif
