// run: 65536 auto out:u32[129] u32=7 i32=128
// small: 655 auto out:u32[129] u32=7 i32=128
// Drops a ball through rows of pins, and counts where the balls land.
kernel void galton(global uint *bins, uint seed, int rows)
{
    uint state = (get_global_id(0) + seed) * 747796405u | 1;
    int place = 0;
    for (int row = 0; row < rows; row++) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        if ((float)state / (float)UINT_MAX < 0.5f)
            place++;
    }
    atomic_inc(&bins[place]);
}
