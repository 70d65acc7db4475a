/* report.c: runs krt-opencl-probe, remembers a pass until the drivers change, and names a driver that crashes. */
#include "backends/opencl/host/report.h"

#include "backends/opencl/driver/files.h"
#include "backends/pocl/preconditions.h"
#include "support/child.h"
#include "support/file.h"
#include "support/hash.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

enum {
    LIST_MS = 15000, /* Waking eight idle GPUs takes several seconds. */
    ONE_DRIVER_MS = 5000,
    MAX_QUOTED_BYTES = 400,
};

static krt_text report;
static bool reported;

static bool next_in(const krt_text *records, ocl_record *record)
{
    if (!records->length)
        return false;
    const char *end = records->data + records->length;
    const char *at = record->second ? record->second + strlen(record->second) + 1 : records->data;
    if (at >= end)
        return false;
    const char *second = at + strlen(at) + 1;
    if (second >= end || second + strlen(second) >= end)
        return false;
    *record = (ocl_record){(ocl_tag)*at, at + 1, second};
    return true;
}

static const char *last_in(const krt_text *records, ocl_tag tag)
{
    const char *found = NULL;
    for (ocl_record record = {}; next_in(records, &record);)
        if (record.tag == tag)
            found = record.first;
    return found;
}

bool ocl_next_record(ocl_record *record)
{
    return next_in(&report, record);
}

const char *ocl_reported(ocl_tag tag)
{
    return last_in(&report, tag);
}

bool ocl_pocl_is_registered(void)
{
    for (ocl_record record = {}; ocl_next_record(&record);)
        if (record.tag == OCL_TAG_DRIVER && ocl_names_pocl(record.first))
            return true;
    return false;
}

/* ---- Remembering a pass ---- */

static bool may_concern_drivers(const char *variable)
{
    static const char *const harmless[] = {"KRT_", "_=", "PWD=", "OLDPWD=", "SHLVL=", "SSH_", "TERM", "TMUX"};
    for (size_t i = 0; i < sizeof harmless / sizeof *harmless; i++)
        if (strncmp(variable, harmless[i], strlen(harmless[i])) == 0)
            return false;
    return true;
}

/* Drivers read variables of every name. A needless miss costs a child process, and a wrong hit the application. */
static krt_key circumstances(const char *loader)
{
    struct utsname machine = {};
    uname(&machine);
    krt_key key = krt_hash_string(krt_hash((krt_key){}, &machine, sizeof machine), "opencl probe " KRT_VERSION);
    key = krt_hash_string(key, loader ? loader : "");
    for (char **variable = environ; variable && *variable; variable++)
        if (may_concern_drivers(*variable))
            key.low += krt_hash_string((krt_key){}, *variable).low; /* In any order. */
    return key;
}

static krt_key add_file(krt_key key, const char *path)
{
    struct stat file = {};
    stat(path, &file);
    const int64_t identity[] = {(int64_t)file.st_ino, file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
    return krt_hash(key, identity, sizeof identity);
}

static krt_key add_icd_names(krt_key key, const char *folder)
{
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        if (ocl_is_icd_file(entry->d_name))
            key = krt_hash_string(key, entry->d_name);
    if (entries)
        closedir(entries);
    return key;
}

/* /dev changes with the hardware and at each boot, and the linker's cache when a library is installed. */
static krt_key fingerprint(void)
{
    krt_key key = add_file(add_file((krt_key){}, "/dev"), "/etc/ld.so.cache");
    for (ocl_record record = {}; ocl_next_record(&record);)
        if (record.tag == OCL_TAG_WATCH)
            key = add_file(key, record.first);
        else if (record.tag == OCL_TAG_FOLDER)
            key = add_icd_names(key, record.first);
    return key;
}

/* pocl aborts the listing if its cache folder has gone bad since. */
static bool pocl_is_steady(void)
{
    pocl_problem problem;
    return !ocl_pocl_is_registered() || pocl_cache_is_usable(&problem);
}

static bool recall_pass(krt_key key)
{
    char *entry = NULL;
    size_t bytes = 0;
    if (ocl_host->settings->probe_again || !ocl_host->cache_load(key, (void **)&entry, &bytes))
        return false;
    krt_key then = {};
    if (bytes > sizeof then) {
        memcpy(&then, entry + bytes - sizeof then, sizeof then);
        krt_text_append(&report, entry, bytes - sizeof then);
    }
    free(entry);
    if (report.length && krt_key_equal(then, fingerprint()) && pocl_is_steady())
        return true;
    krt_text_free(&report);
    return false;
}

/* Anything short of a clean pass overwrites the one before. */
static void remember(krt_key key)
{
    krt_text entry = {};
    if (ocl_reported(OCL_TAG_LISTED) && ocl_reported(OCL_TAG_END) && !ocl_reported(OCL_TAG_UNSETTLED) &&
        pocl_is_steady()) {
        const krt_key now = fingerprint();
        krt_text_append(&entry, report.data, report.length);
        krt_text_append(&entry, &now, sizeof now);
    } else {
        krt_text_add(&entry, "-");
    }
    if (!entry.failed)
        ocl_host->cache_store(key, entry.data, entry.length);
    krt_text_free(&entry);
}

/* ---- Running the child ---- */

typedef struct attempt {
    krt_child_result child;
    uint64_t limit_ms;
    bool timed_out;
} attempt;

char *ocl_probe_program(void)
{
    char *folder = krt_module_dir(&report);
    char *program = folder ? krt_format("%s/" OCL_PROBE_PROGRAM, folder) : NULL;
    free(folder);
    return program;
}

static krt_status run_probe(const char *mode, const char *library, uint64_t limit_ms, attempt *result)
{
    *result = (attempt){.limit_ms = limit_ms};
    char *program = ocl_probe_program();
    const char *const argv[] = {program, mode, library, NULL};
    const int error = program ? krt_child_run(argv, NULL, krt_deadline_in_ms(limit_ms), &result->child) : ENOMEM;
    result->timed_out = error == ETIMEDOUT;
    krt_status status = KRT_OK;
    if (error == ENOMEM || error == EAGAIN || error == EMFILE || error == ENFILE)
        status = ocl_host->fail(KRT_ERROR_OUT_OF_MEMORY,
                                "out of memory, processes or descriptors: cannot start " OCL_PROBE_PROGRAM
                                ": %s; free some and try again",
                                krt_errno_text(error));
    else if (error && !result->timed_out)
        status = ocl_host->fail(KRT_ERROR_DEVICE_UNAVAILABLE,
                                "cannot run %s, which tries the OpenCL drivers first: %s; reinstall KRT", program,
                                krt_errno_text(error));
    free(program);
    return status;
}

static void describe_end(const attempt *ended, krt_text *reason)
{
    if (ended->timed_out) {
        krt_text_printf(reason, "a child process that tried it hung, and timed out after %u seconds",
                        (unsigned)(ended->limit_ms / 1000));
    } else {
        krt_text_add(reason, "a child process that tried it ");
        krt_child_describe(ended->child.status, reason);
    }
    const krt_text *said = &ended->child.errors;
    size_t length = said->length;
    while (length && said->data[length - 1] == '\n')
        length--;
    const size_t skipped = length > MAX_QUOTED_BYTES ? length - MAX_QUOTED_BYTES : 0;
    if (length)
        krt_text_printf(reason, "\nit said: %.*s", (int)(length - skipped), said->data + skipped);
}

static void add_rejection(krt_text *records, krt_text *reason, krt_text *fix)
{
    krt_text_printf(records, "%c%s%c%s%c", OCL_TAG_ABOUT_BOTH, krt_text_string(reason), 0, krt_text_string(fix), 0);
    records->failed |= reason->failed || fix->failed;
    krt_text_free(reason);
    krt_text_free(fix);
}

static void accuse(const ocl_record *driver, const attempt *ended, krt_text *records)
{
    const char *origin = driver->second;
    krt_text reason = {};
    krt_text fix = {};
    krt_text_printf(&reason, "the driver in %s (%s) would %s any process that lists OpenCL devices: ", origin,
                    driver->first, ended->timed_out ? "hang" : "crash or abort");
    describe_end(ended, &reason);
    pocl_problem problem;
    if (ocl_names_pocl(driver->first) && !pocl_cache_is_usable(&problem)) {
        krt_text_printf(&reason, "\n%s", problem.reason);
        krt_text_add(&fix, problem.fix);
    } else if (ocl_is_icd_file(origin)) {
        krt_text_printf(&fix,
                        "repair that driver, or point OCL_ICD_VENDORS at a folder without it, or exclude it: %smv ",
                        ocl_sudo_for(origin));
        ocl_add_word(&fix, origin);
        krt_text_add(&fix, " ");
        ocl_add_word(&fix, origin);
        krt_text_add(&fix, ".disabled");
    } else {
        krt_text_printf(&fix, "repair that driver, or exclude it by taking it out of %s", origin);
    }
    add_rejection(records, &reason, &fix);
}

static void accuse_all(const attempt *ended, krt_text *records)
{
    const char *loader = ocl_reported(OCL_TAG_LOADER);
    krt_text reason = {};
    krt_text fix = {};
    krt_text_printf(&reason, "listing OpenCL devices through %s is not safe: ", loader ? loader : "the loader");
    describe_end(ended, &reason);
    for (ocl_record record = {}; ocl_next_record(&record);)
        if (record.tag == OCL_TAG_DRIVER)
            krt_text_printf(&reason, "\nthe driver in %s (%s) works alone", record.second, record.first);
    krt_text_add(&fix, ocl_reported(OCL_TAG_DRIVER)
                           ? "drivers can clash, so point OCL_ICD_VENDORS at a folder with only the one that you need"
                           : "reinstall that library, or name another in KRT_OPENCL_LIBRARY");
    add_rejection(records, &reason, &fix);
}

/* Tries each driver alone, and adds the findings to the report. */
static krt_status find_culprits(const attempt *listing)
{
    krt_text findings = {};
    krt_status status = KRT_OK;
    for (ocl_record record = {}; !status && ocl_next_record(&record);) {
        if (record.tag != OCL_TAG_DRIVER)
            continue;
        attempt alone;
        status = run_probe("driver", record.first, ONE_DRIVER_MS, &alone);
        if (!status && !last_in(&alone.child.output, OCL_TAG_END))
            accuse(&record, &alone, &findings);
        krt_child_result_free(&alone.child);
    }
    if (!findings.length)
        accuse_all(listing, &findings);
    if (findings.length)
        krt_text_append(&report, findings.data, findings.length);
    report.failed |= findings.failed;
    krt_text_free(&findings);
    return status;
}

/* An application that links OpenCL itself may have found it where the child would not look. */
static const char *wanted_loader(void)
{
    if (ocl_host->settings->opencl_library)
        return ocl_host->settings->opencl_library;
    void *library = dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD);
    const struct link_map *map = NULL;
    return library && dlinfo(library, RTLD_DI_LINKMAP, (void *)&map) == 0 ? map->l_name : NULL;
}

static krt_status make_report(void)
{
    const char *loader = wanted_loader();
    const krt_key key = circumstances(loader);
    if (recall_pass(key))
        return KRT_OK;

    ocl_host->log(KRT_LOG_INFO, "trying the OpenCL drivers in a child process");
    attempt listing;
    krt_status status = run_probe("list", loader, LIST_MS, &listing);
    /* Without a record that a crash cut short. */
    for (ocl_record record = {}; !status && next_in(&listing.child.output, &record);)
        krt_text_printf(&report, "%c%s%c%s%c", record.tag, record.first, 0, record.second, 0);
    if (!status && !report.failed && !ocl_reported(OCL_TAG_LISTED) && !ocl_reported(OCL_TAG_END))
        status = find_culprits(&listing);
    krt_child_result_free(&listing.child);
    if (!status && report.failed)
        status = ocl_no_memory("trying the OpenCL drivers");
    if (status)
        krt_text_free(&report);
    else
        remember(key);
    return status;
}

/* The loader honours these even in a setuid program, and would load whatever they name. */
static krt_status check_privileges(void)
{
    static const char *const variables[] = {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "OPENCL_VENDOR_PATH",
                                            "OPENCL_LAYERS"};
    for (size_t i = 0; getauxval(AT_SECURE) && i < sizeof variables / sizeof *variables; i++)
        if (ocl_variable(variables[i]))
            return ocl_host->fail(KRT_ERROR_DEVICE_UNAVAILABLE,
                                  "%s is set, and a setuid program must not load drivers from there; unset it",
                                  variables[i]);
    return KRT_OK;
}

krt_status ocl_probe(ocl_share share, const krt_host *services, krt_sink *sink)
{
    if (!ocl_host)
        ocl_host = services;
    krt_status status = check_privileges();
    if (!status && !reported)
        status = make_report();
    if (status)
        return status;
    reported = true;

    const ocl_tag own = share == OCL_SHARE_POCL ? OCL_TAG_ABOUT_POCL : OCL_TAG_ABOUT_OPENCL;
    for (ocl_record record = {}; ocl_next_record(&record);)
        if (record.tag == own || record.tag == OCL_TAG_ABOUT_BOTH)
            sink->reject(sink, &(krt_rejection){.reason = record.first, .fix = record.second});
    if (!ocl_reported(OCL_TAG_LISTED))
        return ocl_host->fail(KRT_ERROR_DEVICE_UNAVAILABLE, "OpenCL devices cannot be listed; run `krt doctor`");
    return KRT_OK;
}
