// run: 65536 auto u32[16] u32[1048576] out:u32[1048576]
// small: 656 auto u32[16] u32[10496] out:u32[10496]
#define QUARTER(a, b, c, d) \
    a += b, d = rotate(d ^ a, 16u), c += d, b = rotate(b ^ c, 12u), a += b, d = rotate(d ^ a, 8u), c += d, b = rotate(b ^ c, 7u)

kernel void chacha(constant uint *key, global const uint *plain, global uint *cipher)
{
    uint block = get_global_id(0), x[16];
    for (int i = 0; i < 16; i++)
        x[i] = key[i];
    x[12] += block;
    for (int round = 0; round < 10; round++) {
        QUARTER(x[0], x[4], x[8], x[12]);
        QUARTER(x[1], x[5], x[9], x[13]);
        QUARTER(x[2], x[6], x[10], x[14]);
        QUARTER(x[3], x[7], x[11], x[15]);
        QUARTER(x[0], x[5], x[10], x[15]);
        QUARTER(x[1], x[6], x[11], x[12]);
        QUARTER(x[2], x[7], x[8], x[13]);
        QUARTER(x[3], x[4], x[9], x[14]);
    }
    x[12] += block;
    for (int i = 0; i < 16; i++)
        cipher[block * 16 + i] = plain[block * 16 + i] ^ (x[i] + key[i]);
}
