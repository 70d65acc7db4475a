// run: 120x68 auto u8[552960] u8[552960] out:i32[16320] i32=960 i32=544
// small: 12x7 auto u8[7680] u8[7680] out:i32[168] i32=96 i32=56
// Motion search: the shift with the least sum of absolute differences, for each block of 8 x 8.
kernel void block_match(global const uchar *now, global const uchar *before, global int2 *motion, int width, int height)
{
    int bx = get_global_id(0) * 8, by = get_global_id(1) * 8;
    uint least = UINT_MAX;
    int2 best = 0;
    for (int dy = -3; dy <= 3; dy++) {
        for (int dx = -3; dx <= 3; dx++) {
            if (bx + dx < 0 || by + dy < 0 || bx + dx + 8 > width || by + dy + 8 > height)
                continue;
            uint sum = 0;
            for (int y = 0; y < 8; y++)
                for (int x = 0; x < 8; x++)
                    sum += abs_diff(now[(by + y) * width + bx + x], before[(by + dy + y) * width + bx + dx + x]);
            if (sum < least) {
                least = sum;
                best = (int2)(dx, dy);
            }
        }
    }
    motion[get_global_id(1) * get_global_size(0) + get_global_id(0)] = best;
}
