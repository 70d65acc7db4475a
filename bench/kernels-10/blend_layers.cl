// run: 1280x720 auto u8[3686400] u8[3686400] out:u8[3686400] f32=2.2
// small: 128x72 auto u8[36864] u8[36864] out:u8[36864] f32=2.2
// The overlay blend mode, in linear light.
kernel void blend_layers(global const uchar4 *below, global const uchar4 *above, global uchar4 *out, float gamma)
{
    size_t at = get_global_id(1) * get_global_size(0) + get_global_id(0);
    float4 a = pow(convert_float4(below[at]) / 255, gamma), b = convert_float4(above[at]) / 255;
    float4 mixed = select(1 - 2 * (1 - a) * (1 - b), 2 * a * b, a < 0.5f);
    out[at] = convert_uchar4_sat_rte(sqrt(mix(a, mixed, b.w)) * 255);
}
