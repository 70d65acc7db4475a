// run: 1048576 auto i16[2097152] out:u8[2097152]
// small: 10486 auto i16[20972] out:u8[20972]
// Stereo samples to mu-law bytes.
static uchar compand(short sample)
{
    int sign = sample < 0 ? 0x80 : 0, size = min(abs((int)sample), 32635u) + 0x84, exponent = 7;
    for (int mask = 0x4000; !(size & mask) && exponent > 0; mask >>= 1)
        exponent--;
    return ~(sign | exponent << 4 | (size >> (exponent + 3) & 15));
}

kernel void mu_law(global const short2 *samples, global uchar2 *codes)
{
    short2 pair = samples[get_global_id(0)];
    codes[get_global_id(0)] = (uchar2)(compand(pair.x), compand(pair.y));
}
