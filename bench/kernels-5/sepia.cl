// run: 1920x1080 auto u8[8294400] out:u8[8294400] i32=1920
// small: 192x108 auto u8[82944] out:u8[82944] i32=192
kernel void sepia(global const uchar4 *in, global uchar4 *out, int width)
{
    int i = get_global_id(1) * width + get_global_id(0);
    float4 pixel = convert_float4(in[i]);
    float4 toned = (float4)(dot(pixel.xyz, (float3)(0.393f, 0.769f, 0.189f)), dot(pixel.xyz, (float3)(0.349f, 0.686f, 0.168f)),
                            dot(pixel.xyz, (float3)(0.272f, 0.534f, 0.131f)), pixel.w);
    out[i] = convert_uchar4_sat_rte(mix(pixel, toned, 0.8f));
}
