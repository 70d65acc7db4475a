// run: 2097152 auto u8[6291456] out:u16[2097152] i32=2048
// small: 20972 auto u8[62916] out:u16[20972] i32=196
constant uchar thresholds[4][4] = {{0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}};

// Dithers 24-bit pixels down to 16 bits.
kernel void pack_565(global const uchar *rgb, global ushort *packed, int width)
{
    int i = get_global_id(0);
    uchar noise = thresholds[i / width & 3][i % width & 3];
    uchar3 c = add_sat(vload3(i, rgb), (uchar3)(noise / 2, noise / 4, noise / 2));
    packed[i] = c.x >> 3 << 11 | c.y >> 2 << 5 | c.z >> 3;
}
