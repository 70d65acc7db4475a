// run: 640x480 auto f32[307200] out:f32[307200] i32=640 i32=480 i32=3 f32=0.2
// small: 64x48 auto f32[3072] out:f32[3072] i32=64 i32=48 i32=3 f32=0.2
kernel void bilateral(global const float *in, global float *out, int width, int height, int radius, float sigma)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    float center = in[y * width + x], sum = 0, total = 0;
    for (int v = max(y - radius, 0); v <= min(y + radius, height - 1); v++)
        for (int u = max(x - radius, 0); u <= min(x + radius, width - 1); u++) {
            float value = in[v * width + u], gap = value - center;
            float weight = exp(-((u - x) * (u - x) + (v - y) * (v - y)) / 18.0f - gap * gap / (2 * sigma * sigma));
            sum += weight * value;
            total += weight;
        }
    out[y * width + x] = sum / total;
}
