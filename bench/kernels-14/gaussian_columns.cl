// run: 1024 auto u8[3145728] out:f32[3145728] i32=1024 i32=768 f32=0.3
// small: 102 auto u8[31416] out:f32[31416] i32=102 i32=77 f32=0.3
// A recursive blur down each column and back up.
kernel void gaussian_columns(global const uchar4 *in, global float4 *out, int width, int height, float a)
{
    int x = get_global_id(0);
    float4 last = convert_float4(in[x]);
    for (int y = 0; y < height; y++)
        out[y * width + x] = last = mix(last, convert_float4(in[y * width + x]), a);
    for (int y = height - 1; y >= 0; y--)
        out[y * width + x] = last = mix(last, out[y * width + x], a);
}
