// run: 300000 auto f32[1200000] f32[1200000] u8[1200000]%64 f32[1024] out:f32[1200000]
// small: 3000 auto f32[12000] f32[12000] u8[12000]%64 f32[1024] out:f32[12000]
static float4 transform(constant float4 *rows, float4 v)
{
    return (float4)(dot(rows[0], v), dot(rows[1], v), dot(rows[2], v), dot(rows[3], v));
}

kernel void skinning(global const float4 *vertices, global const float4 *weights, global const uchar4 *bones,
                     constant float4 *matrices, global float4 *moved)
{
    int i = get_global_id(0);
    float4 v = vertices[i], w = weights[i];
    int4 b = convert_int4(bones[i]) * 4;
    moved[i] = w.x * transform(matrices + b.x, v) + w.y * transform(matrices + b.y, v) +
               w.z * transform(matrices + b.z, v) + w.w * transform(matrices + b.w, v);
}
