#include "imitation.h"

#include "errors.h"
#include "log.h"
#include "source_file.h"
#include "support/file.h"

#include <errno.h>
#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define REMAKE_IT "make it with `krt info --json > FILE` on the machine that has the GPU"
#define FP64_EXTENSION "cl_khr_fp64"

/* With the largest value that each field can hold. */
#define LIMITS(X)                                                                                                      \
    X(global_memory_bytes, UINT64_MAX)                                                                                 \
    X(max_alloc_bytes, UINT64_MAX)                                                                                     \
    X(local_memory_bytes, UINT64_MAX)                                                                                  \
    X(max_constant_bytes, UINT64_MAX)                                                                                  \
    X(max_constant_args, UINT_MAX)                                                                                     \
    X(max_parameter_bytes, SIZE_MAX)                                                                                   \
    X(max_group_items, SIZE_MAX)

enum {
    MAX_FILE_BYTES = 4 << 20,
    NAME_BYTES = 256,
};

const krt_device *imitated;

/* Notes the field's name if it is not a number above 0. */
static uint64_t read_number(const json_t *number, uint64_t most, const char *name, const char **wrong)
{
    const json_int_t value = json_integer_value(number);
    if (value < 1)
        *wrong = name;
    return (uint64_t)value < most ? (uint64_t)value : most;
}

static const char *copy_name(const json_t *entry, const char *field, char copy[NAME_BYTES])
{
    const char *name = json_string_value(json_object_get(entry, field));
    snprintf(copy, NAME_BYTES, "%s", name ? name : "KRT_LIMITS");
    return copy;
}

static krt_status read_device(const char *path, const json_t *entry)
{
    static krt_device device;
    static char name[NAME_BYTES];
    static char backend[NAME_BYTES];
    krt_info *info = &device.info;
    const char *wrong = NULL;
#define READ(field, most) info->field = read_number(json_object_get(entry, #field), most, #field, &wrong);
    LIMITS(READ)
    for (size_t axis = 0; axis < 3; axis++)
        info->max_local[axis] =
            read_number(json_array_get(json_object_get(entry, "max_local"), axis), SIZE_MAX, "max_local", &wrong);
    if (!json_is_boolean(json_object_get(entry, "fp64")))
        wrong = "fp64";
    if (wrong)
        return fail(KRT_ERROR_INVALID_SETTING, "KRT_LIMITS=%s: the device has no valid \"%s\"; " REMAKE_IT, path,
                    wrong);
    info->fp64 = json_is_true(json_object_get(entry, "fp64"));
    info->name = copy_name(entry, "name", name);
    info->backend = copy_name(entry, "backend", backend);
    imitated = &device;
    log_message(KRT_LOG_INFO, "holding every device to the limits of " DEVICE_FORMAT, DEVICE_NAMES(imitated));
    return KRT_OK;
}

static krt_status read_document(const char *path, const char *text)
{
    json_error_t error;
    /* An allocation that fails shows only as a syntax error, but it sets errno. */
    errno = 0;
    json_t *document = json_loads(text, 0, &error);
    if (errno == ENOMEM) {
        json_decref(document);
        return fail_no_memory();
    }
    if (!document)
        return fail(KRT_ERROR_INVALID_SETTING, "KRT_LIMITS=%s is not JSON: line %d: %s; " REMAKE_IT, path, error.line,
                    error.text);
    const json_t *devices = json_object_get(document, "devices");
    const json_t *entry = json_array_get(devices, 0);
    for (size_t i = 0; i < json_array_size(devices); i++)
        if (json_is_true(json_object_get(json_array_get(devices, i), "chosen")))
            entry = json_array_get(devices, i);
    const krt_status status =
        entry ? read_device(path, entry)
              : fail(KRT_ERROR_INVALID_SETTING, "KRT_LIMITS=%s lists no \"devices\"; " REMAKE_IT, path);
    json_decref(document);
    return status;
}

krt_status read_limits(const char *path)
{
    imitated = NULL;
    if (!path)
        return KRT_OK;
    krt_text saved = {};
    krt_text clean = {};
    const int error = krt_read_file(path, MAX_FILE_BYTES, &saved);
    krt_status status = KRT_OK;
    if (error == ENOMEM)
        status = fail_no_memory();
    else if (error)
        status = fail(KRT_ERROR_INVALID_SETTING, "KRT_LIMITS=%s cannot be read: %s; " REMAKE_IT, path,
                      krt_errno_text(error));
    else if ((status = clean_source(path, saved.data, saved.length, &clean)) == KRT_ERROR_COMPILE)
        status = fail(KRT_ERROR_INVALID_SETTING, "KRT_LIMITS=%s", krt_last_error());
    if (status == KRT_OK)
        status = read_document(path, clean.data);
    krt_text_free(&saved);
    krt_text_free(&clean);
    return status;
}

void apply_limits(krt_info *info)
{
    const krt_info *most = &imitated->info;
#define LOWER(field, unused) info->field = info->field < most->field ? info->field : most->field;
    LIMITS(LOWER)
    for (int axis = 0; axis < 3; axis++) {
        LOWER(max_local[axis], )
    }
    info->fp64 &= most->fp64;
    char *extension = info->fp64 ? NULL : strstr(info->extensions, FP64_EXTENSION);
    if (extension) {
        const char *rest = extension + strlen(FP64_EXTENSION);
        rest += *rest == ' ';
        memmove(extension, rest, strlen(rest) + 1);
    }
}
