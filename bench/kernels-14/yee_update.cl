// run: 1024x1024 auto f32[1048576] f32[1048576] f32[1048576] u8[1048576]%4 f32[8] out:f32[1048576] i32=1024 i32=1024
// small: 102x102 auto f32[10404] f32[10404] f32[10404] u8[10404]%4 f32[8] out:f32[10404] i32=102 i32=102
// The electric field of a wave in several materials.
kernel void yee_update(global const float *ez, global const float *hx, global const float *hy,
                       global const uchar *materials, constant float *factors, global float *next, int nx, int ny)
{
    int x = get_global_id(0), y = get_global_id(1), at = y * nx + x;
    if (x < 1 || y < 1 || x >= nx || y >= ny)
        return;
    int kind = materials[at];
    next[at] = factors[2 * kind] * ez[at] + factors[2 * kind + 1] * (hy[at] - hy[at - 1] - hx[at] + hx[at - nx]);
}
