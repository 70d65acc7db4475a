// run: 16384 auto out:f64[16384] f64=0.04 f64=0.3 i32=100
// small: 164 auto out:f64[164] f64=0.04 f64=0.3 i32=100
// Bond prices from paths of a short rate, in double precision, with Marsaglia's polar method.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
static double uniform(uint *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return *state / 2147483648.0 - 1;
}

kernel void short_rate(global double *prices, double level, double pull, int steps)
{
    uint state = get_global_id(0) * 2654435761u + 1;
    double rate = 0.02, integral = 0, dt = 1.0 / steps;
    for (int step = 0; step < steps; step++) {
        double u, v, s;
        do {
            u = uniform(&state);
            v = uniform(&state);
            s = u * u + v * v;
        } while (s >= 1 || s == 0);
        rate += pull * (level - rate) * dt + 0.01 * sqrt(dt) * u * sqrt(-2 * log(s) / s);
        integral += rate * dt;
    }
    prices[get_global_id(0)] = exp(-integral);
}
