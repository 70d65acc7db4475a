// run: 2048 auto f32[2097152] out:f32[2097152] i32=1024
// small: 205 auto f32[20910] out:f32[20910] i32=102
// A scan down each column: how far each value lies below the highest so far.
kernel void running_peak(global const float *series, global float *falls, int length)
{
    size_t column = get_global_id(0), width = get_global_size(0);
    float peak = -INFINITY;
    for (int t = 0; t < length; t++) {
        float value = series[t * width + column];
        peak = fmax(peak, value);
        falls[t * width + column] = peak - value;
    }
}
