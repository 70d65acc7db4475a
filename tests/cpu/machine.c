/* machine.c: how many threads the cpu backend takes, and what it says of that. */
#include "testing.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

static cpu_set_t affinity(void)
{
    cpu_set_t mask;
    assert_int_equal(sched_getaffinity(0, sizeof mask, &mask), 0);
    return mask;
}

/* A machine with no quota and no launcher, whatever the tests run on. Returns its processors. */
static unsigned plain_machine(void)
{
    setenv("KRT_TEST_ROOT", scratch_path(""), 1);
    unsetenv("SLURM_LOCALID");
    const cpu_set_t mask = affinity();
    if (CPU_COUNT(&mask) < 2) {
        print_message("a limit would not show on one processor\n");
        skip();
    }
    return (unsigned)CPU_COUNT(&mask);
}

static void assert_threads(unsigned count, const char *why)
{
    const krt_info *info = krt_device_info(NULL);
    assert_non_null(info);
    assert_int_equal(info->compute_units, count);
    assert_contains(info->detail, why);
}

static void takes_every_processor_and_leaves_the_affinity_alone(void **state)
{
    (void)state;
    const cpu_set_t before = affinity();
    assert_threads(plain_machine(), "threads");
    const cpu_set_t after = affinity();
    assert_true(CPU_EQUAL(&before, &after));
}

static void keeps_to_the_affinity_mask(void **state)
{
    (void)state;
    cpu_set_t one;
    plain_machine();
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_threads(1, "1 thread (set by the affinity mask)");
}

static void keeps_to_the_quota_of_a_parent_group(void **state)
{
    (void)state;
    plain_machine();
    scratch_file("proc/self/cgroup", "0::/pod/container\n");
    scratch_file("sys/fs/cgroup/pod/container/cpu.max", "max 100000\n");
    scratch_file("sys/fs/cgroup/pod/cpu.max", "100000 100000\n");
    assert_threads(1, "the CPU quota");
}

static void keeps_to_a_quota_of_the_first_cgroup_version(void **state)
{
    (void)state;
    plain_machine();
    scratch_file("proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/abc\n");
    scratch_file("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "25000\n");
    scratch_file("sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
    assert_threads(1, "the CPU quota");
}

static void rounds_a_quota_up(void **state)
{
    (void)state;
    plain_machine();
    scratch_file("proc/self/cgroup", "0::/\n");
    scratch_file("sys/fs/cgroup/cpu.max", "150000 100000\n");
    assert_threads(2, "2 threads");
}

static void shares_the_node_with_other_mpi_ranks(void **state)
{
    (void)state;
    char ranks[16];
    snprintf(ranks, sizeof ranks, "%u", plain_machine());
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", "1", 1);
    setenv("OMPI_COMM_WORLD_LOCAL_SIZE", ranks, 1);
    assert_threads(1, "the ranks on this node");
}

static void keeps_one_thread_among_more_slurm_tasks_than_processors(void **state)
{
    (void)state;
    plain_machine();
    setenv("SLURM_LOCALID", "0", 1);
    setenv("SLURM_NODEID", "2", 1);
    setenv("SLURM_STEP_TASKS_PER_NODE", "1(x2),9000", 1);
    assert_threads(1, "the ranks on this node");
}

static void a_setting_wins(void **state)
{
    (void)state;
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", "1", 1);
    setenv("KRT_THREADS", "5", 1);
    assert_threads(5, "KRT_THREADS");
}

static void an_unknown_instruction_set_lists_the_known(void **state)
{
    (void)state;
    krt_device *device;
    setenv("KRT_CPU_TARGET", "pentium", 1);
    assert_fails(krt_best(NULL, &device), KRT_ERROR_NO_DEVICE, "KRT_CPU_TARGET is 'pentium'", "native");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_every_processor_and_leaves_the_affinity_alone),
        cmocka_unit_test(keeps_to_the_affinity_mask),
        cmocka_unit_test(keeps_to_the_quota_of_a_parent_group),
        cmocka_unit_test(keeps_to_a_quota_of_the_first_cgroup_version),
        cmocka_unit_test(rounds_a_quota_up),
        cmocka_unit_test(shares_the_node_with_other_mpi_ranks),
        cmocka_unit_test(keeps_one_thread_among_more_slurm_tasks_than_processors),
        cmocka_unit_test(a_setting_wins),
        cmocka_unit_test(an_unknown_instruction_set_lists_the_known),
    };
    return run_isolated_tests(tests);
}
