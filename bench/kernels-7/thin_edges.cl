// run: 1278x718 auto i16[921600]%512 i16[921600]%512 out:u8[921600] i32=1280
// small: 126x70 auto i16[9216]%512 i16[9216]%512 out:u8[9216] i32=128
static int strength(global const short *gx, global const short *gy, int at)
{
    return abs(gx[at] - 256) + abs(gy[at] - 256);
}

// Keeps a pixel if it is the strongest along its gradient.
kernel void thin_edges(global const short *gx, global const short *gy, global uchar *edges, int width)
{
    int at = (get_global_id(1) + 1) * width + get_global_id(0) + 1, step;
    float angle = degrees(atan2((float)(gy[at] - 256), (float)(gx[at] - 256)));
    if (angle < 0)
        angle += 180;
    if (angle < 22.5f || angle >= 157.5f)
        step = 1;
    else if (angle < 67.5f)
        step = width + 1;
    else if (angle < 112.5f)
        step = width;
    else
        step = width - 1;
    int own = strength(gx, gy, at);
    edges[at] = own >= strength(gx, gy, at - step) && own >= strength(gx, gy, at + step) ? min(own, 255) : 0;
}
