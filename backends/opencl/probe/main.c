/* main.c: krt-opencl-probe, the child process in which OpenCL drivers get their chance to crash. See protocol.h. */
#include "backends/opencl/probe/probe.h"
#include "support/file.h"

#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    ORPHAN_SECONDS = 120 /* Ends a hung probe whose application was killed. */
};

static int channel;

void probe_send(ocl_tag tag, const char *first, const char *second)
{
    const char byte = (char)tag;
    if (krt_write_all(channel, &byte, 1) || krt_write_all(channel, first, strlen(first) + 1) ||
        krt_write_all(channel, second, strlen(second) + 1))
        _exit(EXIT_FAILURE);
}

const char *probe_format(const char *format, ...)
{
    static krt_text text;
    va_list arguments;
    va_start(arguments, format);
    krt_text_vprintf(&text, format, arguments);
    va_end(arguments);
    const char *result = krt_text_take(&text);
    if (!result) {
        fputs("out of memory\n", stderr);
        _exit(EXIT_FAILURE);
    }
    return result;
}

static int watch_library(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (strchr(library->dlpi_name, '/'))
        probe_send(OCL_TAG_WATCH, library->dlpi_name, "");
    return 0;
}

/* pocl fails an assertion on this, inside the loader's first call. */
static bool pocl_would_abort(const probe_driver *drivers)
{
    const char *folder = getenv("POCL_CACHE_DIR");
    for (const probe_driver *driver = drivers; driver && folder && !*folder; driver = driver->next)
        if (ocl_names_pocl(driver->library)) {
            probe_send(OCL_TAG_ABOUT_BOTH,
                       probe_format("POCL_CACHE_DIR is set but empty, which makes pocl (%s) abort any process that "
                                    "lists OpenCL devices",
                                    driver->origin),
                       "unset POCL_CACHE_DIR, or set it to a writable folder");
            return true;
        }
    return false;
}

static bool concerns_opencl(const ocl_listing *listing)
{
    for (size_t i = 0; i < listing->platform_count; i++)
        if (!listing->platforms[i].is_pocl)
            return true;
    for (size_t i = 0; i < listing->device_count; i++)
        if (!listing->devices[i].is_pocl_cpu)
            return true;
    return false;
}

static void list(const char *wanted)
{
    const char *loader = probe_open_loader(wanted);
    if (!loader)
        return;
    const probe_driver *drivers = probe_read_registry(loader);
    if (pocl_would_abort(drivers))
        return;

    static ocl_listing listing;
    ocl_list(&listing);
    if (concerns_opencl(&listing))
        probe_send(OCL_TAG_OPENCL, "", "");
    if (listing.driver_out_of_memory)
        probe_send(OCL_TAG_STARVED, "", "");
    probe_send(OCL_TAG_LISTED, "", "");

    if (listing.status && listing.status != CL_PLATFORM_NOT_FOUND_KHR) {
        probe_send(OCL_TAG_ABOUT_BOTH,
                   probe_format("clGetPlatformIDs of %s gave %s", loader, ocl_code(listing.status).text),
                   "reinstall that library, or name another ICD loader in KRT_OPENCL_LIBRARY");
        probe_send(OCL_TAG_UNSETTLED, "", "");
    }
    for (const probe_driver *driver = drivers; driver; driver = driver->next)
        probe_check_driver(driver, &listing);
    dl_iterate_phdr(watch_library, NULL);
}

int main(int argc, char **argv)
{
    const bool one_driver = argc == 3 && strcmp(argv[1], "driver") == 0;
    const bool builds = argc == 5 && strcmp(argv[1], "build") == 0;
    if (!one_driver && !builds && (argc < 2 || strcmp(argv[1], "list") != 0)) {
        fputs(OCL_PROBE_PROGRAM " is started by libkrt; for a report on the drivers, run `krt doctor`\n", stderr);
        return EXIT_FAILURE;
    }
    /* Drivers print, and must not do so into the report. */
    channel = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){});
    if (builds) {
        probe_serve_builds(channel, argv[2], argv[3], argv[4]);
        _exit(EXIT_SUCCESS);
    }
    alarm(ORPHAN_SECONDS);

    if (one_driver)
        probe_list_one_driver(argv[2]);
    else
        list(argv[2]);
    probe_send(OCL_TAG_END, "", "");
    shutdown(channel, SHUT_WR); /* A process that a driver forked may hold it too. */
    _exit(EXIT_SUCCESS);        /* The drivers' exit handlers only cost time. */
}
