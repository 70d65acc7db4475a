// run: 518400 auto u8[8294400] u8[8294400] out:u8[8294400]
// small: 5184 auto u8[82944] u8[82944] out:u8[82944]
kernel void fade(global const uchar16 *a, global const uchar16 *b, global uchar16 *out)
{
    size_t i = get_global_id(0);
    out[i] = add_sat(hadd(a[i], b[i]), (uchar16)(12));
}
