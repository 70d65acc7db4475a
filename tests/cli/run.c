/* run.c: the words and options of `krt run` and `krt bench`. */
#include "command.h"
#include "support/file.h"

#include <pty.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The checksum of out = {v, v, v} is v * (1 + 2 + 3). */
#define FILL "kernel void fill(global int *out, int v) { out[get_global_id(0)] = v; }"

static void the_launch_comes_from_the_file_or_the_command_line(void **state)
{
    (void)state;
    scratch_file("my kernels/k.cl", "\xEF\xBB\xBF// run: 3 auto out:i32[3] i32=7\r\n" FILL);
    assert_contains(krt(0, "run", "my kernels/k.cl").output, "device    cpu", "time  ", "checksum  42  out: i32[3]");
    assert_contains(krt(0, "run", "my kernels/k.cl", "2", "1", "out:i32[3]", "i32=-5", "--repeat", "3").output,
                    "checksum  15 ", "(median of 3)");
}

static void numbers_serve_a_whole_number_of_structs(void **)
{
    scratch_file("k.cl", "typedef struct { int a, b; } pair;\n"
                         "kernel void k(global pair *out) { out[get_global_id(0)] = (pair){1, 2}; }");
    assert_contains(krt(0, "run", "k.cl", "2", "auto", "out:i32[4]").output, "checksum  16 ");
    assert_contains(krt(1, "run", "k.cl", "2", "auto", "out:i32[5]").errors, "struct (8 bytes)");
}

static void mistakes_are_named(void **state)
{
    (void)state;
    static const struct {
        int status;
        const char *words[4], *message;
    } cases[] = {
        {1, {NULL}, "no line '// run:"},
        {2, {"3"}, "a global and a local size"},
        {2, {"3x", "auto"}, "'3x' is not a global size"},
        {2, {"4x4", "2"}, "'2' is not a local size"},
        {2, {"3", "auto", "float[3]"}, "'float[3]' is not an argument"},
        {2, {"3", "auto", "out:i32@x.npy"}, "is not an argument"},
        {2, {"3", "auto", "u8=256"}, "not a value that u8 can hold"},
        {2, {"3", "auto", "f32[99999999999999999]"}, "does not fit in this machine's memory"},
        {2, {"--fast"}, "no option --fast"},
        {2, {"--repeat", "0"}, "--repeat takes a number"},
        {2, {"-D"}, "-D needs a value"},
        {1, {"3", "auto", "out:i32[3]"}, "2 arguments"},
        {1, {"3", "auto", "out:f64[3]", "i32=1"}, "global int *out"},
        {1, {"3", "2", "out:i32[3]", "i32=1"}, "divide"},
    };
    scratch_file("k.cl", FILL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *const *words = cases[i].words;
        assert_contains(krt(cases[i].status, "run", "k.cl", words[0], words[1], words[2], words[3]).errors,
                        cases[i].message);
    }
    assert_contains(krt(1, "run", "none.cl").errors, "none.cl");
    assert_contains(krt(2, "walk").errors, "'walk' is not a command");
    scratch_file("bad.cl", "// run: 1 auto\nkernel void bad() { oops; }");
    assert_contains(krt(1, "run", "bad.cl").errors, "bad.cl:2", "oops");
}

static void build_options_reach_the_kernel_as_typed(void **state)
{
    (void)state;
    scratch_file("it's \"here\"/base.h", "#define BASE 10\n");
    scratch_file("k.cl", "#include \"base.h\"\n"
                         "#ifdef __FAST_RELAXED_MATH__\n"
                         "kernel void k(global int *out) { *out = BASE + VALUE + sizeof TEXT; }\n"
                         "#endif\n");
    assert_contains(krt(0, "run", "-DVALUE=(1 + 2)", "k.cl", "-I", "it's \"here\"", "-D", "TEXT=\"a\\\\ b\"",
                        "-cl-fast-relaxed-math", "1", "auto", "out:i32[1]")
                        .output,
                    "checksum  18 ");
}

static void one_of_several_kernels_is_chosen_by_name(void **state)
{
    (void)state;
    scratch_file("k.cl", "// run: 1 auto out:i32[1]\n"
                         "kernel void one(global int *out) { *out = 1; }\n"
                         "kernel void two(global int *out) { *out = 2; }\n");
    assert_contains(krt(1, "run", "k.cl").errors, "one, two", "--kernel");
    assert_contains(krt(0, "run", "k.cl", "--kernel", "two").output, "checksum  2 ");
}

static void a_picture_is_saved(void **state)
{
    (void)state;
    krt_text picture = {};
    scratch_file("k.cl",
                 "kernel void k(global int *p) { p[get_global_id(1) * 3 + get_global_id(0)] = get_global_id(0); }");
    assert_contains(krt(2, "run", "k.cl", "6", "auto", "out:i32[6]", "--png", "k.png").errors, "WIDTHxHEIGHT");
    krt(0, "run", "k.cl", "3x2", "auto", "out:i32[6]", "--png", "k.png");
    assert_int_equal(krt_read_file("k.png", SIZE_MAX, &picture), 0);
    assert_memory_equal(picture.data + 12, "IHDR\0\0\0\3\0\0\0\2", 12);
    krt_text_free(&picture);
}

/* Only pocl defines POCL_DEVICE_ADDRESS_BITS. */
#define DIVERGING                                                                                                      \
    "// run: 8 auto f32[8] out:f32[8]@out.raw\n"                                                                       \
    "kernel void k(global float *in, global float *out) {\n"                                                           \
    "    size_t i = get_global_id(0);\n"                                                                               \
    "    out[i] = 1000 + i;\n"                                                                                         \
    "#ifdef POCL_DEVICE_ADDRESS_BITS\n"                                                                                \
    "    out[i] += i == 5 ? 0.0625f : 0;\n"                                                                            \
    "#endif\n"                                                                                                         \
    "    in[i] *= 2;\n"                                                                                                \
    "}\n"

static void compare_shows_where_outputs_differ(void **state)
{
    (void)state;
    scratch_file("k.cl", DIVERGING);
    assert_contains(krt(1, "run", "k.cl", "--compare").errors, "nothing to compare with");
    setenv("KRT_BACKEND", "cpu,pocl", 1);
    const outcome strict = krt(1, "run", "k.cl", "--compare", "--tolerance", "1e-6");
    assert_contains(strict.output, "compared  pocl", "out: 1 of 8 values differ",
                    "out[5] is 1005 on cpu, and 1005.0625 on pocl");
    assert_null(strstr(strict.output, "in:"));
    assert_int_equal(access("out.raw", F_OK), -1);

    krt_text saved = {};
    assert_contains(krt(0, "run", "k.cl", "--compare").output, "within the tolerance; 1 of 8", "at most 0.0625");
    assert_int_equal(krt_read_file("out.raw", SIZE_MAX, &saved), 0);
    assert_memory_equal(saved.data + 5 * sizeof(float), &(float){1005}, sizeof(float));
    krt_text_free(&saved);
    /* The kernel doubles its input, so each device has to start from the file's own values. */
    krt(0, "run", "k.cl", "--compare", "8", "auto", "f32@out.raw", "out:f32[8]");
}

static void bench_times_each_device_and_checks_that_they_agree(void **state)
{
    (void)state;
    setenv("KRT_BACKEND", "cpu,pocl", 1);
    scratch_file("k.cl", DIVERGING);
    assert_contains(krt(0, "bench", "k.cl").output, "ms per run", "\ncpu ", "\npocl ");
    scratch_file("k.cl", "#ifdef POCL_DEVICE_ADDRESS_BITS\n#define V 1\n#else\n#define V 2\n#endif\n"
                         "kernel void k(global int *out) { *out = V; }");
    assert_contains(krt(1, "bench", "k.cl", "1", "auto", "out:i32[1]").errors, "the checksum on pocl differs");
}

static void a_long_run_shows_progress_on_a_terminal(void **state)
{
    (void)state;
    int terminal;
    char seen[4096] = "";
    const char *path = scratch_file("k.cl", "kernel void k(global volatile int *p) { while (!*p) {} }");
    const pid_t child = forkpty(&terminal, NULL, NULL, NULL);
    if (child == 0)
        _exit(execl(KRT_COMMAND, "krt", "run", path, "1", "auto", "out:i32[1]", (char *)NULL));
    assert_true(child > 0);
    for (ssize_t got; !strstr(seen, "running on") && (got = read(terminal, seen, sizeof seen - 1)) > 0;)
        seen[got] = '\0';
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    assert_contains(seen, "running on");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_launch_comes_from_the_file_or_the_command_line),
        cmocka_unit_test(numbers_serve_a_whole_number_of_structs),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(build_options_reach_the_kernel_as_typed),
        cmocka_unit_test(one_of_several_kernels_is_chosen_by_name),
        cmocka_unit_test(a_picture_is_saved),
        cmocka_unit_test(compare_shows_where_outputs_differ),
        cmocka_unit_test(bench_times_each_device_and_checks_that_they_agree),
        cmocka_unit_test(a_long_run_shows_progress_on_a_terminal),
    };
    return run_isolated_tests(tests);
}
