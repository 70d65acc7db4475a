// run: 1920x1080 auto u8[2073600] out:u8[2073600] i32=1920 i32=1080 i32=2
// small: 192x108 auto u8[20736] out:u8[20736] i32=192 i32=108 i32=2
kernel void erode(global const uchar *in, global uchar *out, int width, int height, int radius)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    uchar least = 255;
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            int2 near = clamp(at + (int2)(dx, dy), (int2)0, (int2)(width - 1, height - 1));
            least = min(least, in[near.y * width + near.x]);
        }
    }
    out[at.y * width + at.x] = least;
}
