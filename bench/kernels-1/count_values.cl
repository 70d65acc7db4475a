// run: 1000000 auto f32[1000000] out:u32[1000] i32=1000
// small: 10000 auto f32[10000] out:u32[1000] i32=1000
kernel void count_values(global const float *values, global uint *counts, int bins)
{
    int bin = min((int)(values[get_global_id(0)] * bins), bins - 1);
    atomic_inc(&counts[bin]);
}
