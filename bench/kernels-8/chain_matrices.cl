// run: 131072 auto f32[2097152] u32[131072]%131072 out:f32[2097152]
// small: 1310 auto f32[20960] u32[1310]%1310 out:f32[20960]
static float4 transform(float16 m, float4 v)
{
    return m.s0123 * v.x + m.s4567 * v.y + m.s89ab * v.z + m.scdef * v.w;
}

kernel void chain_matrices(global const float16 *matrices, global const uint *parents, global float16 *out)
{
    size_t id = get_global_id(0);
    float16 a = matrices[parents[id]], b = matrices[id];
    out[id] = (float16)(transform(a, b.lo.lo), transform(a, b.lo.hi), transform(a, b.hi.lo), transform(a, b.hi.hi));
}
