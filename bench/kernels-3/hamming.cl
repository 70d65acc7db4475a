// run: 4096 auto u32[32768] u32[8192] out:i32[4096] i32=1024
// small: 410 auto u32[3280] u32[816] out:i32[410] i32=102
kernel void hamming(global const uint8 *queries, global const uint8 *known, global int *matches, int count)
{
    uint8 mine = queries[get_global_id(0)];
    int best = 257, match = -1;
    for (int i = 0; i < count; i++) {
        uint8 bits = popcount(mine ^ known[i]);
        uint4 halves = bits.lo + bits.hi;
        int distance = halves.x + halves.y + halves.z + halves.w;
        if (distance < best)
            best = distance, match = i;
    }
    matches[get_global_id(0)] = match;
}
