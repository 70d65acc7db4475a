/* selection.c: which device is chosen, and the reason given for each of the others. */
#include "common.h"

#include <stdio.h>
#include <string.h>

#define assert_explains(need, ...)                                                                                     \
    do {                                                                                                               \
        char *text = NULL;                                                                                             \
        assert_ok(krt_explain((need), &text));                                                                         \
        assert_contains(text, __VA_ARGS__);                                                                            \
        free(text);                                                                                                    \
    } while (0)

static krt_device *device_number(size_t index)
{
    krt_device *const *devices = NULL;
    size_t count = 0;
    assert_ok(krt_devices(&devices, &count));
    assert_true(index < count);
    return devices[index];
}

static krt_device *best(const krt_need *need)
{
    krt_device *device = NULL;
    assert_ok(krt_best(need, &device));
    return device;
}

TEST(a_gpu_is_chosen_unasked_and_in_silence)
{
    use_fake_gpu("inert=1");
    capture_log();
    assert_string_equal(krt_device_info(NULL)->name, "Fake GPU");
    assert_explains(NULL, "chosen    opencl  Fake GPU", "usable    cpu", "ranks below opencl");
    assert_string_equal(captured_log(), "");
}

TEST(the_backend_list_gives_the_order_and_shuts_out_the_rest)
{
    use_fake_gpu("inert=1");
    setenv("KRT_BACKEND", " CPU , opencl ", 1);
    assert_string_equal(krt_device_info(NULL)->backend, "cpu");
    assert_explains(NULL, "KRT_BACKEND prefers cpu", "pocl    KRT_BACKEND leaves it out");
}

TEST(a_setting_that_cannot_be_understood_lists_the_valid_ones)
{
    const char *const cases[][3] = {
        {"KRT_BACKEND", "gpu", "cpu, opencl, pocl"},
        {"KRT_BACKEND", "cpu,cuda", "\"cuda\""},
        {"KRT_LOG", "loud", "off, error, warn"},
        {"KRT_THREADS", "-2", "from 1 to"},
        {"KRT_CHECK", "maybe", "1, on"},
        {"KRT_TRACE", "/no/such/folder/t.json", "No such file"},
        {"KRT_LIMITS", "/no/such.json", "krt info"},
    };
    krt_kernel *kernel = NULL;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        setenv(cases[i][0], cases[i][1], 1);
        assert_fails(krt_kernel_create(NULL, BUMP_SOURCE, "bump", &kernel), KRT_ERROR_INVALID_SETTING, cases[i][0],
                     cases[i][2]);
        setenv(cases[i][0], " ", 1);
    }
    assert_non_null(krt_device_info(NULL));
}

TEST(settings_in_code_hold_unless_the_environment_differs)
{
    setenv("KRT_THREADS", "3", 1);
    assert_ok(krt_configure(&(krt_settings){.backends = "cpu", .threads = 1}));
    assert_string_equal(krt_device_info(NULL)->backend, "cpu");
    assert_int_equal(krt_device_info(NULL)->compute_units, 3);
    assert_fails(krt_configure(&(krt_settings){}), KRT_ERROR_INVALID_SETTING, "before any other");
}

TEST(the_log_level_of_the_environment_wins)
{
    setenv("KRT_BACKEND", "cpu", 1);
    setenv("KRT_LOG", "Info", 1);
    krt_set_log_level(KRT_LOG_OFF);
    capture_log();
    krt_kernel_release(create_bump());
    assert_contains(captured_log(), "chose ", "<source> is ready");
}

TEST(a_device_is_picked_by_index)
{
    use_fake_gpu("inert=1,devices=3");
    setenv("KRT_DEVICE", "2", 1);
    assert_ptr_equal(best(NULL), device_number(2));
}

TEST(a_device_name_that_matches_nothing_shows_the_choices)
{
    use_fake_gpu("inert=1");
    setenv("KRT_DEVICE", "radeon", 1);
    krt_device *device = NULL;
    assert_fails(krt_best(NULL, &device), KRT_ERROR_NO_DEVICE, "Fake GPU", "KRT_DEVICE=0 or a part of its name");
}

static int veto_gpus(const krt_info *info, void *calls)
{
    ++*(int *)calls;
    return info->kind & KRT_KIND_GPU ? -1 : 0;
}

TEST(a_need_rules_devices_out_and_says_how)
{
    use_fake_gpu("inert=1,fp64=0");
    int calls = 0;
    const struct {
        krt_need need;
        const char *reason;
    } cases[] = {
        {{.fp64 = true}, "lacks fp64"},
        {{.kind = KRT_KIND_CPU}, "its kind is discrete GPU"},
        {{.alloc_bytes = 1 << 29}, "largest allocation is 268435456"},
        {{.extensions = "cl_khr_fp64"}, "lacks the extension cl_khr_fp64"},
        {{.score = veto_gpus, .user = &calls}, "vetoed"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(krt_device_info(best(&cases[i].need))->backend, "cpu");
        assert_explains(&cases[i].need, cases[i].reason);
    }
    assert_true(calls > 0);
    krt_device *device = NULL;
    assert_fails(krt_best(&(krt_need){.kind = KRT_KIND_GPU, .fp64 = true}, &device), KRT_ERROR_NO_DEVICE, "lacks fp64");
    assert_string_equal(krt_device_info(NULL)->backend, "opencl");
}

TEST(a_kernel_follows_its_own_preferences)
{
    use_fake_gpu("inert=1,devices=2");
    int calls = 0;
    krt_device *const order[] = {device_number(1), device_number(2)};
    krt_kernel_spec spec = {.name = "bump", .source = BUMP_SOURCE, .devices = order, .device_count = 2};
    krt_kernel *listed = NULL;
    krt_kernel *vetoed = NULL;
    assert_ok(krt_kernel_create_with(&spec, &listed));
    spec.need = &(krt_need){.score = veto_gpus, .user = &calls};
    assert_ok(krt_kernel_create_with(&spec, &vetoed));
    assert_ptr_equal(krt_kernel_device(listed), order[0]);
    assert_runs_on(vetoed, "cpu");
    assert_ptr_equal(krt_kernel_device(create_bump()), device_number(0));
    krt_kernel_release(listed);
    krt_kernel_release(vetoed);
    spec.device_count = 1;
    assert_fails(krt_kernel_create_with(&spec, &vetoed), KRT_ERROR_NO_DEVICE, "rules out");
}

TEST(broken_plugins_are_explained_and_passed_over)
{
    use_fake_gpu("inert=1");
    scratch_file("plugins/text.so", "not a library");
    scratch_file("plugins/cuda.absent", "it needs a toolkit\ninstall one\n");
    char path[8400];
    snprintf(path, sizeof path, "%s:%s:/no/such/folder", BROKEN_PLUGINS, scratch_path("plugins"));
    setenv("KRT_PLUGIN_PATH", path, 1);
    assert_string_equal(krt_device_info(NULL)->backend, "opencl");
    assert_explains(NULL, "built for backend ABI 2", "does not export `krt_backend`", "lacks a name or a required",
                    "its cable is loose", "text.so did not load", "it needs a toolkit", "fix: install one",
                    "cannot read the folder /no/such/folder");
}

static size_t expected_gpu;

static void take_own_gpu(void)
{
    assert_ptr_equal(best(NULL), device_number(expected_gpu));
    assert_ptr_equal(best(&(krt_need){.kind = KRT_KIND_GPU}), device_number(expected_gpu));
    assert_explains(NULL, "other processes of this node");
}

TEST(local_ranks_get_different_gpus)
{
    use_fake_gpu("inert=1,devices=3");
    const char *const variables[] = {"SLURM_LOCALID", "MPI_LOCALRANKID", "OMPI_COMM_WORLD_LOCAL_RANK"};
    const char *const ranks[] = {"1", "2", "3"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        setenv(variables[i], ranks[i], 1);
        expected_gpu = (i + 1) % 3;
        assert_child_succeeds(start_child(take_own_gpu));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gpu_is_chosen_unasked_and_in_silence),
        cmocka_unit_test(the_backend_list_gives_the_order_and_shuts_out_the_rest),
        cmocka_unit_test(a_setting_that_cannot_be_understood_lists_the_valid_ones),
        cmocka_unit_test(settings_in_code_hold_unless_the_environment_differs),
        cmocka_unit_test(the_log_level_of_the_environment_wins),
        cmocka_unit_test(a_device_is_picked_by_index),
        cmocka_unit_test(a_device_name_that_matches_nothing_shows_the_choices),
        cmocka_unit_test(a_need_rules_devices_out_and_says_how),
        cmocka_unit_test(a_kernel_follows_its_own_preferences),
        cmocka_unit_test(broken_plugins_are_explained_and_passed_over),
        cmocka_unit_test(local_ranks_get_different_gpus),
    };
    return run_isolated_tests(tests);
}
