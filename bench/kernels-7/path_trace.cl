// run: 320x200 auto f32[96] out:f32[256000] i32=12
// small: 32x20 auto f32[96] out:f32[2560] i32=12
typedef struct {
    float4 place, colour;
} ball;

static float uniform(uint *seed)
{
    *seed = *seed * 1664525u + 1013904223u;
    return (*seed >> 8) * 0x1p-24f;
}

static float3 centre_of(constant ball *b)
{
    return b->place.xyz * 6 - (float3)(3, 3, -3);
}

kernel void path_trace(constant ball *balls, global float4 *image, int count)
{
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
    uint seed = (y * width + x) * 2654435761u;
    float3 light = 0;
    for (int sample = 0; sample < 4; sample++) {
        float3 from = 0, through = 1;
        float3 along = normalize((float3)((x + uniform(&seed)) / width - 0.5f, (y + uniform(&seed)) / height - 0.5f, 1));
        for (int bounce = 0; bounce < 5; bounce++) {
            float nearest = INFINITY;
            int hit = -1;
            for (int i = 0; i < count; i++) {
                float3 to = centre_of(balls + i) - from;
                float b = dot(to, along), d = b * b - dot(to, to) + 0.5f + balls[i].place.w;
                if (d > 0 && b - sqrt(d) > 1e-3f && b - sqrt(d) < nearest) {
                    nearest = b - sqrt(d);
                    hit = i;
                }
            }
            if (hit < 0) {
                light += through * (0.6f + 0.4f * along.y);
                break;
            }
            from += nearest * along;
            float turn = 2 * M_PI_F * uniform(&seed), z = 2 * uniform(&seed) - 1, r = sqrt(1 - z * z);
            along = normalize(normalize(from - centre_of(balls + hit)) + 0.99f * (float3)(r * cos(turn), r * sin(turn), z));
            through *= balls[hit].colour.xyz;
        }
    }
    image[y * width + x] = (float4)(light / 4, 1);
}
