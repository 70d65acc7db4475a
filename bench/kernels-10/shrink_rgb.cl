// run: 960x540 auto u8[6220800] out:u8[1555200] i32=960
// small: 96x54 auto u8[62208] out:u8[15552] i32=96
// Halves a picture of three bytes to the pixel.
kernel void shrink_rgb(global const uchar *in, global uchar *out, int width)
{
    int x = get_global_id(0), y = get_global_id(1);
    int upper = 2 * y * 2 * width + 2 * x, lower = upper + 2 * width;
    uint3 sum = convert_uint3(vload3(upper, in)) + convert_uint3(vload3(upper + 1, in)) +
                convert_uint3(vload3(lower, in)) + convert_uint3(vload3(lower + 1, in));
    vstore3(convert_uchar3((sum + 2) / 4), y * width + x, out);
}
