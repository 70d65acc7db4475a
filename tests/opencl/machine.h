/* machine.h: sets up the machine that a test's process will find. Use these before the first call into KRT. */
#ifndef KRT_TEST_MACHINE_H
#define KRT_TEST_MACHINE_H

#include "fake_cl.h"
#include "testing.h"

#define TEST(name) static void name([[maybe_unused]] void **state)
#define MACHINE_TEST(name) cmocka_unit_test_setup(name, bare_machine)

/* No drivers, no GPUs, an empty cache, and only the opencl and pocl backends. */
int bare_machine(void **state);

/* Writes vendors/FILE, which names `library`. */
void register_driver(const char *file, const char *library);
void register_pocl(void);
void register_fake(const char *settings);
void register_second_fake(const char *settings);

/* Puts a file under the folder that stands for "/". */
const char *root_file(const char *path, const char *contents);
const char *copy_file(const char *from, const char *scratch_name);

/* krt_explain's text. It lasts until the next call. */
const char *explanation(void);

krt_kernel *kernel_from(const char *source, const char *name);

/* Runs a small kernel, checks its answer and returns where it ran. */
const krt_info *run_somewhere(void);

#endif
