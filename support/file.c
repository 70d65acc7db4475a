#include "support/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_STEP = 4096
};

int krt_read_all(int descriptor, size_t max_bytes, krt_text *contents)
{
    struct stat status;
    const size_t expected = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    if (expected > max_bytes)
        return EFBIG;

    const size_t start = contents->length;
    for (size_t room = expected + READ_STEP;; room = READ_STEP / 2) {
        char *end = krt_text_reserve(contents, room);
        if (!end)
            return ENOMEM;
        const ssize_t got = read(descriptor, end, contents->capacity - contents->length - 1);
        if (got == 0)
            return 0;
        if (got < 0 && errno != EINTR)
            return errno;
        if (got > 0)
            krt_text_set_length(contents, contents->length + (size_t)got);
        if (contents->length - start > max_bytes)
            return EFBIG;
    }
}

int krt_read_file(const char *path, size_t max_bytes, krt_text *contents)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0)
        return errno;
    const int error = krt_read_all(descriptor, max_bytes, contents);
    close(descriptor);
    return error;
}

int krt_write_all(int descriptor, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        const ssize_t wrote = write(descriptor, (const char *)data + done, bytes - done);
        if (wrote < 0 && errno != EINTR)
            return errno;
        if (wrote > 0)
            done += (size_t)wrote;
    }
    return 0;
}

int krt_make_dirs(const char *path)
{
    char parent[PATH_MAX];
    const size_t length = strlen(path);
    if (length >= sizeof parent)
        return ENAMETOOLONG;
    for (size_t end = 1; end <= length; end++) {
        if (end < length && path[end] != '/')
            continue;
        memcpy(parent, path, end);
        parent[end] = '\0';
        if (mkdir(parent, S_IRWXU) != 0 && errno != EEXIST)
            return errno;
    }
    return 0;
}

char *krt_module_dir(const void *address)
{
    Dl_info module;
    char path[PATH_MAX];
    errno = ENOENT;
    if (!dladdr(address, &module) || !realpath(module.dli_fname, path))
        return NULL;
    return strndup(path, (size_t)(strrchr(path, '/') - path));
}

const char *krt_errno_text(int error)
{
    const char *text = strerrordesc_np(error);
    return text ? text : "Unknown error";
}
