/* names.c: the public enumerations as words. */
#include <krt/krt.h>

#define NAME_OF(constant)                                                                                              \
    case constant:                                                                                                     \
        return #constant

const char *krt_status_name(krt_status status)
{
    switch (status) {
        NAME_OF(KRT_OK);
        NAME_OF(KRT_ERROR_INVALID_ARGUMENT);
        NAME_OF(KRT_ERROR_OUT_OF_RANGE);
        NAME_OF(KRT_ERROR_INVALID_SETTING);
        NAME_OF(KRT_ERROR_NOT_FOUND);
        NAME_OF(KRT_ERROR_NO_DEVICE);
        NAME_OF(KRT_ERROR_DEVICE_UNAVAILABLE);
        NAME_OF(KRT_ERROR_UNSUPPORTED);
        NAME_OF(KRT_ERROR_LIMIT);
        NAME_OF(KRT_ERROR_OUT_OF_MEMORY);
        NAME_OF(KRT_ERROR_OUT_OF_DEVICE_MEMORY);
        NAME_OF(KRT_ERROR_COMPILE);
        NAME_OF(KRT_ERROR_COMPILER_FAILED);
        NAME_OF(KRT_ERROR_DEVICE_FAILED);
        NAME_OF(KRT_ERROR_CHECK);
        NAME_OF(KRT_ERROR_CANCELLED);
    }
    return "an unknown status";
}

const char *krt_kind_name(krt_device_kind kind)
{
    switch (kind) {
    case KRT_KIND_DISCRETE_GPU:
        return "discrete GPU";
    case KRT_KIND_INTEGRATED_GPU:
        return "integrated GPU";
    case KRT_KIND_GPU:
        return "GPU";
    case KRT_KIND_ACCELERATOR:
        return "accelerator";
    case KRT_KIND_CPU:
        return "CPU";
    }
    return "device";
}

const char *krt_verdict_name(krt_verdict verdict)
{
    if (verdict == KRT_CHOSEN)
        return "chosen";
    return verdict == KRT_USABLE ? "usable" : "rejected";
}

const char *krt_version(void)
{
    return KRT_VERSION_TEXT;
}
