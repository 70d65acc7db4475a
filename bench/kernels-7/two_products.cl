// run: 1536 auto f32[2359296] f32[2359296] f32[1536] out:f32[1536] out:f32[1536] f32=1.5 f32=0.5 i32=1536
// small: 154 auto f32[23716] f32[23716] f32[154] out:f32[154] out:f32[154] f32=1.5 f32=0.5 i32=154
// y = alpha A x + beta B x, summed straight into global memory.
kernel void two_products(global float *a, global float *b, global float *x, global float *y, global float *partial,
                         float alpha, float beta, int n)
{
    int i = get_global_id(0);
    if (i < n) {
        partial[i] = y[i] = 0;
        for (int j = 0; j < n; j++) {
            partial[i] += a[i * n + j] * x[j];
            y[i] += b[i * n + j] * x[j];
        }
        y[i] = alpha * partial[i] + beta * y[i];
    }
}
