// run: 1280 auto u8[3686400] out:u8[3686400] i32=720 f32=0.2
// small: 128 auto u8[36864] out:u8[36864] i32=72 f32=0.2
// A recursive filter: down each column, and up again.
kernel void smooth_columns(global const uchar4 *in, global uchar4 *out, int height, float weight)
{
    int x = get_global_id(0), width = get_global_size(0);
    float4 level = convert_float4(in[x]);
    for (int y = 0; y < height; y++) {
        level = mix(level, convert_float4(in[y * width + x]), weight);
        out[y * width + x] = convert_uchar4_sat(level);
    }
    for (int y = height - 1; y >= 0; y--) {
        level = mix(level, convert_float4(out[y * width + x]), weight);
        out[y * width + x] = convert_uchar4_sat(level);
    }
}
