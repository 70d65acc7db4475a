// run: 128x128 8x8 f32[262144] f32[262144] out:f32[262144] i32=512
// small: 32x32 8x8 f32[16384] f32[16384] out:f32[16384] i32=128
// Each work-item computes a block of 4 by 4.
kernel void gemm_float4(global const float4 *a, global const float4 *b, global float4 *c, int n)
{
    int x = get_global_id(0), y = get_global_id(1), quarter = n / 4;
    float4 sum[4] = {(float4)(0), (float4)(0), (float4)(0), (float4)(0)};
    for (int k = 0; k < quarter; k++) {
        float4 b0 = b[(4 * k) * quarter + x], b1 = b[(4 * k + 1) * quarter + x];
        float4 b2 = b[(4 * k + 2) * quarter + x], b3 = b[(4 * k + 3) * quarter + x];
        for (int r = 0; r < 4; r++) {
            float4 left = a[(4 * y + r) * quarter + k];
            sum[r] += left.x * b0 + left.y * b1 + left.z * b2 + left.w * b3;
        }
    }
    for (int r = 0; r < 4; r++)
        c[(4 * y + r) * quarter + x] = sum[r];
}
