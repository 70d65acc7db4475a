// run: 256x256 16x16 f32[1024] out:f32[65536] i32=256 f32=0.004
// small: 32x16 16x16 f32[1024] out:f32[512] i32=256 f32=0.03
// The electric potential of point charges on a plane.
kernel void potential(constant float4 *atoms, global float *grid, int count, float spacing)
{
    float x = spacing * get_global_id(0), y = spacing * get_global_id(1), energy = 0;
    for (int i = 0; i < count; i++) {
        float dx = x - atoms[i].x, dy = y - atoms[i].y;
        energy += atoms[i].w * rsqrt(dx * dx + dy * dy + atoms[i].z * atoms[i].z);
    }
    grid[get_global_id(1) * get_global_size(0) + get_global_id(0)] = energy;
}
