// run: 2048 auto f32[4096] out:f32[4096] i32=2048 f32=0.1
// small: 205 auto f32[410] out:f32[410] i32=205 f32=0.1
kernel void mean_shift(global const float2 *points, global float2 *moved, int count, float bandwidth)
{
    float2 here = points[get_global_id(0)], sum = 0;
    float total = 0;
    for (int i = 0; i < count; i++) {
        float d = distance(here, points[i]);
        if (d < 3 * bandwidth) {
            float weight = exp(-0.5f * d * d / (bandwidth * bandwidth));
            sum += weight * points[i];
            total += weight;
        }
    }
    moved[get_global_id(0)] = sum / total;
}
