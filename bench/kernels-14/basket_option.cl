// run: 16384 128 f32[16] out:f32[128] local[512] i32=16
// small: 256 128 f32[16] out:f32[2] local[512] i32=10
#define ASSETS 4

static float2 normals(uint *state)
{
    float u[2];
    for (int i = 0; i < 2; i++) {
        *state = (*state ^ *state >> 15) * 0x2c1b3c6du + 0x9e3779b9u;
        u[i] = ((*state >> 8) + 1) * 0x1p-24f;
    }
    float radius = sqrt(-2 * log(u[0])), angle = 2 * M_PI_F * u[1];
    return (float2)(radius * cos(angle), radius * sin(angle));
}

// Each group's total payoff on the mean of correlated assets.
kernel void basket_option(constant float *mixing, global float *totals, local float *sums, int paths)
{
    uint state = get_global_id(0), me = get_local_id(0);
    float total = 0;
    for (int path = 0; path < paths; path++) {
        float2 first = normals(&state), second = normals(&state);
        float z[ASSETS] = {first.x, first.y, second.x, second.y}, mean = 0;
        for (int a = 0; a < ASSETS; a++) {
            float shock = 0;
            for (int b = 0; b <= a; b++)
                shock += mixing[a * ASSETS + b] * z[b];
            mean += 100 * exp(0.02f + 0.2f * shock) / ASSETS;
        }
        total += fmax(mean - 100, 0.0f);
    }
    sums[me] = total;
    for (uint gap = get_local_size(0) / 2; gap > 0; gap /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < gap)
            sums[me] += sums[me + gap];
    }
    if (me == 0)
        totals[get_group_id(0)] = sums[0];
}
