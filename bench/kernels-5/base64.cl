// run: 1000000 auto u8[3000000] out:u8[4000000]
// small: 10000 auto u8[30000] out:u8[40000]
constant char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

kernel void base64(global const uchar *in, global uchar *out)
{
    size_t i = get_global_id(0);
    uint bits = in[3 * i] << 16 | in[3 * i + 1] << 8 | in[3 * i + 2];
    for (int k = 0; k < 4; k++)
        out[4 * i + k] = digits[bits >> (18 - 6 * k) & 63];
}
