// run: 256x192 auto u8[196608] out:u8[196608] i32=256 i32=192 i32=2
// small: 26x19 auto u8[1976] out:u8[1976] i32=26 i32=19 i32=2
#define LEVELS 20

// Gives each pixel the mean colour of the commonest brightness around it.
kernel void oil_paint(global const uchar4 *in, global uchar4 *out, int width, int height, int radius)
{
    int x = get_global_id(0), y = get_global_id(1), counts[LEVELS] = {0}, best = 0;
    int4 sums[LEVELS] = {0};
    for (int j = -radius; j <= radius; j++)
        for (int i = -radius; i <= radius; i++) {
            int4 p = convert_int4(in[clamp(y + j, 0, height - 1) * width + clamp(x + i, 0, width - 1)]);
            int level = (p.x + p.y + p.z) * LEVELS / 768;
            counts[level]++;
            sums[level] += p;
        }
    for (int level = 1; level < LEVELS; level++)
        if (counts[level] > counts[best])
            best = level;
    out[y * width + x] = convert_uchar4_sat(sums[best] / counts[best]);
}
