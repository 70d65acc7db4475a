// run: 1600x1200 auto f32[1920000] out:f32[1920000] i32=1600 i32=1200 f32=0.5
// small: 160x120 auto f32[19200] out:f32[19200] i32=160 i32=120 f32=0.5
kernel void rotate_image(global const float *in, global float *out, int width, int height, float angle)
{
    int x = get_global_id(0), y = get_global_id(1);
    float dx = x - width / 2, dy = y - height / 2;
    float u = dx * cos(angle) - dy * sin(angle) + width / 2, v = dx * sin(angle) + dy * cos(angle) + height / 2;
    int left = (int)floor(u), top = (int)floor(v);
    float value = 0;
    if (left >= 0 && left < width - 1 && top >= 0 && top < height - 1) {
        global const float *p = in + top * width + left;
        float a = u - left, b = v - top;
        value = (1 - b) * ((1 - a) * p[0] + a * p[1]) + b * ((1 - a) * p[width] + a * p[width + 1]);
    }
    out[y * width + x] = value;
}
