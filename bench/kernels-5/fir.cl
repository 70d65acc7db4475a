// run: 500000 auto i16[500064] i16[64] out:i16[500000] i32=64
// small: 5000 auto i16[5064] i16[64] out:i16[5000] i32=64
kernel void fir(global const short *samples, constant short *taps, global short *out, int tap_count)
{
    int i = get_global_id(0), sum = 0;
    for (int t = 0; t < tap_count; t++)
        sum += samples[i + t] * taps[t] >> 6;
    out[i] = convert_short_sat(sum >> 12);
}
