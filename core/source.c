#include "source.h"

#include "errors.h"
#include "source_file.h"
#include "support/clock.h"
#include "support/hash.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

krt_status refuse_images(const char *place)
{
    return fail(KRT_ERROR_UNSUPPORTED, "%s: KRT has no images or samplers; pass the pixels as a global array", place);
}

/* Leaves out a folder that does not exist. */
static bool add_include_dir(krt_source *form, const char *dir)
{
    char *absolute = realpath(dir, NULL);
    if (absolute)
        ((const char **)form->include_dirs)[form->include_dir_count++] = absolute;
    return absolute || errno != ENOMEM;
}

static bool list_include_dirs(krt_source *form, const char *path, const build_options *options)
{
    size_t count = 1;
    for (const char *dir = next_include_dir(options, NULL); dir; dir = next_include_dir(options, dir))
        count++;
    form->include_dirs = (const char *const *)calloc(count, sizeof *form->include_dirs);

    const char *slash = path ? strrchr(path, '/') : NULL;
    char *beside = slash ? strndup(path, (size_t)(slash - path) + 1) : strdup(".");
    bool listed = form->include_dirs && beside && add_include_dir(form, beside);
    free(beside);
    for (const char *dir = next_include_dir(options, NULL); dir && listed; dir = next_include_dir(options, dir))
        listed = add_include_dir(form, dir);
    return listed;
}

static krt_status take_form(const char *path, const char *name, build_options *options, expansion *expanded,
                            prepared_source *source)
{
    /* Some drivers key their own cache on this text alone, and would miss a change to an included file. */
    if (!expanded->is_complete)
        krt_text_printf(&expanded->text, "\n// %d.%" PRIu64 "\n", (int)getpid(), krt_now_ns());
    source->uses = expanded->uses;
    source->has_includes = expanded->has_includes;

    krt_source *form = &source->form;
    form->cacheable = expanded->is_complete;
    form->bytes = expanded->text.length;
    form->text = krt_text_take(&expanded->text);
    form->name = strdup(name);
    form->options = krt_text_take(&options->flags);
    if (!form->text || !form->name || !form->options || !(form->cacheable || list_include_dirs(form, path, options)))
        return fail_no_memory();
    form->key = krt_hash_string(krt_hash((krt_key){0}, form->text, form->bytes), form->options);
    return KRT_OK;
}

krt_status source_prepare(const char *path, const char *text, size_t bytes, const char *options,
                          prepared_source *source)
{
    *source = (prepared_source){0};
    const char *name = path ? path : "<source>";
    krt_text clean = {0};
    expansion expanded = {0};
    build_options parsed;
    krt_status status = options_parse(options, &parsed);
    if (status == KRT_OK)
        status = clean_source(name, text, bytes, &clean);
    if (status == KRT_OK)
        status = expand_includes(path, name, &clean, &parsed, &expanded);
    if (status == KRT_OK && expanded.uses.image == MENTION_CERTAIN)
        status = refuse_images(expanded.uses.image_place);
    if (status == KRT_OK)
        status = take_form(path, name, &parsed, &expanded, source);
    if (status != KRT_OK)
        source_free(source);
    options_free(&parsed);
    krt_text_free(&clean);
    krt_text_free(&expanded.text);
    return status;
}

void source_free(prepared_source *source)
{
    const krt_source *form = &source->form;
    for (size_t i = 0; i < form->include_dir_count; i++)
        free((char *)form->include_dirs[i]);
    free((void *)form->include_dirs);
    free((char *)form->text);
    free((char *)form->name);
    free((char *)form->options);
    *source = (prepared_source){0};
}
