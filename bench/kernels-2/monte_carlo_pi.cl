// run: 16384 64 out:u32[1] i32=512
// small: 192 64 out:u32[1] i32=512
static uint pcg32(ulong *state)
{
    ulong old = *state;
    *state = old * 6364136223846793005ul + 1442695040888963407ul;
    uint mixed = ((old >> 18) ^ old) >> 27;
    return rotate(mixed, (uint)-(old >> 59));
}

kernel void monte_carlo_pi(global uint *inside, int throws)
{
    ulong state = get_global_id(0) * 0x9E3779B97F4A7C15ul + 1;
    uint hits = 0;
    for (int i = 0; i < throws; i++) {
        float x = pcg32(&state) * 0x1p-32f, y = pcg32(&state) * 0x1p-32f;
        if (x * x + y * y <= 1.0f)
            hits++;
    }
    atomic_add(inside, hits);
}
