/* economy.c: what KRT asks of the driver, counted by the fake: copies, waits, memory and builds. */
#include "machine.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    MIB = 1 << 20,
    PROGRAMS = 16,
};

static const char idle[] = "kernel void idle(global int *a) {}";

/* For the fake's inert mode, in which kernels do nothing. */
static void run_on_bytes(krt_kernel *kernel, size_t bytes)
{
    int *array = calloc(1, bytes);
    assert_ok(krt_run(kernel, krt_range1(1), krt_array(array, bytes / sizeof(int))));
    free(array);
}

TEST(only_needed_copies_are_made_and_share_one_wait)
{
    register_fake("");
    krt_kernel *kernel = kernel_from("kernel void add(global const int *a, global int *b, global int *sum)"
                                     "{ size_t i = get_global_id(0); sum[i] = a[i] + b[i]; }",
                                     "add");
    int a[100] = {1};
    const int b[100] = {2};
    int sum[100] = {};
    for (int run = 0; run < 3; run++) {
        fake_cl_configure("bytes_written=0,bytes_read=0,waits=0");
        assert_ok(krt_run(kernel, krt_range1(100), krt_array(a, 100), krt_array(b, 100), krt_out(sum, 100)));
        assert_int_equal(sum[0], a[0]++ + 2);
        assert_int_equal(fake_cl_count("bytes_written"), sizeof a + sizeof b);
        assert_int_equal(fake_cl_count("bytes_read"), sizeof sum);
    }
    assert_int_equal(fake_cl_count("waits"), 1);
    assert_int_equal(fake_cl_count("buffers"), 3);
}

static long calls_for_run(krt_kernel *kernel, krt_buffer *buffer, int value)
{
    fake_cl_configure("calls=0");
    assert_ok(krt_run(kernel, krt_range1(1), krt_buf(buffer), krt_val(value)));
    const long calls = fake_cl_count("calls");
    int stored = 0;
    assert_ok(krt_buffer_read(buffer, 0, sizeof stored, &stored));
    assert_int_equal(stored, value);
    return calls;
}

TEST(only_changed_arguments_are_set_again)
{
    register_fake("suffix=NV");
    krt_kernel *kernel = kernel_from("kernel void put(global int *a, int value) { *a = value; }", "put");
    for (int round = 0; round < 2; round++) {
        krt_buffer *buffer = NULL;
        assert_ok(krt_buffer_create(NULL, sizeof(int), NULL, &buffer));
        assert_int_equal(calls_for_run(kernel, buffer, 2), 4);
        assert_int_equal(calls_for_run(kernel, buffer, 1), 3);
        assert_int_equal(calls_for_run(kernel, buffer, 2), 3);
        assert_int_equal(calls_for_run(kernel, buffer, 2), 2);
        krt_buffer_release(buffer);
    }
}

TEST(a_gpu_that_shares_memory_copies_nothing)
{
    register_fake("integrated=1");
    run_somewhere();
    assert_int_equal(fake_cl_count("bytes_written") + fake_cl_count("bytes_read") + fake_cl_count("bytes"), 0);
}

TEST(memory_is_pinned_only_when_it_pays_and_only_so_much)
{
    register_fake("inert=1");
    krt_kernel *kernel = kernel_from(idle, "idle");
    run_on_bytes(kernel, MIB);
    assert_int_equal(fake_cl_count("pinned_bytes"), 0);
    for (int run = 0; run < 20; run++)
        run_on_bytes(kernel, 4096);
    assert_int_equal(fake_cl_count("pinned_bytes"), 2 * MIB);
    for (int run = 0; run < 3; run++)
        run_on_bytes(kernel, 70 * MIB);
    assert_int_equal(fake_cl_count("pinned_bytes"), 32 * MIB);
}

TEST(runs_work_where_nothing_can_be_pinned)
{
    register_fake("inert=1,fail=clEnqueueMapBuffer:-12");
    krt_kernel *kernel = kernel_from(idle, "idle");
    for (int run = 0; run < 5; run++)
        run_on_bytes(kernel, MIB);
    assert_int_equal(fake_cl_count("bytes_read"), 5 * MIB);
    assert_true(fake_cl_count("faults") > 0);
    assert_int_equal(fake_cl_count("pinned_buffers"), 0);
}

TEST(the_pool_never_takes_memory_that_is_wanted)
{
    register_fake("inert=1,memory=0x1000100,max_alloc=0x2000000");
    krt_kernel *kernel = kernel_from(idle, "idle");
    run_on_bytes(kernel, 3 * MIB);
    run_on_bytes(kernel, 0x1000100);
    run_on_bytes(kernel, 3 * MIB);
    krt_buffer *buffer = NULL;
    assert_ok(krt_buffer_create(NULL, 0x1000100, NULL, &buffer));
    krt_buffer_release(buffer);
    assert_int_equal(fake_cl_count("bytes"), 0);
}

TEST(the_pool_is_bounded_and_empties_when_idle)
{
    register_fake("inert=1,memory=0x1000000");
    krt_kernel *kernel = kernel_from(idle, "idle");
    for (size_t bytes = 4; bytes < 8 * MIB; bytes += bytes / 8 * 4 + 4) {
        run_on_bytes(kernel, bytes);
        assert_in_range(fake_cl_count("bytes"), 0, 4 * MIB);
    }
    run_on_bytes(kernel, MIB);
    while (fake_cl_count("buffers") > 0)
        usleep(10000);
}

TEST(a_chain_does_not_wait_between_launches)
{
    register_fake("inert=1,suffix=NV");
    krt_kernel *kernel = kernel_from(idle, "idle");
    krt_buffer *buffer = NULL;
    assert_ok(krt_buffer_create(NULL, 4096, NULL, &buffer));
    fake_cl_configure("waits=0");
    krt_job *job = NULL;
    assert_ok(krt_start(&job, kernel, krt_range1(1), krt_buf(buffer)));
    for (int i = 1; i < 100; i++)
        assert_ok(krt_then(job, kernel, krt_range1(1), krt_slice(buffer, i % 2 ? 4 : 512, 64)));
    assert_ok(krt_wait(job));
    assert_int_equal(fake_cl_count("launches"), 100);
    assert_in_range(fake_cl_count("buffers"), 1, 3);
    /* A job waits whenever it has caught up with its caller, so only passes have a certain count. */
    fake_cl_configure("waits=0");
    assert_ok(krt_repeat(&(krt_passes){.count = 1000}, kernel, krt_range1(1), krt_slice(buffer, 4, 64)));
    assert_in_range(fake_cl_count("waits"), 1, 200);
    krt_buffer_release(buffer);
}

static long group_items_for(const char *source, krt_range range)
{
    krt_kernel *kernel = kernel_from(source, "k");
    assert_ok(krt_run(kernel, range, krt_array((int[]){0}, 1)));
    krt_kernel_release(kernel);
    return fake_cl_count("group_items");
}

TEST(awkward_ranges_get_full_groups_unless_the_kernel_could_tell)
{
    register_fake("inert=1");
    const char *plain = "int lane(void) { return get_local_id(0); }\n"
                        "kernel void other(global int *a) { local int b[1]; b[0] = lane(); *a = b[0]; }\n"
                        "kernel void k(global int *a) { if (get_global_id(0) == get_global_size(0)) *a = 1; }";
    assert_int_equal(group_items_for(plain, krt_range1(100003)), 256);
    assert_int_equal(group_items_for(plain, krt_range2(1009, 1013)), 256);
    assert_int_equal(group_items_for(plain, krt_range1(100000)), 250);
    assert_int_equal(fake_cl_count("builds"), 3);
    assert_int_equal(
        group_items_for("kernel void k(global int *a) { if (get_group_id(0) == 0) *a = 1; }", krt_range1(100003)), 1);
    assert_int_equal(fake_cl_count("builds"), 4);
}

static atomic_int builders_started, builders_refused;

static void count_builders(krt_log_level level, const char *message, void *user)
{
    (void)level, (void)user;
    builders_started += strstr(message, "started a process to build") != NULL;
    builders_refused += strstr(message, "could not start a process") != NULL;
}

static void *create_kernel(void *source)
{
    krt_kernel *kernel = NULL;
    return krt_kernel_create(NULL, source, "k", &kernel) == KRT_OK ? kernel : NULL;
}

static void build_many(const char *builder_settings)
{
    setenv("KRT_THREADS", "8", 1);
    krt_set_log_level(KRT_LOG_INFO);
    krt_set_log_callback(count_builders, NULL);
    register_fake("inert=1,suffix=NV,build_ms=100");
    assert_non_null(krt_device_info(NULL));
    setenv("FAKE_CL", builder_settings, 1);

    pthread_t threads[PROGRAMS];
    char sources[PROGRAMS][64];
    for (int i = 0; i < PROGRAMS; i++) {
        snprintf(sources[i], sizeof sources[i], "kernel void k(global int *a) { %d; }", i);
        assert_int_equal(pthread_create(&threads[i], NULL, create_kernel, sources[i]), 0);
    }
    for (int i = 0; i < PROGRAMS; i++) {
        void *kernel = NULL;
        pthread_join(threads[i], &kernel);
        assert_non_null(kernel);
        run_on_bytes(kernel, 4);
    }
}

TEST(queued_builds_go_to_other_processes)
{
    build_many("inert=1,suffix=NV");
    assert_true(builders_started > 0 && fake_cl_count("binary_loads") > 0);
    assert_int_equal(fake_cl_count("builds") + fake_cl_count("binary_loads"), PROGRAMS);
}

TEST(builds_stay_here_if_a_builder_gets_no_context)
{
    build_many("inert=1,suffix=NV,fail=clCreateContext:-33");
    assert_in_range(builders_refused, 1, 3);
    assert_int_equal(fake_cl_count("builds"), PROGRAMS);
}

TEST(a_build_outlives_its_builder)
{
    build_many("inert=1,suffix=NV,abort=clBuildProgram");
    assert_true(builders_started > 0);
    assert_int_equal(fake_cl_count("builds"), PROGRAMS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MACHINE_TEST(only_needed_copies_are_made_and_share_one_wait),
        MACHINE_TEST(only_changed_arguments_are_set_again),
        MACHINE_TEST(a_gpu_that_shares_memory_copies_nothing),
        MACHINE_TEST(memory_is_pinned_only_when_it_pays_and_only_so_much),
        MACHINE_TEST(runs_work_where_nothing_can_be_pinned),
        MACHINE_TEST(the_pool_never_takes_memory_that_is_wanted),
        MACHINE_TEST(the_pool_is_bounded_and_empties_when_idle),
        MACHINE_TEST(a_chain_does_not_wait_between_launches),
        MACHINE_TEST(awkward_ranges_get_full_groups_unless_the_kernel_could_tell),
        MACHINE_TEST(queued_builds_go_to_other_processes),
        MACHINE_TEST(builds_stay_here_if_a_builder_gets_no_context),
        MACHINE_TEST(a_build_outlives_its_builder),
    };
    return run_isolated_tests(tests) != 0;
}
