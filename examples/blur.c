/* blur.c: blurs a PNG. A job of two runs, which goes on while the host does other work. usage: blur IN.png OUT.png */
#include "example.h"
#include "picture.h"

#include <math.h>

enum {
    RADIUS = 6,
    TAPS = 2 * RADIUS + 1,
    SAMPLES = 5000
};

static float weights[TAPS];

static void make_weights(void)
{
    float total = 0;
    for (int i = 0; i < TAPS; i++)
        total += weights[i] = expf(-4.5f * (float)((i - RADIUS) * (i - RADIUS)) / (RADIUS * RADIUS));
    for (int i = 0; i < TAPS; i++)
        weights[i] /= total;
}

static size_t inside(long position, unsigned size)
{
    return position < 0 ? 0 : position < size ? (size_t)position : size - 1;
}

static double blur_on_host(const unsigned char *picture, unsigned width, unsigned height, size_t byte)
{
    const long x = (long)(byte / 4 % width), y = (long)(byte / 4 / width);
    double sum = 0;
    for (int row = 0; row < TAPS; row++)
        for (int column = 0; column < TAPS; column++) {
            const size_t pixel = inside(y + row - RADIUS, height) * width + inside(x + column - RADIUS, width);
            sum += (double)weights[row] * weights[column] * picture[4 * pixel + byte % 4];
        }
    return sum;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: blur IN.png OUT.png\n", stderr);
        return EXIT_FAILURE;
    }
    unsigned width, height;
    /* Since it is const, a job only reads it, and the host may read it meanwhile. */
    const unsigned char *picture = load_png(argv[1], &width, &height);
    const size_t bytes = (size_t)width * height * 4;
    unsigned char *blurred = malloc(bytes);
    make_weights();

    krt_kernel *across = load_kernel("blur.cl", "across"), *down = load_kernel("blur.cl", "down");
    krt_buffer *rows = new_buffer(bytes * sizeof(float), NULL);
    const krt_range all = krt_range2(width, height);
    const krt_arg taps = krt_array(weights, TAPS);
    krt_job *job;
    check(krt_start(&job, across, all, krt_array(picture, bytes), krt_buf(rows), taps, krt_val(RADIUS)));
    check(krt_then(job, down, all, krt_buf(rows), krt_out(blurred, bytes), taps, krt_val(RADIUS)));

    static size_t sampled[SAMPLES];
    static double expected[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++) {
        sampled[i] = i * bytes / SAMPLES;
        expected[i] = blur_on_host(picture, width, height, sampled[i]);
    }

    check(krt_wait(job));
    save_png(argv[2], blurred, width, height, PNG_FORMAT_RGBA);

    double error = 0;
    for (size_t i = 0; i < SAMPLES; i++)
        error = worse(error, fabs(blurred[sampled[i]] - expected[i]));
    krt_buffer_release(rows);
    krt_kernel_release(across);
    krt_kernel_release(down);
    free((void *)picture);
    free(blurred);
    return verdict("the largest error in a channel", error, 0.51);
}
