/* programs.c: sources, files, options and includes. */
#include "conformance.h"

#include <stdio.h>

#define ANSWER_KERNEL "kernel void answer(global int *out) { *out = ANSWER; }"

/* Releases the program first, which its kernel must survive. */
static int answer_of(krt_program *program)
{
    krt_kernel *kernel = NULL;
    int answer = 0;
    assert_ok(krt_program_kernel(program, "answer", &kernel));
    krt_program_release(program);
    assert_ok(krt_run(kernel, krt_range1(1), krt_out(&answer, 1)));
    krt_kernel_release(kernel);
    return answer;
}

static int answer_in_file(const char *path, const char *options)
{
    krt_program *program = NULL;
    assert_ok(krt_program_load(NULL, path, options, &program));
    return answer_of(program);
}

TEST(a_syntax_error_gives_file_and_line)
{
    scratch_file("wrong/helper.h", "// A helper.\n\nint helper(void) { return missing; }\n");
    const char *path = scratch_file("wrong/main.cl", "#include \"helper.h\"\nkernel void k(void) { int x = ; }\n");
    krt_program *program = (krt_program *)path;
    assert_fails(krt_program_load(NULL, path, NULL, &program), KRT_ERROR_COMPILE, "helper.h:3", "missing", "main.cl:2");
    assert_null(program);
}

TEST(a_wrong_kernel_name_lists_the_right_ones)
{
    krt_kernel *kernel = NULL;
    assert_fails(krt_kernel_create(NULL, "kernel void first(void) {} kernel void second(void) {}", "third", &kernel),
                 KRT_ERROR_NOT_FOUND, "\"third\"", "first", "second");
}

TEST(missing_things_are_named)
{
    krt_program *program = NULL;
    assert_fails(krt_program_load(NULL, scratch_path("absent.cl"), NULL, &program), KRT_ERROR_NOT_FOUND, "absent.cl");
    assert_fails(krt_program_create(NULL, "#include \"absent.h\"\n", NULL, &program), KRT_ERROR_COMPILE, "absent.h",
                 "-I");
    assert_fails(krt_program_create(NULL, "", "-O9", &program), KRT_ERROR_INVALID_ARGUMENT, "-O9", "-cl-mad-enable");
    assert_fails(krt_program_create(NULL, NULL, NULL, &program), KRT_ERROR_INVALID_ARGUMENT, "source");
    assert_fails(krt_program_create(NULL, "kernel void k(read_only image2d_t picture) {}", NULL, &program),
                 KRT_ERROR_UNSUPPORTED, "picture", "no images");
}

TEST(an_edited_header_is_noticed_however_the_files_were_saved)
{
    char options[4200];
    snprintf(options, sizeof options, "-DBASE=40 -I \"%s\"", scratch_path("my headers"));
    const char *path =
        scratch_file("my kernels/main.cl", "\xEF\xBB\xBF#include \"near.h\"\r\n#include <far.h>\r\n" ANSWER_KERNEL);
    scratch_file("my kernels/near.h", "#define ANSWER \\\r\n (BASE + MORE)");
    scratch_file("my headers/near.h", "#error the file beside the source comes first\n");
    scratch_file("my headers/far.h", "#pragma once\n#define MORE 1\n");
    assert_int_equal(answer_in_file(path, options), 41);
    scratch_file("my headers/far.h", "#pragma once\n#define MORE 2\n");
    assert_int_equal(answer_in_file(path, options), 42);
}

TEST(a_computed_include_is_never_stale)
{
    const char *path = scratch_file("computed/main.cl", "#define NAME \"value.h\"\n#include NAME\n" ANSWER_KERNEL);
    scratch_file("computed/value.h", "#define ANSWER 1\n");
    assert_int_equal(answer_in_file(path, NULL), 1);
    scratch_file("computed/value.h", "#define ANSWER 2\n");
    assert_int_equal(answer_in_file(path, NULL), 2);
}

TEST(releases_take_null)
{
    krt_program_release(NULL);
    krt_kernel_release(NULL);
    krt_buffer_release(NULL);
    assert_null(krt_program_kernel_name(NULL, 0));
}

TEST_GROUP(programs, CASE(a_syntax_error_gives_file_and_line), CASE(a_wrong_kernel_name_lists_the_right_ones),
           CASE(missing_things_are_named), CASE(an_edited_header_is_noticed_however_the_files_were_saved),
           CASE(a_computed_include_is_never_stale), CASE(releases_take_null));
