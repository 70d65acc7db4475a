// run: 512x1024 auto f32[1048576] out:f32[1048576]
// small: 52x104 auto f32[10816] out:f32[10816]
// One level of a wavelet transform, written transposed for the next pass.
kernel void haar(global const float *in, global float *out)
{
    int x = get_global_id(0), y = get_global_id(1), n = get_global_size(1);
    float2 pair = vload2(x, in + y * n);
    out[x * n + y] = (pair.x + pair.y) * M_SQRT1_2_F;
    out[(x + n / 2) * n + y] = (pair.x - pair.y) * M_SQRT1_2_F;
}
