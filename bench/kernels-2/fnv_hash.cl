// run: 131072 auto u8[8388608] u32[131072]%49 out:u32[262144]
// small: 1310 auto u8[83840] u32[1310]%49 out:u32[2620]
kernel void fnv_hash(global const uchar *text, global const uint *lengths, global uint2 *hashes)
{
    size_t id = get_global_id(0);
    global const uchar *p = text + id * 64, *end = p + 16 + lengths[id];
    ulong hash = 14695981039346656037ul;
    while (p < end)
        hash = (hash ^ *p++) * 1099511628211ul;
    hashes[id] = (uint2)(hash >> 32, hash);
}
