/*
 * rbm.c: a restricted Boltzmann machine learns pictures of bars and stripes, by contrastive divergence.
 * All of the training is one call, and the pass number seeds the random numbers.
 */
#include "example.h"

#include <math.h>

enum {
    SIDE = 5,
    CASES = 2 << SIDE,
    VISIBLE = SIDE * SIDE + 1,
    HIDDEN = 32,
    EPOCHS = 400
};

static float pictures[CASES][VISIBLE], weights[VISIBLE][HIDDEN];

/* The share of pixels that come out wrong when each picture goes to the hidden layer and back. */
static double reconstruction_error(void)
{
    int wrong = 0;
    for (int i = 0; i < CASES; i++) {
        double hidden[HIDDEN];
        for (int h = 0; h < HIDDEN; h++) {
            double sum = 0;
            for (int v = 0; v < VISIBLE; v++)
                sum += pictures[i][v] * weights[v][h];
            hidden[h] = h == HIDDEN - 1 ? 1 : 1 / (1 + exp(-sum));
        }
        for (int v = 0; v < SIDE * SIDE; v++) {
            double sum = 0;
            for (int h = 0; h < HIDDEN; h++)
                sum += hidden[h] * weights[v][h];
            wrong += (sum > 0) != (pictures[i][v] > 0);
        }
    }
    return (double)wrong / (CASES * SIDE * SIDE);
}

int main(void)
{
    for (int v = 0; v < VISIBLE; v++) {
        for (int i = 0; i < CASES; i++)
            pictures[i][v] = v == VISIBLE - 1 ? 1 : (float)(i >> (i >> SIDE ? v / SIDE : v % SIDE) & 1);
        for (int h = 0; h < HIDDEN; h++)
            weights[v][h] = (random_float() - 0.5f) / 10;
    }
    printf("before training, %.0f%% of pixels come out wrong\n", 100 * reconstruction_error());

    krt_kernel *infer = load_kernel("rbm.cl", "infer"), *sample = load_kernel("rbm.cl", "sample");
    krt_kernel *learn = load_kernel("rbm.cl", "learn");
    const size_t hidden_bytes = sizeof(float[CASES][HIDDEN]);
    krt_buffer *scratch[] = {new_buffer(hidden_bytes, NULL), new_buffer(hidden_bytes, NULL),
                             new_buffer(sizeof pictures, NULL), new_buffer(hidden_bytes, NULL)};
    const krt_arg data_hidden = krt_buf(scratch[0]), state = krt_buf(scratch[1]);
    const krt_arg fantasy = krt_buf(scratch[2]), fantasy_hidden = krt_buf(scratch[3]);
    const krt_arg data = krt_array(&pictures[0][0], CASES * VISIBLE), w = krt_array(&weights[0][0], VISIBLE * HIDDEN);
    const krt_arg visible = krt_val(VISIBLE), hidden = krt_val(HIDDEN), one = krt_val(1);

    const krt_step epoch[] = {
        {infer, krt_range2(HIDDEN, CASES), krt_args(data, visible, w, hidden, one, data_hidden)},
        {sample, krt_range1(HIDDEN * CASES), krt_args(data_hidden, state, krt_pass())},
        {infer, krt_range2(VISIBLE, CASES), krt_args(state, hidden, w, one, hidden, fantasy)},
        {infer, krt_range2(HIDDEN, CASES), krt_args(fantasy, visible, w, hidden, one, fantasy_hidden)},
        {learn, krt_range2(HIDDEN, VISIBLE),
         krt_args(data, data_hidden, fantasy, fantasy_hidden, krt_val(CASES), krt_val(0.5), w)},
    };
    check(krt_repeat_steps(&(krt_passes){.count = EPOCHS}, epoch, sizeof epoch / sizeof *epoch));

    for (int i = 0; i < 4; i++)
        krt_buffer_release(scratch[i]);
    krt_kernel_release(infer);
    krt_kernel_release(sample);
    krt_kernel_release(learn);
    return verdict("the share of wrong pixels after training", reconstruction_error(), 0.01);
}
