// run: 32768 auto u32[524288] out:u32[163840]
// small: 328 auto u32[5248] out:u32[1640]
kernel void sha1_rounds(global const uint *blocks, global uint *digests)
{
    uint id = get_global_id(0), w[80], h[5] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
    for (int t = 0; t < 16; t++)
        w[t] = as_uint(as_uchar4(blocks[id * 16 + t]).wzyx);
    for (int t = 16; t < 80; t++)
        w[t] = rotate(w[t - 3] ^ w[t - 8] ^ w[t - 14] ^ w[t - 16], 1u);
    uint a = h[0], b = h[1], c = h[2], d = h[3], e = h[4];
    for (int t = 0; t < 80; t++) {
        uint f;
        if (t < 20)
            f = bitselect(d, c, b) + 0x5a827999;
        else if (t < 40)
            f = (b ^ c ^ d) + 0x6ed9eba1;
        else if (t < 60)
            f = (b & c | b & d | c & d) + 0x8f1bbcdc;
        else
            f = (b ^ c ^ d) + 0xca62c1d6;
        f += rotate(a, 5u) + e + w[t];
        e = d;
        d = c;
        c = rotate(b, 30u);
        b = a;
        a = f;
    }
    uint end[5] = {a, b, c, d, e};
    for (int i = 0; i < 5; i++)
        digests[id * 5 + i] = h[i] + end[i];
}
