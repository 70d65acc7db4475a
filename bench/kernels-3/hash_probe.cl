// run: 1000000 auto u32[1000000]%4000 u32[65536]%4000 out:i32[1000000] u32=65535
// small: 10000 auto u32[10000]%4000 u32[65536]%4000 out:i32[10000] u32=65535
// Slots that hold a number below 1000 count as empty.
kernel void hash_probe(global const uint *keys, global const uint *slots, global int *found, uint mask)
{
    size_t id = get_global_id(0);
    ulong h = keys[id] + ((ulong)id << 32);
    h = (h ^ h >> 33) * 0xff51afd7ed558ccdul;
    h = (h ^ h >> 33) * 0xc4ceb9fe1a85ec53ul;
    uint at = (h ^ h >> 33) & mask;
    while (slots[at] >= 1000 && slots[at] != keys[id])
        at = (at + 1) & mask;
    found[id] = slots[at] == keys[id] ? (int)at : -1;
}
