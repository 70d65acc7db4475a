// run: 960x540 auto u8[921600] out:u8[2073600] i32=640 i32=360
// small: 96x54 auto u8[9216] out:u8[20736] i32=64 i32=36
static float4 spline(float4 a, float4 b, float4 c, float4 d, float t)
{
    return b + 0.5f * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
}

kernel void bicubic(global const uchar4 *in, global uchar4 *out, int width, int height)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float2 from = convert_float2(at) * (float2)(width, height) / (float2)(get_global_size(0), get_global_size(1));
    int2 corner = convert_int2_rtn(from);
    float2 t = from - floor(from);
    float4 rows[4];
    for (int j = 0; j < 4; j++) {
        float4 p[4];
        for (int i = 0; i < 4; i++)
            p[i] = convert_float4(in[clamp(corner.y + j - 1, 0, height - 1) * width + clamp(corner.x + i - 1, 0, width - 1)]);
        rows[j] = spline(p[0], p[1], p[2], p[3], t.x);
    }
    out[at.y * get_global_size(0) + at.x] = convert_uchar4_sat(spline(rows[0], rows[1], rows[2], rows[3], t.y));
}
