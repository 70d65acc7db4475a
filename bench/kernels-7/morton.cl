// run: 524288 auto f32[2097152] out:u64[524288]
// small: 5243 auto f32[20972] out:u64[5243]
static ulong spread(ulong v)
{
    v = (v | v << 32) & 0x1f00000000fffful;
    v = (v | v << 16) & 0x1f0000ff0000fful;
    v = (v | v << 8) & 0x100f00f00f00f00ful;
    v = (v | v << 4) & 0x10c30c30c30c30c3ul;
    return (v | v << 2) & 0x1249249249249249ul;
}

kernel void morton(global const float4 *points, global ulong *codes)
{
    uint4 cell = convert_uint4(clamp(points[get_global_id(0)] * 2097152.0f, 0.0f, 2097151.0f));
    codes[get_global_id(0)] = spread(cell.x) | spread(cell.y) << 1 | spread(cell.z) << 2;
}
