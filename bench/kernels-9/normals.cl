// run: 32768 auto u32[32768] out:f32[1048576] i32=32
// small: 328 auto u32[328] out:f32[10496] i32=32
static float next(ulong *state)
{
    ulong old = *state;
    *state = old * 6364136223846793005UL + 1442695040888963407UL;
    uint mixed = ((old >> 18) ^ old) >> 27;
    return (rotate(mixed, 32 - (uint)(old >> 59)) >> 8) * (2.0f / 16777216) - 1;
}

// Marsaglia's polar method, on a permuted congruential generator.
kernel void normals(global const uint *seeds, global float *out, int count)
{
    size_t id = get_global_id(0);
    ulong state = seeds[id] + (id << 32);
    for (int i = 0; i < count; i += 2) {
        float u, v, s;
        do {
            u = next(&state);
            v = next(&state);
            s = u * u + v * v;
        } while (s >= 1 || s == 0);
        float scale = sqrt(-2 * log(s) / s);
        out[id * count + i] = u * scale;
        out[id * count + i + 1] = v * scale;
    }
}
