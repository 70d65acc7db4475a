/* doctor.c: `krt doctor` and `krt info`, mostly with the fake driver as the GPU. */
#include "command.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static void use_fake_gpu(const char *settings)
{
    setenv("OCL_ICD_VENDORS", FAKE_VENDORS, 1);
    unsetenv("OCL_ICD_FILENAMES");
    setenv("KRT_BACKEND", "opencl,cpu", 1);
    setenv("FAKE_CL", settings, 1);
}

static void info_gives_limits_as_text_and_as_json(void **state)
{
    (void)state;
    const char *name, *backend;
    int chosen;
    json_int_t max_alloc;
    use_fake_gpu("name=A \"quoted\" \xFF GPU,max_alloc=1048576");
    assert_contains(krt(0, "info").output, "(chosen)", "largest allocation  1 MiB", "device 1: ");
    json_t *document = json_loads(krt(0, "info", "--json").output, 0, NULL);
    assert_int_equal(json_unpack(document, "{s[{ss ss sb sI}]}", "devices", "name", &name, "backend", &backend,
                                 "chosen", &chosen, "max_alloc_bytes", &max_alloc),
                     0);
    assert_string_equal(name, "A \"quoted\" ? GPU");
    assert_string_equal(backend, "opencl");
    assert_true(chosen);
    assert_int_equal(max_alloc, 1048576);
    json_decref(document);
}

static void a_working_gpu_is_chosen(void **state)
{
    (void)state;
    use_fake_gpu("name=Good");
    assert_contains(krt(0, "doctor").output, "chosen    opencl  Good", "usable    cpu ");
}

static void a_gpu_that_fails_its_trial_is_rejected_with_a_fix(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"inert=1", "wrong results"},
                                           {"abort=clCreateContext", "SIGABRT"},
                                           {"exit=clBuildProgram", "exited"},
                                           {"abort=clGetDeviceIDs", "fake.icd"},
                                           {"fail=clCreateContext:-33", "nvidia-smi"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        use_fake_gpu(cases[i][0]);
        assert_contains(krt(0, "doctor").output, "chosen    cpu ", "rejected  opencl ", cases[i][1], "fix: ");
    }
}

static void it_fails_if_the_backend_asked_for_is_unusable(void **state)
{
    (void)state;
    const char *verdict, *fix;
    int usable;
    use_fake_gpu("abort=clCreateContext");
    setenv("KRT_BACKEND", "opencl", 1);
    json_t *document = json_loads(krt(1, "doctor", "--json").output, 0, NULL);
    assert_int_equal(
        json_unpack(document, "{sb s[{ss ss}]}", "ok", &usable, "candidates", "verdict", &verdict, "fix", &fix), 0);
    assert_false(usable);
    assert_string_equal(verdict, "rejected");
    assert_contains(fix, "driver");
    json_decref(document);
    setenv("KRT_BACKEND", "gpu", 1);
    assert_contains(krt(1, "doctor").errors, "gpu", "opencl", "cpu", "pocl");
}

static void without_its_compiler_cpu_says_so_and_gives_way_to_pocl(void **state)
{
    (void)state;
    remove_compiler(true);
    assert_contains(krt(0, "doctor").output, "chosen    pocl ", "precompiled kernels only", "krt-cpu-compiler",
                    "fix: ");
    setenv("KRT_BACKEND", "cpu", 1);
    krt(1, "doctor");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(info_gives_limits_as_text_and_as_json),
        cmocka_unit_test(a_working_gpu_is_chosen),
        cmocka_unit_test(a_gpu_that_fails_its_trial_is_rejected_with_a_fix),
        cmocka_unit_test(it_fails_if_the_backend_asked_for_is_unusable),
        cmocka_unit_test(without_its_compiler_cpu_says_so_and_gives_way_to_pocl),
    };
    return run_isolated_tests(tests);
}
