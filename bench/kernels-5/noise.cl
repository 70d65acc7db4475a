// run: 768x512 auto u32[512]%256 out:f32[393216] i32=5
// small: 76x52 auto u32[512]%256 out:f32[3952] i32=5
static float slope(uint hash, float2 p)
{
    switch (hash & 3) {
    case 0: return p.x + p.y;
    case 1: return p.y - p.x;
    case 2: return p.x - p.y;
    default: return -p.x - p.y;
    }
}

kernel void noise(constant uint *shuffled, global float *out, int octaves)
{
    float2 p = (float2)(get_global_id(0), get_global_id(1)) / 64;
    float sum = 0, weight = 1;
    for (int octave = 0; octave < octaves; octave++, p *= 2, weight /= 2) {
        int2 cell = convert_int2(floor(p)) & 255;
        float2 f = p - floor(p), eased = f * f * f * (f * (f * 6 - 15) + 10);
        uint left = shuffled[cell.x] + cell.y, right = shuffled[cell.x + 1] + cell.y;
        float low = mix(slope(shuffled[left], f), slope(shuffled[right], f - (float2)(1, 0)), eased.x);
        float high = mix(slope(shuffled[left + 1], f - (float2)(0, 1)), slope(shuffled[right + 1], f - 1), eased.x);
        sum += weight * mix(low, high, eased.y);
    }
    out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum;
}
