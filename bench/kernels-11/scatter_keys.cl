// run: 262144 256 u32[262144] out:u32[262144] u32=4
// small: 2560 256 u32[2560] out:u32[2560] u32=4
// Each group orders its keys by a digit of two bits, with four counters packed into a long.
kernel void scatter_keys(global const uint *keys, global uint *out, uint shift)
{
    local ulong counts[256];
    uint me = get_local_id(0), key = keys[get_global_id(0)] >> 8, place = 16 * (key >> shift & 3);
    counts[me] = 1ul << place;
    for (uint gap = 1; gap < 256; gap *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        ulong before = me >= gap ? counts[me - gap] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        counts[me] += before;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    ulong starts = counts[255] * 0x0001000100010000ul;
    out[get_group_id(0) * 256 + ((starts + counts[me]) >> place & 0xffff) - 1] = key;
}
