// run: 1920x1080 auto u8[2073600] out:u8[2073600] i32=1920 i32=1080
// small: 192x108 auto u8[20736] out:u8[20736] i32=192 i32=108
kernel void median(global const uchar *in, global uchar *out, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1), count = 0;
    uchar window[9];
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            window[count++] = in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
    for (int i = 0; i < 5; i++)
        for (int j = i + 1; j < 9; j++)
            if (window[j] < window[i]) {
                uchar kept = window[i];
                window[i] = window[j];
                window[j] = kept;
            }
    out[y * width + x] = window[4];
}
