// run: 800x600 auto f32[128] out:f32[480000] i32=32
// small: 80x60 auto f32[128] out:f32[4800] i32=32
typedef struct {
    float3 origin, direction;
} ray;

static float3 center_of(float4 sphere)
{
    return sphere.xyz * (float3)(8, 6, 6) + (float3)(-4, -3, 5);
}

static int trace(const ray *r, constant float4 *spheres, int count, float *nearest)
{
    int found = -1;
    *nearest = 1e9f;
    for (int i = 0; i < count; i++) {
        float3 offset = center_of(spheres[i]) - r->origin;
        float radius = 0.3f + 0.6f * spheres[i].w, along = dot(offset, r->direction);
        float depth = along * along - dot(offset, offset) + radius * radius;
        if (depth < 0)
            continue;
        float t = along - sqrt(depth);
        if (t > 0.01f && t < *nearest) {
            *nearest = t;
            found = i;
        }
    }
    return found;
}

kernel void raycast(constant float4 *spheres, global float *image, int count)
{
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
    ray eye = {(float3)(0), normalize((float3)((x - 0.5f * width) / width, (y - 0.5f * height) / width, 1))};
    float t, shade = 0.1f;
    int hit = trace(&eye, spheres, count, &t);
    if (hit >= 0) {
        ray to_light = {eye.direction * t, normalize((float3)(1, 2, -2))};
        float3 normal = normalize(to_light.origin - center_of(spheres[hit]));
        if (trace(&to_light, spheres, count, &t) < 0)
            shade += fmax(dot(normal, to_light.direction), 0.0f);
    }
    image[y * width + x] = shade;
}
