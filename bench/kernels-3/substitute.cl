// run: 131072 auto u8[2097152] u8[256] u8[176] out:u8[2097152]
// small: 1310 auto u8[20960] u8[256] u8[176] out:u8[20960]
#define TWICE(x) (uchar)((x) << 1 ^ ((x) >> 7) * 0x1b)

// A block cipher shaped like AES, with its substitution box as an input.
kernel void substitute(global const uchar *in, constant uchar *box, constant uchar *keys, global uchar *out)
{
    size_t at = get_global_id(0) * 16;
    uchar state[16], shifted[16];
    for (int i = 0; i < 16; i++)
        state[i] = in[at + i] ^ keys[i];
    for (int round = 1; round <= 10; round++) {
        for (int i = 0; i < 16; i++)
            shifted[i] = box[state[(i + 4 * (i % 4)) % 16]];
        for (int c = 0; c < 16; c += 4) {
            uchar all = shifted[c] ^ shifted[c + 1] ^ shifted[c + 2] ^ shifted[c + 3];
            for (int r = 0; r < 4; r++) {
                uchar pair = shifted[c + r] ^ shifted[c + (r + 1) % 4];
                state[c + r] = shifted[c + r] ^ all ^ TWICE(pair) ^ keys[16 * round + c + r];
            }
        }
    }
    for (int i = 0; i < 16; i++)
        out[at + i] = state[i];
}
