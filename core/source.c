#include "source.h"

#include "discovery.h"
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

/* Makes a compiler that has fp64 reject what one without it would, even in macros and conditionals. */
static void hide_fp64(krt_text *text)
{
    static const char *const widths[] = {"", "2", "3", "4", "8", "16"};
    krt_text hidden = {.failed = text->failed};
    krt_text_add(&hidden, "#undef cl_khr_fp64\n#undef __opencl_c_fp64\n");
    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++)
        krt_text_printf(&hidden, "#define double%s double_needs_fp64\n", widths[i]);
    krt_text_append(&hidden, text->data, text->length);
    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++)
        krt_text_printf(&hidden, "\n#undef double%s\n", widths[i]);
    krt_text_free(text);
    *text = hidden;
}

static bool copy_binaries(const krt_embedded *embedded, krt_source *form)
{
    krt_binary *copies = calloc(embedded->binary_count + 1, sizeof *copies);
    form->binaries = copies;
    for (size_t i = 0; copies && i < embedded->binary_count; i++) {
        const krt_binary *binary = &embedded->binaries[i];
        char *copy = malloc(binary->bytes + strlen(binary->tag) + 1);
        if (!copy)
            return false;
        memcpy(copy, binary->data, binary->bytes);
        memcpy(copy + binary->bytes, binary->tag, strlen(binary->tag) + 1);
        copies[form->binary_count++] = (krt_binary){copy + binary->bytes, copy, binary->bytes};
    }
    return copies != NULL;
}

static krt_status take_form(const source_request *request, const char *name, build_options *options,
                            expansion *expanded, prepared_source *source)
{
    /* An embedded text was expanded before, and its binaries go with those very bytes. */
    const bool is_as_embedded = request->embedded && !expanded->has_includes && !options->macros.length;
    if (is_as_embedded) {
        krt_text_set_length(&expanded->text, 0);
        krt_text_append(&expanded->text, request->text, request->bytes);
    }
    const bool hides_fp64 = imitated && !imitated->info.fp64 && !request->is_for_elsewhere &&
                            (expanded->uses.fp64 != MENTION_NONE || !expanded->is_complete);
    if (hides_fp64)
        hide_fp64(&expanded->text);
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
    if (!form->text || !form->name || !form->options ||
        !(form->cacheable || list_include_dirs(form, request->path, options)))
        return fail_no_memory();
    form->key = krt_hash_string(krt_hash((krt_key){}, form->text, form->bytes), form->options);
    source->bare_form = *form;
    return !is_as_embedded || hides_fp64 || copy_binaries(request->embedded, form) ? KRT_OK : fail_no_memory();
}

static const char *name_of(const source_request *request)
{
    if (request->embedded && request->embedded->name)
        return request->embedded->name;
    return request->path ? request->path : "<source>";
}

krt_status source_prepare(const source_request *request, prepared_source *source)
{
    *source = (prepared_source){};
    const char *name = name_of(request);
    krt_text clean = {};
    expansion expanded = {};
    build_options parsed;
    krt_status status = options_parse(request->options, &parsed);
    /* The form depends on KRT_LIMITS. */
    if (status == KRT_OK)
        status = start_up();
    if (status == KRT_OK)
        status = clean_source(name, request->text, request->bytes, &clean);
    if (status == KRT_OK)
        status = expand_includes(request->path, name, &clean, &parsed, &expanded);
    source->files = expanded.files;
    if (status == KRT_OK && expanded.uses.image == MENTION_CERTAIN)
        status = refuse_images(expanded.uses.image_place);
    if (status == KRT_OK)
        status = take_form(request, name, &parsed, &expanded, source);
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
    for (size_t i = 0; i < form->binary_count; i++)
        free((void *)form->binaries[i].data);
    free((void *)form->binaries);
    krt_text_free(&source->files);
    free((void *)form->include_dirs);
    free((char *)form->text);
    free((char *)form->name);
    free((char *)form->options);
    *source = (prepared_source){};
}
