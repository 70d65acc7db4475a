// run: 1280x720 auto u16[921600] f32[15] out:u16[921600] i32=1280 i32=7
// small: 128x72 auto u16[9216] f32[15] out:u16[9216] i32=128 i32=7
static int mirrored(int i, int n)
{
    if (i < 0)
        return -i;
    return i >= n ? 2 * n - i - 2 : i;
}

// The horizontal pass of a blur on 16-bit pixels, which reflects at the edges.
kernel void mirror_blur(global const ushort *in, constant float *taps, global ushort *out, int width, int radius)
{
    int x = get_global_id(0), row = get_global_id(1) * width;
    float sum = 0;
    for (int k = -radius; k <= radius; k++)
        sum += taps[k + radius] * in[row + mirrored(x + k, width)];
    out[row + x] = convert_ushort_sat(sum / 15);
}
