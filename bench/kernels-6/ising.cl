// run: 1024x2048 auto i8[4194304]%2 u32[2097152] out:i8[4194304] f32=0.44
// small: 104x208 auto i8[43264]%2 u32[21632] out:i8[43264] f32=0.44
// A Metropolis step for the black squares of a chessboard.
kernel void ising(global const char *spins, global const uint *seeds, global char *next, float beta)
{
    int n = get_global_size(1), y = get_global_id(1), x = 2 * get_global_id(0) + (y & 1);
    int around = spins[y * n + (x + 1) % n] + spins[y * n + (x + n - 1) % n] + spins[(y + 1) % n * n + x] +
                 spins[(y + n - 1) % n * n + x];
    int spin = spins[y * n + x], rise = 2 * (2 * spin - 1) * (2 * around - 4);
    uint r = seeds[y * (n / 2) + x / 2] * 1664525 + 1013904223;
    next[y * n + x] = rise <= 0 || r * 0x1p-32f < exp(-beta * rise) ? 1 - spin : spin;
}
