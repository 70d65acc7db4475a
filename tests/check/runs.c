/* runs.c: what a checked run leaves behind, on whichever backend KRT_BACKEND names. */
#include "testing.h"

#include <pthread.h>

static const char count_up[] = "kernel void k(global int *data) { data[get_global_id(0)] += 1; }";

static krt_kernel *create(const char *source)
{
    krt_kernel *kernel = NULL;
    assert_ok(krt_kernel_create(NULL, source, "k", &kernel));
    return kernel;
}

static void a_fault_spares_the_neighbours_and_the_next_run(void **state)
{
    (void)state;
    int data[12] = {};
    krt_kernel *kernel = create(count_up);
    assert_fails(krt_run(kernel, krt_range1(8), krt_array(data + 4, 4)), KRT_ERROR_CHECK, "index 4", "size 4");
    assert_ok(krt_run(kernel, krt_range1(4), krt_array(data, 4)));
    for (int i = 0; i < 4; i++) {
        assert_int_equal(data[i], 1);
        assert_int_equal(data[8 + i], 0);
    }
    krt_kernel_release(kernel);
}

static void a_slice_has_its_own_bounds_and_ids_their_offset(void **state)
{
    (void)state;
    krt_buffer *buffer = NULL;
    krt_kernel *kernel = create(count_up);
    krt_range range = krt_range1(2);
    range.offset[0] = 2;
    assert_ok(krt_buffer_create(NULL, 400, NULL, &buffer));
    assert_fails(krt_run(kernel, range, krt_slice(buffer, 4, 12)), KRT_ERROR_CHECK, "work-item 3 reads index 3",
                 "size 3");
    assert_fails(krt_run(kernel, range, krt_slice(buffer, 4, 0)), KRT_ERROR_CHECK, "work-item 2 reads index 2",
                 "size 0");
    krt_buffer_release(buffer);
    krt_kernel_release(kernel);
}

static void a_fault_in_a_header_names_the_header(void **state)
{
    (void)state;
    int data[1] = {};
    krt_program *program = NULL;
    krt_kernel *kernel = NULL;
    scratch_file("my kernels/next.h", "\r\nint next(global int *p)\r\n{ return p[1]; }");
    assert_ok(krt_program_load(
        NULL, scratch_file("my kernels/k.cl", "#include \"next.h\"\nkernel void k(global int *p) { *p = next(p); }"),
        NULL, &program));
    assert_ok(krt_program_kernel(program, "k", &kernel));
    assert_fails(krt_run(kernel, krt_range1(1), krt_array(data, 1)), KRT_ERROR_CHECK, "my kernels/next.h:3:");
    krt_kernel_release(kernel);
    krt_program_release(program);
}

static void a_krt_out_of_structs_may_have_padding(void **state)
{
    (void)state;
    struct {
        char tag;
        int64_t value;
    } pairs[3];
    krt_kernel *kernel = create("typedef struct { char tag; long value; } pair;"
                                "kernel void k(global pair *p) { p += get_global_id(0); p->tag = 1; p->value = 2; }");
    assert_ok(krt_run(kernel, krt_range1(3), krt_out(pairs, 3)));
    assert_int_equal(pairs[2].value, 2);
    assert_fails(krt_run(kernel, krt_range1(2), krt_out(pairs, 3)), KRT_ERROR_CHECK, "unwritten", "index 2");
    krt_kernel_release(kernel);
}

/* Returns NULL if every run passed or failed as it should. */
static void *run_well_and_badly(void *kernel)
{
    int data[64] = {};
    for (size_t round = 0; round < 40; round++)
        if (krt_run(kernel, krt_range1(64 + round % 2), krt_array(data, 64)) != (round % 2 ? KRT_ERROR_CHECK : KRT_OK))
            return kernel;
    return NULL;
}

static void threads_do_not_see_each_others_faults(void **state)
{
    (void)state;
    krt_kernel *kernel = create(count_up);
    pthread_t threads[4];
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, (size_t)2 << 20);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], i % 2 ? &small_stack : NULL, run_well_and_badly, kernel), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *failure = NULL;
        pthread_join(threads[i], &failure);
        assert_null(failure);
    }
    pthread_attr_destroy(&small_stack);
    krt_kernel_release(kernel);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fault_spares_the_neighbours_and_the_next_run),
        cmocka_unit_test(a_slice_has_its_own_bounds_and_ids_their_offset),
        cmocka_unit_test(a_fault_in_a_header_names_the_header),
        cmocka_unit_test(a_krt_out_of_structs_may_have_padding),
        cmocka_unit_test(threads_do_not_see_each_others_faults),
    };
    return run_isolated_tests(tests);
}
