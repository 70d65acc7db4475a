#include "backends/pocl/preconditions.h"

#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    NEEDED_BYTES = 8 << 20, /* A preprocessed source alone is about 1 MiB. */
    NEEDED_FILES = 32,
    LONGEST_FOLDER = 700, /* pocl has 1,024 bytes for this, two hashes and a kernel's name. */
};

/* In the order of pocl_cache_init_topdir. */
static void find_cache_folder(char folder[PATH_MAX])
{
    const char *chosen = getenv("POCL_CACHE_DIR");
    const char *caches = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (chosen)
        snprintf(folder, PATH_MAX, "%s", chosen);
    else if (caches && *caches)
        snprintf(folder, PATH_MAX, "%s/pocl/kcache", caches);
    else if (home)
        snprintf(folder, PATH_MAX, "%s/.cache/pocl/kcache", home);
    else
        snprintf(folder, PATH_MAX, "/tmp/pocl/kcache");
}

static int check_writable(const char *folder)
{
    if (faccessat(AT_FDCWD, folder, R_OK | W_OK | X_OK, AT_EACCESS) == 0)
        return 0;
    return errno == ENOENT ? krt_make_dirs(folder) : errno;
}

static const char *find_obstacle(const char *folder)
{
    if (strlen(folder) > LONGEST_FOLDER)
        return "its path is too long for pocl";
    char inside[PATH_MAX + 1]; /* With the slash, a regular file gives ENOTDIR. */
    snprintf(inside, sizeof inside, "%s%s", folder, *folder ? "/" : "");
    const int error = *folder ? check_writable(inside) : ENOENT;
    struct statvfs disk;
    if (error || statvfs(folder, &disk) != 0)
        return krt_errno_text(error ? error : errno);
    if (disk.f_flag & ST_NOEXEC)
        return "its disk is mounted noexec, so kernels cannot be loaded from it";
    const uint64_t blocks = geteuid() == 0 ? disk.f_bfree : disk.f_bavail;
    /* Some file systems count neither. */
    if ((disk.f_blocks && blocks * disk.f_frsize < NEEDED_BYTES) || (disk.f_files && disk.f_favail < NEEDED_FILES))
        return "its disk is full, or nearly";
    return NULL;
}

bool pocl_cache_is_usable(pocl_problem *problem)
{
    char folder[PATH_MAX];
    find_cache_folder(folder);
    const char *obstacle = find_obstacle(folder);
    if (obstacle) {
        snprintf(problem->reason, sizeof problem->reason, "pocl cannot use its cache folder %s: %s", folder, obstacle);
        problem->fix = "set POCL_CACHE_DIR to a writable folder, on a disk that has free space and is not noexec";
    }
    return !obstacle;
}

static bool refuse(pocl_problem *problem, const char *reason, const char *fix)
{
    snprintf(problem->reason, sizeof problem->reason, "%s", reason);
    problem->fix = fix;
    return false;
}

bool pocl_can_compile(pocl_problem *problem)
{
    struct sigaction children;
    if (sigaction(SIGCHLD, NULL, &children) == 0 &&
        (children.sa_handler == SIG_IGN || (children.sa_flags & SA_NOCLDWAIT)))
        return refuse(problem, "this process ignores SIGCHLD, so pocl cannot wait for its linker",
                      "call signal(SIGCHLD, SIG_DFL) first, or use the cpu backend");
    struct rlimit file_size;
    if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur < NEEDED_BYTES)
        return refuse(problem, "the limit on file size is too low for the files in pocl's cache", "raise `ulimit -f`");
    return pocl_cache_is_usable(problem);
}
