/* compile.c: `krt compile`, through krt_add_kernels and by itself. */
#include "command.h"
#include "support/file.h"
#include "typed.cl.h"
#include "typed.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ITEMS 960
#define CHILD_OPTION "--run-kernels"

static void check_add(void)
{
    static float in[ITEMS], out[ITEMS];
    krt_buffer *buffer;
    for (int i = 0; i < ITEMS; i++)
        in[i] = (float)i;
    assert_ok(add_run(krt_range1(ITEMS), in, ITEMS, out, ITEMS, ITEMS - 1, 0.5F));
    assert_ok(krt_buffer_create(NULL, sizeof out, out, &buffer));
    assert_ok(add_run_buffers(krt_range1(ITEMS), buffer, buffer, ITEMS, 1));
    assert_ok(krt_buffer_read(buffer, 0, sizeof out, out));
    krt_buffer_release(buffer);
    for (int i = 0; i < ITEMS; i++)
        assert_true(out[i] == (i < ITEMS - 1 ? (float)i + 201.5F : 101));
}

static void check_mixed(size_t local)
{
    static span spans[ITEMS];
    static float out[ITEMS][4];
    const span extra = {1000, 2};
    const float weights[3] = {1, 2, 3};
    for (int i = 0; i < ITEMS; i++)
        spans[i].first = i;
    assert_ok(mixed_run(krt_with_local(krt_range1(ITEMS), local, 1, 1), spans, ITEMS, &extra, weights, out[0],
                        4 * ITEMS, local * sizeof(int)));
    for (size_t i = 0; i < ITEMS; i++) {
        const float expected[4] = {2, 4, 6, (float)(1000 + i - i % local + local - 1 - i % local)};
        assert_memory_equal(out[i], expected, sizeof expected);
    }
}

static void typed_functions_run_the_kernels(void **state)
{
    (void)state;
    check_add();
    check_mixed(64);
    check_mixed(15);
}

static void they_need_no_compiler_and_no_cache_with_any_instruction_set(void **state)
{
    (void)state;
    remove_compiler(false);
    setenv("KRT_CACHE_DIR", "/dev/null/cache", 1);
    setenv("KRT_LOG", "info", 1);
    assert_contains(run_program(0, "/proc/self/exe", CHILD_OPTION).errors, "'add' (precompiled): vectorized",
                    "'mixed' (precompiled): vectorized");
#if defined(__x86_64__)
    setenv("KRT_CPU_TARGET", "x86-64", 1);
    assert_contains(run_program(0, "/proc/self/exe", CHILD_OPTION).errors, "(precompiled): vectorized: 4 lanes");
#endif
}

static void precompiled_code_is_preferred_to_pocl(void **state)
{
    (void)state;
    remove_compiler(true);
    unsetenv("KRT_BACKEND");
    setenv("KRT_LOG", "info", 1);
    assert_contains(run_program(0, "/proc/self/exe", CHILD_OPTION).errors, "'add' (precompiled)");
}

static void other_backends_build_the_embedded_source(void **state)
{
    setenv("KRT_BACKEND", "pocl", 1);
    typed_functions_run_the_kernels(state);
}

static void code_from_another_version_gives_way_to_the_source(void **state)
{
    (void)state;
    const krt_binary foreign = {"cpu/0.0/x86-64/image", "not an image, but long enough for one", 37};
    krt_embedded old = typed_cl;
    old.binaries = &foreign;
    old.binary_count = 1;
    krt_kernel *kernel;
    float value = 1;
    assert_ok(krt_kernel_create_with(&(krt_kernel_spec){.name = "add", .embedded = &old}, &kernel));
    assert_ok(krt_run(kernel, krt_range1(1), krt_array(&value, 1), krt_array(&value, 1), krt_val(1), krt_val(2)));
    assert_true(value == 103);
    krt_kernel_release(kernel);
}

static void compile_call(int status, const char *call)
{
    static const char includes[] = "-I" KRT_SOURCE_DIR "/include", header[] = "-I" HEADER_DIR;
    char source[512];
    snprintf(source, sizeof source,
             "#include \"typed.cl.h\"\n"
             "struct eight { int a, b; };\n"
             "int call(krt_range r, float *f, const float *c, double *d, struct eight *s, krt_buffer *b) {\n"
             "    return %s;\n"
             "}\n",
             call);
    scratch_file("call.c", source);
    run_program(status, C_COMPILER, "-std=c11", "-pedantic", "-fsyntax-only", includes, header, "call.c");
}

static void a_wrong_argument_does_not_compile(void **state)
{
    (void)state;
    static const char *const mistakes[] = {
        "add_run(r, d, 1, f, 1, 1, 1)",   "add_run(r, f, 1, c, 1, 1, 1)",      "add_run(r, f, 1, f, 1, 1.5, 1)",
        "add_run(r, f, f, f, 1, 1, 1)",   "add_run(r, f, 1, f, 1, 1)",         "add_run(r, b, 1, f, 1, 1, 1)",
        "add_run_buffers(r, f, b, 1, 1)", "mixed_run(r, f, 1, s, f, f, 4, 4)",
    };
    compile_call(0,
                 "add_run(r, c, 1, f, 1, 1, 1) + add_run_buffers(r, b, b, 1, 1) + mixed_run(r, s, 1, s, f, f, 4, 4)");
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        compile_call(1, mistakes[i]);
}

static void a_mistake_in_the_kernel_fails_and_writes_nothing(void **state)
{
    (void)state;
    scratch_file("k.cl", "kernel void k(global int *p)\n{ *p = get_globl_id(0); }");
    assert_contains(krt(1, "compile", "k.cl").errors, "k.cl:2", "get_globl_id");
    assert_int_equal(access("k.cl.h", F_OK), -1);
}

static void it_lists_the_includes_and_tells_what_it_did_not_vectorize(void **state)
{
    (void)state;
    krt_text rule = {};
    scratch_file("my headers/lock.h", "#define LOCK(p) while (atomic_xchg(p, 1))\n");
    scratch_file("2 locks.cl", "#include \"lock.h\"\nkernel void k(global int *p) { LOCK(p); atomic_xchg(p, 0); }");
    assert_contains(krt(0, "compile", "2 locks.cl", "-Imy headers", "--depfile", "rule.d").errors,
                    "kernel 'k' is not vectorized: ", "atomic");
    assert_int_equal(krt_read_file("rule.d", SIZE_MAX, &rule), 0);
    assert_contains(rule.data, "2\\ locks.cl.c:", "/my\\ headers/lock.h");
    krt_text_free(&rule);
    static const char includes[] = "-I" KRT_SOURCE_DIR "/include";
    run_program(0, C_COMPILER, "-std=c11", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only", includes,
                "2 locks.cl.c");
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], CHILD_OPTION) == 0) {
        typed_functions_run_the_kernels(NULL);
        return 0;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(typed_functions_run_the_kernels),
        cmocka_unit_test(they_need_no_compiler_and_no_cache_with_any_instruction_set),
        cmocka_unit_test(precompiled_code_is_preferred_to_pocl),
        cmocka_unit_test(other_backends_build_the_embedded_source),
        cmocka_unit_test(code_from_another_version_gives_way_to_the_source),
        cmocka_unit_test(a_wrong_argument_does_not_compile),
        cmocka_unit_test(a_mistake_in_the_kernel_fails_and_writes_nothing),
        cmocka_unit_test(it_lists_the_includes_and_tells_what_it_did_not_vectorize),
    };
    return run_isolated_tests(tests);
}
