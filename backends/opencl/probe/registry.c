/*
 * registry.c: reads the list of drivers the way the loader will, since the loader skips what it dislikes in silence.
 *
 * Loaders differ, by version and by distribution, in their default folder and in the variables that they honour.
 * None can be asked without starting every driver, but each has those names as strings in its own file.
 */
#include "backends/opencl/probe/probe.h"
#include "support/file.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define DEFAULT_FOLDER "/etc/OpenCL/vendors"
#define FOLDER_FIX "set OCL_ICD_VENDORS=<dir>/ to a folder of .icd files that each hold one driver's path"

enum {
    MAX_LOADER_BYTES = 1 << 24,
    MAX_ICD_BYTES = 1 << 16,
};

typedef struct registry {
    const char *loader;
    krt_text image; /* The loader's file. */
    bool is_ocl_icd;
    const char *default_folder;
    probe_driver *drivers, **end;
} registry;

static const char *find_string(const registry *from, const char *string)
{
    return from->image.data ? memmem(from->image.data, from->image.length, string, strlen(string)) : NULL;
}

static const char *honoured(const registry *from, const char *variable)
{
    return find_string(from, variable) ? ocl_variable(variable) : NULL;
}

static const char *default_folder(const registry *from)
{
    const char *start = find_string(from, "/OpenCL/vendors");
    while (start && start > from->image.data && start[-1])
        start--;
    return start && *start == '/' ? start : DEFAULT_FOLDER;
}

static const char *inside(const char *folder, const char *name)
{
    return probe_format("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
}

static void add_driver(registry *to, const char *origin, const char *library)
{
    probe_driver *driver = malloc(sizeof *driver);
    if (!driver)
        return;
    *driver = (probe_driver){.origin = origin, .library = library};
    *to->end = driver;
    to->end = &driver->next;
    probe_send(OCL_TAG_DRIVER, library, origin);
}

/* ocl-icd takes the first line. Khronos takes all but a last newline. */
static int read_entry(const registry *from, const char *file, const char **library)
{
    krt_text text = {};
    const int error = krt_read_file(file, MAX_ICD_BYTES, &text);
    const char *contents = krt_text_string(&text);
    size_t length = from->is_ocl_icd ? strcspn(contents, "\n") : strlen(contents);
    length -= length && contents[length - 1] == '\n';
    *library = probe_format("%.*s", (int)length, contents);
    krt_text_free(&text);
    return error;
}

static void add_file(registry *to, const char *file)
{
    const char *library = NULL;
    const int error = read_entry(to, file, &library);
    probe_send(OCL_TAG_WATCH, file, "");
    if (error)
        probe_send(OCL_TAG_ABOUT_BOTH, probe_format("the loader cannot read %s: %s", file, krt_errno_text(error)),
                   "make it a readable file that holds the driver's path, or remove it");
    else
        add_driver(to, file, library);
}

static int each_file(registry *to, const char *folder, void (*visit)(registry *, const char *))
{
    struct dirent **names = NULL;
    const int count = scandir(folder, &names, NULL, alphasort);
    if (count < 0)
        return errno;
    for (int i = 0; i < count; i++) {
        visit(to, inside(folder, names[i]->d_name));
        free(names[i]);
    }
    free((void *)names);
    return 0;
}

static void visit_registered(registry *to, const char *file)
{
    const char *ending = strrchr(ocl_base_name(file), '.');
    if (ocl_is_icd_file(file))
        add_file(to, file);
    else if (ending && (strcasecmp(ending, ".icd") == 0 || strcasestr(ocl_base_name(file), ".icd.txt")))
        probe_send(OCL_TAG_ABOUT_BOTH, probe_format("the loader skips %s, whose name does not end in .icd", file),
                   "rename it");
}

static const char *overriding_variable(const registry *from)
{
    if (honoured(from, "OCL_ICD_VENDORS"))
        return "OCL_ICD_VENDORS";
    return honoured(from, "OPENCL_VENDOR_PATH") ? "OPENCL_VENDOR_PATH" : NULL;
}

/* By the part before ".so", which other versions share. */
static bool is_registered(const registry *in, const char *library)
{
    const char *name = ocl_base_name(library);
    for (const probe_driver *driver = in->drivers; driver; driver = driver->next)
        if (strncmp(ocl_base_name(driver->library), name, strcspn(name, ".") + 1) == 0)
            return true;
    return false;
}

static void visit_hidden(registry *from, const char *file)
{
    const char *library = NULL;
    if (!ocl_is_icd_file(file) || read_entry(from, file, &library) || is_registered(from, library))
        return;
    const char *variable = overriding_variable(from);
    const char *fix = probe_format("set OCL_ICD_VENDORS=%.*s", (int)(ocl_base_name(file) - file), file);
    if (variable)
        probe_send(probe_about(library),
                   probe_format("%s=%s hides %s from the loader %s", variable, getenv(variable), file, from->loader),
                   probe_format("unset %s, or %s", variable, fix));
    else
        probe_send(probe_about(library),
                   probe_format("the loader %s reads %s, and not %s", from->loader, from->default_folder, file), fix);
}

/* Returns what was wrong with the place, or "". */
static const char *add_place(registry *to, const char *place, bool from_variable)
{
    struct stat status;
    const bool exists = stat(place, &status) == 0;
    const bool is_file =
        exists ? !S_ISDIR(status.st_mode) : ocl_is_icd_file(place) || strstr(ocl_base_name(place), ".so");
    if (from_variable && is_file && !to->is_ocl_icd)
        return "is not a folder, and this loader takes nothing else";
    if (from_variable && is_file) {
        const char *beside_others = inside(to->default_folder, place);
        if (!ocl_is_icd_file(place))
            add_driver(to, "OCL_ICD_VENDORS", place);
        else
            add_file(to, !strchr(place, '/') && stat(beside_others, &status) == 0 ? beside_others : place);
        return "names no driver";
    }
    probe_send(OCL_TAG_FOLDER, place, "");
    const int error = each_file(to, place, visit_registered);
    return error ? probe_format("cannot be read: %s", krt_errno_text(error)) : "has no .icd file";
}

static void add_file_names(registry *to)
{
    const char *list = ocl_variable("OCL_ICD_FILENAMES");
    if (list && !honoured(to, "OCL_ICD_FILENAMES")) {
        probe_send(OCL_TAG_ABOUT_BOTH, probe_format("the loader %s ignores OCL_ICD_FILENAMES=%s", to->loader, list),
                   FOLDER_FIX);
        return;
    }
    while (list && *list) {
        const size_t length = strcspn(list, ":");
        if (length)
            add_driver(to, "OCL_ICD_FILENAMES", probe_format("%.*s", (int)length, list));
        list += length + (list[length] == ':');
    }
}

const probe_driver *probe_read_registry(const char *loader)
{
    static registry all;
    all = (registry){.loader = loader, .end = &all.drivers};
    krt_read_file(loader, MAX_LOADER_BYTES, &all.image);
    /* Some vendors ship their driver as libOpenCL.so, and then there is no registry. */
    if (!find_string(&all, "OCL_ICD_VENDORS") && !find_string(&all, "/OpenCL/vendors"))
        return NULL;
    all.is_ocl_icd = find_string(&all, "OCL_ICD_PLATFORM_SORT");
    all.default_folder = default_folder(&all);

    add_file_names(&all);
    const char *variable = overriding_variable(&all);
    const char *named = variable ? getenv(variable) : NULL;
    const char *place = named ? named : all.default_folder;
    const char *if_none = add_place(&all, place, variable);
    if (!all.drivers)
        probe_send(OCL_TAG_ABOUT_BOTH,
                   probe_format("no driver is registered: the loader %s reads %s%s%s, which %s", loader,
                                variable ? variable : "", variable ? "=" : "", place, if_none),
                   "install an OpenCL driver, such as your GPU's or pocl-opencl-icd, or " FOLDER_FIX);

    if (variable || strncmp(all.default_folder, DEFAULT_FOLDER, strlen(DEFAULT_FOLDER)) != 0) {
        probe_send(OCL_TAG_WATCH, DEFAULT_FOLDER, "");
        each_file(&all, DEFAULT_FOLDER, visit_hidden);
    }
    return all.drivers;
}
