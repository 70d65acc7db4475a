/* files.c: arguments of `krt run` that come from files and go to files. */
#include "command.h"
#include "support/file.h"

#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEADER(type, order, shape) "{'descr': '" type "', 'fortran_order': " order ", 'shape': " shape ", }"

static const int32_t values[6] = {1, 2, 3, -4, 5, 6}, doubled[6] = {2, 4, 6, -8, 10, 12};

/* As numpy.save lays it out. */
static krt_text npy(const char *header, const void *data, size_t bytes)
{
    krt_text file = {};
    krt_text_append(&file, "\x93NUMPY\1\0\x76\0", 10);
    krt_text_printf(&file, "%-117s\n", header);
    krt_text_append(&file, data, bytes);
    return file;
}

static void write_bytes(const char *name, const void *data, size_t bytes)
{
    const int file = creat(scratch_path(name), 0600);
    assert_int_equal(krt_write_all(file, data, bytes), 0);
    assert_int_equal(close(file), 0);
}

static void write_npy(const char *name, const char *header, size_t bytes)
{
    krt_text file = npy(header, values, bytes);
    write_bytes(name, file.data, file.length);
    krt_text_free(&file);
}

static void assert_file(const char *name, const void *data, size_t bytes)
{
    krt_text file = {};
    assert_int_equal(krt_read_file(scratch_path(name), SIZE_MAX, &file), 0);
    assert_int_equal(file.length, bytes);
    assert_memory_equal(file.data, data, bytes);
    krt_text_free(&file);
}

static void assert_doubled_npy(const char *name, const char *header)
{
    krt_text expected = npy(header, doubled, sizeof doubled);
    assert_file(name, expected.data, expected.length);
    krt_text_free(&expected);
}

static int write_kernel(void **state)
{
    (void)state;
    scratch_file("k.cl", "kernel void twice(global const int *in, global int *out) {"
                         "    out[get_global_id(0)] = 2 * in[get_global_id(0)];"
                         "}");
    write_npy("in.npy", HEADER("<i4", "False", "(2, 3)"), sizeof values);
    return 0;
}

static void npy_and_raw_files_go_in_and_come_out(void **state)
{
    (void)state;
    assert_contains(krt(0, "run", "k.cl", "6", "auto", "@in.npy", "out:i32[6]@out.npy").output, "saved     out.npy");
    assert_doubled_npy("out.npy", HEADER("<i4", "False", "(6,)"));
    write_bytes("my data@1.bin", values, sizeof values);
    krt(0, "run", "k.cl", "6", "auto", "i32@my data@1.bin", "out:i32[3x2]@out.npy");
    assert_doubled_npy("out.npy", HEADER("<i4", "False", "(3, 2)"));
    krt(0, "run", "k.cl", "6", "auto", "i32[6]@in.npy", "out:i32[6]@out.raw");
    assert_file("out.raw", doubled, sizeof doubled);
}

static void an_array_changed_in_place_keeps_its_shape(void **state)
{
    (void)state;
    scratch_file("scale.cl", "kernel void scale(global int *data, int by) { data[get_global_id(0)] *= by + 1; }");
    write_npy("one.npy", "{\"shape\":(),\"fortran_order\":False,\"descr\":\"<i4\"}", sizeof *values);
    assert_contains(krt(1, "run", "scale.cl", "6", "auto", "@in.npy", "@one.npy", "--save", "by=x.npy").errors,
                    "no array parameter 'by'");
    krt(0, "run", "scale.cl", "6", "auto", "@in.npy", "@one.npy", "--save", "data=in.npy");
    assert_doubled_npy("in.npy", HEADER("<i4", "False", "(2, 3)"));
}

static void a_wrong_file_is_refused_by_name(void **state)
{
    (void)state;
    static const struct {
        const char *header;
        size_t bytes;
        const char *word, *message;
    } cases[] = {
        {HEADER("<i8", "False", "(3,)"), 24, "@bad.npy", "parameter 'in' points to int"},
        {HEADER("<f4", "False", "(6,)"), 24, "@bad.npy", "has the type f32"},
        {HEADER("<f4", "False", "(6,)"), 24, "i32@bad.npy", "holds f32, not i32"},
        {HEADER("<c8", "False", "(3,)"), 24, "@bad.npy", "NumPy type c8"},
        {HEADER(">i4", "False", "(6,)"), 24, "@bad.npy", "big-endian"},
        {HEADER("<i4", "True", "(2, 3)"), 24, "@bad.npy", "Fortran order"},
        {HEADER("<i4", "False", "(6,)"), 20, "@bad.npy", "wrong length"},
        {HEADER("<i4", "False", "(5,)"), 24, "@bad.npy", "wrong length"},
        {HEADER("<i4", "False", "(5,)"), 20, "i32[6]@bad.npy", "holds 5 values, not 6"},
        {HEADER("<i4", "False", "(3, 2)"), 24, "i32[2x3]@bad.npy", "holds 3x2 values, not 2x3"},
        {HEADER("<i4", "False", "(5,)"), 20, "@bad.npy", "past the end"},
        {HEADER("<i4", "False", "(0,)"), 0, "@bad.npy", "past the end"},
        {HEADER("<i4", "False", "(99999999999, 99999999999)"), 24, "@bad.npy", "damaged"},
        {"{'descr': '<i4', 'fortran_order': False, 'shape': (6", 24, "@bad.npy", "damaged"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_npy("bad.npy", cases[i].header, cases[i].bytes);
        assert_contains(krt(1, "run", "k.cl", "6", "auto", cases[i].word, "out:i32[6]").errors, "bad.npy",
                        cases[i].message);
    }
    write_bytes("odd.raw", values, 23);
    scratch_file("text.npy", "1,2,3\n");
    assert_contains(krt(1, "run", "k.cl", "6", "auto", "i32@odd.raw", "out:i32[6]").errors, "odd.raw", "23 bytes");
    assert_contains(krt(1, "run", "k.cl", "6", "auto", "@odd.raw", "out:i32[6]").errors, "odd.raw", "TYPE@FILE");
    assert_contains(krt(1, "run", "k.cl", "6", "auto", "u8@text.npy", "out:i32[6]").errors, "text.npy is not a NumPy");
    assert_contains(krt(1, "run", "k.cl", "6", "auto", "@none.npy", "out:i32[6]").errors, "none.npy", "No such file");
}

static void an_output_is_replaced_only_on_success(void **state)
{
    (void)state;
    glob_t drafts;
    scratch_file("old.raw", "old");
    scratch_file("two.cl", "kernel void two(global int *a, global int *b) { *a = *b = 1; }");
    scratch_file("bad.cl", "kernel void bad(");
    krt(1, "run", "bad.cl", "6", "auto", "@in.npy", "out:i32[6]@old.raw");
    assert_contains(krt(1, "run", "k.cl", "6", "auto", "@in.npy", "out:i32[5]@old.raw").errors, "past the end",
                    "old.raw");
    assert_contains(krt(1, "run", "two.cl", "1", "auto", "out:i32[1]@old.raw", "out:i32[1]@none/b.raw").errors,
                    "none/b.raw");
    assert_contains(krt(1, "run", "two.cl", "1", "auto", "out:i32[1]@old.raw", "out:i32[1]@./old.raw").errors,
                    "two outputs");
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, 1 << 20}), 0);
    assert_contains(krt(1, "run", "two.cl", "1", "auto", "out:i32[1]@old.raw", "out:i32[1000000]@big.raw").errors,
                    "cannot write big.raw");
    assert_file("old.raw", "old", 3);
    assert_int_equal(glob(".krt-*", 0, NULL, &drafts), GLOB_NOMATCH);
}

static void a_replaced_output_keeps_its_link_and_permissions(void **state)
{
    (void)state;
    struct stat status;
    assert_int_equal(chmod(scratch_file("store/real.raw", "old"), 0640), 0);
    assert_int_equal(symlink("store/real.raw", scratch_path("link.raw")), 0);
    krt(0, "run", "k.cl", "6", "auto", "@in.npy", "out:i32[6]@link.raw");
    assert_file("store/real.raw", doubled, sizeof doubled);
    assert_int_equal(stat("store/real.raw", &status), 0);
    assert_int_equal(status.st_mode & ACCESSPERMS, 0640);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(npy_and_raw_files_go_in_and_come_out, write_kernel),
        cmocka_unit_test_setup(an_array_changed_in_place_keeps_its_shape, write_kernel),
        cmocka_unit_test_setup(a_wrong_file_is_refused_by_name, write_kernel),
        cmocka_unit_test_setup(an_output_is_replaced_only_on_success, write_kernel),
        cmocka_unit_test_setup(a_replaced_output_keeps_its_link_and_permissions, write_kernel),
    };
    return run_isolated_tests(tests);
}
