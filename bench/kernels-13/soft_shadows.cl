// run: 320x240 auto f32[48] out:u8[307200] i32=320 i32=240 i32=12
// small: 32x24 auto f32[48] out:u8[3072] i32=32 i32=24 i32=12
typedef struct {
    float3 origin, direction;
} ray;

static bool blocks(float4 sphere, ray r, float limit)
{
    float3 to = sphere.xyz + (float3)(0, 0.3f, 0) - r.origin;
    float along = dot(to, r.direction), radius = 0.15f * sphere.w, gap = radius * radius - dot(to, to) + along * along;
    if (gap < 0)
        return false;
    float t = along - sqrt(gap);
    return t > 0.001f && t < limit;
}

// Shades a floor by how much of a square lamp each point sees.
kernel void soft_shadows(constant float4 *spheres, global uchar4 *image, int width, int height, int count)
{
    int x = get_global_id(0), y = get_global_id(1), lit = 0;
    float3 point = (float3)((float)x / width, 0, (float)y / height);
    for (int s = 0; s < 9; s++) {
        float3 to_lamp = (float3)(0.4f + 0.1f * (s % 3), 3, 0.4f + 0.1f * (s / 3)) - point;
        ray r = {point, normalize(to_lamp)};
        int i = 0;
        while (i < count && !blocks(spheres[i], r, length(to_lamp)))
            i++;
        lit += i == count;
    }
    image[y * width + x] = convert_uchar4_sat((float4)(28, 26, 20, 255) * lit);
}
