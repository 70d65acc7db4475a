// run: 500000 auto f32[500000] i32[500000]%4096 out:f32[4096]
// small: 5000 auto f32[5000] i32[5000]%4096 out:f32[4096]
static void add_float(volatile global float *sum, float value)
{
    uint seen, wanted;
    do {
        seen = as_uint(*sum);
        wanted = as_uint(as_float(seen) + value);
    } while (atomic_cmpxchg((volatile global uint *)sum, seen, wanted) != seen);
}

kernel void float_bins(global const float *values, global const int *bins, global float *sums)
{
    int i = get_global_id(0);
    add_float(sums + bins[i], exp(-values[i] * values[i]));
}
