// run: 1920x1080 auto u8[2073600] out:u8[2073600] i32=1920 i32=1080
// small: 192x108 auto u8[20736] out:u8[20736] i32=192 i32=108
constant int taps[5][5] = {{1, 4, 6, 4, 1}, {4, 16, 24, 16, 4}, {6, 24, 36, 24, 6}, {4, 16, 24, 16, 4}, {1, 4, 6, 4, 1}};

kernel void sharpen(global const uchar *in, global uchar *out, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1), sum = 0;
    if (x < 2 || y < 2 || x >= width - 2 || y >= height - 2) {
        out[y * width + x] = in[y * width + x];
        return;
    }
    for (int j = -2; j <= 2; j++)
        for (int i = -2; i <= 2; i++)
            sum += taps[j + 2][i + 2] * in[(y + j) * width + x + i];
    out[y * width + x] = clamp(2 * in[y * width + x] - (sum >> 8), 0, 255);
}
