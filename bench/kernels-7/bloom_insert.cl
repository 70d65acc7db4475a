// run: 262144 auto u32[1048576] out:u32[131072] u32=4194304
// small: 2621 auto u32[10484] out:u32[1310] u32=41920
static uint murmur(uint4 key, uint hash)
{
    uint words[4] = {key.x, key.y, key.z, key.w};
    for (int i = 0; i < 4; i++)
        hash = rotate(hash ^ rotate(words[i] * 0xcc9e2d51u, 15u) * 0x1b873593u, 13u) * 5 + 0xe6546b64u;
    hash = (hash ^ 16 ^ hash >> 16) * 0x85ebca6bu;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35u;
    return hash ^ hash >> 16;
}

kernel void bloom_insert(global const uint4 *keys, global uint *filter, uint bits)
{
    uint4 key = keys[get_global_id(0)];
    uint first = murmur(key, 1), step = murmur(key, 2);
    for (uint i = 0; i < 4; i++) {
        uint bit = (first + i * step) % bits;
        atomic_or(&filter[bit / 32], 1u << bit % 32);
    }
}
