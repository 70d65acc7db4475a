// run: 65536x16 auto u32[512] out:f32[1048576]
// small: 655x16 auto u32[512] out:f32[10480]
kernel void sobol(global const uint *directions, global float *out)
{
    uint index = get_global_id(0), dimension = get_global_id(1), point = 0;
    for (uint gray = index ^ index >> 1, bit = 0; gray; gray >>= 1, bit++)
        if (gray & 1)
            point ^= directions[dimension * 32 + bit];
    out[dimension * get_global_size(0) + index] = point * 0x1p-32f;
}
