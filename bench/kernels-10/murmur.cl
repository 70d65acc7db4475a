// run: 131072 auto u8[4194304] u32[131072]%29 out:u32[131072]
// small: 1310 auto u8[41920] u32[1310]%29 out:u32[1310]
static uint scramble(uint word)
{
    return rotate(word * 0xcc9e2d51, 15u) * 0x1b873593;
}

// Keys of different lengths, in slots of 32 bytes.
kernel void murmur(global const uchar *keys, global const uint *lengths, global uint *hashes)
{
    global const uchar *key = keys + get_global_id(0) * 32;
    uint length = lengths[get_global_id(0)] + 4, h = 42, i = 0, tail = 0;
    for (; i + 4 <= length; i += 4) {
        uint word = key[i] | key[i + 1] << 8 | key[i + 2] << 16 | (uint)key[i + 3] << 24;
        h = rotate(h ^ scramble(word), 13u) * 5 + 0xe6546b64;
    }
    for (uint shift = 0; i < length; i++, shift += 8)
        tail |= key[i] << shift;
    h ^= scramble(tail) ^ length;
    h = (h ^ h >> 16) * 0x85ebca6b;
    hashes[get_global_id(0)] = (h ^ h >> 13) >> 8;
}
