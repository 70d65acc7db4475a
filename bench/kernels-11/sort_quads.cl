// run: 262144 auto f32[2097152] out:f32[2097152]
// small: 2620 auto f32[20960] out:f32[20960]
static float4 sorted(float4 v)
{
    v = select(min(v, v.yxwz), max(v, v.yxwz), (int4)(0, -1, 0, -1));
    v = select(min(v, v.wzyx), max(v, v.wzyx), (int4)(0, 0, -1, -1));
    return select(min(v, v.yxwz), max(v, v.yxwz), (int4)(0, -1, 0, -1));
}

// The first stage of a merge sort on float4: each work-item sorts eight numbers.
kernel void sort_quads(global const float4 *in, global float4 *out)
{
    size_t id = 2 * get_global_id(0);
    float4 a = sorted(in[id]), b = sorted(in[id + 1]).wzyx;
    out[id] = sorted(min(a, b));
    out[id + 1] = sorted(max(a, b));
}
