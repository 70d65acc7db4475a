/* probe.h: the parts of krt-opencl-probe. It lives for a moment, so it frees nothing. */
#ifndef KRT_OPENCL_PROBE_H
#define KRT_OPENCL_PROBE_H

#include "backends/opencl/driver/files.h"
#include "backends/opencl/driver/listing.h"
#include "backends/opencl/probe/protocol.h"

void probe_send(ocl_tag tag, const char *first, const char *second);

/* Ends the process if memory runs out. */
[[gnu::format(printf, 1, 2), gnu::returns_nonnull]] const char *probe_format(const char *format, ...);

/* ---- loader.c ---- */

typedef struct probe_failure {
    const char *reason;
    const char *fix; /* NULL if the library is simply not there. */
} probe_failure;

/* Why dlopen has just refused `name`. */
probe_failure probe_explain_dlopen(const char *name);

/* Binds `cl` and returns the library's path, or sends the reason and returns NULL. `wanted` may be NULL. */
const char *probe_open_loader(const char *wanted);

/* ---- registry.c ---- */

typedef struct probe_driver {
    struct probe_driver *next;
    const char *origin;  /* An .icd file, or the name of a variable. */
    const char *library; /* Exactly as the loader reads it. */
} probe_driver;

/* The drivers that this loader will try. Sends them, and the reasons why it will not try others. */
const probe_driver *probe_read_registry(const char *loader);

/* ---- drivers.c ---- */

/* Says why the driver is not in the listing, unless it is. */
void probe_check_driver(const probe_driver *driver, const ocl_listing *listing);

void probe_list_one_driver(const char *library);

/* ---- builder.c ---- */

void probe_serve_builds(int output, const char *loader, const char *name, const char *driver_version);

static inline ocl_tag probe_about(const char *library)
{
    return ocl_names_pocl(library) ? OCL_TAG_ABOUT_POCL : OCL_TAG_ABOUT_OPENCL;
}

#endif
