// run: 262144 auto f32[1048576] f32[1048576] f32[16384] out:f32[1048576] out:f32[1048576] f32=0.01
// small: 2621 auto f32[10484] f32[10484] f32[16384] out:f32[10484] out:f32[10484] f32=0.01
// Moves charged particles through a magnetic field that is given on a grid.
kernel void boris_push(global const float4 *positions, global const float4 *velocities, global const float4 *field,
                       global float4 *new_positions, global float4 *new_velocities, float dt)
{
    int i = get_global_id(0);
    float4 p = positions[i], v = velocities[i];
    int4 cell = clamp(convert_int4(p * 16), 0, 15);
    float4 t = field[(cell.z * 16 + cell.y) * 16 + cell.x] * (0.5f * dt * p.w);
    t.w = 0;
    v += cross(v + cross(v, t), 2 * t / (1 + dot(t, t)));
    new_velocities[i] = v;
    new_positions[i] = (float4)(p.xyz + dt * v.xyz, p.w);
}
