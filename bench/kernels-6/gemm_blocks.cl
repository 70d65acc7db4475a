// run: 128x128 16x16 f32[262144] f32[262144] out:f32[262144] i32=512
// small: 32x32 16x16 f32[16384] f32[16384] out:f32[16384] i32=128
// Tiles of 64 x 64 in local memory, and 4 x 4 sums in each work-item's registers.
kernel void gemm_blocks(global const float *a, global const float *b, global float *c, int n)
{
    local float left[64][16], right[16][64];
    int tx = get_local_id(0), ty = get_local_id(1), x0 = get_group_id(0) * 64, y0 = get_group_id(1) * 64;
    float sums[4][4] = {{0}};
    for (int k0 = 0; k0 < n; k0 += 16) {
        for (int i = 0; i < 4; i++) {
            left[ty + 16 * i][tx] = a[(y0 + ty + 16 * i) * n + k0 + tx];
            right[ty][tx + 16 * i] = b[(k0 + ty) * n + x0 + tx + 16 * i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    sums[i][j] = mad(left[ty + 16 * i][k], right[k][tx + 16 * j], sums[i][j]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            c[(y0 + ty + 16 * i) * n + x0 + tx + 16 * j] = sums[i][j];
}
