// run: 262144 64 f32[4194304] out:f32[4194304] i32=1024
// small: 2624 64 f32[41984] out:f32[41984] i32=1024
// One group normalizes one row.
kernel void row_norm(global const float *in, global float *out, int columns)
{
    local float2 sums[64];
    size_t me = get_local_id(0), start = get_group_id(0) * columns;
    float2 own = 0;
    for (int j = me; j < columns; j += get_local_size(0))
        own += (float2)(in[start + j], in[start + j] * in[start + j]);
    sums[me] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t reach = 1; reach < get_local_size(0); reach *= 2) {
        if (me % (2 * reach) == 0)
            sums[me] += sums[me + reach];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    float mean = sums[0].x / columns, scale = rsqrt(sums[0].y / columns - mean * mean + 1e-5f);
    for (size_t at = start + me; at < start + columns; at += get_local_size(0))
        out[at] = (in[at] - mean) * scale;
}
