/*
 * disk_cache.c: one file per key, holding the data and then a hash of the key and data.
 *
 * An entry is renamed into place whole, so processes need no lock. The hash turns any damage into a miss.
 */
#include "disk_cache.h"

#include "log.h"
#include "settings.h"
#include "support/clock.h"
#include "support/file.h"
#include "support/hash.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define TALLY_NAME "tally"

enum {
    MAX_CACHE_BYTES = 256 << 20,
    MAX_ENTRY_BYTES = 64 << 20,
    TRIM_EVERY_BYTES = 16 << 20,
    TALLY_UNIT_BYTES = 16 << 10,
    KEY_DIGITS = 32,
    NAME_BYTES = 80,
    TOUCH_AFTER_SECONDS = 3600,
};

typedef struct entry {
    char name[NAME_BYTES];
    time_t used;
    uint64_t bytes;
} entry;

static void name_entry(krt_key key, char name[NAME_BYTES])
{
    snprintf(name, NAME_BYTES, "%016" PRIx64 "%016" PRIx64, key.high, key.low);
}

/* Entries are machine code, so the folder must be one that nobody else can write. Returns -1 with errno set. */
static int open_folder(bool create)
{
    char *path = settings.cache_dir ? krt_format("%s/kernels", settings.cache_dir) : NULL;
    if (!path) {
        errno = settings.cache_dir ? ENOMEM : ENOENT;
        return -1;
    }
    int error = create ? krt_make_dirs(path) : 0;
    int folder = error ? -1 : open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (!error && folder < 0)
        error = errno;
    free(path);

    struct stat status;
    if (folder >= 0 && (fstat(folder, &status) != 0 || status.st_uid != geteuid() || (status.st_mode & 022))) {
        close(folder);
        folder = -1;
        error = EPERM;
    }
    errno = error;
    return folder;
}

/* Trimming drops the oldest entries, so one in use is kept young. */
static void touch(int file)
{
    struct stat status;
    if (fstat(file, &status) == 0 && time(NULL) - status.st_mtime > TOUCH_AFTER_SECONDS)
        futimens(file, NULL);
}

static bool strip_hash(krt_key key, krt_text *contents)
{
    krt_key stored;
    if (contents->length < sizeof stored)
        return false;
    const size_t bytes = contents->length - sizeof stored;
    memcpy(&stored, contents->data + bytes, sizeof stored);
    krt_text_set_length(contents, bytes);
    return krt_key_equal(stored, krt_hash(key, contents->data, bytes));
}

bool disk_cache_load(krt_key key, void **data, size_t *bytes)
{
    char name[NAME_BYTES];
    name_entry(key, name);
    const int folder = open_folder(false);
    const int file = folder < 0 ? -1 : openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (folder >= 0)
        close(folder);

    krt_text contents = {};
    bool hit = false;
    if (file >= 0) {
        hit = krt_read_all(file, MAX_ENTRY_BYTES + sizeof key, &contents) == 0 && strip_hash(key, &contents);
        touch(file);
        close(file);
    }
    if (!hit)
        krt_text_free(&contents);
    *data = contents.data;
    *bytes = contents.length;
    log_message(KRT_LOG_DEBUG, "cache %s: %s", hit ? "hit" : "miss", name);
    return hit;
}

static int newest_first(const void *a, const void *b)
{
    const time_t first = ((const entry *)a)->used;
    const time_t second = ((const entry *)b)->used;
    return (first < second) - (first > second);
}

/* Lists the entries, and the unfinished ones that a killed process left. Other files are not KRT's. */
static void list_entries(int folder, krt_text *entries)
{
    const int copy = fcntl(folder, F_DUPFD_CLOEXEC, 0);
    DIR *listing = copy < 0 ? NULL : fdopendir(copy);
    if (!listing) {
        if (copy >= 0)
            close(copy);
        return;
    }
    for (const struct dirent *item = readdir(listing); item; item = readdir(listing)) {
        struct stat status;
        const size_t length = strlen(item->d_name);
        if (strspn(item->d_name, "0123456789abcdef") != KEY_DIGITS || length >= NAME_BYTES ||
            fstatat(folder, item->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        entry found = {.used = status.st_mtime, .bytes = (uint64_t)status.st_size + (uint64_t)status.st_blksize};
        memcpy(found.name, item->d_name, length);
        krt_text_append(entries, &found, sizeof found);
    }
    closedir(listing);
}

static void trim(int folder)
{
    krt_text list = {};
    list_entries(folder, &list);
    entry *entries = (entry *)list.data;
    const size_t count = list.length / sizeof *entries;
    if (count > 0)
        qsort(entries, count, sizeof *entries, newest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += entries[i].bytes;
        if (total > MAX_CACHE_BYTES - TRIM_EVERY_BYTES)
            unlinkat(folder, entries[i].name, 0);
    }
    krt_text_free(&list);
}

/* Listing the folder on every store would be slow. All processes add to one file, whose length says when to. */
static void tally(int folder, size_t bytes)
{
    static const char marks[TRIM_EVERY_BYTES / TALLY_UNIT_BYTES];
    const size_t units = bytes / TALLY_UNIT_BYTES + 1;
    const int file = openat(folder, TALLY_NAME, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK, 0600);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0 || (size_t)status.st_size + units >= sizeof marks ||
        krt_write_all(file, marks, units) != 0) {
        unlinkat(folder, TALLY_NAME, 0);
        trim(folder);
    }
    if (file >= 0)
        close(file);
}

static int write_entry(int folder, krt_key key, const void *data, size_t bytes)
{
    char name[NAME_BYTES];
    char unfinished[NAME_BYTES];
    name_entry(key, name);
    snprintf(unfinished, sizeof unfinished, "%.32s.%d.%" PRIu64, name, (int)gettid(), krt_now_ns());
    const int file = openat(folder, unfinished, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return errno;

    const krt_key hash = krt_hash(key, data, bytes);
    int error = krt_write_all(file, data, bytes);
    if (!error)
        error = krt_write_all(file, &hash, sizeof hash);
    if (close(file) != 0 && !error)
        error = errno;
    if (!error && renameat(folder, unfinished, folder, name) != 0)
        error = errno;
    if (error)
        unlinkat(folder, unfinished, 0);
    return error;
}

/* A write past RLIMIT_FSIZE would not fail, but kill the process. */
static bool may_write(size_t bytes)
{
    struct rlimit limit;
    return bytes <= MAX_ENTRY_BYTES && getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
           limit.rlim_cur >= bytes + TALLY_UNIT_BYTES;
}

static int store(krt_key key, const void *data, size_t bytes)
{
    if (!may_write(bytes))
        return EFBIG;
    const int folder = open_folder(true);
    if (folder < 0)
        return errno;
    const int error = write_entry(folder, key, data, bytes);
    if (!error)
        tally(folder, bytes);
    close(folder);
    return error;
}

void disk_cache_store(krt_key key, const void *data, size_t bytes)
{
    const int error = store(key, data, bytes);
    if (error)
        log_message(KRT_LOG_INFO,
                    "cannot write to the cache in %s (%s); set KRT_CACHE_DIR to a private folder with room",
                    settings.cache_dir ? settings.cache_dir : "$HOME", krt_errno_text(error));
}
