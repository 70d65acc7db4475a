#include "plugins.h"

#include "errors.h"
#include "imitation.h"
#include "log.h"
#include "settings.h"
#include "support/file.h"
#include "trace.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SUFFIX ".so"
#define NOTE_SUFFIX ".absent" /* In place of a backend that the build left out: a reason line and a fix line. */
#define MAX_NOTE_BYTES 4096
#define BACKEND_SEPARATORS ", \t"

static plugin *plugins;
static bool loaded;

static void free_plugins(plugin *list)
{
    while (list) {
        plugin *next = list->next;
        free(list->path);
        free(list->file_stem);
        free(list->problem);
        free(list);
        list = next;
    }
}

/* Takes `path`. Returns NULL if memory ran out. */
static plugin *add_plugin(plugin **list, char *path, const char *stem, size_t stem_length)
{
    size_t position = 0;
    for (; *list; list = &(*list)->next)
        position++;
    plugin *added = malloc(sizeof *added);
    if (!added) {
        free(path);
        return NULL;
    }
    *added = (plugin){.position = position, .path = path, .file_stem = strndup(stem, stem_length)};
    added->name = added->file_stem;
    *list = added;
    return path && added->file_stem ? added : NULL;
}

/* Takes `problem`. */
static krt_status reject(plugin *rejected, char *problem, const char *fix)
{
    rejected->problem = problem;
    rejected->fix = fix;
    return problem ? KRT_OK : fail_no_memory();
}

static bool has_suffix(const char *name, const char *suffix)
{
    const char *dot = strrchr(name, '.');
    return dot && strcmp(dot, suffix) == 0;
}

static int is_plugin_file(const struct dirent *item)
{
    return item->d_name[0] != '.' && (has_suffix(item->d_name, SUFFIX) || has_suffix(item->d_name, NOTE_SUFFIX));
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static krt_status add_file(plugin **list, const char *folder, const char *name)
{
    char *path = krt_format("%s/%s", folder, name);
    for (const plugin *known = *list; known && path; known = known->next) {
        if (strcmp(known->path, path) == 0) {
            free(path);
            return KRT_OK;
        }
    }
    return add_plugin(list, path, name, (size_t)(strrchr(name, '.') - name)) ? KRT_OK : fail_no_memory();
}

static krt_status add_unreadable_folder(plugin **list, const char *folder, int error, const char *fix)
{
    if (error == ENOMEM || error == EMFILE || error == ENFILE)
        return fail(KRT_ERROR_OUT_OF_MEMORY, "out of memory or descriptors while reading %s (%s); free some", folder,
                    krt_errno_text(error));
    plugin *added = add_plugin(list, strdup(folder), "plugins", strlen("plugins"));
    if (!added)
        return fail_no_memory();
    added->allowed = true;
    return reject(added, krt_format("cannot read the folder %s: %s", folder, krt_errno_text(error)), fix);
}

/* Takes `folder`. */
static krt_status add_folder(plugin **list, char *folder, const char *fix)
{
    if (!folder)
        return fail_no_memory();
    struct dirent **items = NULL;
    char *real = realpath(folder, NULL);
    const int count = real ? scandir(real, &items, is_plugin_file, by_name) : -1;
    krt_status status = count < 0 ? add_unreadable_folder(list, folder, errno, fix) : KRT_OK;
    for (int i = 0; i < count; i++) {
        if (status == KRT_OK)
            status = add_file(list, real, items[i]->d_name);
        free(items[i]);
    }
    free((void *)items);
    free(real);
    free(folder);
    return status;
}

static krt_status find_files(plugin **list)
{
    char *own = krt_module_dir(&plugins);
    if (!own && errno == ENOMEM)
        return fail_no_memory();
    krt_status status = add_folder(list, krt_format("%s/krt", own ? own : "(the folder of libkrt)"),
                                   "install KRT's backends in krt/ beside libkrt.so, or set KRT_PLUGIN_PATH");
    free(own);

    const char *folder = NULL;
    size_t length = 0;
    for (const char *rest = settings.plugin_path; status == KRT_OK && next_item(&rest, ":", &folder, &length);)
        status = add_folder(list, strndup(folder, length), "correct KRT_PLUGIN_PATH");
    return status;
}

static bool is_complete(const krt_backend_descriptor *backend)
{
    const krt_device_ops *ops = backend->ops;
    return backend->name && backend->name[0] && backend->list_devices && ops && ops->open && ops->build &&
           ops->release_program && ops->create_kernel && ops->release_kernel && ops->create_buffer &&
           ops->release_buffer && ops->read && ops->write && ops->launch;
}

static bool has_name(const plugin *candidate, const char *name, size_t length)
{
    return strlen(candidate->name) == length && strncasecmp(candidate->name, name, length) == 0;
}

static const plugin *loaded_plugin(const plugin *list, const char *name, size_t length)
{
    while (list && !(list->backend && has_name(list, name, length)))
        list = list->next;
    return list;
}

static krt_status adopt(const plugin *list, plugin *self, const krt_backend_descriptor *backend)
{
    if (!backend)
        return reject(self, krt_format("%s does not export `" KRT_BACKEND_SYMBOL "`", self->path),
                      "move it out of the plugin folder, or export the descriptor of krt/backend.h");
    if (backend->abi_version != KRT_BACKEND_ABI_VERSION)
        return reject(self,
                      krt_format("%s was built for backend ABI %u, and this KRT has ABI %u", self->path,
                                 backend->abi_version, KRT_BACKEND_ABI_VERSION),
                      "rebuild it against this KRT's headers");
    if (!is_complete(backend))
        return reject(self, krt_format("%s lacks a name or a required operation", self->path),
                      "fill in all of the descriptor that krt/backend.h does not call optional");
    const plugin *earlier = loaded_plugin(list, backend->name, strlen(backend->name));
    if (earlier)
        return reject(self, krt_format("%s has the same name, %s, as %s", self->path, backend->name, earlier->path),
                      "remove or rename one of them");
    self->backend = backend;
    self->name = backend->name;
    return KRT_OK;
}

static krt_status read_note(plugin *self)
{
    krt_text note = {};
    const int error = krt_read_file(self->path, MAX_NOTE_BYTES, &note);
    char *fix = !error && note.length ? strchr(note.data, '\n') : NULL;
    if (!fix) {
        free(note.data);
        return reject(self, error == ENOMEM ? NULL : strdup("it was left out when KRT was built"), "build KRT again");
    }
    *fix++ = '\0';
    fix[strcspn(fix, "\n")] = '\0';
    return reject(self, note.data, fix);
}

static krt_status load(const plugin *list, plugin *self)
{
    if (self->backend || self->problem)
        return KRT_OK;
    if (has_suffix(self->path, NOTE_SUFFIX))
        return read_note(self);
    log_message(KRT_LOG_DEBUG, "loading %s", self->path);
    void *library = dlopen(self->path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return reject(self, krt_format("%s did not load: %s", self->path, dlerror()),
                      "install the library that it needs, or reinstall it for this machine");
    const krt_status status = adopt(list, self, dlsym(library, KRT_BACKEND_SYMBOL));
    if (!self->backend)
        dlclose(library);
    return status;
}

/* With a NULL name, loads them all. */
static krt_status load_named(plugin *list, const char *name, size_t length)
{
    krt_status status = KRT_OK;
    for (plugin *each = list; each && status == KRT_OK; each = each->next)
        if (!name || has_name(each, name, length))
            status = load(list, each);
    return status;
}

static krt_status refuse_name(const plugin *list, const char *name, size_t length)
{
    krt_text message = {};
    krt_text_printf(&message, "KRT_BACKEND=%s: there is no backend named \"%.*s\"; ", settings.backends, (int)length,
                    name);
    size_t count = 0;
    for (; list; list = list->next)
        if (list->backend)
            krt_text_printf(&message, "%s%s", count++ ? ", " : "use one or more of ", list->name);
    if (count == 0)
        krt_text_add(&message, "none is installed, so unset it and run `krt doctor`");
    return fail_with_text(KRT_ERROR_INVALID_SETTING, &message);
}

/* A file is usually named for its backend, and then no other has to be loaded. */
static krt_status allow(plugin *list, const char *name, size_t length, size_t preference)
{
    krt_status status = load_named(list, name, length);
    if (status == KRT_OK && !loaded_plugin(list, name, length))
        status = load_named(list, NULL, 0);
    if (status != KRT_OK)
        return status;

    bool known = false;
    for (plugin *each = list; each; each = each->next) {
        if (!has_name(each, name, length))
            continue;
        known = true;
        if (!each->allowed)
            each->preference = preference;
        each->allowed = true;
    }
    return known ? KRT_OK : refuse_name(list, name, length);
}

static krt_status load_allowed(plugin *list)
{
    const char *name = NULL;
    size_t length = 0;
    size_t count = 0;
    for (const char *rest = settings.backends; next_item(&rest, BACKEND_SEPARATORS, &name, &length); count++) {
        const krt_status status = allow(list, name, length, count);
        if (status != KRT_OK)
            return status;
    }
    if (count > 0)
        return KRT_OK;
    if (settings.backends)
        return allow(list, settings.backends, strlen(settings.backends), 0);
    for (plugin *each = list; each; each = each->next)
        each->allowed = true;
    return load_named(list, NULL, 0);
}

krt_status plugins_load(void)
{
    if (loaded)
        return KRT_OK;
    plugin *list = NULL;
    krt_status status = settings_read();
    if (status == KRT_OK)
        status = find_files(&list);
    if (status == KRT_OK)
        status = load_allowed(list);
    if (status == KRT_OK)
        status = read_limits(settings.limits);
    if (status == KRT_OK && settings.trace)
        status = trace_open(settings.trace);
    if (status != KRT_OK) {
        free_plugins(list);
        return status;
    }
    settings_freeze();
    plugins = list;
    loaded = true;
    return KRT_OK;
}

krt_status plugins_load_all(void)
{
    const krt_status status = plugins_load();
    return status == KRT_OK ? load_named(plugins, NULL, 0) : status;
}

plugin *first_plugin(void)
{
    return plugins;
}
