// run: 16384 128 f32[4000000] f32[4000000] out:f32[128] local[512] i32=4000000
// small: 1024 128 f32[40000] f32[40000] out:f32[8] local[512] i32=40000
kernel void dot_product(global const float *a, global const float *b, global float *partial, local float *sums, int n)
{
    uint me = get_local_id(0);
    float sum = 0;
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
        sum += a[i] * b[i];
    sums[me] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint active = get_local_size(0) >> 1; active; active >>= 1) {
        if (me < active)
            sums[me] += sums[me + active];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (me == 0)
        partial[get_group_id(0)] = sums[0];
}
