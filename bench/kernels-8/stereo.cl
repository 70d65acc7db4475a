// run: 288x176 auto u8[61440] u8[61440] out:u8[61440] i32=320 i32=24 i32=2
// small: 28x18 auto u8[2048] u8[2048] out:u8[2048] i32=64 i32=24 i32=2
kernel void stereo(global const uchar *left, global const uchar *right, global uchar *disparities, int width,
                   int range, int radius)
{
    int x = get_global_id(0) + range + radius, y = get_global_id(1) + radius, best = INT_MAX, found = 0;
    for (int d = 0; d < range; d++) {
        int cost = 0;
        for (int j = -radius; j <= radius; j++)
            for (int i = -radius; i <= radius; i++)
                cost += abs_diff(left[(y + j) * width + x + i], right[(y + j) * width + x + i - d]);
        if (cost < best) {
            best = cost;
            found = d;
        }
    }
    disparities[y * width + x] = found;
}
