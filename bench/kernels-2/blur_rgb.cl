// run: 1280x720 auto u8[2764800] out:u8[2764800] i32=1280 i32=720
// small: 128x72 auto u8[27648] out:u8[27648] i32=128 i32=72
constant int weights[5] = {1, 4, 6, 4, 1};

kernel void blur_rgb(global const uchar *in, global uchar *out, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    int3 sum = 0;
    int total = 0;
    for (int j = -2; j <= 2; j++)
        for (int i = -2; i <= 2; i++) {
            int u = x + i, v = y + j;
            if (u < 0 || u >= width || v < 0 || v >= height)
                continue;
            int weight = weights[i + 2] * weights[j + 2], at = 3 * (v * width + u);
            sum += weight * (int3)(in[at], in[at + 1], in[at + 2]);
            total += weight;
        }
    int at = 3 * (y * width + x);
    out[at] = sum.x / total;
    out[at + 1] = sum.y / total;
    out[at + 2] = sum.z / total;
}
