#include "backends/opencl/driver/files.h"

#include "support/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_LINKER_CACHE_BYTES = 1 << 26
};

const char *const ocl_vendor_folders[] = {
    "/usr/lib",
    "/usr/lib64",
    "/usr/lib/*-linux-gnu",
    "/usr/lib/*-linux-gnu/nvidia/current",
    "/usr/lib/*-linux-gnu/intel-opencl",
    "/usr/lib64/intel-opencl",
    "/usr/local/lib",
    "/usr/local/cuda*/lib64",
    "/usr/local/nvidia/lib64",
    "/opt/cuda/lib64",
    "/opt/rocm*/lib",
    "/opt/amdgpu-pro/lib*",
    "/opt/intel/oneapi/compiler/latest/lib",
    "/run/opengl-driver/lib",
    NULL,
};

/* The linker puts this module's own ELF header here. */
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden"))); // NOLINT(bugprone-reserved-identifier)

static ocl_file_kind kind_of(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return errno == EACCES ? OCL_FILE_UNREADABLE : OCL_FILE_MISSING;
    ElfW(Ehdr) header = {};
    const ssize_t got = read(file, &header, sizeof header);
    close(file);
    if (got < (ssize_t)sizeof(Elf32_Ehdr) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return OCL_FILE_NOT_ELF;
    const bool native =
        header.e_ident[EI_CLASS] == __ehdr_start.e_ident[EI_CLASS] && header.e_machine == __ehdr_start.e_machine;
    return native ? OCL_FILE_LIBRARY : OCL_FILE_FOREIGN;
}

static void consider(const char *candidate, ocl_file_kind *best, char path[PATH_MAX])
{
    const ocl_file_kind kind = *best == OCL_FILE_LIBRARY ? OCL_FILE_MISSING : kind_of(candidate);
    if (kind > *best) {
        *best = kind;
        snprintf(path, PATH_MAX, "%s", candidate);
    }
}

static void search_linker_folders(const char *name, ocl_file_kind *best, char path[PATH_MAX])
{
    void *self = dlopen(NULL, RTLD_LAZY);
    Dl_serinfo size;
    Dl_serinfo *folders = dlinfo(self, RTLD_DI_SERINFOSIZE, &size) == 0 ? malloc(size.dls_size) : NULL;
    if (folders) {
        *folders = size;
        const unsigned count = dlinfo(self, RTLD_DI_SERINFO, folders) == 0 ? folders->dls_cnt : 0;
        const Dl_serpath *entries = folders->dls_serpath;
        for (unsigned i = 0; i < count; i++) {
            char candidate[PATH_MAX];
            snprintf(candidate, sizeof candidate, "%s/%s", entries[i].dls_name, name);
            consider(candidate, best, path);
        }
    }
    free(folders);
    dlclose(self);
}

/* In every version of its format, the cache holds each library's path as a C string. */
static void search_linker_cache(const char *name, ocl_file_kind *best, char path[PATH_MAX])
{
    krt_text cache = {};
    if (krt_read_file("/etc/ld.so.cache", MAX_LINKER_CACHE_BYTES, &cache) == 0)
        for (size_t at = 0; at < cache.length; at += strlen(cache.data + at) + 1)
            if (cache.data[at] == '/' && strcmp(ocl_base_name(cache.data + at), name) == 0)
                consider(cache.data + at, best, path);
    krt_text_free(&cache);
}

ocl_file_kind ocl_locate(const char *name, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s", name);
    if (strchr(name, '/'))
        return kind_of(name);
    ocl_file_kind best = OCL_FILE_MISSING;
    search_linker_folders(name, &best, path);
    if (best != OCL_FILE_LIBRARY)
        search_linker_cache(name, &best, path);
    return best;
}

bool ocl_locate_elsewhere(const char *pattern, char path[PATH_MAX])
{
    ocl_file_kind best = OCL_FILE_MISSING;
    for (const char *const *folder = ocl_vendor_folders; *folder && best != OCL_FILE_LIBRARY; folder++) {
        char whole[PATH_MAX];
        snprintf(whole, sizeof whole, "%s%s/%s", ocl_root(), *folder, pattern);
        glob_t found = {};
        if (glob(whole, 0, NULL, &found) == 0)
            for (size_t i = 0; i < found.gl_pathc; i++)
                consider(found.gl_pathv[i], &best, path);
        globfree(&found);
    }
    return best == OCL_FILE_LIBRARY;
}

const char *ocl_root(void)
{
    const char *root = secure_getenv("KRT_TEST_ROOT");
    return root ? root : "";
}

const char *ocl_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *ocl_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool ocl_is_icd_file(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && strcmp(dot, ".icd") == 0;
}

bool ocl_names_pocl(const char *library)
{
    return strstr(ocl_base_name(library), "libpocl");
}

const char *ocl_sudo_for(const char *path)
{
    char existing[PATH_MAX];
    snprintf(existing, sizeof existing, "%s", path);
    for (char *slash; access(existing, F_OK) != 0 && (slash = strrchr(existing, '/'));)
        *slash = '\0';
    return geteuid() == 0 || access(existing, W_OK) == 0 ? "" : "sudo ";
}

void ocl_add_word(krt_text *command, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:=@_";
    if (*word && !word[strspn(word, plain)]) {
        krt_text_add(command, word);
        return;
    }
    krt_text_add(command, "'");
    for (; *word; word++)
        if (*word == '\'')
            krt_text_add(command, "'\\''");
        else
            krt_text_append(command, word, 1);
    krt_text_add(command, "'");
}

void ocl_add_registration(krt_text *command, const char *library, const char *icd)
{
    const char *sudo = ocl_sudo_for(icd);
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(ocl_base_name(icd) - icd), icd);
    if (*folder && access(folder, F_OK) != 0) {
        krt_text_printf(command, "%smkdir -p ", sudo);
        ocl_add_word(command, folder);
        krt_text_add(command, " && ");
    }
    krt_text_add(command, "echo ");
    ocl_add_word(command, library);
    krt_text_printf(command, " | %stee ", sudo);
    ocl_add_word(command, icd);
}
