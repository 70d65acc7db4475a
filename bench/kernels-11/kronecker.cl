// run: 1536x1536 auto f32[2304] f32[1024] out:f32[2359296] i32=48 i32=32
// small: 160x160 auto f32[25] f32[1024] out:f32[25600] i32=5 i32=32
kernel void kronecker(global const float *a, global const float *b, global float *out, int m, int n)
{
    int column = get_global_id(0), row = get_global_id(1);
    out[row * m * n + column] = a[row / n * m + column / n] * b[row % n * n + column % n];
}
