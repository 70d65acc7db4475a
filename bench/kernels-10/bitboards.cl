// run: 131072 auto u64[131072] u64[131072] out:u8[131072]
// small: 1310 auto u64[1310] u64[1310] out:u8[1310]
constant int steps[4] = {1, 7, 8, 9};
constant ulong edges[4] = {0x7e7e7e7e7e7e7e7e, 0x007e7e7e7e7e7e00, 0x00ffffffffffff00, 0x007e7e7e7e7e7e00};

// Counts the legal moves of a position in reversi.
kernel void bitboards(global const ulong *first, global const ulong *second, global uchar *counts)
{
    size_t id = get_global_id(0);
    ulong own = first[id] & ~second[id], other = second[id] & ~first[id], moves = 0;
    for (int d = 0; d < 4; d++) {
        ulong inner = other & edges[d], up = inner & own << steps[d], down = inner & own >> steps[d];
        for (int i = 0; i < 5; i++) {
            up |= inner & up << steps[d];
            down |= inner & down >> steps[d];
        }
        moves |= up << steps[d] | down >> steps[d];
    }
    counts[id] = popcount(moves & ~(own | other));
}
