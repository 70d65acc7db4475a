// run: 262144 auto u32[64] out:u32[1048576] u32=77
// small: 2621 auto u32[64] out:u32[10484] u32=77
constant uchar turns[16] = {7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};

// Hashes one short message made from the id. The round constants are an input.
kernel void md5(constant uint *added, global uint4 *digests, uint salt)
{
    uint m[16] = {get_global_id(0), salt, 0x80};
    m[14] = 64;
    uint a = 0x67452301, b = 0xefcdab89, c = 0x98badcfe, d = 0x10325476;
    for (int i = 0; i < 64; i++) {
        uint f, g;
        switch (i / 16) {
        case 0: f = (b & c) | (~b & d); g = i; break;
        case 1: f = (d & b) | (~d & c); g = 5 * i + 1; break;
        case 2: f = b ^ c ^ d; g = 3 * i + 5; break;
        default: f = c ^ (b | ~d); g = 7 * i;
        }
        f += a + added[i] + m[g % 16];
        a = d, d = c, c = b;
        b += rotate(f, (uint)turns[i / 16 * 4 + i % 4]);
    }
    digests[get_global_id(0)] = (uint4)(a, b, c, d);
}
