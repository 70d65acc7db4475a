// run: 32768 auto out:f32[32768] u64=88172645463325252 i32=128
// small: 328 auto out:f32[328] u64=88172645463325252 i32=128
// The volume of a ball in four dimensions, sampled with PCG32.
typedef struct {
    ulong state, increment;
} generator;

static float next_float(generator *g)
{
    ulong old = g->state;
    g->state = old * 6364136223846793005UL + g->increment;
    uint mixed = (uint)(((old >> 18) ^ old) >> 27), turn = (uint)(old >> 59);
    return ((mixed >> turn | mixed << (-turn & 31)) >> 8) * (1.0f / 16777216);
}

kernel void ball_volume(global float *volumes, ulong seed, int samples)
{
    generator g = {seed, (ulong)get_global_id(0) << 1 | 1};
    int inside = 0;
    for (int i = 0; i < samples; i++) {
        float4 p;
        p.x = next_float(&g);
        p.y = next_float(&g);
        p.z = next_float(&g);
        p.w = next_float(&g);
        if (dot(p, p) < 1)
            inside++;
    }
    volumes[get_global_id(0)] = 16.0f * inside / samples;
}
