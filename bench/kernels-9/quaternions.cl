// run: 262144 auto f32[1048576] f32[1048576] f32[1048576] out:f32[1048576] f32=0.3
// small: 2620 auto f32[10480] f32[10480] f32[10480] out:f32[10480] f32=0.3
// Turns each point by a rotation between two others.
kernel void quaternions(global const float4 *first, global const float4 *second, global const float4 *points,
                        global float4 *out, float t)
{
    size_t i = get_global_id(0);
    float4 a = normalize(first[i]), b = normalize(second[i]), q;
    float cosine = dot(a, b);
    if (cosine > 0.9995f) {
        q = normalize(mix(a, b, t));
    } else {
        float angle = acos(cosine);
        q = (sin((1 - t) * angle) * a + sin(t * angle) * b) / sin(angle);
    }
    float3 p = points[i].xyz, twice = 2 * cross(q.xyz, p);
    out[i] = (float4)(p + q.w * twice + cross(q.xyz, twice), 1);
}
