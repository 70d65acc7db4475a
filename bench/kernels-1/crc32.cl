// run: 32768 auto u8[8388608] u32[256] out:u32[32768] i32=256
// small: 328 auto u8[83968] u32[256] out:u32[328] i32=256
kernel void crc32(global const uchar *messages, constant uint *table, global uint *sums, int length)
{
    size_t id = get_global_id(0);
    uint crc = ~0u;
    for (int i = 0; i < length; i++)
        crc = table[(crc ^ messages[id * length + i]) & 0xff] ^ (crc >> 8);
    sums[id] = ~crc;
}
