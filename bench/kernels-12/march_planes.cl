// run: 128x128 16x8 f32[2097152] out:f32[2097152] i32=128 f32=0.4 f32=0.1
// small: 32x32 16x8 f32[21504] out:f32[21504] i32=21 f32=0.4 f32=0.1
// A seven-point stencil in which each work-item marches along z and keeps three planes in registers.
kernel void march_planes(global const float *in, global float *out, int depth, float centre, float side)
{
    int x = get_global_id(0), y = get_global_id(1), nx = get_global_size(0), ny = get_global_size(1);
    if (x == 0 || y == 0 || x == nx - 1 || y == ny - 1)
        return;
    int plane = nx * ny, at = y * nx + x;
    float below = in[at], here = in[at + plane];
    for (int z = 1; z < depth - 1; z++) {
        at += plane;
        float above = in[at + plane];
        out[at] = centre * here + side * (below + above + in[at - 1] + in[at + 1] + in[at - nx] + in[at + nx]);
        below = here;
        here = above;
    }
}
