#include "backends/opencl/driver/listing.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PLATFORMS = 64,
    MAX_DEVICES = 256, /* Of one platform. */
    MAX_STRING_BYTES = 1 << 20,
    MAX_DIMENSIONS = 16,
    WIDEST_TYPE_BYTES = 128,
    PCI_BUS_ID_NV = 0x4008,
    PCI_SLOT_ID_NV = 0x4009,
    PCI_DOMAIN_ID_NV = 0x400A,
    TOPOLOGY_AMD = 0x4037,
};

struct ocl_owned {
    struct ocl_owned *next;
    char text[];
};

static cl_int noted(ocl_listing *listing, cl_int status)
{
    listing->driver_out_of_memory |= status == CL_OUT_OF_HOST_MEMORY;
    return status;
}

static cl_int ask(void *object, bool is_device, cl_uint key, size_t capacity, void *value, size_t *size)
{
    return is_device ? cl.clGetDeviceInfo(object, key, capacity, value, size)
                     : cl.clGetPlatformInfo(object, key, capacity, value, size);
}

/* Drivers pad their names with spaces. */
static const char *trimmed(char *text)
{
    for (size_t length = strlen(text); length && isspace((unsigned char)text[length - 1]); length--)
        text[length - 1] = '\0';
    return text + strspn(text, " ");
}

static const char *string_of(ocl_listing *listing, void *object, bool is_device, cl_uint key)
{
    size_t size = 0;
    if (noted(listing, ask(object, is_device, key, 0, NULL, &size)) || size > MAX_STRING_BYTES)
        return "";
    struct ocl_owned *owned = calloc(1, sizeof *owned + size + 1);
    if (!owned) {
        listing->out_of_memory = true;
        return "";
    }
    owned->next = listing->owned;
    listing->owned = owned;
    return noted(listing, ask(object, is_device, key, size, owned->text, NULL)) ? "" : trimmed(owned->text);
}

typedef struct reader {
    ocl_listing *listing;
    ocl_facts *facts;
} reader;

static bool optional(reader from, cl_device_info key, size_t size, void *value)
{
    return noted(from.listing, cl.clGetDeviceInfo(from.facts->id, key, size, value, NULL)) == CL_SUCCESS;
}

static void required(reader from, cl_device_info key, const char *name, size_t size, void *value)
{
    const cl_int status = noted(from.listing, cl.clGetDeviceInfo(from.facts->id, key, size, value, NULL));
    if (status && !from.facts->failed_query) {
        from.facts->failed_query = name;
        from.facts->status = status;
    }
}

#define OPTIONAL(key, place) optional(from, key, sizeof(place), &(place))
#define REQUIRED(key, place) required(from, key, #key, sizeof(place), &(place))

/* From "OpenCL 1.2 ..." or "OpenCL C 1.2 ...". */
static int version_in(const char *text)
{
    const char *digits = text + strcspn(text, "0123456789");
    if (digits[0] && digits[1] == '.' && isdigit((unsigned char)digits[2]))
        return (digits[0] - '0') * 10 + (digits[2] - '0');
    return 11;
}

static void read_pci_address(reader from)
{
    const char *extensions = from.facts->info.extensions;
    cl_device_pci_bus_info_khr at = {};
    const bool standard = OPTIONAL(CL_DEVICE_PCI_BUS_INFO_KHR, at);
    cl_uint slot = 0;
    unsigned char topology[24] = {}; /* Ends in the bus, the device and the function. */
    if (!standard && strstr(extensions, "cl_nv_device_attribute_query") && OPTIONAL(PCI_SLOT_ID_NV, slot)) {
        at = (cl_device_pci_bus_info_khr){.pci_device = slot >> 3, .pci_function = slot & 7};
        OPTIONAL(PCI_BUS_ID_NV, at.pci_bus);
        OPTIONAL(PCI_DOMAIN_ID_NV, at.pci_domain);
    } else if (!standard && strstr(extensions, "cl_amd_device_attribute_query") && OPTIONAL(TOPOLOGY_AMD, topology)) {
        at = (cl_device_pci_bus_info_khr){0, topology[21], topology[22], topology[23]};
    }
    if (at.pci_domain || at.pci_bus || at.pci_device)
        snprintf(from.facts->pci, OCL_PCI_TEXT, "%04x:%02x:%02x.%x", at.pci_domain, at.pci_bus, at.pci_device,
                 at.pci_function);
}

static void read_kind(reader from)
{
    ocl_facts *facts = from.facts;
    krt_info *info = &facts->info;
    cl_device_type type = 0;
    cl_bool unified = CL_FALSE;
    REQUIRED(CL_DEVICE_TYPE, type);
    OPTIONAL(CL_DEVICE_HOST_UNIFIED_MEMORY, unified);
    info->host_memory = unified || (type & CL_DEVICE_TYPE_CPU);
    if (type & CL_DEVICE_TYPE_CPU) {
        facts->is_pocl_cpu = facts->platform->is_pocl;
        info->kind = KRT_KIND_CPU;
        info->rank = facts->is_pocl_cpu ? KRT_RANK_POCL : KRT_RANK_VENDOR_CPU;
    } else if (type & CL_DEVICE_TYPE_GPU) {
        info->kind = unified ? KRT_KIND_INTEGRATED_GPU : KRT_KIND_DISCRETE_GPU;
        info->rank = unified ? KRT_RANK_INTEGRATED_GPU : KRT_RANK_DISCRETE_GPU;
    } else {
        info->kind = KRT_KIND_ACCELERATOR;
        /* Intel's "FPGA Emulation Device" calls itself an accelerator, and is a slow CPU. */
        info->rank = strstr(info->name, "Emulation") ? KRT_RANK_VENDOR_CPU - 1 : KRT_RANK_ACCELERATOR;
    }
}

static void read_limits(reader from)
{
    krt_info *info = &from.facts->info;
    REQUIRED(CL_DEVICE_GLOBAL_MEM_SIZE, info->global_memory_bytes);
    REQUIRED(CL_DEVICE_MAX_MEM_ALLOC_SIZE, info->max_alloc_bytes);
    REQUIRED(CL_DEVICE_MAX_WORK_GROUP_SIZE, info->max_group_items);

    /* What a driver leaves unanswered keeps the least that OpenCL promises. */
    info->compute_units = 1;
    info->local_memory_bytes = 16384;
    info->max_constant_bytes = 65536;
    info->max_constant_args = 8;
    info->max_parameter_bytes = 256;
    OPTIONAL(CL_DEVICE_MAX_COMPUTE_UNITS, info->compute_units);
    OPTIONAL(CL_DEVICE_MAX_CLOCK_FREQUENCY, info->clock_mhz);
    OPTIONAL(CL_DEVICE_LOCAL_MEM_SIZE, info->local_memory_bytes);
    OPTIONAL(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, info->max_constant_bytes);
    OPTIONAL(CL_DEVICE_MAX_CONSTANT_ARGS, info->max_constant_args);
    OPTIONAL(CL_DEVICE_MAX_PARAMETER_SIZE, info->max_parameter_bytes);

    size_t sizes[MAX_DIMENSIONS] = {info->max_group_items, 1, 1};
    OPTIONAL(CL_DEVICE_MAX_WORK_ITEM_SIZES, sizes);
    memcpy(info->max_local, sizes, sizeof info->max_local);

    cl_uint bits = 0;
    OPTIONAL(CL_DEVICE_MEM_BASE_ADDR_ALIGN, bits);
    from.facts->alignment = bits / 8 > WIDEST_TYPE_BYTES ? bits / 8 : WIDEST_TYPE_BYTES;
}

static void read_device(reader from)
{
    ocl_facts *facts = from.facts;
    krt_info *info = &facts->info;
    info->name = string_of(from.listing, facts->id, true, CL_DEVICE_NAME);
    info->vendor = string_of(from.listing, facts->id, true, CL_DEVICE_VENDOR);
    info->version = string_of(from.listing, facts->id, true, CL_DEVICE_VERSION);
    info->driver_version = string_of(from.listing, facts->id, true, CL_DRIVER_VERSION);
    info->extensions = string_of(from.listing, facts->id, true, CL_DEVICE_EXTENSIONS);
    info->fp64 = strstr(info->extensions, "cl_khr_fp64");
    if (!*info->name)
        info->name = "unnamed OpenCL device";

    const int platform_version = version_in(facts->platform->version);
    const int device_version = version_in(info->version);
    facts->version = platform_version < device_version ? platform_version : device_version;
    facts->c_version = version_in(string_of(from.listing, facts->id, true, CL_DEVICE_OPENCL_C_VERSION));

    cl_bool available = CL_TRUE;
    cl_bool has_compiler = CL_TRUE;
    OPTIONAL(CL_DEVICE_AVAILABLE, available);
    OPTIONAL(CL_DEVICE_COMPILER_AVAILABLE, has_compiler);
    OPTIONAL(CL_DEVICE_VENDOR_ID, facts->vendor_id);
    facts->available = available;
    facts->has_compiler = has_compiler;

    read_kind(from);
    read_limits(from);
    if (info->kind != KRT_KIND_CPU)
        read_pci_address(from);
}

static void read_platform(ocl_listing *listing, ocl_platform *platform)
{
    platform->name = string_of(listing, platform->id, false, CL_PLATFORM_NAME);
    platform->version = string_of(listing, platform->id, false, CL_PLATFORM_VERSION);
    /* By the suffix, since pocl lets users change its name. */
    const char *suffix = string_of(listing, platform->id, false, CL_PLATFORM_ICD_SUFFIX_KHR);
    platform->is_pocl = strcasecmp(suffix, "POCL") == 0;
    platform->is_mesa = strcasecmp(suffix, "MESA") == 0;
    platform->is_nvidia = strcasecmp(suffix, "NV") == 0;

    cl_device_id ids[MAX_DEVICES] = {};
    cl_uint count = 0;
    platform->status = noted(listing, cl.clGetDeviceIDs(platform->id, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count));
    for (size_t i = 0; !platform->status && i < count && i < MAX_DEVICES && ids[i]; i++) {
        ocl_facts *devices = reallocarray(listing->devices, listing->device_count + 1, sizeof *devices);
        if (!devices) {
            listing->out_of_memory = true;
            return;
        }
        listing->devices = devices;
        ocl_facts *facts = &devices[listing->device_count++];
        *facts = (ocl_facts){.id = ids[i], .platform = platform};
        platform->device_count++;
        read_device((reader){listing, facts});
    }
}

static bool is_listed(const ocl_listing *listing, cl_platform_id id)
{
    for (size_t i = 0; i < listing->platform_count; i++)
        if (listing->platforms[i].id == id)
            return true;
    return false;
}

/* The loader that comes with CUDA cuts OCL_ICD_FILENAMES up in place, and child processes would see one driver. */
static cl_int get_platforms(cl_platform_id ids[MAX_PLATFORMS], cl_uint *count)
{
    char *names = getenv("OCL_ICD_FILENAMES");
    const size_t length = names ? strlen(names) : 0;
    const cl_int status = cl.clGetPlatformIDs(MAX_PLATFORMS, ids, count);
    for (size_t i = 0; i < length; i++)
        if (!names[i])
            names[i] = ':';
    return status;
}

void ocl_list(ocl_listing *listing)
{
    *listing = (ocl_listing){.platforms = calloc(MAX_PLATFORMS, sizeof(ocl_platform))};
    if (!listing->platforms) {
        listing->out_of_memory = true;
        return;
    }
    cl_platform_id ids[MAX_PLATFORMS] = {};
    cl_uint count = 0;
    listing->status = noted(listing, get_platforms(ids, &count));
    for (size_t i = 0; !listing->status && i < count && i < MAX_PLATFORMS && ids[i]; i++) {
        /* ocl-icd lists a driver once for each file that names it. */
        if (is_listed(listing, ids[i]))
            continue;
        ocl_platform *platform = &listing->platforms[listing->platform_count++];
        platform->id = ids[i];
        read_platform(listing, platform);
    }
}

void ocl_listing_free(ocl_listing *listing)
{
    while (listing->owned) {
        struct ocl_owned *next = listing->owned->next;
        free(listing->owned);
        listing->owned = next;
    }
    free(listing->platforms);
    free(listing->devices);
    *listing = (ocl_listing){};
}

cl_context ocl_create_context(const ocl_facts *facts, cl_int *code)
{
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)facts->platform->id, 0};
    return cl.clCreateContext(properties, 1, &facts->id, NULL, NULL, code);
}
