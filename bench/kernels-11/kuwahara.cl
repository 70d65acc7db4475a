// run: 320x240 16x16 u8[307200] out:u8[307200] i32=320 i32=240 i32=2
// small: 32x32 16x16 u8[4096] out:u8[4096] i32=32 i32=32 i32=2
// Takes the mean of whichever quadrant around a pixel varies least.
kernel void kuwahara(global const uchar4 *in, global uchar4 *out, int width, int height, int radius)
{
    int x = get_global_id(0), y = get_global_id(1);
    float4 best = 0;
    float least = INFINITY, n = (radius + 1) * (radius + 1);
    for (int quadrant = 0; quadrant < 4; quadrant++) {
        int left = quadrant & 1 ? 0 : -radius, top = quadrant & 2 ? 0 : -radius;
        int4 sum = 0, squares = 0;
        for (int j = top; j <= top + radius; j++)
            for (int i = left; i <= left + radius; i++) {
                int4 p = convert_int4(in[min(max(y + j, 0), height - 1) * width + min(max(x + i, 0), width - 1)]);
                sum += p;
                squares += p * p;
            }
        int4 spread = squares * (int)n - sum * sum;
        if (spread.x + spread.y + spread.z < least) {
            least = spread.x + spread.y + spread.z;
            best = convert_float4(sum) / n;
        }
    }
    out[y * width + x] = convert_uchar4(best);
}
