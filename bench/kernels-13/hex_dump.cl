// run: 2000000 auto u8[2000000] out:u8[4000000] u32=2000000
// small: 20000 auto u8[20000] out:u8[40000] u32=20000
// Two hexadecimal digits for each byte.
static char digit(uchar nibble)
{
    return nibble < 10 ? '0' + nibble : 'a' + nibble - 10;
}

kernel void hex_dump(global const uchar *bytes, global char *text, uint count)
{
    uint i = get_global_id(0);
    if (i >= count)
        return;
    text[2 * i] = digit(bytes[i] >> 4);
    text[2 * i + 1] = digit(bytes[i] & 15);
}
