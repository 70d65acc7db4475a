// run: 160x160x160 auto f32[4096000] out:f32[4096000] i32=160 i32=160 i32=160 f32=0.1
// small: 34x34x34 auto f32[39304] out:f32[39304] i32=34 i32=34 i32=34 f32=0.1
#define AT(x, y, z) (((z) * ny + (y)) * nx + (x))

kernel void heat3d(global const float *now, global float *next, int nx, int ny, int nz, float rate)
{
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x < 1 || y < 1 || z < 1 || x >= nx - 1 || y >= ny - 1 || z >= nz - 1)
        return;
    float around = now[AT(x - 1, y, z)] + now[AT(x + 1, y, z)] + now[AT(x, y - 1, z)] + now[AT(x, y + 1, z)] +
                   now[AT(x, y, z - 1)] + now[AT(x, y, z + 1)];
    next[AT(x, y, z)] = now[AT(x, y, z)] + rate * (around - 6 * now[AT(x, y, z)]);
}
