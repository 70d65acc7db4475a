// run: 128x96 auto f32[32] out:f32[12288] i32=8 i32=16
// small: 13x10 auto f32[32] out:f32[130] i32=8 i32=16
typedef struct {
    float3 from, towards;
} ray;

static bool hits(ray r, float4 ball)
{
    float3 apart = r.from - ball.xyz;
    float b = dot(apart, r.towards), inside = b * b - dot(apart, apart) + 0.02f * ball.w;
    return inside > 0 && -b - sqrt(inside) > 0;
}

// The share of the sky that each point of a floor sees past some balls.
kernel void occlusion(constant float4 *balls, global float *light, int count, int rays)
{
    uint at = get_global_id(1) * get_global_size(0) + get_global_id(0), seed = at * 747796405 + 1, open = 0;
    ray r = {(float3)((float)get_global_id(0) / get_global_size(0), (float)get_global_id(1) / get_global_size(1), 0)};
    for (int n = 0; n < rays; n++) {
        seed = seed * 1664525 + 1013904223;
        float height = (seed >> 16) / 65536.0f, turn = (seed & 65535) * (2 * M_PI_F / 65536);
        r.towards = (float3)(sqrt(height) * (float2)(cos(turn), sin(turn)), sqrt(1 - height));
        int i = 0;
        while (i < count && !hits(r, balls[i]))
            i++;
        open += i == count;
    }
    light[at] = (float)open / rays;
}
