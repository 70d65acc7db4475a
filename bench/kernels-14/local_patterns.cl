// run: 1920x1080 auto u8[2073600] out:u8[2073600] i32=1920 i32=1080
// small: 192x108 auto u8[20736] out:u8[20736] i32=192 i32=108
constant int2 ring[8] = {{-1, -1}, {0, -1}, {1, -1}, {1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}};

// Local binary patterns, with all that change more than twice around the ring in one class.
kernel void local_patterns(global const uchar *in, global uchar *out, int width, int height)
{
    int2 p = (int2)(get_global_id(0), get_global_id(1));
    uchar centre = in[p.y * width + p.x], code = 0;
    for (int i = 0; i < 8; i++) {
        int2 q = clamp(p + ring[i], (int2)0, (int2)(width - 1, height - 1));
        code |= (in[q.y * width + q.x] >= centre) << i;
    }
    out[p.y * width + p.x] = popcount((uchar)(code ^ rotate(code, (uchar)1))) <= 2 ? popcount(code) : 9;
}
