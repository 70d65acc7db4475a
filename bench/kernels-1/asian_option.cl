// run: 32768 auto u32[32768] out:f32[32768] i32=64 f32=0.2
// small: 328 auto u32[328] out:f32[328] i32=64 f32=0.2
static float uniform(uint *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return ((*state >> 8) + 1) * 0x1p-24f;
}

kernel void asian_option(global const uint *seeds, global float *payoffs, int steps, float volatility)
{
    uint state = seeds[get_global_id(0)] | 1;
    float price = 100, total = 0, dt = 1.0f / steps;
    for (int step = 0; step < steps; step++) {
        float radius = sqrt(-2 * log(uniform(&state)));
        float normal = radius * cos(2 * M_PI_F * uniform(&state));
        price *= exp((0.05f - 0.5f * volatility * volatility) * dt + volatility * sqrt(dt) * normal);
        total += price;
    }
    payoffs[get_global_id(0)] = fmax(total / steps - 100, 0);
}
