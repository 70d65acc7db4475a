// run: 32768 auto u32[524288] out:u32[262144]
// small: 328 auto u32[5248] out:u32[2624]
constant uchar orders[4][16] = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
                                {14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3},
                                {11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4},
                                {7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8}};

static void stir(uint *v, int a, int b, int c, int d, uint x, uint y)
{
    v[a] += v[b] + x, v[d] = rotate(v[d] ^ v[a], 16u), v[c] += v[d], v[b] = rotate(v[b] ^ v[c], 20u);
    v[a] += v[b] + y, v[d] = rotate(v[d] ^ v[a], 24u), v[c] += v[d], v[b] = rotate(v[b] ^ v[c], 25u);
}

// Twelve rounds in the manner of BLAKE2s, on one block each.
kernel void quarter_mix(global const uint *blocks, global uint *digests)
{
    uint m[16], v[16];
    for (int i = 0; i < 16; i++) {
        m[i] = blocks[get_global_id(0) * 16 + i];
        v[i] = 0x6a09e667u * (i + 1);
    }
    for (int round = 0; round < 12; round++) {
        constant uchar *s = orders[round % 4];
        for (int i = 0; i < 4; i++)
            stir(v, i, 4 + i, 8 + i, 12 + i, m[s[2 * i]], m[s[2 * i + 1]]);
        for (int i = 0; i < 4; i++)
            stir(v, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4, m[s[8 + 2 * i]], m[s[9 + 2 * i]]);
    }
    for (int i = 0; i < 8; i++)
        digests[get_global_id(0) * 8 + i] = v[i] ^ v[i + 8];
}
