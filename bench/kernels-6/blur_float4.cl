// run: 1024x768 auto f32[3145728] f32[16] out:f32[3145728] i32=4
// small: 104x76 auto f32[31616] f32[16] out:f32[31616] i32=4
// The vertical pass of a separable blur, on RGBA pixels.
kernel void blur_float4(global const float4 *in, constant float *taps, global float4 *out, int radius)
{
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
    float4 sum = 0;
    for (int k = -radius; k <= radius; k++)
        sum += taps[k + radius] * in[clamp(y + k, 0, height - 1) * width + x];
    out[y * width + x] = sum;
}
