/* fluid.c: a jet of dye in an incompressible fluid. Six kernels of one program, on buffers that stay on the device. */
#include "example.h"
#include "picture.h"

#include <math.h>

enum {
    SIDE = 128, /* A power of two. */
    CELLS = SIDE * SIDE,
    FRAMES = 70,
    RELAXATIONS = 30
};

enum {
    INJECT,
    ADVECT,
    MEASURE,
    RELAX,
    PROJECT,
    PAINT,
    KERNELS
};

static double total_outflow(krt_buffer *cells)
{
    static float flow[SIDE][SIDE][4];
    check(krt_buffer_read(cells, 0, sizeof flow, flow));
    double sum = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            sum += pow(flow[y][(x + 1) % SIDE][0] - flow[y][x][0] + flow[(y + 1) % SIDE][x][1] - flow[y][x][1], 2);
    return sqrt(sum);
}

int main(void)
{
    static const char *const names[KERNELS] = {"inject", "advect", "measure", "relax", "project", "paint"};
    krt_program *program;
    krt_kernel *kernels[KERNELS];
    check(krt_program_load(NULL, KERNEL_DIR "/fluid.cl", NULL, &program));
    for (int i = 0; i < KERNELS; i++)
        check(krt_program_kernel(program, names[i], &kernels[i]));

    const size_t field = sizeof(float[CELLS]);
    krt_buffer *cells = new_buffer(4 * field, NULL), *moved = new_buffer(4 * field, NULL);
    krt_buffer *outflow = new_buffer(field, NULL);
    krt_buffer *pressure = new_buffer(field, NULL), *next = new_buffer(field, NULL);
    const krt_range grid = krt_range2(SIDE, SIDE);

    for (int frame = 0; frame < FRAMES; frame++) {
        check(krt_run(kernels[INJECT], grid, krt_buf(cells), krt_val(frame)));
        check(krt_run(kernels[ADVECT], grid, krt_buf(cells), krt_buf(moved)));
        check(krt_run(kernels[MEASURE], grid, krt_buf(moved), krt_buf(outflow)));
        /* After an even count the result is in `pressure` again, where the next frame starts from it. */
        krt_passes passes = {.count = RELAXATIONS, .swap = {pressure, next}};
        check(krt_repeat(&passes, kernels[RELAX], grid, krt_buf(outflow), krt_buf(pressure), krt_buf(next)));
        check(krt_run(kernels[PROJECT], grid, krt_buf(moved), krt_buf(passes.result), krt_buf(cells)));
    }

    static unsigned char pixels[4 * CELLS];
    check(krt_run(kernels[PAINT], grid, krt_buf(cells), krt_out(pixels, sizeof pixels)));
    save_png("fluid.png", pixels, SIDE, SIDE, PNG_FORMAT_RGBA);
    const double left = total_outflow(cells) / total_outflow(moved);

    krt_buffer *const buffers[] = {cells, moved, outflow, pressure, next};
    for (int i = 0; i < 5; i++)
        krt_buffer_release(buffers[i]);
    for (int i = 0; i < KERNELS; i++)
        krt_kernel_release(kernels[i]);
    krt_program_release(program);
    /* A few dozen relaxations remove most of it, though not the broadest waves. */
    return verdict("the share of compression that the pressure left", left, 1.0 / 3);
}
