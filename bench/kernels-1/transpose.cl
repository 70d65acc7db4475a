// run: 2000x2000 16x16 f32[4000000] out:f32[4000000] i32=2000 i32=2000
// small: 208x208 16x16 f32[43264] out:f32[43264] i32=208 i32=208
#define SIDE 16

kernel void transpose(global const float *in, global float *out, int width, int height)
{
    local float block[SIDE][SIDE + 1];
    uint lx = get_local_id(0), ly = get_local_id(1);
    uint x = get_global_id(0), y = get_global_id(1);
    if (x < width && y < height)
        block[ly][lx] = in[y * width + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    x = get_group_id(1) * SIDE + lx;
    y = get_group_id(0) * SIDE + ly;
    if (x < height && y < width)
        out[y * height + x] = block[lx][ly];
}
