/* drivers.c: repeats the loader's steps on one driver, to learn at which of them it was dropped. */
#include "backends/opencl/probe/probe.h"

#include <dlfcn.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define BLANKS " \t\r\n"

static void reject(const probe_driver *driver, const char *why, const char *fix)
{
    const char *library = driver->library;
    probe_send(probe_about(library),
               probe_format("the loader drops the driver in %s (%.*s): %s", driver->origin,
                            (int)strcspn(library, "\r\n"), library, why),
               fix);
    probe_send(OCL_TAG_UNSETTLED, "", "");
}

static const char *rewrite(const probe_driver *driver, const char *library)
{
    if (!ocl_is_icd_file(driver->origin))
        return probe_format("put %s in %s", library, driver->origin);
    static krt_text command;
    ocl_add_registration(&command, library, driver->origin);
    const char *fix = probe_format("%s", krt_text_string(&command));
    krt_text_free(&command);
    return fix;
}

/* What an editor added to the library's name, or NULL. */
static const char *stray_characters(const char *library)
{
    if (strncmp(library, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        return "a byte order mark";
    if (strchr(library, '\r'))
        return "a carriage return (a CRLF line ending)";
    if (strchr(library, '\n'))
        return "a further line";
    return strchr(" \t", library[0]) || strchr(" \t", library[strlen(library) - 1]) ? "a space" : NULL;
}

static const char *cleaned(const char *library)
{
    if (strncmp(library, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        library += strlen(BYTE_ORDER_MARK);
    library += strspn(library, BLANKS);
    size_t length = strcspn(library, "\r\n");
    while (length && strchr(BLANKS, library[length - 1]))
        length--;
    return probe_format("%.*s", (int)length, library);
}

static void reject_unloadable(const probe_driver *driver)
{
    probe_failure failure = probe_explain_dlopen(driver->library);
    for (char *at = (char *)failure.reason; (at = strpbrk(at, "\r\n"));)
        *at = '?';
    const char *stray = stray_characters(driver->library);
    const char *name = ocl_base_name(driver->library);
    char path[PATH_MAX];
    if (failure.fix)
        reject(driver, failure.reason, failure.fix);
    else if (stray)
        reject(driver, probe_format("the loader takes %s as part of the name\n%s", stray, failure.reason),
               rewrite(driver, cleaned(driver->library)));
    else if (ocl_locate(name, path) == OCL_FILE_LIBRARY || ocl_locate_elsewhere(name, path))
        reject(driver, probe_format("%s\n%s exists", failure.reason, path), rewrite(driver, path));
    else
        reject(driver, failure.reason,
               probe_format("reinstall the driver, or correct the path in %s, or remove it", driver->origin));
}

static cl_api_clGetPlatformIDs entry_point(void *library, const char **missing)
{
    *missing = "clGetExtensionFunctionAddress";
    void *(*look_up)(const char *) = (void *(*)(const char *))dlsym(library, *missing);
    if (!look_up)
        return NULL;
    *missing = "clIcdGetPlatformIDsKHR";
    return (cl_api_clGetPlatformIDs)look_up(*missing);
}

static void check_platform(const probe_driver *driver, cl_api_clGetPlatformIDs get_platforms,
                           const ocl_listing *listing)
{
    cl_platform_id first = NULL;
    cl_uint count = 0;
    const cl_int status = get_platforms(1, &first, &count);
    if (status || !count) {
        reject(driver,
               probe_format("it loads, but has no platform and so no devices: %s",
                            ocl_code(status ? status : CL_PLATFORM_NOT_FOUND_KHR).text),
               "check that its hardware is present, and that the kernel module is loaded and of the same version");
        return;
    }
    for (size_t i = 0; i < listing->platform_count; i++)
        if (listing->platforms[i].id == first)
            return;
    reject(driver,
           "it loads, but the loader does not accept it: a driver must resolve clGetPlatformInfo, list cl_khr_icd and "
           "have an ICD suffix, and an old Khronos loader needs OCL_ICD_VENDORS to end in /",
           "update the driver; OCL_ICD_DEBUG=7 or OCL_ICD_ENABLE_TRACE=1 makes the loader say more");
}

void probe_check_driver(const probe_driver *driver, const ocl_listing *listing)
{
    if (!*cleaned(driver->library)) {
        reject(driver, "its first line is empty", "put the path of the driver's library there, or remove the file");
        return;
    }
    /* One that the loader kept is open already, and is not bound again. */
    void *library = dlopen(driver->library, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        library = dlopen(driver->library, RTLD_NOW);
    if (!library) {
        reject_unloadable(driver);
        return;
    }
    const char *missing = NULL;
    const cl_api_clGetPlatformIDs get_platforms = entry_point(library, &missing);
    if (get_platforms)
        check_platform(driver, get_platforms, listing);
    else
        reject(driver, probe_format("missing symbol: it lacks %s, so it is not an OpenCL driver", missing),
               probe_format("name the vendor's OpenCL library in %s", driver->origin));
}

void probe_list_one_driver(const char *library)
{
    void *handle = dlopen(library, RTLD_LAZY);
    const char *missing = NULL;
    cl_platform_id platform = NULL;
    cl.clGetPlatformIDs = handle ? entry_point(handle, &missing) : NULL;
    if (!cl.clGetPlatformIDs || cl.clGetPlatformIDs(1, &platform, NULL) || !platform)
        return;
    const cl_icd_dispatch *dispatch = *(const cl_icd_dispatch **)platform;
    cl.clGetPlatformInfo = dispatch->clGetPlatformInfo;
    cl.clGetDeviceIDs = dispatch->clGetDeviceIDs;
    cl.clGetDeviceInfo = dispatch->clGetDeviceInfo;
    static ocl_listing listing;
    ocl_list(&listing);
}
