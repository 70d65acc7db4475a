// run: 1023x1023 auto f32[4198401] out:f32[1050625] i32=1025
// small: 102x102 auto f32[42849] out:f32[10816] i32=104
// Full weighting from a fine grid to a coarse one, as in multigrid.
kernel void restrict_grid(global const float *fine, global float *coarse, int side)
{
    int x = get_global_id(0) + 1, y = get_global_id(1) + 1, pitch = 2 * side - 1;
    global const float *p = fine + 2 * y * pitch + 2 * x;
    coarse[y * side + x] = 0.25f * p[0] + 0.125f * (p[-1] + p[1] + p[-pitch] + p[pitch]) +
                           0.0625f * (p[-pitch - 1] + p[-pitch + 1] + p[pitch - 1] + p[pitch + 1]);
}
