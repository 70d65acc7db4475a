// run: 256x256 auto f32[65536] f32[65536] out:f32[65536] i32=256 f32=1.5
// small: 56x56 auto f32[3136] f32[3136] out:f32[3136] i32=56 f32=1.5
// The lower half of a symmetric rank-2k update.
kernel void symmetric_update(global const float *a, global const float *b, global float *c, int n, float alpha)
{
    int j = get_global_id(0), i = get_global_id(1);
    if (j > i)
        return;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[j * n + k] + b[i * n + k] * a[j * n + k];
    c[i * n + j] = alpha * sum;
}
