// run: 32768 64 u32[1048576] out:u32[524288] u32=8 i32=32
// small: 320 64 u32[10240] out:u32[5120] u32=8 i32=32
// The first step of a radix sort: each work-item counts the digits of its own keys in local memory.
kernel void digit_counts(global const uint *keys, global uint *counts, uint shift, int each)
{
    local uint own[16 * 64];
    int me = get_local_id(0), id = get_global_id(0);
    for (int digit = 0; digit < 16; digit++)
        own[digit * 64 + me] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < each; i++)
        own[(keys[id * each + i] >> shift & 15) * 64 + me]++;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int digit = 0; digit < 16; digit++)
        counts[digit * get_global_size(0) + id] = own[digit * 64 + me];
}
