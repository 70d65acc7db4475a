// run: 16384 128 f32[1048576] out:f32[1] u32=1048576
// small: 256 128 f32[10486] out:f32[1] u32=10486
static void add_float(volatile global float *sum, float value)
{
    union {
        uint bits;
        float real;
    } next, expected, current;
    current.real = *sum;
    do {
        expected.real = current.real;
        next.real = expected.real + value;
        current.bits = atomic_cmpxchg((volatile global uint *)sum, expected.bits, next.bits);
    } while (current.bits != expected.bits);
}

kernel void entropy(global const float *odds, global float *total, uint n)
{
    local float sums[128];
    size_t me = get_local_id(0);
    float sum = 0;
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
        sum -= odds[i] > 0 ? odds[i] * log2(odds[i]) : 0;
    sums[me] = sum;
    for (size_t gap = get_local_size(0) / 2; gap; gap /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < gap)
            sums[me] += sums[me + gap];
    }
    if (me == 0)
        add_float(total, sums[0]);
}
