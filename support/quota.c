#include "support/quota.h"

#include "support/file.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SMALL_FILE_BYTES 65536

const char *krt_read_system_file(krt_text *text, const char *top, const char *folder, const char *name)
{
    char path[PATH_MAX];
    const char *root = secure_getenv("KRT_TEST_ROOT");
    snprintf(path, sizeof path, "%s%s%s/%s", root ? root : "", top, folder, name);
    krt_text_set_length(text, 0);
    return krt_read_file(path, SMALL_FILE_BYTES, text) == 0 ? krt_text_string(text) : "";
}

/* In whole processors, rounded up; UINT_MAX for none. */
static unsigned group_quota(krt_text *text, bool unified, const char *group)
{
    char *rest;
    const char *top = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu";
    const long quota =
        strtol(krt_read_system_file(text, top, group, unified ? "cpu.max" : "cpu.cfs_quota_us"), &rest, 10);
    if (quota <= 0)
        return UINT_MAX;
    const long period = strtol(unified ? rest : krt_read_system_file(text, top, group, "cpu.cfs_period_us"), NULL, 10);
    return period > 0 && quota / period < INT_MAX ? (unsigned)((quota - 1) / period + 1) : UINT_MAX;
}

/* hwloc does not read quotas. Every ancestor's applies, and in a container only the topmost folder may exist. */
bool krt_find_cpu_quota(unsigned *smallest)
{
    krt_text groups = {}, text = {};
    char *rest = *krt_read_system_file(&groups, "/proc/self", "", "cgroup") ? groups.data : NULL;
    *smallest = UINT_MAX;
    for (char *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":"), *group = line;
        const bool unified = group && !*controllers;
        bool applies = unified;
        for (const char *name; group && (name = strsep(&controllers, ","));)
            applies |= strcmp(name, "cpu") == 0;
        for (char *slash = group; applies && slash;) {
            const unsigned quota = group_quota(&text, unified, group);
            *smallest = quota < *smallest ? quota : *smallest;
            if ((slash = strrchr(group, '/')))
                *slash = '\0';
        }
    }
    const bool failed = groups.failed || text.failed;
    krt_text_free(&groups);
    krt_text_free(&text);
    return !failed;
}
