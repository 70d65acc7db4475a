// run: 4096 auto u8[4194304] out:u32[4096] i32=1024
// small: 128 auto u8[41984] out:u32[128] i32=328
// The commonest byte in each block, counted in a private table.
kernel void own_counts(global const uchar *data, global uint *commonest, int block)
{
    ushort counts[256] = {0};
    for (int i = 0; i < block; i++)
        counts[data[get_global_id(0) * block + i]]++;
    uint best = 0;
    for (int value = 0; value < 256; value++)
        best = max(best, (uint)counts[value] << 8 | value);
    commonest[get_global_id(0)] = best;
}
