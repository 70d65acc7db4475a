/* A position's w is the body's mass. */

kernel void kick(global const float4 *position, global float4 *velocity, float softening, float dt)
{
    int me = get_global_id(0), count = get_global_size(0);
    float3 here = position[me].xyz, pull = 0;
    for (int other = 0; other < count; other++) {
        float3 apart = position[other].xyz - here;
        float closeness = rsqrt(dot(apart, apart) + softening);
        pull += apart * (position[other].w * closeness * closeness * closeness);
    }
    velocity[me].xyz += pull * dt;
}

kernel void drift(global float4 *position, global const float4 *velocity, float dt)
{
    int me = get_global_id(0);
    position[me].xyz += velocity[me].xyz * dt;
}
