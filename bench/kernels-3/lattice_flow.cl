// run: 640x480 auto f32[2764800] u8[307200]%20 out:f32[2764800] f32=1.7
// small: 64x48 auto f32[27648] u8[3072]%20 out:f32[27648] f32=1.7
constant int ex[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, ey[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constant int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
constant float share[9] = {4 / 9.f, 1 / 9.f, 1 / 9.f, 1 / 9.f, 1 / 9.f, 1 / 36.f, 1 / 36.f, 1 / 36.f, 1 / 36.f};

kernel void lattice_flow(global const float *from, global const uchar *open, global float *to, float omega)
{
    int x = get_global_id(0), y = get_global_id(1), nx = get_global_size(0), ny = get_global_size(1);
    float f[9], density = 0, ux = 0, uy = 0;
    for (int q = 0; q < 9; q++) {
        int sx = x - ex[q], sy = y - ey[q];
        sx = sx < 0 ? nx - 1 : sx == nx ? 0 : sx;
        sy = sy < 0 ? ny - 1 : sy == ny ? 0 : sy;
        f[q] = from[(q * ny + sy) * nx + sx];
        density += f[q], ux += ex[q] * f[q], uy += ey[q] * f[q];
    }
    ux /= density, uy /= density;
    for (int q = 0; q < 9; q++) {
        float along = 3 * (ex[q] * ux + ey[q] * uy);
        float settled = share[q] * density * (1 + along + 0.5f * along * along - 1.5f * (ux * ux + uy * uy));
        to[(q * ny + y) * nx + x] = open[y * nx + x] ? f[q] + omega * (settled - f[q]) : f[opposite[q]];
    }
}
