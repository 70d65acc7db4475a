// run: 384x384 auto f32[147456] out:f32[147456] i32=384 f32=1.5
// small: 84x84 auto f32[7056] out:f32[7056] i32=84 f32=1.5
// A matrix times its own transpose.
kernel void rank_update(global const float *a, global float *c, int n, float alpha)
{
    int j = get_global_id(0), i = get_global_id(1);
    if (i < n && j < n) {
        float sum = 0;
        for (int k = 0; k < n; k++)
            sum += alpha * a[i * n + k] * a[j * n + k];
        c[i * n + j] = sum;
    }
}
