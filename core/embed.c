#include "embed.h"

#include "discovery.h"
#include "errors.h"
#include "fallback.h"
#include "source.h"
#include "source_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Until it is joined, each pointer of the result holds an offset into `data`. */
typedef struct parcel {
    krt_binary_sink sink; /* Stays first. */
    krt_text binaries;
    krt_text files;
    krt_text data;
} parcel;

krt_status check_embedded(const krt_embedded *embedded)
{
    bool is_whole = embedded->text && (embedded->binaries || embedded->binary_count == 0);
    for (size_t i = 0; is_whole && i < embedded->binary_count; i++)
        is_whole = embedded->binaries[i].tag && embedded->binaries[i].data;
    return is_whole ? KRT_OK
                    : fail(KRT_ERROR_INVALID_ARGUMENT,
                           "the krt_embedded has a NULL for its text or a binary; make it with `krt compile`");
}

static void pad(krt_text *text)
{
    static const char zeros[alignof(max_align_t)];
    krt_text_append(text, zeros, -text->length % sizeof zeros);
}

static const char *pack(parcel *self, const void *data, size_t bytes)
{
    pad(&self->data);
    const uintptr_t offset = self->data.length;
    krt_text_append(&self->data, data, bytes);
    return (const char *)offset;
}

static const char *pack_string(parcel *self, const char *string)
{
    return pack(self, string, strlen(string) + 1);
}

static void add_binary(krt_binary_sink *sink, const krt_binary *binary)
{
    parcel *self = (parcel *)sink;
    krt_binary packed = {.tag = pack_string(self, binary->tag), .bytes = binary->bytes};
    packed.data = pack(self, binary->data, binary->bytes);
    krt_text_append(&self->binaries, &packed, sizeof packed);
}

/* Absolute, since a build system may read the list from another folder. */
static void add_file(parcel *self, const char *path)
{
    char *absolute = realpath(path, NULL);
    self->files.failed |= !absolute && errno == ENOMEM;
    const char *packed = pack_string(self, absolute ? absolute : path);
    krt_text_append(&self->files, (const void *)&packed, sizeof packed);
    free(absolute);
}

static krt_status add_binaries(parcel *self, const krt_source *form)
{
    krt_device *device = NULL;
    krt_status status = KRT_OK;
    while (status == KRT_OK && (status = next_able_device(precompiles, device, &device)) == KRT_OK && device)
        status = device->ops->precompile(device->handle, form, &self->sink);
    return status;
}

static krt_status join(parcel *self, const krt_source *form, krt_embedded **embedded)
{
    krt_embedded head = {.binary_count = self->binaries.length / sizeof(krt_binary),
                         .file_count = self->files.length / sizeof(char *)};
    head.name = pack_string(self, form->name);
    head.text = pack_string(self, form->text);
    head.options = pack_string(self, form->options);
    krt_text block = {.failed = self->binaries.failed || self->files.failed || self->data.failed};
    krt_text_append(&block, &head, sizeof head);
    krt_text_append(&block, krt_text_string(&self->binaries), self->binaries.length);
    krt_text_append(&block, self->files.data, self->files.length);
    pad(&block);
    const size_t data_offset = block.length;
    krt_text_append(&block, self->data.data, self->data.length);
    krt_embedded *whole = (krt_embedded *)krt_text_take(&block);
    if (!whole)
        return fail_no_memory();

    const char *data = (const char *)whole + data_offset;
    krt_binary *binaries = (krt_binary *)(whole + 1);
    const char **files = (const char **)(binaries + head.binary_count);
    for (size_t i = 0; i < head.binary_count; i++) {
        binaries[i].tag = data + (uintptr_t)binaries[i].tag;
        binaries[i].data = data + (uintptr_t)binaries[i].data;
    }
    for (size_t i = 0; i < head.file_count; i++)
        files[i] = data + (uintptr_t)files[i];
    whole->name = data + (uintptr_t)head.name;
    whole->text = data + (uintptr_t)head.text;
    whole->options = data + (uintptr_t)head.options;
    whole->binaries = binaries;
    whole->files = files;
    *embedded = whole;
    return KRT_OK;
}

static krt_status embed_source(const prepared_source *source, krt_embedded **embedded)
{
    const krt_source *form = &source->form;
    if (!form->cacheable)
        return fail(KRT_ERROR_UNSUPPORTED,
                    "%s cannot be embedded, since only a compiler can tell which files it includes; "
                    "name each in quotes, with no macro or __has_include, and give each a guard",
                    form->name);
    parcel packed = {.sink = {add_binary}};
    add_file(&packed, form->name);
    for (size_t at = 0; at < source->files.length; at += strlen(source->files.data + at) + 1)
        add_file(&packed, source->files.data + at);
    krt_status status = add_binaries(&packed, form);
    if (status == KRT_OK)
        status = join(&packed, form, embedded);
    krt_text_free(&packed.binaries);
    krt_text_free(&packed.files);
    krt_text_free(&packed.data);
    return status;
}

krt_status krt_embed(const char *path, const char *options, krt_embedded **embedded)
{
    if (embedded)
        *embedded = NULL;
    if (!path || !embedded)
        return fail_null(path ? "embedded" : "path");
    krt_text contents = {};
    prepared_source source = {};
    krt_status status = read_source(path, &contents);
    if (status == KRT_OK)
        status = source_prepare(
            &(source_request){path, contents.data, contents.length, options ? options : "", NULL, true}, &source);
    if (status == KRT_OK)
        status = embed_source(&source, embedded);
    source_free(&source);
    krt_text_free(&contents);
    return status;
}
