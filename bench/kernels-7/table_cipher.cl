// run: 65536 auto u32[262144] u32[1024] u32[44] out:u32[262144]
// small: 655 auto u32[2620] u32[1024] u32[44] out:u32[2620]
#define MIX(a, b, c, d) (t[a >> 24] ^ t[256 + (b >> 16 & 255)] ^ t[512 + (c >> 8 & 255)] ^ t[768 + (d & 255)])

// Ten rounds in the manner of AES, with four tables of words.
kernel void table_cipher(global const uint4 *in, constant uint *t, constant uint4 *keys, global uint4 *out)
{
    uint4 s = in[get_global_id(0)] ^ keys[0];
    for (int round = 1; round <= 10; round++)
        s = (uint4)(MIX(s.x, s.y, s.z, s.w), MIX(s.y, s.z, s.w, s.x), MIX(s.z, s.w, s.x, s.y), MIX(s.w, s.x, s.y, s.z)) ^
            keys[round];
    out[get_global_id(0)] = s;
}
