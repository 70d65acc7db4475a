// run: 8192 auto out:f64[8192] i32=128
// small: 82 auto out:f64[82] i32=128
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

static double uniform(ulong2 *state)
{
    ulong a = state->x, b = state->y;
    a ^= a << 23;
    *state = (ulong2)(b, a ^ b ^ a >> 17 ^ b >> 26);
    return ((state->y + b >> 11) + 0.5) * 0x1p-53;
}

// The worst fall of a price, with normal steps by the polar method.
kernel void value_at_risk(global double *falls, int steps)
{
    ulong2 state = (ulong2)(get_global_id(0) * 0x9e3779b97f4a7c15ul + 1, 0xd1b54a32d192ed03ul);
    double price = 1, peak = 1, worst = 0;
    for (int i = 0; i < steps; i++) {
        double u, v, s;
        do {
            u = 2 * uniform(&state) - 1;
            v = 2 * uniform(&state) - 1;
            s = u * u + v * v;
        } while (s >= 1);
        price *= exp(0.01 * u * sqrt(-2 * log(s) / s));
        peak = fmax(peak, price);
        worst = fmax(worst, 1 - price / peak);
    }
    falls[get_global_id(0)] = worst;
}
