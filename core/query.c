/* query.c: raw clGetDeviceInfo keys. Core includes no OpenCL header, so the keys are the specification's numbers. */
#include "device.h"
#include "errors.h"

#include <string.h>

enum {
    DEVICE_TYPE = 0x1000,
    DEVICE_MAX_COMPUTE_UNITS = 0x1002,
    DEVICE_MAX_WORK_ITEM_DIMENSIONS = 0x1003,
    DEVICE_MAX_WORK_GROUP_SIZE = 0x1004,
    DEVICE_MAX_WORK_ITEM_SIZES = 0x1005,
    DEVICE_MAX_CLOCK_FREQUENCY = 0x100C,
    DEVICE_ADDRESS_BITS = 0x100D,
    DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010,
    DEVICE_IMAGE_SUPPORT = 0x1016,
    DEVICE_MAX_PARAMETER_SIZE = 0x1017,
    DEVICE_GLOBAL_MEM_SIZE = 0x101F,
    DEVICE_MAX_CONSTANT_BUFFER_SIZE = 0x1020,
    DEVICE_MAX_CONSTANT_ARGS = 0x1021,
    DEVICE_LOCAL_MEM_SIZE = 0x1023,
    DEVICE_NAME = 0x102B,
    DEVICE_VENDOR = 0x102C,
    DRIVER_VERSION = 0x102D,
    DEVICE_VERSION = 0x102F,
    DEVICE_EXTENSIONS = 0x1030,
    DEVICE_DOUBLE_FP_CONFIG = 0x1032,
    DEVICE_HOST_UNIFIED_MEMORY = 0x1035,

    TYPE_CPU = 1 << 1,
    TYPE_GPU = 1 << 2,
    TYPE_ACCELERATOR = 1 << 3,
};

typedef struct answer {
    uint32_t key;
    const void *value;
    size_t bytes;
} answer;

#define FIELD(field) &(field), sizeof(field)
#define STRING(string) (string), strlen(string) + 1

static uint64_t device_type(krt_device_kind kind)
{
    if (kind & KRT_KIND_GPU)
        return TYPE_GPU;
    return kind == KRT_KIND_CPU ? TYPE_CPU : TYPE_ACCELERATOR;
}

static krt_status give(const answer *found, size_t size, void *value, size_t *size_needed)
{
    if (size_needed)
        *size_needed = found->bytes;
    if (value && size < found->bytes)
        return fail(KRT_ERROR_INVALID_ARGUMENT,
                    "krt_device_query: key 0x%X takes %zu bytes, and there is room for %zu; pass a larger value",
                    found->key, found->bytes, size);
    if (value)
        memcpy(value, found->value, found->bytes);
    return KRT_OK;
}

static krt_status answer_from_info(const krt_device *device, uint32_t key, size_t size, void *value, size_t *needed)
{
    const krt_info *info = &device->info;
    const uint64_t type = device_type(info->kind);
    const uint32_t dimensions = 3;
    const uint32_t address_bits = 64;
    const uint32_t images = 0;
    const uint32_t host_memory = info->host_memory;
    const answer answers[] = {
        {DEVICE_TYPE, FIELD(type)},
        {DEVICE_MAX_COMPUTE_UNITS, FIELD(info->compute_units)},
        {DEVICE_MAX_WORK_ITEM_DIMENSIONS, FIELD(dimensions)},
        {DEVICE_MAX_WORK_GROUP_SIZE, FIELD(info->max_group_items)},
        {DEVICE_MAX_WORK_ITEM_SIZES, FIELD(info->max_local)},
        {DEVICE_MAX_CLOCK_FREQUENCY, FIELD(info->clock_mhz)},
        {DEVICE_ADDRESS_BITS, FIELD(address_bits)},
        {DEVICE_MAX_MEM_ALLOC_SIZE, FIELD(info->max_alloc_bytes)},
        {DEVICE_IMAGE_SUPPORT, FIELD(images)},
        {DEVICE_MAX_PARAMETER_SIZE, FIELD(info->max_parameter_bytes)},
        {DEVICE_GLOBAL_MEM_SIZE, FIELD(info->global_memory_bytes)},
        {DEVICE_MAX_CONSTANT_BUFFER_SIZE, FIELD(info->max_constant_bytes)},
        {DEVICE_MAX_CONSTANT_ARGS, FIELD(info->max_constant_args)},
        {DEVICE_LOCAL_MEM_SIZE, FIELD(info->local_memory_bytes)},
        {DEVICE_NAME, STRING(info->name)},
        {DEVICE_VENDOR, STRING(info->vendor)},
        {DRIVER_VERSION, STRING(info->driver_version)},
        {DEVICE_VERSION, STRING(info->version)},
        {DEVICE_EXTENSIONS, STRING(info->extensions)},
        {DEVICE_HOST_UNIFIED_MEMORY, FIELD(host_memory)},
    };
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++)
        if (answers[i].key == key)
            return give(&answers[i], size, value, needed);
    return fail(KRT_ERROR_UNSUPPORTED,
                "krt_device_query: " DEVICE_FORMAT " has no OpenCL driver to ask for key 0x%X; use krt_device_info",
                DEVICE_NAMES(device), key);
}

/* KRT_LIMITS may have made it smaller than the driver says. */
static bool is_limit(uint32_t key)
{
    return key == DEVICE_MAX_WORK_GROUP_SIZE || key == DEVICE_MAX_WORK_ITEM_SIZES || key == DEVICE_MAX_MEM_ALLOC_SIZE ||
           key == DEVICE_MAX_PARAMETER_SIZE || key == DEVICE_GLOBAL_MEM_SIZE ||
           key == DEVICE_MAX_CONSTANT_BUFFER_SIZE || key == DEVICE_MAX_CONSTANT_ARGS || key == DEVICE_LOCAL_MEM_SIZE ||
           key == DEVICE_EXTENSIONS;
}

krt_status krt_device_query(krt_device *device, uint32_t key, size_t size, void *value, size_t *size_needed)
{
    const krt_status status = device ? KRT_OK : krt_best(NULL, &device);
    if (status != KRT_OK)
        return status;
    if (imitated && !device->info.fp64 && key == DEVICE_DOUBLE_FP_CONFIG)
        return give(&(answer){key, &(uint64_t){}, sizeof(uint64_t)}, size, value, size_needed);
    if (device->ops->query && !(imitated && is_limit(key)))
        return device->ops->query(device->handle, key, size, value, size_needed);
    return answer_from_info(device, key, size, value, size_needed);
}
