/* info.c: `krt info`. */
#include "cli.h"

#include <stdlib.h>

static json_t *describe(const krt_info *info, size_t index, bool chosen)
{
#define TEXT(field) #field, json_text(info->field)
#define NUMBER(field) #field, (json_int_t)info->field
    return json_pack("{sI sb so so so so so so ss sI sI sI sb sb sI sI sI sI sI sI sI s[III] so}", "index",
                     (json_int_t)index, "chosen", chosen, TEXT(name), TEXT(backend), TEXT(vendor), TEXT(version),
                     TEXT(driver_version), TEXT(detail), "kind", krt_kind_name(info->kind), NUMBER(rank),
                     NUMBER(compute_units), NUMBER(clock_mhz), "fp64", info->fp64, "host_memory", info->host_memory,
                     NUMBER(global_memory_bytes), NUMBER(max_alloc_bytes), NUMBER(local_memory_bytes),
                     NUMBER(max_constant_bytes), NUMBER(max_constant_args), NUMBER(max_parameter_bytes),
                     NUMBER(max_group_items), "max_local", (json_int_t)info->max_local[0],
                     (json_int_t)info->max_local[1], (json_int_t)info->max_local[2], TEXT(extensions));
}

static void print_size(const char *label, uint64_t bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    double size = (double)bytes;
    size_t unit = 0;
    for (; size >= 1024 && unit + 1 < sizeof units / sizeof *units; unit++)
        size /= 1024;
    printf("  %-20s%.4g %s\n", label, size, units[unit]);
}

static void print_device(const krt_info *info, size_t index, bool chosen)
{
    printf("%sdevice %zu: %s%s%s%s\n", index ? "\n" : "", index, info->name, *info->detail ? ", " : "", info->detail,
           chosen ? " (chosen)" : "");
    printf("  %-20s%s\n", "backend", info->backend);
    printf("  %-20s%s\n", "kind", krt_kind_name(info->kind));
    printf("  %-20s%s\n", "vendor", info->vendor);
    printf("  %-20s%s, driver %s\n", "version", info->version, info->driver_version);
    printf("  %-20s%u\n", "compute units", info->compute_units);
    printf("  %-20s%s\n", "fp64", info->fp64 ? "yes" : "no");
    print_size(info->host_memory ? "memory (the host's)" : "memory", info->global_memory_bytes);
    print_size("largest allocation", info->max_alloc_bytes);
    print_size("local memory", info->local_memory_bytes);
    print_size("constant memory", info->max_constant_bytes);
    printf("  %-20s%zu items, within %zux%zux%zu\n", "work-group", info->max_group_items, info->max_local[0],
           info->max_local[1], info->max_local[2]);
    printf("  %-20s%s\n", "extensions", info->extensions);
}

int command_info(int argc, char **argv)
{
    bool json;
    krt_device *const *devices;
    krt_device *best = NULL;
    size_t count;
    if (parse_json_option(argc, argv, &json))
        return EXIT_USAGE;
    if (krt_devices(&devices, &count) != KRT_OK)
        return fail("%s", krt_last_error());
    const int status = krt_best(NULL, &best) == KRT_OK ? EXIT_SUCCESS : fail("%s", krt_last_error());
    if (!json) {
        for (size_t i = 0; i < count; i++)
            print_device(krt_device_info(devices[i]), i, devices[i] == best);
        return status;
    }
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        if (json_array_append_new(list, describe(krt_device_info(devices[i]), i, devices[i] == best)) != 0)
            return fail("out of memory");
    return print_json(json_pack("{ss so}", "krt_version", krt_version(), "devices", list)) | status;
}
