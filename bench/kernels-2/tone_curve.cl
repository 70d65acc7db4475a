// run: 8294400 auto u8[8294400] u8[256] out:u8[8294400]
// small: 82944 auto u8[82944] u8[256] out:u8[82944]
kernel void tone_curve(global const uchar *in, constant uchar *curve, global uchar *out)
{
    size_t i = get_global_id(0);
    out[i] = curve[in[i]];
}
