// run: 1048576 256 f32[1048576] out:f32[1048576] local[2048]
// small: 10496 256 f32[10496] out:f32[10496] local[2048]
// An exclusive scan in each group, which swaps between two halves of local memory.
kernel void double_buffer_scan(global const float *in, global float *out, local float *both)
{
    int me = get_local_id(0), n = get_local_size(0), to = 0;
    both[me] = me > 0 ? in[get_global_id(0) - 1] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int gap = 1; gap < n; gap *= 2) {
        int from = to;
        to = 1 - to;
        if (me >= gap)
            both[to * n + me] = both[from * n + me] + both[from * n + me - gap];
        else
            both[to * n + me] = both[from * n + me];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = both[to * n + me];
}
