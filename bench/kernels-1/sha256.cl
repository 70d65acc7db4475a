// run: 131072 auto u32[2097152] u32[64] out:u32[1048576]
// small: 1310 auto u32[20960] u32[64] out:u32[10480]
#define ROTR(x, n) rotate((x), 32u - (n))

// One block's compression. The round constants are an input.
kernel void sha256(global const uint *blocks, constant uint *rounds, global uint *digests)
{
    uint id = get_global_id(0), w[64];
    for (int t = 0; t < 16; t++)
        w[t] = blocks[id * 16 + t];
    for (int t = 16; t < 64; t++)
        w[t] = w[t - 16] + (ROTR(w[t - 15], 7) ^ ROTR(w[t - 15], 18) ^ (w[t - 15] >> 3)) + w[t - 7] +
               (ROTR(w[t - 2], 17) ^ ROTR(w[t - 2], 19) ^ (w[t - 2] >> 10));
    uint start[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
    uint a = start[0], b = start[1], c = start[2], d = start[3], e = start[4], f = start[5], g = start[6], h = start[7];
    for (int t = 0; t < 64; t++) {
        uint first = h + (ROTR(e, 6) ^ ROTR(e, 11) ^ ROTR(e, 25)) + bitselect(g, f, e) + rounds[t] + w[t];
        uint second = (ROTR(a, 2) ^ ROTR(a, 13) ^ ROTR(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
        h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
    }
    uint end[8] = {a, b, c, d, e, f, g, h};
    for (int t = 0; t < 8; t++)
        digests[id * 8 + t] = start[t] + end[t];
}
