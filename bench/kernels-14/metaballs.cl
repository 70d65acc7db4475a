// run: 256x192 auto f32[24] out:f32[49152] i32=6
// small: 26x19 auto f32[24] out:f32[494] i32=6
static float field(constant float4 *balls, int count, float3 p)
{
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += 0.01f * (1 + balls[i].w) / (dot(p - balls[i].xyz, p - balls[i].xyz) + 1e-4f);
    return sum;
}

// Steps along each ray until it enters a blob, and lights the surface there.
kernel void metaballs(constant float4 *balls, global float *image, int count)
{
    float2 uv = (float2)(get_global_id(0), get_global_id(1)) / (float2)(get_global_size(0), get_global_size(1));
    float3 p = (float3)(0.5f, 0.5f, -1), way = normalize((float3)(uv - 0.5f, 1));
    float shade = 0.1f;
    for (int step = 0; step < 64; step++, p += way * 0.035f) {
        float here = field(balls, count, p);
        if (here > 1) {
            float3 slope = (float3)(field(balls, count, p + (float3)(0.01f, 0, 0)),
                                    field(balls, count, p + (float3)(0, 0.01f, 0)),
                                    field(balls, count, p + (float3)(0, 0, 0.01f))) - here;
            shade += fmax(dot(normalize(slope), way), 0.0f);
            break;
        }
    }
    image[get_global_id(1) * get_global_size(0) + get_global_id(0)] = shade;
}
