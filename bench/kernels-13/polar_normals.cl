// run: 65536 auto out:f32[1048576] u64=42 i32=8
// small: 655 auto out:f32[10480] u64=42 i32=8
// Pairs of normal numbers by Marsaglia's polar method, from a permuted congruential generator.
static float uniform(ulong *state)
{
    ulong old = *state;
    *state = old * 6364136223846793005UL + 1442695040888963407UL;
    return (rotate((uint)((old >> 18 ^ old) >> 27), -(uint)(old >> 59)) >> 8) * 0x1p-24f;
}

kernel void polar_normals(global float2 *pairs, ulong seed, int count)
{
    ulong state = seed + get_global_id(0) * 0x9e3779b97f4a7c15UL;
    for (int i = 0; i < count; i++) {
        float u, v, s;
        do {
            u = 2 * uniform(&state) - 1;
            v = 2 * uniform(&state) - 1;
            s = u * u + v * v;
        } while (s >= 1 || s == 0);
        pairs[i * get_global_size(0) + get_global_id(0)] = fabs((float2)(u, v)) * sqrt(-2 * log(s) / s);
    }
}
