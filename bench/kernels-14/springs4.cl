// run: 65536 auto f32[262144] u32[262144]%65536 f32[262144] out:f32[262144] f32=20
// small: 655 auto f32[2620] u32[2620]%655 f32[2620] out:f32[2620] f32=20
// The force on each mass from its four springs.
kernel void springs4(global const float4 *places, global const uint4 *links, global const float4 *rests,
                     global float4 *forces, float stiffness)
{
    int id = get_global_id(0);
    uint4 to = links[id];
    float4 p = places[id], a = places[to.x] - p, b = places[to.y] - p, c = places[to.z] - p, d = places[to.w] - p;
    float4 lengths = (float4)(fast_length(a), fast_length(b), fast_length(c), fast_length(d)) + 1e-3f;
    float4 pulls = stiffness * (lengths - rests[id]) / lengths;
    forces[id] = fabs(a * pulls.x + b * pulls.y + c * pulls.z + d * pulls.w);
}
