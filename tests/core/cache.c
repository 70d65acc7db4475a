/* cache.c: the disk cache only ever costs time, and a compiler that dies only costs one call. */
#include "common.h"
#include "support/file.h"

#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int use_cpu_and_empty_cache(void **state)
{
    (void)state;
    setenv("KRT_BACKEND", "cpu", 1);
    use_empty_cache();
    return 0;
}

static void run_bump(void)
{
    krt_set_log_level(KRT_LOG_DEBUG);
    capture_log();
    assert_bumps(create_bump(), 100);
}

static void run_from_the_cache(void)
{
    run_bump();
    assert_contains(captured_log(), "cache hit");
    assert_null(strstr(captured_log(), "cache miss"));
}

static void run_past_the_cache(void)
{
    run_bump();
    assert_contains(captured_log(), "cache miss");
    assert_null(strstr(captured_log(), "cache hit"));
}

static glob_t list_entries(void)
{
    glob_t found = {};
    glob(scratch_path("cache/kernels/[0-9a-f]*"), 0, NULL, &found);
    return found;
}

TEST(a_second_process_compiles_nothing)
{
    struct stat folder;
    assert_child_succeeds(start_child(run_past_the_cache));
    assert_child_succeeds(start_child(run_from_the_cache));
    assert_int_equal(stat(scratch_path("cache/kernels"), &folder), 0);
    assert_int_equal(folder.st_mode & 077, 0);
}

TEST(a_damaged_entry_is_a_miss_and_is_replaced)
{
    assert_child_succeeds(start_child(run_bump));
    glob_t entries = list_entries();
    assert_true(entries.gl_pathc >= 2);
    for (size_t i = 0; i < entries.gl_pathc; i++) {
        FILE *file = fopen(entries.gl_pathv[i], "r+e");
        assert_true(file && fseek(file, 40, SEEK_SET) == 0 && fputs("damage", file) >= 0 && fclose(file) == 0);
    }
    assert_int_equal(truncate(entries.gl_pathv[0], 3), 0);
    globfree(&entries);
    assert_child_succeeds(start_child(run_past_the_cache));
    assert_child_succeeds(start_child(run_from_the_cache));
}

TEST(a_folder_that_others_can_write_is_not_trusted)
{
    assert_child_succeeds(start_child(run_bump));
    assert_int_equal(chmod(scratch_path("cache/kernels"), 0777), 0);
    run_past_the_cache();
}

TEST(an_impossible_folder_only_costs_time)
{
    scratch_file("cache", "a file where the folder should be");
    run_past_the_cache();
    assert_contains(captured_log(), "cannot write to the cache");
}

static void *kill_compilers(void *is_done)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/children", (int)getpid());
    while (!*(atomic_bool *)is_done) {
        krt_text children = {};
        krt_read_file(path, 4096, &children);
        const long child = strtol(krt_text_string(&children), NULL, 10);
        krt_text_free(&children);
        if (child > 0)
            kill((pid_t)child, SIGKILL);
        usleep(2000);
    }
    return NULL;
}

TEST(a_killed_compiler_is_named_and_the_next_call_works)
{
    if (access("/proc/thread-self/children", R_OK) != 0) {
        print_message("this kernel does not list a process's children\n");
        skip();
    }
    atomic_bool is_done = false;
    pthread_t killer;
    krt_kernel *bump = NULL;
    assert_int_equal(pthread_create(&killer, NULL, kill_compilers, &is_done), 0);
    krt_status status = KRT_OK;
    for (int number = 0; number < 100 && status == KRT_OK; number++) {
        char source[128];
        snprintf(source, sizeof source, BUMP_SOURCE "// %d", number);
        status = krt_kernel_create(NULL, source, "bump", &bump);
    }
    is_done = true;
    pthread_join(killer, NULL);
    assert_fails(status, KRT_ERROR_COMPILER_FAILED, "was killed");
    assert_bumps(create_bump(), 100);
}

TEST(eight_processes_race_on_one_empty_cache)
{
    pid_t children[8];
    for (size_t i = 0; i < COUNT_OF(children); i++)
        children[i] = start_child(run_bump);
    for (size_t i = 0; i < COUNT_OF(children); i++)
        assert_child_succeeds(children[i]);
    glob_t entries = list_entries();
    for (size_t i = 0; i < entries.gl_pathc; i++)
        assert_null(strchr(strrchr(entries.gl_pathv[i], '/'), '.'));
    globfree(&entries);
    run_from_the_cache();
}

TEST(the_oldest_entries_go_when_the_cache_is_too_large)
{
    const char *old = scratch_file("cache/kernels/0123456789abcdef0123456789abcdef", "");
    const char *foreign = scratch_file("cache/kernels/notes.txt", "not KRT's");
    assert_int_equal(truncate(old, (off_t)1 << 30), 0);
    assert_int_equal(utimensat(AT_FDCWD, old, (struct timespec[2]){}, 0), 0);
    assert_int_equal(truncate(scratch_file("cache/kernels/tally", ""), 1 << 20), 0);
    assert_child_succeeds(start_child(run_bump));
    assert_int_not_equal(access(old, F_OK), 0);
    assert_int_equal(access(foreign, F_OK), 0);
    run_from_the_cache();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_second_process_compiles_nothing, use_cpu_and_empty_cache),
        cmocka_unit_test_setup(a_damaged_entry_is_a_miss_and_is_replaced, use_cpu_and_empty_cache),
        cmocka_unit_test_setup(a_folder_that_others_can_write_is_not_trusted, use_cpu_and_empty_cache),
        cmocka_unit_test_setup(an_impossible_folder_only_costs_time, use_cpu_and_empty_cache),
        cmocka_unit_test_setup(a_killed_compiler_is_named_and_the_next_call_works, use_cpu_and_empty_cache),
        cmocka_unit_test_setup(eight_processes_race_on_one_empty_cache, use_cpu_and_empty_cache),
        cmocka_unit_test_setup(the_oldest_entries_go_when_the_cache_is_too_large, use_cpu_and_empty_cache),
    };
    return run_isolated_tests(tests);
}
