// run: 1920x1080 auto u8[3110400] out:u8[8294400] i32=1920 i32=1080
// small: 192x108 auto u8[31104] out:u8[82944] i32=192 i32=108
kernel void yuv_to_rgba(global const uchar *frame, global uchar4 *out, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1), chroma = width * height + y / 2 * width + (x & ~1);
    int light = 298 * (frame[y * width + x] - 16), u = frame[chroma] - 128, v = frame[chroma + 1] - 128;
    int4 color = (int4)(light + 409 * v, light - 100 * u - 208 * v, light + 516 * u, 255 << 8);
    out[y * width + x] = convert_uchar4_sat((color + 128) >> 8);
}
