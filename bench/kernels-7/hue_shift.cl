// run: 921600 auto u8[2764800] out:u8[2764800] f32=40
// small: 9216 auto u8[27648] out:u8[27648] f32=40
kernel void hue_shift(global const uchar *in, global uchar *out, float shift)
{
    float3 c = convert_float3(vload3(get_global_id(0), in));
    float high = fmax(c.x, fmax(c.y, c.z)), low = fmin(c.x, fmin(c.y, c.z)), range = high - low, hue = 0;
    if (range > 0)
        hue = high == c.x ? (c.y - c.z) / range : high == c.y ? 2 + (c.z - c.x) / range : 4 + (c.x - c.y) / range;
    hue = fmod(hue * 60 + 360 + shift, 360.0f) / 60;
    float rising = low + range * (hue - floor(hue)), falling = high + low - rising;
    switch ((int)hue) {
    case 0: c = (float3)(high, rising, low); break;
    case 1: c = (float3)(falling, high, low); break;
    case 2: c = (float3)(low, high, rising); break;
    case 3: c = (float3)(low, falling, high); break;
    case 4: c = (float3)(rising, low, high); break;
    default: c = (float3)(high, low, falling);
    }
    vstore3(convert_uchar3_sat(c + 0.5f), get_global_id(0), out);
}
