/* staging.c: each file is written beside its destination, and renamed into place once all are complete. */
#include "cli.h"
#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct staged_file {
    char destination[PATH_MAX];
    char draft[PATH_MAX]; /* Empty for a device or a pipe, which is written directly. */
    mode_t mode;
} staged_file;

static int cannot_write(const char *path, int error)
{
    return fail("cannot write %s: %s", path, strerror(error));
}

/* Follows symbolic links, so that the file they name is the one replaced. Returns 0 or an errno value. */
static int locate(const char *path, staged_file *file)
{
    char folder[PATH_MAX], copy[PATH_MAX];
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (!exists && (errno != ENOENT || !*path))
        return errno;
    if (exists ? S_ISDIR(status.st_mode) : path[strlen(path) - 1] == '/')
        return EISDIR;
    if (exists && access(path, W_OK) != 0)
        return errno;
    const mode_t mask = umask(0);
    umask(mask);
    *file = (staged_file){.mode = exists ? status.st_mode & ACCESSPERMS : DEFFILEMODE & ~mask};
    snprintf(file->destination, PATH_MAX, "%s", path);
    if (exists && !S_ISREG(status.st_mode))
        return 0;
    if (exists && !realpath(path, file->destination))
        return errno;

    memcpy(copy, file->destination, sizeof copy);
    if (!realpath(dirname(copy), folder) || access(folder, W_OK) != 0)
        return errno;
    const char *slash = strrchr(path, '/');
    if (!exists && snprintf(file->destination, PATH_MAX, "%s/%s", folder, slash ? slash + 1 : path) >= PATH_MAX)
        return ENAMETOOLONG;
    return snprintf(file->draft, PATH_MAX, "%s/.krt-XXXXXX", folder) < PATH_MAX ? 0 : ENAMETOOLONG;
}

int staging_check(const char *path)
{
    staged_file file;
    const int error = locate(path, &file);
    return error ? cannot_write(path, error) : 0;
}

static int write_draft(staged_file *file, const krt_text *head, const void *body, size_t body_bytes)
{
    const int descriptor =
        *file->draft ? mkostemp(file->draft, O_CLOEXEC) : open(file->destination, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    if (*file->draft)
        fchmod(descriptor, file->mode);
    int error = head->failed ? ENOMEM : krt_write_all(descriptor, head->data, head->length);
    if (!error)
        error = krt_write_all(descriptor, body, body_bytes);
    if (close(descriptor) != 0 && !error)
        error = errno;
    if (error && *file->draft)
        unlink(file->draft);
    return error;
}

int staging_add(staging *self, const char *path, const krt_text *head, const void *body, size_t body_bytes)
{
    /* A limit on file sizes then fails the write, instead of ending the process with the draft left behind. */
    signal(SIGXFSZ, SIG_IGN);
    staged_file *file = (staged_file *)krt_text_reserve(&self->files, sizeof *file);
    int error = file ? locate(path, file) : ENOMEM;
    for (const staged_file *other = (const staged_file *)self->files.data; !error && other < file; other++)
        if (*file->draft && strcmp(other->destination, file->destination) == 0)
            return fail("%s is named for two outputs; give each a file of its own", path);
    if (!error)
        error = write_draft(file, head, body, body_bytes);
    if (error)
        return cannot_write(path, error);
    krt_text_set_length(&self->files, self->files.length + sizeof *file);
    return 0;
}

int staging_finish(staging *self, int status)
{
    const staged_file *files = (const staged_file *)self->files.data;
    for (size_t i = 0; i < self->files.length / sizeof *files; i++) {
        if (!*files[i].draft)
            continue;
        if (status == 0 && rename(files[i].draft, files[i].destination) != 0)
            status = cannot_write(files[i].destination, errno);
        if (status != 0)
            unlink(files[i].draft);
    }
    krt_text_free(&self->files);
    return status;
}
