// run: 16384 auto u64[25] out:u64[16384]
// small: 164 auto u64[25] out:u64[164]
// Rounds in the manner of SHA-3, on a state of 25 words.
kernel void keccak(constant ulong *start, global ulong *digest)
{
    ulong a[25], b[25], c[5];
    for (int i = 0; i < 25; i++)
        a[i] = start[i];
    a[0] ^= get_global_id(0);
    for (int round = 0; round < 24; round++) {
        for (int x = 0; x < 5; x++)
            c[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
        for (int x = 0; x < 5; x++)
            for (int y = 0; y < 5; y++)
                b[y + 5 * ((2 * x + 3 * y) % 5)] =
                    rotate(a[x + 5 * y] ^ c[(x + 4) % 5] ^ rotate(c[(x + 1) % 5], 1ul), (ulong)(7 * x + 11 * y + 1));
        for (int i = 0; i < 25; i++)
            a[i] = b[i] ^ (~b[i / 5 * 5 + (i + 1) % 5] & b[i / 5 * 5 + (i + 2) % 5]);
        a[0] ^= start[round];
    }
    digest[get_global_id(0)] = a[0] ^ a[1];
}
