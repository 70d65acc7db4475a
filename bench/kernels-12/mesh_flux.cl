// run: 262144 auto u32[1048576]%65536 f32[1048576] f32[262144] out:f32[1048576]
// small: 2621 auto u32[10484]%655 f32[10484] f32[2620] out:f32[10484]
// Each cell of an unstructured mesh mixes the states of its four neighbours.
kernel void mesh_flux(global const uint4 *neighbours, global const float4 *weights, global const float4 *state,
                      global float4 *flux)
{
    int cell = get_global_id(0);
    uint4 n = neighbours[cell];
    float4 w = weights[cell];
    flux[cell] = w.x * state[n.x] + w.y * state[n.y] + w.z * state[n.z] + w.w * state[n.w];
}
