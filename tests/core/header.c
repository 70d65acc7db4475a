/* header.c: compiled, not run. It is clean as C11, C23 and C++17, and each MISTAKE in it is a compile error. */
#include <krt/backend.h>
#include <krt/krt.h>

typedef struct pair {
    float x, y;
} pair;

krt_status use_each_macro(krt_kernel *kernel, krt_buffer *buffer, krt_passes *passes, const pair *pairs);

krt_status use_each_macro(krt_kernel *kernel, krt_buffer *buffer, krt_passes *passes, const pair *pairs)
{
    float grid[2][2] = {{0, 0}, {0, 0}};
    const krt_range range = krt_with_local(krt_range2(2, 2), 1, 1, 1);
    krt_job *job;
#if MISTAKE == 1
    krt_run(kernel, range, 4);
#elif MISTAKE == 2
    krt_run(kernel, range, krt_array(grid, 4));
#elif MISTAKE == 3
    krt_run(kernel, range, krt_val(pairs));
#elif MISTAKE == 4
    krt_run(kernel, range, krt_val(1), buffer);
#endif
    krt_run(kernel, range);
    krt_prepare(kernel, range, krt_out(&grid[0][0], 4), krt_val(1.5F), krt_val('c'), krt_val(sizeof grid));
    krt_repeat(passes, kernel, range, krt_buf(buffer), krt_pass());
    krt_start(&job, kernel, range, krt_array(pairs, 2), krt_bytes(pairs, sizeof *pairs));
    krt_then(job, kernel, range, krt_slice(buffer, 0, 4), krt_local(16));
    return krt_wait(job);
}
