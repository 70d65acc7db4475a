// run: 16384 64 u8[4177920] out:u32[65536] local[16384]
// small: 192 64 u8[48960] out:u32[768] local[16384]
// A histogram without atomics: each work-item counts 255 bytes in its own row of local memory.
kernel void own_bins(global const uchar *data, global uint *partial, local uchar *counts)
{
    size_t me = get_local_id(0), group = get_group_id(0), size = get_local_size(0);
    for (int bin = 0; bin < 256; bin++)
        counts[me * 256 + bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 255; i++)
        counts[me * 256 + data[(group * 255 + i) * size + me]]++;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t bin = me; bin < 256; bin += size) {
        uint total = 0;
        for (size_t other = 0; other < size; other++)
            total += counts[other * 256 + bin];
        partial[group * 256 + bin] = total;
    }
}
