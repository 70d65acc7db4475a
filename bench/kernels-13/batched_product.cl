// run: 24x24x256 auto f32[147456] f32[147456] out:f32[147456] i32=24 f32=1.5
// small: 24x24x3 auto f32[1728] f32[1728] out:f32[1728] i32=24 f32=1.5
// Many small matrix products.
kernel void batched_product(global const float *a, global const float *b, global float *c, int n, float alpha)
{
    int column = get_global_id(0), row = get_global_id(1), first = get_global_id(2) * n * n;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[first + row * n + k] * b[first + k * n + column];
    c[first + row * n + column] = alpha * sum;
}
