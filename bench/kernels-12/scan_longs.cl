// run: 1048576 256 i64[1048576]%1000 out:i64[1048576] out:i64[4096] local[4096]
// small: 10496 256 i64[10496]%1000 out:i64[10496] out:i64[41] local[4096]
// An inclusive scan of 64-bit counts that swaps two halves of local memory.
kernel void scan_longs(global const long *in, global long *out, global long *totals, local long *halves)
{
    int i = get_local_id(0), n = get_local_size(0), to = 0;
    halves[i] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int gap = 1; gap < n; gap *= 2) {
        int from = to;
        to = 1 - to;
        if (i >= gap)
            halves[to * n + i] = halves[from * n + i] + halves[from * n + i - gap];
        else
            halves[to * n + i] = halves[from * n + i];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = halves[to * n + i];
    if (i == n - 1)
        totals[get_group_id(0)] = halves[to * n + i];
}
