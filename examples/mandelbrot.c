/* mandelbrot.c: a 2D range, and a C function that takes the kernel's place where nothing can compile it. */
#include "example.h"
#include "picture.h"

enum {
    WIDTH = 768,
    HEIGHT = 640,
    PIXELS = WIDTH * HEIGHT
};

static unsigned char shade(double cx, double cy)
{
    double x = 0, y = 0;
    for (int n = 0; n < 256; n++) {
        if (x * x + y * y >= 4)
            return n < 32 ? (unsigned char)(8 * n) : 255;
        const double next_x = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next_x;
    }
    return 0;
}

static void mandelbrot_in_c(const krt_work *work)
{
    unsigned char *shades = work->args[0].data;
    const double left = work->args[1].as_double, top = work->args[2].as_double, step = work->args[3].as_double;
    for (size_t row = work->begin[1]; row < work->end[1]; row++)
        for (size_t column = work->begin[0]; column < work->end[0]; column++)
            shades[row * WIDTH + column] = shade(left + (double)column * step, top + (double)row * step);
}

int main(void)
{
    static unsigned char shades[PIXELS];
    const double left = -2.125, top = -1.25, step = 3.0 / WIDTH;

    const krt_kernel_spec spec = {
        .name = "mandelbrot", .path = KERNEL_DIR "/mandelbrot.cl", .function = mandelbrot_in_c};
    krt_kernel *kernel;
    check(krt_kernel_create_with(&spec, &kernel));
    check(krt_run(kernel, krt_range2(WIDTH, HEIGHT), krt_out(shades, PIXELS), krt_val(left), krt_val(top),
                  krt_val(step)));
    krt_kernel_release(kernel);
    save_png("mandelbrot.png", shades, WIDTH, HEIGHT, PNG_FORMAT_GRAY);

    /* On the edge of the set, rounding decides. */
    int different = 0;
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++)
            different += shades[row * WIDTH + column] != shade(left + column * step, top + row * step);
    return verdict("the share of pixels unlike the host's", (double)different / PIXELS, 0.001);
}
