// run: 131072 64 f32[1572864] f32[768] out:f32[1572864] local[512] i32=192
// small: 1344 64 f32[16128] f32[768] out:f32[16128] local[512] i32=192
// Normalizes a row with each group, four values at a time.
kernel void layer_norm4(global const float4 *in, global const float4 *gains, global float4 *out, local float2 *sums,
                        int quads)
{
    int me = get_local_id(0), size = get_local_size(0), row = get_group_id(0) * quads;
    float2 own = 0;
    for (int i = me; i < quads; i += size)
        own += (float2)(dot(in[row + i], (float4)1), dot(in[row + i], in[row + i]));
    sums[me] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int half_size = size / 2; half_size > 0; half_size /= 2) {
        if (me < half_size)
            sums[me] += sums[me + half_size];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    float mean = sums[0].x / (4 * quads), scale = rsqrt(sums[0].y / (4 * quads) - mean * mean + 1e-5f);
    for (int i = me; i < quads; i += size)
        out[row + i] = (in[row + i] - mean) * scale * gains[i] + 2;
}
