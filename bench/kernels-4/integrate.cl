// run: 32 auto out:f32[32] i32=200000
// small: 32 auto out:f32[32] i32=2000
kernel void integrate(global float *areas, int steps)
{
    float width = 1.0f / (steps * get_global_size(0)), sum = 0;
    for (int i = 0; i < steps; i++) {
        float x = (get_global_id(0) * steps + i + 0.5f) * width;
        sum += 4 / (1 + x * x);
    }
    areas[get_global_id(0)] = sum * width;
}
