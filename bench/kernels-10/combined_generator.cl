// run: 8192 auto u32[49152]%1000000 out:f32[524288] i32=64
// small: 82 auto u32[492]%1000000 out:f32[5248] i32=64
#define M1 4294967087L
#define M2 4294944443L

// L'Ecuyer's MRG32k3a.
kernel void combined_generator(global const uint *seeds, global float *out, int count)
{
    size_t id = get_global_id(0);
    long s[6];
    for (int i = 0; i < 6; i++)
        s[i] = seeds[id * 6 + i] + 1;
    for (int n = 0; n < count; n++) {
        long p = (1403580 * s[1] - 810728 * s[0]) % M1, q = (527612 * s[5] - 1370589 * s[3]) % M2;
        s[0] = s[1];
        s[1] = s[2];
        s[2] = p < 0 ? p + M1 : p;
        s[3] = s[4];
        s[4] = s[5];
        s[5] = q < 0 ? q + M2 : q;
        out[n * get_global_size(0) + id] = (s[2] > s[5] ? s[2] - s[5] : s[2] - s[5] + M1) * 2.3283065e-10f;
    }
}
