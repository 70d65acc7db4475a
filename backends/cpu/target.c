/* target.c: which instructions kernels are compiled to, and the two settings that narrow that. */
#include "cpu.h"
#include "support/hash.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LANES 64u
#define SETTING_BYTES 64

#if defined(__x86_64__)
#include <sys/platform/x86.h>

#define TARGET_NAMES "native, x86-64, x86-64-v3 or x86-64-v4"
static const cpu_target levels[] = {{.cpu = "x86-64", .vectors = "SSE2"},
                                    {.cpu = "x86-64-v3", .vectors = "AVX2"},
                                    {.cpu = "x86-64-v4", .vectors = "AVX-512"}};

/* By the C library's account, which covers what the system and an emulator allow. */
static size_t highest_level(void)
{
    if (!(CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA) && CPU_FEATURE_ACTIVE(F16C) && CPU_FEATURE_ACTIVE(BMI1) &&
          CPU_FEATURE_ACTIVE(BMI2) && CPU_FEATURE_ACTIVE(LZCNT) && CPU_FEATURE_ACTIVE(MOVBE)))
        return 0;
    return CPU_FEATURE_ACTIVE(AVX512F) && CPU_FEATURE_ACTIVE(AVX512BW) && CPU_FEATURE_ACTIVE(AVX512CD) &&
                   CPU_FEATURE_ACTIVE(AVX512DQ) && CPU_FEATURE_ACTIVE(AVX512VL)
               ? 2
               : 1;
}

static krt_key hash_processor(krt_key key)
{
    key = krt_hash(key, &__x86_get_cpuid_feature_leaf(CPUID_INDEX_1)->cpuid_array[0], sizeof(unsigned));
    for (unsigned leaf = CPUID_INDEX_1; leaf <= CPUID_INDEX_7_ECX_1; leaf++)
        key = krt_hash(key, __x86_get_cpuid_feature_leaf(leaf)->active_array, 4 * sizeof(unsigned));
    return key;
}
#else
#include <sys/auxv.h>

#define TARGET_NAMES "native or generic"
static const cpu_target levels[] = {{.cpu = "generic", .vectors = "NEON"}};

static size_t highest_level(void)
{
    return 0;
}

static krt_key hash_processor(krt_key key)
{
    const unsigned long features[] = {getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
    return krt_hash(key, features, sizeof features);
}
#endif

/* Without the spaces around it. */
static void read_setting(const char *name, char value[SETTING_BYTES])
{
    const char *text = getenv(name);
    snprintf(value, SETTING_BYTES, "%s", text ? text + strspn(text, " \t\r\n") : "");
    for (size_t length = strlen(value); length && strchr(" \t\r\n", value[length - 1]); length--)
        value[length - 1] = '\0';
}

static krt_status read_lanes(uint32_t *lanes)
{
    char value[SETTING_BYTES], *end;
    read_setting("KRT_CPU_LANES", value);
    const unsigned long number = strtoul(value, &end, 10);
    if (*end || number > MAX_LANES || (number & (number - 1)))
        return cpu.host->fail(KRT_ERROR_INVALID_SETTING,
                              "KRT_CPU_LANES is '%s'; use 1, 2, 4, 8, 16, 32 or 64, or unset it", value);
    *lanes = (uint32_t)number;
    return KRT_OK;
}

bool cpu_portable_target(size_t level, cpu_target *target)
{
    if (level >= sizeof levels / sizeof *levels)
        return false;
    *target = levels[level];
    target->key = krt_hash_string((krt_key){}, target->cpu);
    return true;
}

krt_status cpu_find_target(cpu_target *target)
{
    char value[SETTING_BYTES];
    read_setting("KRT_CPU_TARGET", value);
    const bool native = !*value || strcasecmp(value, "native") == 0;
    const size_t highest = highest_level(), count = sizeof levels / sizeof *levels;
    size_t level = native ? highest : 0;
    while (!native && level < count && strcasecmp(value, levels[level].cpu) != 0)
        level++;
    if (level == count)
        return cpu.host->fail(KRT_ERROR_INVALID_SETTING, "KRT_CPU_TARGET is '%s'; use " TARGET_NAMES, value);
    if (level > highest)
        return cpu.host->fail(KRT_ERROR_INVALID_SETTING,
                              "KRT_CPU_TARGET is %s, but this processor lacks %s; use %s, or unset it",
                              levels[level].cpu, levels[level].vectors, levels[highest].cpu);
    cpu_portable_target(level, target);
    target->native = native;
    if (native)
        target->key = hash_processor(target->key);
    return read_lanes(&target->lanes);
}
