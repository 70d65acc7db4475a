// run: 800x600 auto u8[1440000] out:u8[1440000] i32=800 i32=600 i32=3
// small: 80x60 auto u8[14400] out:u8[14400] i32=80 i32=60 i32=3
// A 3 by 3 blur of an image with any number of channels.
constant int weights[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 1}};

kernel void soften(global const uchar *in, global uchar *out, int width, int height, int channels)
{
    int x = get_global_id(0), y = get_global_id(1);
    for (int c = 0; c < channels; c++) {
        int sum = 0;
        for (int j = -1; j <= 1; j++)
            for (int i = -1; i <= 1; i++)
                sum += weights[j + 1][i + 1] *
                       in[(clamp(y + j, 0, height - 1) * width + clamp(x + i, 0, width - 1)) * channels + c];
        out[(y * width + x) * channels + c] = sum / 16;
    }
}
