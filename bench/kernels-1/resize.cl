// run: 1920x1080 auto f32[921600] out:f32[2073600] i32=1280 i32=720
// small: 192x108 auto f32[9216] out:f32[20736] i32=128 i32=72
kernel void resize(global const float *in, global float *out, int in_width, int in_height)
{
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
    float u = fmax((x + 0.5f) * in_width / width - 0.5f, 0), v = fmax((y + 0.5f) * in_height / height - 0.5f, 0);
    int left = (int)u, top = (int)v, right = min(left + 1, in_width - 1), bottom = min(top + 1, in_height - 1);
    float upper = mix(in[top * in_width + left], in[top * in_width + right], u - left);
    float lower = mix(in[bottom * in_width + left], in[bottom * in_width + right], u - left);
    out[y * width + x] = mix(upper, lower, v - top);
}
