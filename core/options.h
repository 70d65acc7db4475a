/* options.h: a program's build options, parsed once so that every backend takes the same ones. */
#ifndef KRT_CORE_OPTIONS_H
#define KRT_CORE_OPTIONS_H

#include "support/text.h"

#include <krt/krt.h>

typedef struct build_options {
    krt_text macros;       /* -D and -U, as directives. */
    krt_text flags;        /* The rest, for the compiler. */
    krt_text include_dirs; /* Each followed by a NUL. */
} build_options;

/* Call options_free whatever this returns. */
krt_status options_parse(const char *text, build_options *options);
void options_free(build_options *options);

/* The include folder after `previous`, or the first after NULL. NULL past the last. */
const char *next_include_dir(const build_options *options, const char *previous);

#endif
