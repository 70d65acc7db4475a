// run: 16384 auto u8[4194304] out:u32[16384] u32=256
// small: 164 auto u8[41984] out:u32[164] u32=256
// Adler-32 of each block.
kernel void adler(global const uchar *data, global uint *sums, uint length)
{
    global const uchar *p = data + get_global_id(0) * length;
    uint a = 1, b = 0;
    for (uint i = 0; i < length; i++) {
        a = (a + p[i]) % 65521;
        b = (b + a) % 65521;
    }
    sums[get_global_id(0)] = b << 16 | a;
}
