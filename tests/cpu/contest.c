/* contest.c: the choice between a kernel's two forms, first on a made-up clock and then with real kernels. */
#include "contest.h"
#include "testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WIDTH 1000u
#define HEIGHT 50u
#define ITEMS ((size_t)WIDTH * HEIGHT)
#define MAX_LAUNCHES 100000u

typedef struct scene {
    double task_ns[2]; /* By form. */
    uint32_t claim;    /* Tasks. */
    double total_ns;   /* What the faster form would take. */
} scene;

/* Returns the time taken, over that of the faster form. About every millisecond, another process holds it up. */
static double play(contest *c, scene s, uint64_t seed)
{
    const double best_ns = s.task_ns[s.task_ns[1] < s.task_ns[0]];
    double taken = 0, ideal = 0;
    while (ideal < s.total_ns) {
        for (contest_work work = {s.claim, 1, 64}; work.tasks;) {
            const contest_turn turn = contest_next(c, &work);
            assert_in_range(turn.tasks, 1, work.tasks);
            const double ns = turn.tasks * s.task_ns[turn.form];
            contest_record(c, &work, turn, (double)seeded_below(&seed, 1000000) < ns ? ns + 1e5 : ns);
            taken += ns;
            ideal += turn.tasks * best_ns;
            work.tasks -= turn.tasks;
        }
    }
    return taken / ideal;
}

static void a_faster_rival_takes_the_lead(void **)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        for (uint32_t claim = 1; claim < 5000; claim *= 8) {
            contest c = {};
            assert_true(play(&c, (scene){{3000, 1000}, claim, 4e8}, seed) < 1.5);
            assert_int_equal(c.leader, 1);
        }
    }
}

static void a_slower_rival_costs_little(void **)
{
    for (uint64_t task_ns = 1000; task_ns <= 100000000; task_ns *= 10) {
        contest c = {};
        const double ns = (double)task_ns;
        assert_true(play(&c, (scene){{ns, 16 * ns}, 100, 1e8 + 3000 * ns}, task_ns) < 1.05);
        assert_int_equal(c.leader, 0);
    }
}

static void a_short_run_of_long_tasks_risks_nothing(void **)
{
    contest c = {};
    assert_true(play(&c, (scene){{1e7, 16e7}, 16, 1e9}, 1) == 1);
}

static void the_lead_follows_the_work(void **)
{
    contest c = {};
    for (uint32_t change = 0; change < 6; change++) {
        play(&c, (scene){{change % 2 ? 2000 : 500, 1000}, 200, 2e9}, change);
        assert_int_equal(c.leader, change % 2);
    }
}

/* Only work-items that run in turn draw two tickets in a row. The private array needs scratch memory in one form. */
static const char source[] = "kernel void k(global const uint *steps, global uint *sums, global uint *tickets,\n"
                             "              global uchar *in_turn, global uint4 *out_of_range) {\n"
                             "    size_t id = get_global_id(1) * get_global_size(0) + get_global_id(0);\n"
                             "    uint own[20], first = atomic_inc(tickets);\n"
                             "    in_turn[id] = atomic_inc(tickets) == first + 1;\n"
                             "    for (uint i = 0; i < 20; i++) own[i] = i;\n"
                             "    sums[id] += own[steps[steps[id]] % 20] + GROUP;\n"
                             "    float x = steps[id] * 7.5f - 1000;\n"
                             "    out_of_range[id] = (uint4)((uchar)x, (short)x, (ushort)x, (uint)(x * 1e6f));\n"
                             "}";

static krt_kernel *create_with(const char *group)
{
    char text[sizeof source + 64] = "#define GROUP ";
    krt_kernel *kernel;
    snprintf(text + strlen(text), sizeof text - strlen(text), "%s\n%s", group, source);
    assert_ok(krt_kernel_create(NULL, text, "k", &kernel));
    return kernel;
}

static void run_until_both_forms_have(const char *group, krt_range range)
{
    static uint32_t steps[ITEMS], sums[ITEMS], converted[2][4 * ITEMS];
    static uint8_t in_turn[ITEMS];
    krt_kernel *kernel = create_with(group);
    uint64_t seed = 1;
    for (size_t i = 0; i < ITEMS; i++) {
        steps[i] = (uint32_t)seeded_below(&seed, ITEMS);
        sums[i] = 0;
    }
    uint32_t launches = 0, tickets = 0;
    bool seen[2] = {};
    while (launches < 3 || !seen[0] || !seen[1]) {
        assert_in_range(launches, 0, MAX_LAUNCHES);
        assert_ok(krt_run(kernel, range, krt_array(steps, ITEMS), krt_array(sums, ITEMS), krt_array(&tickets, 1),
                          krt_array(in_turn, ITEMS), krt_array(converted[launches > 0], 4 * ITEMS)));
        if (launches++)
            assert_memory_equal(converted[0], converted[1], sizeof converted[0]);
        for (size_t i = 0; i + 1 < ITEMS; i++)
            seen[in_turn[i] && in_turn[i + 1]] = true;
    }
    assert_int_equal(tickets, (uint32_t)(2 * ITEMS * launches));
    for (size_t i = 0; i < ITEMS; i++)
        assert_int_equal(sums[i], launches * (steps[steps[i]] % 20));
    krt_kernel_release(kernel);
}

static void run_every_kind_of_range(void)
{
    run_until_both_forms_have("0", krt_range1(ITEMS));
    run_until_both_forms_have("0", krt_range2(WIDTH, HEIGHT));
    run_until_both_forms_have("get_local_id(0) / 40", krt_with_local(krt_range2(WIDTH, HEIGHT), 40, 2, 1));
}

static void the_forms_share_a_launch_and_agree(void **)
{
    setenv("KRT_THREADS", "1", 1);
    run_every_kind_of_range();
}

static void they_do_so_on_the_plainest_instruction_set(void **)
{
#if defined(__x86_64__)
    setenv("KRT_CPU_TARGET", "x86-64", 1);
#endif
    setenv("KRT_THREADS", "1", 1);
    run_every_kind_of_range();
}

static void they_do_so_among_workers(void **)
{
    setenv("KRT_THREADS", "4", 1);
    run_every_kind_of_range();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_faster_rival_takes_the_lead),
        cmocka_unit_test(a_slower_rival_costs_little),
        cmocka_unit_test(a_short_run_of_long_tasks_risks_nothing),
        cmocka_unit_test(the_lead_follows_the_work),
        cmocka_unit_test(the_forms_share_a_launch_and_agree),
        cmocka_unit_test(they_do_so_on_the_plainest_instruction_set),
        cmocka_unit_test(they_do_so_among_workers),
    };
    return run_isolated_tests(tests);
}
