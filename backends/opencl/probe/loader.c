/* loader.c: finds the OpenCL library, and says what is wrong with each one that will not load. */
#include "backends/opencl/probe/probe.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#define INSTALL_LOADER "install the ICD loader (Debian and Ubuntu: ocl-icd-libopencl1)"

static probe_failure explain_native_library(const char *error)
{
    if (strstr(error, "undefined symbol") || strstr(error, "version `"))
        return (probe_failure){probe_format("missing symbol: %s", error),
                               "install a build of it that matches the libraries that it depends on"};
    if (strstr(error, "cannot open shared object file") || strstr(error, "wrong ELF class"))
        return (probe_failure){
            probe_format("missing dependency: %s", error),
            probe_format("install %.*s, or add its folder to LD_LIBRARY_PATH", (int)strcspn(error, ":"), error)};
    return (probe_failure){probe_format("it will not load: %s", error), "reinstall it, on a disk that is not noexec"};
}

probe_failure probe_explain_dlopen(const char *name)
{
    const char *error = probe_format("%s", dlerror());
    char path[PATH_MAX];
    struct stat link;
    struct utsname machine;
    uname(&machine);
    /* The file itself must say, since the linker calls a library for another processor "No such file". */
    switch (ocl_locate(name, path)) {
    case OCL_FILE_MISSING:
        return (probe_failure){
            probe_format("not found%s: %s", lstat(path, &link) == 0 ? ", being a link to nothing" : "", error), NULL};
    case OCL_FILE_UNREADABLE:
        return (probe_failure){probe_format("this user may not read %s: %s", path, error),
                               "make it and its folders readable"};
    case OCL_FILE_NOT_ELF:
        return (probe_failure){probe_format("not a shared library: %s", error),
                               "name the library itself, or reinstall it"};
    case OCL_FILE_FOREIGN:
        return (probe_failure){probe_format("wrong architecture: %s is not built for %s", path, machine.machine),
                               probe_format("install its %s build", machine.machine)};
    default:
        return explain_native_library(error);
    }
}

static const char *try_loader(const char *name, krt_text *tried, const char **fix)
{
    probe_send(OCL_TAG_LOADER, name, "");
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    const char *missing = library ? ocl_bind(library) : NULL;
    struct link_map *map = NULL;
    if (library && !missing && dlinfo(library, RTLD_DI_LINKMAP, (void *)&map) == 0) {
        probe_send(OCL_TAG_LOADER, map->l_name, "");
        return map->l_name;
    }
    const probe_failure failure =
        missing
            ? (probe_failure){probe_format("missing symbol: it lacks %s, so it is not OpenCL 1.1 or later", missing),
                              NULL}
            : probe_explain_dlopen(name);
    krt_text_printf(tried, "\ntried %s: %s", name, failure.reason);
    *fix = *fix ? *fix : failure.fix;
    return NULL;
}

static const char *search(krt_text *tried, const char **fix)
{
    static const char any_version[] = "libOpenCL.so*";
    char path[PATH_MAX];
    const char *loader = try_loader("libOpenCL.so.1", tried, fix);
    if (!loader)
        loader = try_loader("libOpenCL.so", tried, fix);
    if (!loader)
        loader = try_loader("libOpenCL.so.1.0.0", tried, fix);
    if (loader)
        return loader;
    if (ocl_locate_elsewhere(any_version, path))
        return try_loader(path, tried, fix);
    for (const char *const *folder = ocl_vendor_folders; *folder; folder++)
        krt_text_printf(tried, "\ntried %s%s/%s: not found", ocl_root(), *folder, any_version);
    return NULL;
}

const char *probe_open_loader(const char *wanted)
{
    static krt_text tried;
    const char *fix = NULL;
    const char *loader = wanted ? try_loader(wanted, &tried, &fix) : search(&tried, &fix);
    if (loader)
        return loader;

    const char *otherwise =
        wanted ? "unset KRT_OPENCL_LIBRARY or point it at libOpenCL.so.1; if there is none, " INSTALL_LOADER
               : INSTALL_LOADER ", or name it in KRT_OPENCL_LIBRARY";
    /* The first line stands alone in logs, so the only attempt goes on it. */
    const char *reason = wanted ? probe_format("the library in KRT_OPENCL_LIBRARY is unusable; %s",
                                               krt_text_string(&tried) + !tried.failed)
                                : probe_format("there is no usable OpenCL library%s", krt_text_string(&tried));
    probe_send(OCL_TAG_ABOUT_BOTH, reason, fix ? probe_format("%s; or %s", fix, otherwise) : otherwise);
    return NULL;
}
