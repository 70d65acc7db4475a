// run: 16384 128 out:f32[128] local[512] i32=64 f32=0.02
// small: 128 128 out:f32[1] local[512] i32=64 f32=0.02
static float uniform(uint4 *s)
{
    uint t = s->x ^ s->x << 11;
    *s = (uint4)(s->yzw, s->w ^ s->w >> 19 ^ t ^ t >> 8);
    return (s->w >> 8) * 0x1p-24f + 0x1p-25f;
}

// Prices that touch the barrier are knocked out. Each group adds up its payoffs.
kernel void barrier_option(global float *payoffs, local float *sums, int steps, float volatility)
{
    uint id = get_global_id(0), me = get_local_id(0);
    uint4 state = (uint4)(id * 2654435761u + 1, id ^ 362436069, id * 69069 + 521288629, 88675123);
    float price = 100;
    for (int i = 0; i < steps && price > 0; i++) {
        float normal = sqrt(-2 * log(uniform(&state))) * cospi(2 * uniform(&state));
        price *= exp(volatility * normal - 0.5f * volatility * volatility);
        if (price < 80)
            price = 0;
    }
    sums[me] = fmax(price - 100, 0);
    for (uint gap = get_local_size(0) / 2; gap > 0; gap /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < gap)
            sums[me] += sums[me + gap];
    }
    if (me == 0)
        payoffs[get_group_id(0)] = sums[0];
}
