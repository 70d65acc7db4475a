/* programs.c: sources, files, options and includes. */
#include "conformance.h"

#include <stdio.h>
#include <stdlib.h>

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

TEST(an_embedded_program_needs_no_files_and_survives_foreign_binaries)
{
    const char *header = scratch_file("embed/value.h", "#define ANSWER (BASE + 1)\n");
    const char *path = scratch_file("embed/main.cl", "#include \"value.h\"\n" ANSWER_KERNEL);
    krt_embedded *embedded = NULL;
    krt_program *program = NULL;
    const krt_status status = krt_embed(path, "-DBASE=6 -cl-mad-enable", &embedded);
    if (status == KRT_ERROR_DEVICE_UNAVAILABLE) {
        print_message("nothing can be compiled ahead here: %s\n", krt_last_error());
        skip();
    }
    assert_ok(status);
    assert_int_equal(embedded->file_count, 2);
    assert_contains(embedded->files[1], "embed/value.h");
    assert_int_equal(remove(header) | remove(path), 0);
    assert_ok(krt_program_embedded(NULL, embedded, &program));
    assert_int_equal(answer_of(program), 7);

    const krt_binary foreign[] = {{"from a later version", "?", 1},
                                  {embedded->binary_count ? embedded->binaries->tag : "none", "damaged", 7}};
    krt_embedded changed = *embedded;
    changed.binaries = foreign;
    changed.binary_count = COUNT_OF(foreign);
    changed.options = "";
    assert_ok(krt_program_embedded(NULL, &changed, &program));
    free(embedded);
    assert_int_equal(answer_of(program), 7);
}

TEST(a_build_ahead_is_found_or_reported_by_the_create)
{
    const char *const options[] = {"-DANSWER=11", "-DANSWER=12", "-DANSWER=oops"};
    krt_program *program = NULL;
    for (size_t i = 0; i < COUNT_OF(options); i++)
        assert_ok(krt_build_ahead(NULL, ANSWER_KERNEL, options[i]));
    assert_fails(krt_program_create(NULL, ANSWER_KERNEL, options[2], &program), KRT_ERROR_COMPILE, "oops");
    for (int i = 0; i < 2; i++) {
        assert_ok(krt_program_create(NULL, ANSWER_KERNEL, options[i], &program));
        assert_int_equal(answer_of(program), 11 + i);
    }
}

TEST(preparing_checks_the_run_and_leaves_its_arguments_alone)
{
    int data[4] = {};
    krt_kernel *bump = stock_kernel("bump");
    assert_ok(krt_prepare(bump, krt_range1(4), krt_array(data, 4), krt_val(1)));
    assert_int_equal(data[0], 0);
    assert_fails(krt_prepare(bump, krt_range1(4), krt_array(data, 4)), KRT_ERROR_INVALID_ARGUMENT, "2 arguments");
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
           CASE(a_computed_include_is_never_stale),
           CASE(an_embedded_program_needs_no_files_and_survives_foreign_binaries),
           CASE(a_build_ahead_is_found_or_reported_by_the_create),
           CASE(preparing_checks_the_run_and_leaves_its_arguments_alone), CASE(releases_take_null));
