// run: 8192 auto out:f64[8192] i32=64 f64=0.04 f64=100
// small: 82 auto out:f64[82] i32=64 f64=0.04 f64=100
// An option under stochastic volatility, in doubles.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
static double uniform(uint *state)
{
    *state = *state * 1664525 + 1013904223;
    return (*state + 0.5) / 4294967296.0;
}

kernel void heston(global double *payoffs, int steps, double mean_variance, double strike)
{
    uint state = get_global_id(0) * 2654435761u + 1;
    double price = 100, variance = mean_variance, dt = 1.0 / steps;
    for (int i = 0; i < steps; i++) {
        double radius = sqrt(-2 * log(uniform(&state))), angle = 2 * M_PI * uniform(&state);
        double z1 = radius * cos(angle), z2 = -0.7 * z1 + 0.714 * radius * sin(angle), v = fmax(variance, 0.0);
        price *= exp((0.03 - 0.5 * v) * dt + sqrt(v * dt) * z1);
        variance += 2 * (mean_variance - v) * dt + 0.3 * sqrt(v * dt) * z2;
    }
    payoffs[get_global_id(0)] = fmax(price - strike, 0.0);
}
