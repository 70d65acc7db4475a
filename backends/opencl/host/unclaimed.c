/* unclaimed.c: finds GPUs that no driver claims and drivers that nothing registers, from files alone. */
#include "backends/opencl/driver/files.h"
#include "backends/opencl/host/report.h"
#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_CHOICES = 4,
    PCI_CLASS_DISPLAY = 0x03,
    PCI_CLASS_ACCELERATOR = 0x12,
    GROUP_ENTRY_BYTES = 16384,
};

#define RENDER_NODE "/dev/dri/renderD*"
#define PASS_RENDER_NODE "load the GPU's kernel module; in a container, pass the device with --device=/dev/dri"

typedef struct node {
    const char *pattern;
    const char *if_missing;
} node;

typedef struct vendor {
    const char *name; /* With its article. */
    cl_uint id;
    const char *telltale; /* A node that only its GPUs have. */
    node nodes[MAX_CHOICES];
    const char *libraries[MAX_CHOICES];
    const char *icd;
    const char *variables[MAX_CHOICES]; /* That hide devices. */
    const char *install;
} vendor;

static const vendor vendors[] = {
    {"an NVIDIA",
     OCL_VENDOR_NVIDIA,
     "/dev/nvidia[0-9]*",
     {{"/dev/nvidia[0-9]*", "load the nvidia kernel module; in a container, pass the device with --gpus all"},
      {"/dev/nvidia-uvm", "load it with `sudo modprobe nvidia-uvm` or `nvidia-modprobe -u -c=0`; in a container, pass "
                          "the device with --gpus all"},
      {"/dev/nvidiactl", "load the nvidia kernel module; in a container, pass the device with --gpus all"}},
     {"libnvidia-opencl.so.1"},
     "nvidia.icd",
     {"CUDA_VISIBLE_DEVICES"},
     "install NVIDIA's OpenCL driver (Debian: nvidia-opencl-icd; Ubuntu: libnvidia-compute-*); in a container, put "
     "compute in NVIDIA_DRIVER_CAPABILITIES"},
    {"an AMD",
     OCL_VENDOR_AMD,
     "/dev/kfd",
     {{"/dev/kfd", "load the amdgpu kernel module; in a container, pass the device with --device=/dev/kfd"},
      {RENDER_NODE, PASS_RENDER_NODE}},
     {"libamdocl64.so", "libRusticlOpenCL.so.1"},
     "amd.icd",
     {"ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"},
     "install rocm-opencl-icd, or mesa-opencl-icd and set RUSTICL_ENABLE=radeonsi"},
    {"an Intel",
     OCL_VENDOR_INTEL,
     NULL,
     {{RENDER_NODE, PASS_RENDER_NODE}},
     {"libigdrcl.so"},
     "intel.icd",
     {"ZE_AFFINITY_MASK"},
     "install intel-opencl-icd"},
};

typedef struct finding {
    krt_text reason, fix;
    bool starved;
} finding;

static void find_under_root(const char *pattern, glob_t *found, finding *result)
{
    char whole[PATH_MAX];
    snprintf(whole, sizeof whole, "%s%s", ocl_root(), pattern);
    *found = (glob_t){};
    result->starved |= glob(whole, 0, NULL, found) == GLOB_NOSPACE;
}

static void start_fix(finding *result)
{
    if (result->fix.length)
        krt_text_add(&result->fix, "\nand: ");
}

static krt_status send(finding *result, krt_sink *sink, bool hides_gpu)
{
    result->reason.failed |= result->starved;
    return ocl_reject(sink, &result->reason, &result->fix, hides_gpu);
}

/* ---- Device nodes ---- */

static void add_forbidden(const char *path, finding *result)
{
    struct stat status = {};
    stat(path, &status);
    char storage[GROUP_ENTRY_BYTES];
    struct group entry;
    struct group *group = NULL;
    getgrgid_r(status.st_gid, &entry, storage, sizeof storage, &group);
    char number[16];
    snprintf(number, sizeof number, "%u", (unsigned)status.st_gid);
    const char *name = group ? group->gr_name : number;

    krt_text_printf(&result->reason,
                    "\nthis user has no permission to open %s, which belongs to group %s and has mode %03o", path, name,
                    status.st_mode & 0777U);
    if (strstr(krt_text_string(&result->fix), "usermod"))
        return;
    start_fix(result);
    if ((status.st_mode & (S_IRGRP | S_IWGRP)) != (S_IRGRP | S_IWGRP))
        krt_text_printf(&result->fix, "sudo chmod g+rw %s, then ", path);
    krt_text_printf(&result->fix,
                    "join the group with `sudo usermod -aG %s $USER` and log in again; in a container, --group-add %s",
                    name, number);
}

static void check_node(const node *wanted, finding *result)
{
    glob_t found;
    find_under_root(wanted->pattern, &found, result);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (faccessat(AT_FDCWD, found.gl_pathv[i], R_OK | W_OK, AT_EACCESS) != 0 && errno != ENOENT)
            add_forbidden(found.gl_pathv[i], result);
    if (!found.gl_pathc && wanted->if_missing) {
        krt_text_printf(&result->reason, "\n%s is missing", wanted->pattern);
        if (!strstr(krt_text_string(&result->fix), wanted->if_missing)) {
            start_fix(result);
            krt_text_add(&result->fix, wanted->if_missing);
        }
    }
    globfree(&found);
}

/* ---- Drivers ---- */

/* By the part before ".so", which other versions share. */
static bool is_registered(const char *library)
{
    const size_t stem = strcspn(library, ".");
    for (ocl_record record = {}; ocl_next_record(&record);)
        if (record.tag == OCL_TAG_DRIVER && memmem(record.first, strlen(record.first), library, stem))
            return true;
    return false;
}

static bool add_unregistered(const char *library, const char *icd_name, finding *result)
{
    char path[PATH_MAX];
    const bool linker_finds = ocl_locate(library, path) == OCL_FILE_LIBRARY;
    if (!linker_finds && !ocl_locate_elsewhere(library, path))
        return false;
    const char *folder = ocl_reported(OCL_TAG_FOLDER);
    const char *place = folder ? folder : "/etc/OpenCL/vendors";
    krt_text_printf(&result->reason, "%s%s exists, and no file in %s names it", result->reason.length ? "\n" : "", path,
                    folder ? folder : "the loader's reach");
    char icd[PATH_MAX];
    snprintf(icd, sizeof icd, "%s%s%s", place, place[strlen(place) - 1] == '/' ? "" : "/", icd_name);
    start_fix(result);
    if (!folder && ocl_variable("OCL_ICD_VENDORS"))
        krt_text_add(&result->fix, "unset OCL_ICD_VENDORS; ");
    ocl_add_registration(&result->fix, linker_finds ? library : path, icd);
    return true;
}

static bool has_registered_driver(const vendor *maker)
{
    for (const char *const *library = maker->libraries; *library; library++)
        if (is_registered(*library))
            return true;
    return false;
}

static bool add_unregistered_driver(const vendor *maker, finding *result)
{
    for (const char *const *library = maker->libraries; *library; library++)
        if (add_unregistered(*library, maker->icd, result))
            return true;
    return false;
}

/* ---- GPUs ---- */

static unsigned long pci_number(const char *device, const char *name)
{
    char path[PATH_MAX];
    char digits[32] = "";
    snprintf(path, sizeof path, "%s/%s", device, name);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const ssize_t got = read(file, digits, sizeof digits - 1);
    close(file);
    return got > 0 ? strtoul(digits, NULL, 16) : 0;
}

/* With no address on one side or the other, any GPU of the same vendor may be this one. */
static bool is_claimed(cl_uint vendor_id, const char *address)
{
    const ocl_listing *listing = ocl_known_listing();
    for (size_t i = 0; i < listing->device_count; i++) {
        const ocl_facts *facts = &listing->devices[i];
        if (address && strcmp(facts->pci, address) == 0)
            return true;
        if (facts->info.kind != KRT_KIND_CPU && (!vendor_id || facts->vendor_id == vendor_id) &&
            (!address || !*facts->pci))
            return true;
    }
    return false;
}

static void find_unclaimed_gpus(const vendor *maker, const glob_t *bus, krt_text *places, finding *result)
{
    bool on_bus = false;
    for (size_t i = 0; i < bus->gl_pathc; i++) {
        const char *device = bus->gl_pathv[i];
        if (pci_number(device, "vendor") != maker->id)
            continue;
        const unsigned long class = pci_number(device, "class") >> 16;
        if (class != PCI_CLASS_DISPLAY && (class != PCI_CLASS_ACCELERATOR || maker->id != OCL_VENDOR_AMD))
            continue;
        on_bus = true;
        if (!is_claimed(maker->id, ocl_base_name(device)))
            krt_text_printf(places, "%s%s", places->length ? ", " : "", ocl_base_name(device));
    }
    if (on_bus || !maker->telltale || is_claimed(maker->id, NULL))
        return;
    glob_t nodes;
    find_under_root(maker->telltale, &nodes, result);
    if (nodes.gl_pathc)
        krt_text_add(places, nodes.gl_pathv[0]);
    globfree(&nodes);
}

static void explain_gpu(const vendor *maker, finding *result)
{
    for (const char *const *variable = maker->variables; *variable; variable++)
        if (getenv(*variable)) {
            krt_text_printf(&result->reason, "\n%s=%s may hide it", *variable, getenv(*variable));
            start_fix(result);
            krt_text_printf(&result->fix, "unset %s", *variable);
        }
    if (is_claimed(maker->id, NULL)) {
        krt_text_add(&result->reason, "\nthe driver offers other GPUs, so this one may be reserved or too old for it");
        return;
    }
    if (!ocl_reported(OCL_TAG_LISTED)) {
        krt_text_add(&result->reason, "\nOpenCL itself does not work here, as reported above");
    } else if (has_registered_driver(maker)) {
        krt_text_add(&result->reason, "\na driver for it is registered, and does not offer it");
    } else if (!add_unregistered_driver(maker, result)) {
        start_fix(result);
        krt_text_add(&result->fix, maker->install);
    }
    for (const node *wanted = maker->nodes; wanted->pattern; wanted++)
        check_node(wanted, result);
}

static krt_status report_vendor(const vendor *maker, const glob_t *bus, krt_sink *sink, bool *reported)
{
    finding result = {};
    krt_text places = {};
    find_unclaimed_gpus(maker, bus, &places, &result);
    result.starved |= places.failed;
    const bool claimed = is_claimed(maker->id, NULL);
    const bool is_nvidia = maker->id == OCL_VENDOR_NVIDIA;
    const bool present = places.length;
    if (present) {
        krt_text_printf(&result.reason, "%s GPU is present (%s), but no OpenCL driver claims it", maker->name,
                        places.data);
        explain_gpu(maker, &result);
    } else if (!claimed && is_nvidia && ocl_reported(OCL_TAG_LISTED) && !has_registered_driver(maker)) {
        /* A container gets this library along with a GPU, and may see neither the bus nor the nodes. */
        add_unregistered_driver(maker, &result);
    }
    krt_text_free(&places);
    *reported |= present;
    return result.reason.length || result.reason.failed || result.starved ? send(&result, sink, !claimed) : KRT_OK;
}

/* A GPU of any other make still has a render node. */
static krt_status report_render_nodes(krt_sink *sink)
{
    finding result = {};
    krt_text_add(&result.reason, "a GPU is present, but no OpenCL driver can reach it");
    check_node(&(node){RENDER_NODE, NULL}, &result);
    if (result.fix.length || result.fix.failed || result.starved)
        return send(&result, sink, true);
    krt_text_free(&result.reason);
    return KRT_OK;
}

krt_status ocl_find_unclaimed(const krt_host *services, krt_sink *sink)
{
    (void)services;
    finding scan = {};
    glob_t bus;
    find_under_root("/sys/bus/pci/devices/*", &bus, &scan);
    krt_status status = scan.starved ? ocl_no_memory("looking for GPUs") : KRT_OK;
    bool reported = false;
    for (size_t i = 0; !status && i < sizeof vendors / sizeof *vendors; i++)
        status = report_vendor(&vendors[i], &bus, sink, &reported);
    globfree(&bus);
    return status || reported || is_claimed(0, NULL) ? status : report_render_nodes(sink);
}

krt_status ocl_find_missing_pocl(const krt_host *services, krt_sink *sink)
{
    (void)services;
    const ocl_listing *listing = ocl_known_listing();
    for (size_t i = 0; i < listing->platform_count; i++)
        if (listing->platforms[i].is_pocl)
            return KRT_OK;
    for (ocl_record record = {}; ocl_next_record(&record);)
        if (record.tag == OCL_TAG_ABOUT_POCL)
            return KRT_OK;
    if (!ocl_reported(OCL_TAG_LISTED) || ocl_pocl_is_registered())
        return KRT_OK;
    finding result = {};
    if (!add_unregistered("libpocl.so.2", "pocl.icd", &result)) {
        krt_text_add(&result.reason, "pocl is not installed");
        krt_text_add(&result.fix, "install it (Debian and Ubuntu: pocl-opencl-icd)");
    }
    return send(&result, sink, false);
}
