// run: 524288 256 f32[524288] u8[524288]%20 out:f32[524288] local[2048] local[2048]
// small: 5120 256 f32[5120] u8[5120]%20 out:f32[5120] local[2048] local[2048]
// Running sums that start again at each zero mark, with two buffers that take turns.
kernel void segment_scan(global const float *in, global const uchar *marks, global float *out, local float *sums,
                         local int *starts)
{
    int me = get_local_id(0), n = get_local_size(0), from = 1, to = 0;
    sums[me] = in[get_global_id(0)];
    starts[me] = marks[get_global_id(0)] == 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int gap = 1; gap < n; gap *= 2) {
        to = 1 - to;
        from = 1 - to;
        float sum = sums[from * n + me];
        int start = starts[from * n + me];
        if (me >= gap && !start) {
            sum += sums[from * n + me - gap];
            start = starts[from * n + me - gap];
        }
        sums[to * n + me] = sum;
        starts[to * n + me] = start;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sums[to * n + me];
}
