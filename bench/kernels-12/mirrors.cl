// run: 512x384 auto f32[96] out:u8[786432] i32=24
// small: 52x38 auto f32[96] out:u8[7904] i32=24
// Spheres that mirror each other, with up to three bounces.
typedef struct {
    float3 origin, direction;
} ray;

static bool hits(const ray *r, float4 sphere, float *t)
{
    float3 to = sphere.xyz - r->origin;
    float along = dot(to, r->direction), gap = sphere.w * sphere.w - (dot(to, to) - along * along);
    if (gap < 0)
        return false;
    *t = along - sqrt(gap);
    return *t > 1e-3f;
}

kernel void mirrors(constant float4 *spheres, global uchar4 *picture, int count)
{
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
    ray r = {(float3)(0.5f, 0.5f, -1), normalize((float3)((x - width / 2.0f) / width, (y - height / 2.0f) / width, 1))};
    float4 scale = (float4)(1, 1, 1, 0.15f);
    float3 colour = 0;
    float strength = 1;
    for (int bounce = 0; bounce < 3; bounce++) {
        int found = -1;
        float nearest = MAXFLOAT, t;
        for (int i = 0; i < count; i++)
            if (hits(&r, spheres[i] * scale, &t) && t < nearest) {
                nearest = t;
                found = i;
            }
        if (found < 0) {
            colour += strength * (float3)(0.2f, 0.3f, 0.5f);
            break;
        }
        r.origin += nearest * r.direction;
        float3 normal = normalize(r.origin - spheres[found].xyz);
        colour += strength * spheres[found].zxy * fmax(dot(normal, (float3)(0.6f, 0, -0.8f)), 0);
        r.direction -= 2 * dot(r.direction, normal) * normal;
        strength *= 0.5f;
    }
    picture[y * width + x] = convert_uchar4_sat((float4)(colour * 255, 255));
}
