/* matmul.c: a tiled matrix product. Local memory, barriers, and a tile sized to the device through -D. */
#include "example.h"

#include <math.h>

enum {
    N = 300,
    CELLS = N * N
};

int main(void)
{
    static float a[CELLS], b[CELLS], c[CELLS];
    for (int i = 0; i < CELLS; i++) {
        a[i] = random_float() - 0.5f;
        b[i] = random_float() - 0.5f;
    }

    krt_device *device;
    check(krt_best(NULL, &device));
    size_t tile = 16;
    while (tile * tile > krt_device_info(device)->max_group_items)
        tile /= 2;
    char options[32];
    snprintf(options, sizeof options, "-D TILE=%zu", tile);

    krt_program *program;
    krt_kernel *multiply;
    check(krt_program_load(device, KERNEL_DIR "/matmul.cl", options, &program));
    check(krt_program_kernel(program, "multiply", &multiply));
    const size_t side = (N + tile - 1) / tile * tile;
    check(krt_run(multiply, krt_with_local(krt_range2(side, side), tile, tile, 1), krt_array(a, CELLS),
                  krt_array(b, CELLS), krt_out(c, CELLS), krt_val(N)));
    krt_kernel_release(multiply);
    krt_program_release(program);

    double error = 0;
    for (int i = 0; i < CELLS; i++) {
        double sum = 0;
        for (int k = 0; k < N; k++)
            sum += (double)a[i / N * N + k] * b[k * N + i % N];
        error = worse(error, fabs(c[i] - sum));
    }
    return verdict("the largest error", error, 1e-4);
}
