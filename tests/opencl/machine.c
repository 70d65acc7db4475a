#include "machine.h"

#include "support/file.h"

#include <limits.h>
#include <stdio.h>

enum {
    MAX_COPIED_BYTES = 1 << 26
};

int bare_machine(void **state)
{
    (void)state;
    scratch_file("vendors/README", "");
    setenv("OCL_ICD_VENDORS", scratch_path("vendors/"), 1);
    setenv("KRT_TEST_ROOT", scratch_path("root"), 1);
    setenv("KRT_CACHE_DIR", scratch_path("cache"), 1);
    setenv("KRT_BACKEND", "opencl,pocl", 1);
    unsetenv("OCL_ICD_FILENAMES");
    unsetenv("LD_LIBRARY_PATH");
    return 0;
}

void register_driver(const char *file, const char *library)
{
    char name[PATH_MAX];
    char line[PATH_MAX];
    snprintf(name, sizeof name, "vendors/%s", file);
    snprintf(line, sizeof line, "%s\n", library);
    scratch_file(name, line);
}

void register_pocl(void)
{
    register_driver("pocl.icd", "libpocl.so.2");
}

void register_fake(const char *settings)
{
    setenv("FAKE_CL", settings, 1);
    register_driver("fake.icd", FAKE_CL_LIBRARY);
}

void register_second_fake(const char *settings)
{
    setenv("FAKE_CL_SECOND", settings, 1);
    register_driver("second.icd", FAKE_FOLDER "/second/libfake-second.so");
}

const char *root_file(const char *path, const char *contents)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, "root%s", path);
    return scratch_file(name, contents);
}

const char *copy_file(const char *from, const char *scratch_name)
{
    krt_text contents = {};
    assert_int_equal(krt_read_file(from, MAX_COPIED_BYTES, &contents), 0);
    const char *path = scratch_file(scratch_name, "");
    FILE *file = fopen(path, "we");
    assert_true(file && fwrite(contents.data, contents.length, 1, file) == 1 && fclose(file) == 0);
    krt_text_free(&contents);
    return path;
}

const char *explanation(void)
{
    static char *text;
    free(text);
    assert_ok(krt_explain(NULL, &text));
    return text;
}

krt_kernel *kernel_from(const char *source, const char *name)
{
    krt_kernel *kernel = NULL;
    assert_ok(krt_kernel_create(NULL, source, name, &kernel));
    return kernel;
}

const krt_info *run_somewhere(void)
{
    int numbers[] = {1, 2, 3, 4};
    krt_kernel *kernel = kernel_from("kernel void twice(global int *a) { a[get_global_id(0)] *= 2; }", "twice");
    assert_ok(krt_run(kernel, krt_range1(4), krt_array(numbers, 4)));
    assert_memory_equal(numbers, ((int[]){2, 4, 6, 8}), sizeof numbers);
    const krt_info *info = krt_device_info(krt_kernel_device(kernel));
    krt_kernel_release(kernel);
    return info;
}
