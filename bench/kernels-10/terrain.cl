// run: 320x200 auto f32[65536] out:u8[256000] i32=320 i32=200
// small: 32x20 auto f32[65536] out:u8[2560] i32=32 i32=20
static float ground(global const float *map, float2 at)
{
    float2 whole, part = fract(at, &whole);
    int2 a = convert_int2(whole) & 255, b = (a + 1) & 255;
    return mix(mix(map[a.y * 256 + a.x], map[a.y * 256 + b.x], part.x),
               mix(map[b.y * 256 + a.x], map[b.y * 256 + b.x], part.x), part.y);
}

// Casts rays over a height map.
kernel void terrain(global const float *map, global uchar4 *picture, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    float3 ray = normalize((float3)((float)x / width - 0.5f, 1, -0.1f - 0.4f * y / height));
    float far = 0;
    for (; far < 40; far += 0.25f + far * 0.02f) {
        float3 at = (float3)(100, 100, 3) + far * ray;
        if (at.z < ground(map, at.xy))
            break;
    }
    picture[y * width + x] = convert_uchar4_sat((float4)(4, 5, 6, 7) * far);
}
