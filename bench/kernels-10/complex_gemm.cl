// run: 256x256 16x16 f32[131072] f32[131072] out:f32[131072] i32=256
// small: 64x48 16x16 f32[8192] f32[8192] out:f32[8192] i32=64
#define TILE 16

kernel void complex_gemm(global const float2 *a, global const float2 *b, global float2 *c, int n)
{
    local float2 left[TILE][TILE], right[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
    float2 sum = 0;
    for (int start = 0; start < n; start += TILE) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++) {
            float2 p = left[y][k], q = right[k][x];
            sum += (float2)(p.x * q.x - p.y * q.y, p.x * q.y + p.y * q.x);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}
