// run: 32768 auto f64[131072] f64[32] f64[32] out:f64[262144] i32=8
// small: 328 auto f64[1312] f64[32] f64[32] out:f64[2624] i32=8
#define DIMENSIONS 4
#define MOST 16

// The expectation step for a mixture of Gaussians.
kernel void mixture(global const double *points, constant double *means, constant double *variances,
                    global double *shares, int count)
{
    size_t id = get_global_id(0);
    double scores[MOST], best = -INFINITY, total = 0;
    for (int c = 0; c < count; c++) {
        scores[c] = 0;
        for (int d = 0; d < DIMENSIONS; d++) {
            double apart = points[id * DIMENSIONS + d] - means[c * DIMENSIONS + d];
            scores[c] -= 0.5 * pow(apart, 2.0) / (variances[c * DIMENSIONS + d] + 0.1);
        }
        best = max(best, scores[c]);
    }
    for (int c = 0; c < count; c++)
        total += exp(scores[c] - best);
    for (int c = 0; c < count; c++)
        shares[id * count + c] = exp(scores[c] - best - log(total));
}
