// run: 131072 128 f32[1024] out:f32[1024] local[516] local[516]
// small: 1280 128 f32[10] out:f32[10] local[516] local[516]
// An option for each group, and a leaf of its tree for each work-item.
kernel void binomial(global const float *seeds, global float *prices, local float *value, local float *spare)
{
    int me = get_local_id(0), steps = get_local_size(0) - 1;
    float seed = seeds[get_group_id(0)];
    float spot = 5 + 25 * seed, strike = 10 + 10 * seed, dt = (0.25f + 2 * seed) / steps;
    float move = 0.3f * sqrt(dt), growth = exp(0.02f * dt);
    float up = (growth - exp(-move)) / (exp(move) - exp(-move)) / growth, down = 1 / growth - up;
    value[me] = fmax(spot * exp(move * (2 * me - steps)) - strike, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = steps; j > 0; j--) {
        if (me < j)
            spare[me] = up * value[me + 1] + down * value[me];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < j)
            value[me] = spare[me];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (me == 0)
        prices[get_group_id(0)] = value[0];
}
