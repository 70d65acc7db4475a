// run: 262144 128 u32[262144] out:u32[262144] local[512] local[512] u32=8
// small: 2688 128 u32[2688] out:u32[2688] local[512] local[512] u32=8
// Sorts each group's keys by four bits, with a scan and a split for each.
kernel void split_bits(global const uint *in, global uint *out, local uint *keys, local uint *sums, uint first)
{
    uint me = get_local_id(0), size = get_local_size(0), key = in[get_global_id(0)];
    for (uint bit = first; bit < first + 4; bit++) {
        uint one = key >> bit & 1;
        sums[me] = one;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint gap = 1; gap < size; gap <<= 1) {
            uint before = me >= gap ? sums[me - gap] : 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            sums[me] += before;
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        keys[one ? size - sums[size - 1] + sums[me] - 1 : me - sums[me]] = key;
        barrier(CLK_LOCAL_MEM_FENCE);
        key = keys[me];
    }
    out[get_global_id(0)] = key;
}
