// run: 16384 128 u32[2097152] out:u32[256] u32=2097152
// small: 256 128 u32[20972] out:u32[256] u32=20972
// A histogram of the brightness of packed pixels, in local memory first.
kernel void brightness_bins(global const uint *pixels, global uint *bins, uint count)
{
    local uint own[256];
    for (uint i = get_local_id(0); i < 256; i += get_local_size(0))
        own[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_global_id(0); i < count; i += get_global_size(0)) {
        uchar4 p = as_uchar4(pixels[i]);
        atomic_inc(&own[(77 * p.x + 150 * p.y + 29 * p.z) >> 8]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_local_id(0); i < 256; i += get_local_size(0))
        atomic_add(&bins[i], own[i]);
}
