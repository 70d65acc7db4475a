// run: 262144 128 u32[1048576]%100 out:u32[1048576] out:u32[2048] local[1024]
// small: 2560 128 u32[10240]%100 out:u32[10240] out:u32[20] local[1024]
// Four values for each work-item. Half of the local array stays zero, which saves a test.
kernel void scan_quads(global const uint4 *in, global uint4 *out, global uint *totals, local uint *sums)
{
    uint me = get_local_id(0), n = get_local_size(0);
    uint4 v = in[get_global_id(0)];
    v.y += v.x;
    v.z += v.y;
    v.w += v.z;
    sums[me] = 0;
    sums[n + me] = v.w;
    for (uint gap = 1; gap < n; gap <<= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint sum = sums[n + me] + sums[n + me - gap];
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[n + me] = sum;
    }
    out[get_global_id(0)] = v + (sums[n + me] - v.w);
    if (me == n - 1)
        totals[get_group_id(0)] = sums[n + me];
}
