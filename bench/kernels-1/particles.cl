// run: 524288 auto f32[2097152] f32[2097152] out:f32[2097152] out:f32[2097152] f32=0.05
// small: 5243 auto f32[20972] f32[20972] out:f32[20972] out:f32[20972] f32=0.05
kernel void particles(global const float4 *position, global const float4 *velocity, global float4 *new_position,
                      global float4 *new_velocity, float dt)
{
    int i = get_global_id(0);
    float4 p = position[i], v = velocity[i] - 0.5f;
    float4 pull = (float4)(0.5f, 0.5f, 0.5f, p.w) - p;
    v += (normalize(pull) + (float4)(0, -9.8f, 0, 0) - 0.1f * length(v) * v) * dt;
    p += v * dt;
    if (p.y < 0) {
        p.y = -p.y;
        v.y *= -0.8f;
    }
    new_position[i] = p;
    new_velocity[i] = v;
}
