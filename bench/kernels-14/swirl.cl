// run: 1024x768 auto u8[3145728] out:u8[3145728] i32=1024 i32=768 f32=0.004
// small: 102x77 auto u8[31416] out:u8[31416] i32=102 i32=77 f32=0.04
// Turns each pixel about the centre by an angle that grows with its distance.
kernel void swirl(global const uchar4 *in, global uchar4 *out, int width, int height, float twist)
{
    int x = get_global_id(0), y = get_global_id(1);
    float dx = x - 0.5f * width, dy = y - 0.5f * height, angle = twist * hypot(dx, dy);
    int u = dx * cos(angle) - dy * sin(angle) + 0.5f * width, v = dx * sin(angle) + dy * cos(angle) + 0.5f * height;
    out[y * width + x] = u >= 0 && v >= 0 && u < width && v < height ? in[v * width + u] : (uchar4)(0, 0, 0, 255);
}
