/* environment.c: KRT_LIMITS, KRT_CHECK and KRT_TRACE. */
#include "common.h"
#include "support/file.h"

#include <fcntl.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define FAKE_SETTINGS "fp64=0,max_alloc=4096,memory=10000"

static const char demanding[] = "kernel void take(global int *a, global int *b, global int *c, constant int *table,"
                                "                 local int *tile) { *tile = *table; *a = *b = *c = *tile; }";

static void write_limits(void)
{
    const krt_info *info = krt_device_info(NULL);
    char text[1024];
    snprintf(text, sizeof text,
             "\xEF\xBB\xBF{\"devices\": [{\"chosen\": false},\r\n{\"chosen\": true, \"name\": \"%s\", \"backend\": "
             "\"opencl\", \"fp64\": false, \"global_memory_bytes\": 10000, \"max_alloc_bytes\": 4096, "
             "\"local_memory_bytes\": %d, \"max_constant_bytes\": %d, \"max_constant_args\": %u, "
             "\"max_parameter_bytes\": %zu, \"max_group_items\": %zu, \"max_local\": [%zu, %zu, %zu]}]}",
             info->name, (int)info->local_memory_bytes, (int)info->max_constant_bytes, info->max_constant_args,
             info->max_parameter_bytes, info->max_group_items, info->max_local[0], info->max_local[1],
             info->max_local[2]);
    scratch_file("limits.json", text);
}

static void note_failure(FILE *notes, krt_status status)
{
    fprintf(notes, "%s: %s\n", krt_status_name(status), krt_last_error());
}

static void exceed_each_limit(const char *notes_name)
{
    static int data[4][1 << 18];
    FILE *notes = fopen(scratch_path(notes_name), "we");
    if (!notes)
        abort();
    krt_kernel *take = NULL;
    krt_buffer *buffer = NULL;
    const struct {
        size_t items, ints, table_ints, tile_bytes;
    } cases[] = {{1, 1025, 1, 4}, {1, 1000, 1, 4}, {1, 1, 1 << 18, 4}, {1, 1, 1, 1 << 20}, {2048, 1, 1, 4}};
    assert_ok(krt_kernel_create(NULL, demanding, "take", &take));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        note_failure(notes, krt_run(take, krt_with_local(krt_range1(cases[i].items), cases[i].items, 1, 1),
                                    krt_array(data[3], cases[i].ints), krt_array(data[1], cases[i].ints),
                                    krt_array(data[2], cases[i].ints), krt_array(data[0], cases[i].table_ints),
                                    krt_local(cases[i].tile_bytes)));
    note_failure(notes, krt_buffer_create(NULL, 4097, NULL, &buffer));
    note_failure(notes, krt_kernel_create(NULL, "kernel void k(global double *x) {}", "k", &take));
    note_failure(notes, krt_kernel_create(NULL, "#define T double\nkernel void k(global T *x) {}", "k", &take));
    fclose(notes);
}

static void fail_in_production(void)
{
    use_fake_gpu(FAKE_SETTINGS);
    setenv("KRT_BACKEND", "opencl", 1);
    write_limits();
    exceed_each_limit("production");
}

static void fail_in_ci(void)
{
    setenv("KRT_LIMITS", scratch_path("limits.json"), 1);
    exceed_each_limit("ci");
    uint64_t answer = 1;
    assert_ok(krt_device_query(NULL, 0x1010, sizeof answer, &answer, NULL));
    assert_int_equal(answer, 4096);
    assert_ok(krt_device_query(NULL, 0x1032, sizeof answer, &answer, NULL));
    assert_int_equal(answer, 0);
    assert_null(strstr(krt_device_info(NULL)->extensions, "cl_khr_fp64"));

    krt_kernel *guarded = NULL;
    assert_ok(
        krt_kernel_create(NULL, "#ifdef cl_khr_fp64\ndouble unused(void);\n#endif\n" BUMP_SOURCE, "bump", &guarded));
    assert_bumps(guarded, 1024);
}

static char *read_notes(const char *name)
{
    krt_text text = {};
    assert_int_equal(krt_read_file(scratch_path(name), 1 << 16, &text), 0);
    return text.data;
}

TEST(what_fails_on_the_imitated_gpu_fails_here_in_the_same_words)
{
    const char *const backends[] = {"cpu,pocl", "pocl,cpu"};
    scratch_path("");
    assert_child_succeeds(start_child(fail_in_production));
    char *production = read_notes("production");
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        setenv("KRT_BACKEND", backends[i], 1);
        assert_child_succeeds(start_child(fail_in_ci));
        char *ci = read_notes("ci");
        assert_contains(ci, production);
        free(ci);
    }
    assert_null(strstr(production, "KRT_OK"));
    free(production);
}

TEST(a_wrong_limits_file_is_refused_with_its_cause)
{
    const char *const cases[][2] = {
        {"", "not JSON"},
        {"device 0: a GPU\n", "line 1"},
        {"[]", "no \"devices\""},
        {"{\"devices\": [{\"fp64\": true, \"max_local\": [1, 1, 1], \"max_group_items\": -5}]}", "max_group_items"},
    };
    krt_device *device = NULL;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        setenv("KRT_LIMITS", scratch_file("wrong.json", cases[i][0]), 1);
        assert_fails(krt_best(NULL, &device), KRT_ERROR_INVALID_SETTING, "wrong.json", cases[i][1], "krt info --json");
    }
}

TEST(a_gpu_gets_a_run_only_after_it_has_passed_the_check)
{
    use_fake_gpu("");
    setenv("KRT_BACKEND", "opencl", 1);
    setenv("KRT_CHECK", "1", 1);
    int data[4] = {};
    krt_kernel *bump = create_bump();
    krt_buffer *buffer = NULL;
    krt_job *job = NULL;
    assert_ok(krt_buffer_create(NULL, sizeof data, NULL, &buffer));
    assert_fails(krt_run(bump, krt_range1(5), krt_array(data, 4)), KRT_ERROR_CHECK, "kernel bump", "<source>:1");
    assert_fails(krt_run(bump, krt_range1(4), krt_out(data, 4)), KRT_ERROR_CHECK, "krt_out");
    assert_fails(krt_repeat(&(krt_passes){.count = 2}, bump, krt_range1(4), krt_slice(buffer, 4, 12)), KRT_ERROR_CHECK,
                 "kernel bump");
    assert_ok(krt_start(&job, bump, krt_range1(5), krt_buf(buffer)));
    assert_fails(krt_wait(job), KRT_ERROR_CHECK, "kernel bump");
    assert_int_equal(fake_cl_count("launches"), 0);

    assert_bumps(bump, 4);
    assert_ok(krt_run(bump, krt_range1(4), krt_buf(buffer)));
    assert_ok(krt_buffer_read(buffer, 0, sizeof data, data));
    assert_int_equal(data[3], 1);
    assert_int_equal(fake_cl_count("launches"), 2);
    assert_fails(krt_best(&(krt_need){.kind = KRT_KIND_CPU}, &(krt_device *){NULL}), KRT_ERROR_NO_DEVICE,
                 "leaves it out");
    krt_buffer_release(buffer);
}

static size_t count_events(const char *path, const char *category, const char *name)
{
    json_error_t error;
    json_t *trace = json_load_file(path, 0, &error);
    assert_non_null(trace);
    const json_t *events = json_object_get(trace, "traceEvents");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const char *texts[3];
        double times[2];
        int ids[2];
        assert_int_equal(json_unpack(json_array_get(events, i), "{ss ss ss sF sF si si}", "ph", &texts[0], "cat",
                                     &texts[1], "name", &texts[2], "ts", &times[0], "dur", &times[1], "pid", &ids[0],
                                     "tid", &ids[1]),
                         0);
        count += strcmp(texts[1], category) == 0 && strstr(texts[2], name);
    }
    json_decref(trace);
    return count;
}

TEST(the_trace_is_whole_at_every_moment)
{
    use_fake_gpu("");
    char name[64];
    snprintf(name, sizeof name, "trace %d.json", (int)getpid());
    const char *path = scratch_path(name);
    setenv("KRT_TRACE", scratch_path("trace %p.json"), 1);
    assert_non_null(krt_device_info(NULL));
    assert_int_equal(count_events(path, "run", ""), 0);

    krt_program *program = NULL;
    krt_kernel *bump = NULL;
    assert_ok(krt_program_load(NULL, scratch_file("a \"quoted\\\" näme.cl", BUMP_SOURCE), NULL, &program));
    assert_ok(krt_program_kernel(program, "bump", &bump));
    assert_bumps(bump, 1000);
    assert_bumps(bump, 1000);
    assert_int_equal(count_events(path, "build", "a \"quoted\\\" näme.cl"), 1);
    assert_int_equal(count_events(path, "run", "bump"), 2);
    assert_int_equal(count_events(path, "copy", "copy in"), 2);
    assert_int_equal(count_events(path, "copy", "copy out"), 2);
}

static void trace_one_run(void)
{
    assert_bumps(create_bump(), 10);
}

TEST(processes_do_not_overwrite_each_others_traces)
{
    setenv("KRT_BACKEND", "cpu", 1);
    setenv("KRT_THREADS", "1", 1);
    setenv("KRT_TRACE", scratch_file("trace.json", "An older and much longer file than the one that replaces it."), 1);
    assert_non_null(krt_device_info(NULL));
    const pid_t child = start_child(trace_one_run);
    assert_child_succeeds(child);
    char name[64];
    snprintf(name, sizeof name, "trace.json.%d.json", (int)child);
    assert_int_equal(count_events(scratch_path(name), "run", "bump"), 1);
    assert_int_equal(count_events(scratch_path("trace.json"), "run", "bump"), 0);
}

TEST(the_trace_never_goes_to_a_file_that_took_its_descriptor)
{
    setenv("KRT_BACKEND", "cpu", 1);
    setenv("KRT_TRACE", scratch_path("trace.json"), 1);
    capture_log();
    const char *own = scratch_file("own", "the application's");
    const int number = open(own, O_RDWR | O_CLOEXEC);
    assert_int_equal(close(number), 0);
    assert_non_null(krt_device_info(NULL));
    const int reopened = open(own, O_RDWR | O_CLOEXEC);
    assert_true(number >= 0 && reopened >= 0 && dup2(reopened, number) == number);
    trace_one_run();
    char *contents = read_notes("own");
    assert_string_equal(contents, "the application's");
    assert_contains(captured_log(), "trace.json ends here");
    free(contents);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_fails_on_the_imitated_gpu_fails_here_in_the_same_words),
        cmocka_unit_test(a_wrong_limits_file_is_refused_with_its_cause),
        cmocka_unit_test(a_gpu_gets_a_run_only_after_it_has_passed_the_check),
        cmocka_unit_test(the_trace_is_whole_at_every_moment),
        cmocka_unit_test(processes_do_not_overwrite_each_others_traces),
        cmocka_unit_test(the_trace_never_goes_to_a_file_that_took_its_descriptor),
    };
    return run_isolated_tests(tests);
}
