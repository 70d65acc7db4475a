// run: 65536 auto f32[131072] f32[256] out:i8[65536] i32=128
// small: 655 auto f32[1310] f32[256] out:i8[655] i32=128
kernel void in_polygon(global const float2 *points, constant float2 *corners, global char *inside, int count)
{
    float2 p = points[get_global_id(0)];
    bool odd = false;
    for (int i = 0, j = count - 1; i < count; j = i++) {
        float2 a = corners[i], b = corners[j];
        if ((a.y > p.y) != (b.y > p.y) && p.x < (b.x - a.x) * (p.y - a.y) / (b.y - a.y) + a.x)
            odd = !odd;
    }
    inside[get_global_id(0)] = odd;
}
