// run: 518400 auto u8[2073600] f32[19652] out:u8[2073600]
// small: 5184 auto u8[20736] f32[19652] out:u8[20736]
#define AT(r, g, b) cube[((low.z + b) * 17 + low.y + g) * 17 + low.x + r]

// Colour grading through a table of 17 x 17 x 17 colours.
kernel void colour_cube(global const uchar4 *in, global const float4 *cube, global uchar4 *out)
{
    float4 place = convert_float4(in[get_global_id(0)]) / 16;
    int4 low = convert_int4(place);
    float4 t = place - convert_float4(low);
    float4 near = mix(mix(AT(0, 0, 0), AT(1, 0, 0), t.x), mix(AT(0, 1, 0), AT(1, 1, 0), t.x), t.y);
    float4 far = mix(mix(AT(0, 0, 1), AT(1, 0, 1), t.x), mix(AT(0, 1, 1), AT(1, 1, 1), t.x), t.y);
    out[get_global_id(0)] = convert_uchar4_sat_rte(mix(near, far, t.z) * 255);
}
