// run: 1280x720 auto u8[2764800] out:u8[2764800] i32=1280 i32=720
// small: 128x72 auto u8[27648] out:u8[27648] i32=128 i32=72
// An emboss filter on packed RGB bytes, a channel at a time.
constant int relief[3][3] = {{-2, -1, 0}, {-1, 1, 1}, {0, 1, 2}};

kernel void emboss(global const uchar *in, global uchar *out, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    for (int c = 0; c < 3; c++) {
        int sum = 0;
        for (int j = -1; j <= 1; j++)
            for (int i = -1; i <= 1; i++) {
                int px = x + i, py = y + j;
                if (px >= 0 && px < width && py >= 0 && py < height)
                    sum += relief[j + 1][i + 1] * in[(py * width + px) * 3 + c];
            }
        out[(y * width + x) * 3 + c] = (uchar)clamp(sum, 0, 255);
    }
}
