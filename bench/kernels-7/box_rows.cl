// run: 1080 auto f32[2073600] out:f32[2073600] i32=1920 i32=7
// small: 108 auto f32[20736] out:f32[20736] i32=192 i32=7
// A box filter that slides along each row.
kernel void box_rows(global const float *in, global float *out, int width, int radius)
{
    in += get_global_id(0) * width;
    out += get_global_id(0) * width;
    float sum = in[0] * radius, scale = 1.0f / (2 * radius + 1);
    for (int x = 0; x <= radius; x++)
        sum += in[x];
    for (int x = 0; x < width; x++) {
        out[x] = sum * scale;
        sum += in[min(x + radius + 1, width - 1)] - in[max(x - radius, 0)];
    }
}
