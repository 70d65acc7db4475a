// run: 8192 auto u32[270336] u16[1024] out:u8[1048576] i32=128
// small: 82 auto u32[2706] u16[1024] out:u8[10496] i32=128
// Each work-item decodes its own stream of bits. A table entry has a symbol and the length of its code.
kernel void prefix_codes(global const uint *streams, constant ushort *table, global uchar *out, int symbols)
{
    global const uint *stream = streams + get_global_id(0) * 33;
    ulong window = 0;
    int held = 0;
    for (int i = 0; i < symbols; i++) {
        if (held < 10) {
            window |= (ulong)*stream++ << held;
            held += 32;
        }
        ushort entry = table[window & 1023];
        int length = (entry & 7) + 1;
        out[get_global_id(0) * symbols + i] = entry >> 8;
        window >>= length;
        held -= length;
    }
}
