// run: 1048576 auto f32[4194304] out:u32[1048576] f32=2.5
// small: 10486 auto f32[41944] out:u32[10486] f32=2.5
// Maps bright colours into a display's range, and packs them.
kernel void filmic(global const float4 *light, global uint *pixels, float exposure)
{
    float4 c = light[get_global_id(0)] * exposure;
    c = clamp(c * (2.51f * c + 0.03f) / (c * (2.43f * c + 0.59f) + 0.14f), 0.0f, 1.0f);
    c = select(1.055f * native_powr(c, 1 / 2.4f) - 0.055f, 12.92f * c, c < 0.0031308f);
    uint4 levels = convert_uint4(c * 255 + 0.5f);
    pixels[get_global_id(0)] = levels.x | levels.y << 8 | levels.z << 16 | 255u << 24;
}
