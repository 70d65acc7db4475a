// run: 480x270 auto out:u8[518400] f32=1.5
// small: 48x27 auto out:u8[5184] f32=1.5
static float scene(float3 p, float time)
{
    float3 cell = p - 4.0f * floor(p / 4.0f) - 2.0f;
    float ball = length(cell) - 0.9f;
    return fmin(ball, p.y + 2.0f + 0.2f * sin(p.x + time));
}

kernel void ray_march(global uchar4 *image, float time)
{
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
    float3 direction = normalize((float3)(2.0f * x - width, height - 2.0f * y, 1.5f * height));
    float t = 0;
    int step;
    for (step = 0; step < 64; step++) {
        float gap = scene((float3)(0.3f, 0, time) + t * direction, time);
        if (gap < 0.002f || t > 30)
            break;
        t += gap;
    }
    float4 color = (float4)(pow(1 - step / 64.0f, 0.45f), exp(-0.1f * t), 0.5f, 1);
    image[y * width + x] = convert_uchar4_sat_rte(255 * color);
}
