// run: 8192 auto u32[524288] u32[32] out:u32[131072] i32=64
// small: 82 auto u32[5248] u32[32] out:u32[1312] i32=64
#define HASHES 16

// A signature for each document's set of words.
kernel void min_hash(global const uint *words, constant uint2 *keys, global uint *signatures, int length)
{
    size_t document = get_global_id(0);
    for (int h = 0; h < HASHES; h++) {
        uint least = UINT_MAX;
        for (int i = 0; i < length; i++) {
            uint x = words[document * length + i] * (keys[h].x | 1) + keys[h].y;
            x ^= x >> 15;
            least = min(least, x * 0x2c1b3c6du);
        }
        signatures[document * HASHES + h] = least;
    }
}
