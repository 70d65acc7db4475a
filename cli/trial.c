/* trial.c: runs a small kernel on one device, as a child of `krt doctor`, and prints the verdict. */
#include "cli.h"
#include "support/clock.h"

#include <stdlib.h>
#include <string.h>

#define ITEMS 1024

static const char source[] = "kernel void trial(global const uint *in, global uint *out) {"
                             "    size_t i = get_global_id(0);"
                             "    out[i] = in[i] * 3 + SALT;"
                             "}";

/* Returns what went wrong, or NULL. */
static const char *try_device(krt_device *device)
{
    uint32_t in[ITEMS], out[ITEMS] = {};
    for (uint32_t i = 0; i < ITEMS; i++)
        in[i] = i * i;
    /* A new source each time, so that no cache can hide a broken compiler. */
    const uint32_t salt = (uint32_t)krt_now_ns() | 1;
    char options[32];
    snprintf(options, sizeof options, "-D SALT=%uu", salt);

    krt_program *program;
    krt_kernel *kernel = NULL;
    const bool ran = krt_program_create(device, source, options, &program) == KRT_OK &&
                     krt_program_kernel(program, "trial", &kernel) == KRT_OK &&
                     krt_run(kernel, krt_range1(ITEMS), krt_array(in, ITEMS), krt_array(out, ITEMS)) == KRT_OK;
    krt_kernel_release(kernel);
    krt_program_release(program);
    if (!ran)
        return krt_last_error();
    for (uint32_t i = 0; i < ITEMS; i++)
        if (out[i] != in[i] * 3 + salt)
            return "a test kernel gives wrong results; " TRIAL_FIX;
    return NULL;
}

int command_try_device(int argc, char **argv)
{
    krt_device *const *devices;
    size_t count;
    if (argc != 4)
        return fail_usage(TRIAL_COMMAND " is a part of krt doctor");
    if (setenv("KRT_BACKEND", argv[3], 1) != 0)
        return fail("out of memory");
    unsetenv("KRT_DEVICE");
    const size_t index = strtoul(argv[1], NULL, 10);
    const char *problem = "the list of devices changed while it was being tried; run krt doctor again";
    if (krt_devices(&devices, &count) != KRT_OK)
        problem = krt_last_error();
    else if (index < count && strcmp(krt_device_info(devices[index])->name, argv[2]) == 0)
        problem = try_device(devices[index]);
    printf(TRIAL_MARK "%s", problem ? problem : "");
    putchar('\0');
    fflush(stdout);
    return EXIT_SUCCESS;
}
