// run: 1024x768 auto f32[786432] u8[786432]%4 out:u8[786432] i32=1024 i32=768
// small: 102x77 auto f32[7854] u8[7854]%4 out:u8[7854] i32=102 i32=77
// Keeps a pixel if its gradient is no weaker than those before and behind it.
kernel void thin_gradient(global const float *strength, global const uchar *direction, global uchar *out, int width,
                          int height)
{
    int x = get_global_id(0), y = get_global_id(1), at = y * width + x, step;
    if (x == 0 || y == 0 || x == width - 1 || y == height - 1)
        return;
    switch (direction[at]) {
    case 0:
        step = 1;
        break;
    case 1:
        step = width + 1;
        break;
    case 2:
        step = width;
        break;
    default:
        step = width - 1;
    }
    float own = strength[at];
    out[at] = own >= strength[at - step] && own >= strength[at + step] ? convert_uchar_sat(own * 300) : 0;
}
