/*
 * conjugate_gradients.c: solves A x = b for a symmetric band matrix, in doubles.
 * The vectors stay on the device, and only a few numbers come back each round for the host to steer by.
 */
#include "example.h"

#include <math.h>

enum {
    N = 20000,
    REACH = 7,
    SHARES = 256,
    MAX_ROUNDS = 500
};

static krt_kernel *multiply, *dot_shares, *combine;

static double dot(krt_buffer *a, krt_buffer *b)
{
    double shares[SHARES] = {}, sum = 0;
    check(krt_run(dot_shares, krt_range1(SHARES), krt_buf(a), krt_buf(b), krt_val(N), krt_out(shares, SHARES)));
    for (int i = 0; i < SHARES; i++)
        sum += shares[i];
    return sum;
}

static void update(double a, krt_buffer *x, double b, krt_buffer *y)
{
    check(krt_run(combine, krt_range1(N), krt_val(a), krt_buf(x), krt_val(b), krt_buf(y)));
}

static int solve(krt_buffer *band, const double b[N], double solution[N])
{
    const size_t bytes = sizeof(double[N]);
    krt_buffer *x = new_buffer(bytes, NULL), *residual = new_buffer(bytes, b);
    krt_buffer *direction = new_buffer(bytes, b), *product = new_buffer(bytes, NULL);
    int round = 0;
    for (double size = dot(residual, residual); size > 1e-20 && round < MAX_ROUNDS; round++) {
        check(krt_run(multiply, krt_range1(N), krt_buf(band), krt_val(REACH), krt_buf(direction), krt_buf(product)));
        const double step = size / dot(direction, product), old_size = size;
        update(step, direction, 1, x);
        update(-step, product, 1, residual);
        size = dot(residual, residual);
        update(1, residual, size / old_size, direction);
    }
    check(krt_buffer_read(x, 0, bytes, solution));
    krt_buffer_release(x);
    krt_buffer_release(residual);
    krt_buffer_release(direction);
    krt_buffer_release(product);
    return round;
}

int main(void)
{
    /* A diagonal that outweighs the rest of its row makes the matrix positive definite. */
    static double band[2 * REACH + 1][N], wanted[N], b[N], x[N];
    for (int row = 0; row < N; row++) {
        wanted[row] = random_float();
        band[REACH][row] = 2 * REACH;
        for (int k = 1; k <= REACH && row + k < N; k++)
            band[REACH + k][row] = band[REACH - k][row + k] = -random_float();
    }
    for (int row = 0; row < N; row++)
        for (int k = -REACH; k <= REACH; k++)
            if (row + k >= 0 && row + k < N)
                b[row] += band[REACH + k][row] * wanted[row + k];

    multiply = load_kernel("conjugate_gradients.cl", "multiply");
    dot_shares = load_kernel("conjugate_gradients.cl", "dot_shares");
    combine = load_kernel("conjugate_gradients.cl", "combine");
    krt_buffer *matrix = new_buffer(sizeof band, band);
    printf("solved in %d rounds\n", solve(matrix, b, x));
    krt_buffer_release(matrix);
    krt_kernel_release(multiply);
    krt_kernel_release(dot_shares);
    krt_kernel_release(combine);

    double error = 0;
    for (int row = 0; row < N; row++)
        error = worse(error, fabs(x[row] - wanted[row]));
    return verdict("the largest error in x", error, 1e-9);
}
