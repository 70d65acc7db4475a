/* features.c: corners of the language that piglit and the random kernels leave out, vectorized, at width 1 and checked.
 */
#include "support/file.h"
#include "testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ITEMS = 96
};

static void run_feature(krt_program *program, const char *name)
{
    int64_t results[2 * ITEMS], shared[ITEMS] = {};
    for (int i = 0; i < 2 * ITEMS; i++)
        results[i] = i;
    krt_range range = krt_with_local(krt_range1(ITEMS), ITEMS / 2, 1, 1);
    range.offset[0] = 5;
    krt_kernel *kernel = NULL;
    assert_ok(krt_program_kernel(program, name, &kernel));
    assert_ok(krt_run(kernel, range, krt_array(results, 2 * ITEMS), krt_array(shared, ITEMS)));
    for (int i = 0; i < 2 * ITEMS; i += 2)
        if (results[i] != results[i + 1])
            fail_msg("%s: work-item %d has %lld, not %lld", name, i / 2, (long long)results[i],
                     (long long)results[i + 1]);
    krt_kernel_release(kernel);
}

static void each_feature_gives_its_value(void **state)
{
    (void)state;
    krt_text source = {};
    krt_program *program = NULL;
    assert_int_equal(krt_read_file(FEATURES_PATH, SIZE_MAX, &source), 0);
    assert_ok(krt_program_load(NULL, FEATURES_PATH, NULL, &program));
    size_t count = 0;
    for (char *rest = source.data, *line, name[64]; (line = strsep(&rest, "\n"));) {
        if (sscanf(line, "TEST(%63[a-z_])", name) == 1) {
            run_feature(program, name);
            count++;
        }
    }
    assert_true(count > 10);
    krt_program_release(program);
    krt_text_free(&source);
}

static void run_once(const char *source, const char *options, size_t items, int *result)
{
    krt_program *program = NULL;
    krt_kernel *kernel = NULL;
    assert_ok(krt_program_create(NULL, source, options, &program));
    assert_ok(krt_program_kernel(program, "k", &kernel));
    assert_ok(krt_run(kernel, krt_range1(items), krt_array(result, 1)));
    krt_kernel_release(kernel);
    krt_program_release(program);
}

static void printf_prints_vectors_for_the_work_items_that_call_it(void **state)
{
    (void)state;
    krt_text printed = {};
    int result = -1;
    assert_non_null(freopen(scratch_path("printed"), "w", stdout));
    run_once("kernel void k(global int *r) { int i = get_global_id(0); if (i == 21)"
             "*r = printf(\"%s %5.2f %v3hhx %.1v2hlf %ld%%\\n\", \"at\", 0.5f, (char3)(i, -1, 2), (float2)(i), -1L << "
             "40); }",
             NULL, 50, &result);
    assert_int_equal(result, 0);
    assert_int_equal(krt_read_file(scratch_path("printed"), SIZE_MAX, &printed), 0);
    assert_string_equal(krt_text_string(&printed), "at  0.50 15,ff,2 21.0,21.0 -1099511627776%\n");
    krt_text_free(&printed);
}

static void options_take_effect(void **state)
{
    (void)state;
    static const char source[] =
        "kernel void k(global int *r) {\n"
        "*r = sizeof(1.0) + 10 * (as_int(as_float(*r) * 2) != 0) + 100 * __OPENCL_C_VERSION__;\n"
        "#ifdef __FAST_RELAXED_MATH__\n*r = -*r;\n#endif\n}";
    static const struct {
        const char *options;
        int result;
    } cases[] = {{"-cl-denorms-are-zero", 12008},
                 {"-cl-opt-disable -cl-mad-enable -cl-strict-aliasing", 12018},
                 {"-cl-single-precision-constant -cl-std=CL1.1", 11014},
                 {"-cl-fast-relaxed-math -cl-denorms-are-zero", -12008}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int denormal = 1;
        run_once(source, cases[i].options, 1, &denormal);
        assert_int_equal(denormal, cases[i].result);
    }
}

static void a_long_source_may_reuse_the_name_of_a_builtin(void **state)
{
    (void)state;
    krt_text source = {};
    for (int i = 0; i < 20000; i++)
        krt_text_printf(&source, "typedef int type%d;\n", i);
    krt_text_add(&source, "int min(int a, int b) { return a + b; }\n"
                          "kernel void k(global int *r) { *r = max(min(*r, 2), 0); }");
    int result = 40;
    run_once(krt_text_string(&source), NULL, 1, &result);
    assert_int_equal(result, 42);
    krt_text_free(&source);
}

static void what_the_language_lacks_is_refused_by_name(void **state)
{
    (void)state;
    krt_kernel *kernel = NULL;
    assert_fails(krt_kernel_create(
                     NULL, "int f(int n) { return n ? f(n - 1) : 0; } kernel void k(global int *p) { *p = f(*p); }",
                     "k", &kernel),
                 KRT_ERROR_COMPILE, "'f'", "recursion");
    assert_fails(
        krt_kernel_create(NULL, "int absent(void); kernel void k(global int *p) { *p = absent(); }", "k", &kernel),
        KRT_ERROR_COMPILE, "'absent'");
    assert_int_not_equal(
        krt_kernel_create(NULL,
                          "kernel void k(read_only image2d_t picture, global float4 *p) {"
                          "const sampler_t s = CLK_FILTER_NEAREST; *p = read_imagef(picture, s, (int2)(0)); }",
                          "k", &kernel),
        KRT_OK);
    assert_contains(krt_last_error(), "image2d_t", "picture");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_feature_gives_its_value),
        cmocka_unit_test(printf_prints_vectors_for_the_work_items_that_call_it),
        cmocka_unit_test(options_take_effect),
        cmocka_unit_test(a_long_source_may_reuse_the_name_of_a_builtin),
        cmocka_unit_test(what_the_language_lacks_is_refused_by_name),
    };
    return run_isolated_tests(tests);
}
