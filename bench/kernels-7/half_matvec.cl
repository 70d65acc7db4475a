// run: 65536 32 u16[4194304]%15360 f32[2048] out:f32[2048] i32=2048
// small: 6528 32 u16[52224]%15360 f32[256] out:f32[204] i32=256
// A group for each row of a matrix of halves.
kernel void half_matvec(global const half *weights, global const float *x, global float *y, int columns)
{
    local float sums[32];
    int me = get_local_id(0), row = get_group_id(0);
    float sum = 0;
    for (int c = me; c < columns / 4; c += 32)
        sum += dot(vload_half4(row * columns / 4 + c, weights), vload4(c, x));
    sums[me] = sum;
    for (int gap = 16; gap > 0; gap >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < gap)
            sums[me] += sums[me + gap];
    }
    if (me == 0)
        y[row] = sums[0];
}
