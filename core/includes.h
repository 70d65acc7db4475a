/* includes.h: one text from a source, its macros and the files that it includes. */
#ifndef KRT_CORE_INCLUDES_H
#define KRT_CORE_INCLUDES_H

#include "options.h"

/* How surely the compiler will see a word. */
typedef enum mention {
    MENTION_NONE,
    MENTION_POSSIBLE, /* In a macro or a conditional. */
    MENTION_CERTAIN,
} mention;

typedef struct feature_use {
    mention fp64;
    mention image;
    char image_place[160]; /* Such as "k.cl:3: image2d_t input". Also for a sampler. */
} feature_use;

typedef struct expansion {
    krt_text text;
    bool is_complete;  /* False if only a compiler can tell which files count. The includes are then left in. */
    bool has_includes; /* So the same source can give another text later. */
    feature_use uses;
    krt_text files; /* The path of each included file, followed by a NUL. */
} expansion;

/* `path` is NULL for a source that is not a file. The caller frees both texts whatever this returns. */
krt_status expand_includes(const char *path, const char *name, const krt_text *source, const build_options *options,
                           expansion *result);

#endif
