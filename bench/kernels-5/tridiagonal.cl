// run: 8192 auto f32[1048576] f32[1048576] out:f32[1048576] i32=128
// small: 82 auto f32[10496] f32[10496] out:f32[10496] i32=128
// The Thomas algorithm, with a system for each work-item.
kernel void tridiagonal(global const float *diagonal, global const float *right, global float *x, int n)
{
    int base = get_global_id(0) * n;
    float upper[128], value[128];
    upper[0] = -1 / (diagonal[base] + 3);
    value[0] = -right[base] * upper[0];
    for (int i = 1; i < n; i++) {
        float scale = 1 / (diagonal[base + i] + 3 + upper[i - 1]);
        upper[i] = -scale;
        value[i] = (right[base + i] + value[i - 1]) * scale;
    }
    x[base + n - 1] = value[n - 1];
    for (int i = n - 2; i >= 0; i--)
        x[base + i] = value[i] - upper[i] * x[base + i + 1];
}
