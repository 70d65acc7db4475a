// run: 2048 64 f32[4194304] f32[2048] out:f32[2048] i32=2048
// small: 192 64 f32[36864] f32[192] out:f32[192] i32=192
// A lower triangular matrix times a vector, summed in place.
kernel void lower_matvec(global const float *a, global const float *x, global float *y, int n)
{
    int i = get_global_id(0);
    if (i < n) {
        y[i] = 0;
        for (int j = 0; j <= i; j++)
            y[i] += a[i * n + j] * x[j];
    }
}
