#include "settings.h"

#include "errors.h"
#include "log.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SPACES " \t\r\n"

enum {
    MAX_THREADS = 4096
};

claim discovery;
krt_settings settings;

static krt_settings configured;
static bool frozen;

bool next_item(const char **list, const char *separators, const char **item, size_t *length)
{
    for (const char *start = *list; start && *start; start = *list) {
        start += strspn(start, SPACES);
        size_t size = strcspn(start, separators);
        *list = start + size + (start[size] != '\0');
        while (size > 0 && strchr(SPACES, start[size - 1]))
            size--;
        if (size > 0) {
            *item = start;
            *length = size;
            return true;
        }
    }
    return false;
}

static bool trim(const char *value, const char **start, size_t *length)
{
    return next_item(&value, "", start, length);
}

/* A copy of the first value that is not blank, or NULL. */
static char *first_set(const char *value, const char *otherwise, bool *failed)
{
    const char *start = NULL;
    size_t length = 0;
    if (!trim(value, &start, &length) && !trim(otherwise, &start, &length))
        return NULL;
    char *copy = strndup(start, length);
    *failed |= !copy;
    return copy;
}

static void free_strings(krt_settings *old)
{
    free((char *)old->backends);
    free((char *)old->device);
    free((char *)old->opencl_library);
    free((char *)old->plugin_path);
    free((char *)old->cache_dir);
    free((char *)old->trace);
    free((char *)old->limits);
}

/* Replaces `result` with `preferred`, filled in from `rest`. */
static krt_status merge(const krt_settings *preferred, const krt_settings *rest, krt_settings *result)
{
    bool failed = false;
    krt_settings merged = {
        .backends = first_set(preferred->backends, rest->backends, &failed),
        .device = first_set(preferred->device, rest->device, &failed),
        .opencl_library = first_set(preferred->opencl_library, rest->opencl_library, &failed),
        .plugin_path = first_set(preferred->plugin_path, rest->plugin_path, &failed),
        .cache_dir = first_set(preferred->cache_dir, rest->cache_dir, &failed),
        .trace = first_set(preferred->trace, rest->trace, &failed),
        .limits = first_set(preferred->limits, rest->limits, &failed),
        .check = preferred->check || rest->check,
        .threads = preferred->threads ? preferred->threads : rest->threads,
        .probe_again = preferred->probe_again || rest->probe_again,
    };
    krt_settings unused = failed ? merged : *result;
    if (!failed)
        *result = merged;
    free_strings(&unused);
    return failed ? fail_no_memory() : KRT_OK;
}

krt_status krt_configure(const krt_settings *wanted)
{
    if (!wanted)
        return fail_null("settings");
    if (wanted->threads > MAX_THREADS)
        return fail(KRT_ERROR_INVALID_SETTING, "krt_configure: %u threads are too many; ask for 1 to %d, or 0 for all",
                    wanted->threads, MAX_THREADS);
    claim_take(&discovery);
    const krt_status status =
        frozen ? fail(KRT_ERROR_INVALID_SETTING,
                      "krt_configure: KRT has already looked for devices; call it before any other KRT function")
               : merge(wanted, &(krt_settings){}, &configured);
    claim_drop(&discovery);
    return status;
}

/* Gives `count` if the value is none of the names. */
static size_t find_name(const char *value, size_t length, const char *const *names, size_t count)
{
    size_t index = 0;
    while (index < count && !(strlen(names[index]) == length && strncasecmp(value, names[index], length) == 0))
        index++;
    return index;
}

/* Leaves `*index` alone if the variable is not set. `advice` follows a value that is none of the names. */
static krt_status read_choice(const char *variable, const char *const *names, size_t count, const char *advice,
                              size_t *index)
{
    const char *value = NULL;
    size_t length = 0;
    if (!trim(getenv(variable), &value, &length))
        return KRT_OK;
    const size_t found = find_name(value, length, names, count);
    if (found == count)
        return fail(KRT_ERROR_INVALID_SETTING, "%s=%.*s %s", variable, (int)length, value, advice);
    *index = found;
    return KRT_OK;
}

static krt_status read_check(bool *check)
{
    static const char *const names[] = {"0", "1", "off", "on", "false", "true", "no", "yes"};
    size_t index = *check;
    const krt_status status =
        read_choice("KRT_CHECK", names, sizeof names / sizeof *names,
                    "is neither on nor off; use 1, on, true or yes, or else 0, off, false or no", &index);
    *check = index % 2;
    return status;
}

static krt_status read_log_level(void)
{
    static const char *const names[] = {"off", "error", "warn", "info", "debug"};
    size_t level = SIZE_MAX;
    const krt_status status = read_choice("KRT_LOG", names, sizeof names / sizeof *names,
                                          "is not a log level; use off, error, warn, info or debug", &level);
    if (level != SIZE_MAX)
        force_log_level((krt_log_level)level);
    return status;
}

static krt_status read_threads(unsigned *threads)
{
    const char *value = NULL;
    size_t length = 0;
    if (!trim(getenv("KRT_THREADS"), &value, &length))
        return KRT_OK;
    const unsigned long count = strtoul(value, NULL, 10);
    if (strspn(value, "0123456789") != length || count < 1 || count > MAX_THREADS)
        return fail(KRT_ERROR_INVALID_SETTING,
                    "KRT_THREADS=%.*s is not a thread count; use a number from 1 to %d, or unset it to use every CPU",
                    (int)length, value, MAX_THREADS);
    *threads = (unsigned)count;
    return KRT_OK;
}

/* Makes the folder absolute, so that a later chdir does not move the cache. */
static krt_status place_cache(void)
{
    const char *chosen = settings.cache_dir;
    const char *caches = secure_getenv("XDG_CACHE_HOME");
    const char *home = secure_getenv("HOME");
    char *placed = NULL;
    if (chosen && chosen[0] != '/') {
        char *current = realpath(".", NULL);
        placed = current || errno != ENOMEM ? krt_format("%s/%s", current ? current : ".", chosen) : NULL;
        free(current);
    } else if (!chosen && caches && caches[0] == '/') {
        placed = krt_format("%s/krt", caches);
    } else if (!chosen && home && home[0] == '/') {
        placed = krt_format("%s/.cache/krt", home);
    } else {
        return KRT_OK;
    }
    if (!placed)
        return fail_no_memory();
    settings.cache_dir = placed;
    free((char *)chosen);
    return KRT_OK;
}

krt_status settings_read(void)
{
    /* secure_getenv hides the paths from a setuid program. */
    krt_settings environment = {
        .backends = getenv("KRT_BACKEND"),
        .device = getenv("KRT_DEVICE"),
        .opencl_library = secure_getenv("KRT_OPENCL_LIBRARY"),
        .plugin_path = secure_getenv("KRT_PLUGIN_PATH"),
        .cache_dir = secure_getenv("KRT_CACHE_DIR"),
        .trace = secure_getenv("KRT_TRACE"),
        .limits = secure_getenv("KRT_LIMITS"),
    };
    krt_status status = read_log_level();
    if (status == KRT_OK)
        status = read_threads(&environment.threads);
    if (status == KRT_OK)
        status = merge(&environment, &configured, &settings);
    if (status == KRT_OK)
        status = read_check(&settings.check);
    return status == KRT_OK ? place_cache() : status;
}

void settings_freeze(void)
{
    frozen = true;
}
