// run: 65536x4 auto out:f32[262144]
// small: 656x4 auto out:f32[2624]
constant uint bases[4] = {2, 3, 5, 7};

kernel void halton(global float *points)
{
    uint base = bases[get_global_id(1)];
    float value = 0, weight = 1;
    for (uint rest = get_global_id(0) + 1; rest > 0; rest /= base) {
        weight /= base;
        value += weight * (rest % base);
    }
    points[get_global_id(0) * 4 + get_global_id(1)] = value;
}
