// run: 1920x1080 auto u8[8294400] out:u8[8294400]
// small: 192x108 auto u8[82944] out:u8[82944]
kernel void sobel(global const uchar4 *in, global uchar4 *out)
{
    uint x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
    int c = x + y * width;
    if (x >= 1 && x < width - 1 && y >= 1 && y < height - 1) {
        float4 nw = convert_float4(in[c - 1 - width]), n = convert_float4(in[c - width]);
        float4 ne = convert_float4(in[c + 1 - width]), w = convert_float4(in[c - 1]), e = convert_float4(in[c + 1]);
        float4 sw = convert_float4(in[c - 1 + width]), s = convert_float4(in[c + width]);
        float4 se = convert_float4(in[c + 1 + width]);
        float4 across = nw + 2 * n + ne - sw - 2 * s - se, down = nw - ne + 2 * w - 2 * e + sw - se;
        out[c] = convert_uchar4_sat(sqrt(across * across + down * down) / 2);
    }
}
