// run: 512x512 auto u8[262144] out:u8[262144] i32=512 i32=512 i32=6
// small: 52x52 auto u8[2704] out:u8[2704] i32=52 i32=52 i32=6
// Sauvola's threshold, from the mean and deviation of a window that shrinks at the edges.
kernel void binarize(global const uchar *in, global uchar *out, int width, int height, int radius)
{
    int x = get_global_id(0), y = get_global_id(1);
    int left = max(x - radius, 0), right = min(x + radius, width - 1);
    int top = max(y - radius, 0), bottom = min(y + radius, height - 1);
    uint sum = 0, squares = 0;
    for (int row = top; row <= bottom; row++)
        for (int column = left; column <= right; column++) {
            uint value = in[row * width + column];
            sum += value;
            squares += value * value;
        }
    float count = (right - left + 1) * (bottom - top + 1), mean = sum / count;
    float deviation = sqrt(fmax(squares / count - mean * mean, 0));
    out[y * width + x] = in[y * width + x] > mean * (1 + 0.2f * (deviation / 128 - 1)) ? 255 : 0;
}
