// run: 1920x1080 auto u16[2081284]%1024 out:u8[8294400] i32=1922
// small: 192x108 auto u16[21340]%1024 out:u8[82944] i32=194
kernel void demosaic(global const ushort *raw, global uchar4 *rgb, int pitch)
{
    int x = get_global_id(0), y = get_global_id(1);
    global const ushort *p = raw + (y + 1) * pitch + x + 1;
    int own = *p, across = (p[-1] + p[1]) / 2, down = (p[-pitch] + p[pitch]) / 2;
    int corners = (p[-pitch - 1] + p[-pitch + 1] + p[pitch - 1] + p[pitch + 1]) / 4;
    int4 color;
    if (y % 2 == 0)
        color = x % 2 == 0 ? (int4)(own, (across + down) / 2, corners, 1023) : (int4)(across, own, down, 1023);
    else
        color = x % 2 == 0 ? (int4)(down, own, across, 1023) : (int4)(corners, (across + down) / 2, own, 1023);
    rgb[y * get_global_size(0) + x] = convert_uchar4_sat(color >> 2);
}
