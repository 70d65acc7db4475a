// run: 1024x768 auto f32[786432] out:f32[786432] i32=1024 i32=768 f32=0.15
// small: 102x77 auto f32[7854] out:f32[7854] i32=102 i32=77 f32=0.15
// Undoes barrel distortion, sampling between pixels.
kernel void lens(global const float *in, global float *out, int width, int height, float k)
{
    int x = get_global_id(0), y = get_global_id(1);
    float2 centre = (float2)(width, height) / 2, p = ((float2)(x, y) - centre) / centre;
    float2 from = p * (1 + k * dot(p, p)) * centre + centre;
    float value = 0;
    if (from.x >= 0 && from.y >= 0 && from.x < width - 1 && from.y < height - 1) {
        int at = (int)from.y * width + (int)from.x;
        float2 t = from - floor(from);
        value = mix(mix(in[at], in[at + 1], t.x), mix(in[at + width], in[at + width + 1], t.x), t.y);
    }
    out[y * width + x] = value;
}
