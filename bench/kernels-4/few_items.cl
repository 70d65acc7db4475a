// run: 4 1 i32[4000000]%100 out:i32[4] i32=1000000
// small: 4 1 i32[40000]%100 out:i32[4] i32=10000
// The style for CPUs: a work-item for each core, with a long loop.
kernel void few_items(global const int *in, global int *sums, int share)
{
    int sum = 0;
    for (int i = 0; i < share; i++)
        sum += in[get_global_id(0) * share + i] & 63;
    sums[get_global_id(0)] = sum;
}
