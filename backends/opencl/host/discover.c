/* discover.c: lists the devices in this process, once the probe has passed, and deals them to the two backends. */
#include "backends/opencl/driver/files.h"
#include "backends/opencl/host/report.h"
#include "backends/pocl/preconditions.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static ocl_listing listing;
static ocl_device *devices; /* One for each in the listing. Not NULL once that is made. */

const ocl_listing *ocl_known_listing(void)
{
    return &listing;
}

static krt_status start_drivers(void *unused)
{
    (void)unused;
    /* Never closed: drivers leave threads and exit handlers behind. */
    const char *path = ocl_reported(OCL_TAG_LOADER);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const char *problem = library ? ocl_bind(library) : dlerror();
    if (problem)
        return ocl_host->fail(KRT_ERROR_DEVICE_UNAVAILABLE,
                              "%s works in a child process, but not in this one: %s; name a loader that suits this "
                              "program in KRT_OPENCL_LIBRARY",
                              path, problem);
    ocl_list(&listing);
    devices = calloc(listing.device_count + 1, sizeof *devices);
    /* A driver that says so in a fresh process too will always say so, and is rejected like any other. */
    if (!devices || listing.out_of_memory || (listing.driver_out_of_memory && !ocl_reported(OCL_TAG_STARVED))) {
        ocl_listing_free(&listing);
        free(devices);
        devices = NULL;
        return ocl_no_memory("listing OpenCL devices");
    }
    for (size_t i = 0; i < listing.device_count; i++) {
        devices[i].facts = &listing.devices[i];
        pthread_mutex_init(&devices[i].lock, NULL);
        pthread_cond_init(&devices[i].builders.changed, NULL);
    }
    ocl_delay_exit();
    return KRT_OK;
}

static const char *fix_for_no_devices(const ocl_platform *platform)
{
    if (strcasestr(platform->name, "rusticl"))
        return "set RUSTICL_ENABLE=<driver>, such as radeonsi, iris or nouveau";
    if (platform->is_pocl && getenv("POCL_DEVICES"))
        return "unset POCL_DEVICES, which may match none of them";
    if (platform->is_pocl)
        return "reinstall pocl; POCL_DEBUG=err makes it say more";
    return "if you have such a device, check that its kernel module is loaded and that this user may open it in /dev";
}

static krt_status reject_empty_platform(const ocl_platform *platform, krt_sink *sink)
{
    krt_text reason = {};
    krt_text fix = {};
    krt_text_printf(&reason, "the driver of platform \"%s\" has no devices", platform->name);
    if (platform->status)
        krt_text_printf(&reason, ": %s", ocl_code(platform->status).text);
    krt_text_add(&fix, fix_for_no_devices(platform));
    return ocl_reject(sink, &reason, &fix, false);
}

static bool is_usable(const ocl_facts *facts)
{
    return !facts->failed_query && facts->available && facts->has_compiler;
}

/* The hardware's own vendor first, then Mesa's newer driver, its older one, and pocl on top of another driver. */
static int standing(const ocl_platform *platform)
{
    if (platform->is_pocl)
        return 0;
    if (platform->is_mesa)
        return strcasestr(platform->name, "rusticl") ? 2 : 1;
    return 3;
}

/* Equal names prove nothing, and one platform may list the parts of a partitioned GPU at one address. */
static const ocl_facts *better_twin(const ocl_facts *facts)
{
    const ocl_facts *best = facts;
    for (const ocl_facts *other = listing.devices; *facts->pci && other < listing.devices + listing.device_count;
         other++) {
        const int lead = standing(other->platform) - standing(best->platform);
        if (is_usable(other) && strcmp(other->pci, facts->pci) == 0 &&
            (lead > 0 || (lead == 0 && other->platform < best->platform)))
            best = other;
    }
    return best == facts ? NULL : best;
}

static krt_status offer(ocl_device *device, krt_sink *sink)
{
    const ocl_facts *facts = device->facts;
    const ocl_facts *twin = better_twin(facts);
    if (is_usable(facts) && !twin) {
        sink->device(sink, &facts->info, device);
        return KRT_OK;
    }
    krt_text reason = {};
    krt_text fix = {};
    krt_text_printf(&reason, "%s, of platform \"%s\", ", facts->info.name, facts->platform->name);
    if (twin) {
        krt_text_printf(&reason, "is a duplicate of %s, of platform \"%s\": both are at %s", twin->info.name,
                        twin->platform->name, facts->pci);
    } else if (facts->failed_query) {
        krt_text_printf(&reason, "answers %s with %s", facts->failed_query, ocl_code(facts->status).text);
        krt_text_add(&fix, "update or reinstall its driver");
    } else if (!facts->available) {
        krt_text_add(&reason, "says that it is not available");
        krt_text_add(&fix, "check whether another program holds it, or whether it is switched off");
    } else {
        krt_text_add(&reason, "has no compiler");
        krt_text_add(&fix, "install the compiler that goes with its driver");
    }
    return ocl_reject(sink, &reason, &fix, !twin && (facts->info.kind & KRT_KIND_GPU));
}

static krt_status deal(bool to_pocl, krt_sink *sink)
{
    krt_status status = KRT_OK;
    for (size_t i = 0; !status && i < listing.platform_count; i++)
        if (listing.platforms[i].is_pocl == to_pocl && !listing.platforms[i].device_count)
            status = reject_empty_platform(&listing.platforms[i], sink);
    for (size_t i = 0; !status && i < listing.device_count; i++)
        if (listing.devices[i].is_pocl_cpu == to_pocl)
            status = offer(&devices[i], sink);
    return status;
}

krt_status ocl_list_devices(ocl_share share, krt_sink *sink)
{
    const bool to_pocl = share == OCL_SHARE_POCL;
    pocl_problem problem;
    /* With only pocl installed, this spares the application a second LLVM and some 80 MB. */
    if (!to_pocl && !ocl_reported(OCL_TAG_OPENCL)) {
        if (ocl_pocl_is_registered())
            sink->reject(sink, &(krt_rejection){"no GPU driver offers a device; pocl's CPU has a backend of its own",
                                                NULL, false});
        return KRT_OK;
    }
    if (to_pocl && ocl_pocl_is_registered() && !pocl_can_compile(&problem)) {
        sink->reject(sink, &(krt_rejection){problem.reason, problem.fix, false});
        return KRT_OK;
    }

    krt_status status = ocl_watch_forks();
    if (!status && !devices)
        status = ocl_shielded(start_drivers, NULL, true);
    return status ? status : deal(to_pocl, sink);
}
